#pragma once

#include <atomic>
#include <iostream>
#include <stop_token>
#include <string>

#include <absl/time/clock.h>

#include "tests/faults/cluster.h"
#include "tests/support/eventually.h"

namespace cogd {

// Both workers run, and clients keep calling whatever happens to the cluster.
class BusyCluster : public Cluster {
 protected:
  explicit BusyCluster(Backend backend) : Cluster(backend) {
    StartWorker(0);
    StartWorker(1);
  }

  // Retries through either server until one acknowledges the call, as a client would.
  template <typename UnaryMethod>
  auto CallUntilAnswered(UnaryMethod method, const std::string& text) {
    for (int attempt = 0;; ++attempt) {
      const auto reply = Through(next_server++ % 2).Try(method, text);
      if (!absl::IsUnavailable(reply.status()) || attempt == 10'000) return Must(reply);
      ++retries;
      absl::SleepFor(absl::Milliseconds(10));
    }
  }

  void KeepWriting(const std::stop_token& stop, const std::string& course_id, int batch_size) {
    for (int batch = 0; !stop.stop_requested(); ++batch) {
      std::string text = "course_id: '" + course_id + "' ";
      for (int i = 0; i < batch_size; ++i) {
        absl::StrAppend(&text, "responses { student_id: '", i % 5, "' exercise_id: 'e' score: 1 ",
                        "event_id: '", course_id, batch_size, " ", batch, " ", i, "' }");
      }
      // Few kills fall between a commit and its reply, so some more replies are taken as lost.
      if (batch % 10 == 0) CallUntilAnswered(&Responses::RecordResponses, text);
      const auto reply = CallUntilAnswered(&Responses::RecordResponses, text);
      for (const v1::ResponseResult& result : reply.results()) {
        ASSERT_THAT(result.outcome(), ::testing::AnyOf(v1::ResponseResult::OUTCOME_ACCEPTED,
                                                       v1::ResponseResult::OUTCOME_DUPLICATE));
      }
      acknowledged += batch_size;
      absl::SleepFor(absl::Milliseconds(20 + batch_size));
    }
  }

  void KeepTrainingAndReading(const std::stop_token& stop, const std::string& course_id) {
    const std::string course = "course_id: '" + course_id + "' ";
    for (; !stop.stop_requested(); absl::SleepFor(absl::Milliseconds(50))) {
      CallUntilAnswered(&Training::StartTraining, course);
      const int64_t active =
          CallUntilAnswered(&Courses::GetCourse, course).course().active_model_version();
      if (active == 0) continue;
      const std::string model = absl::StrCat(course, "model_version: ", active);
      ASSERT_EQ(CallUntilAnswered(&Diagnoses::Diagnose, model).model_version(), active);
      ASSERT_EQ(CallUntilAnswered(&Diagnoses::ListProficiencySnapshots, model).snapshots_size(), 5);
      const int64_t job_id = CallUntilAnswered(&Training::GetModel, model).model().job_id();
      ASSERT_EQ(CallUntilAnswered(&Training::GetJob, absl::StrCat(course, "job_id: ", job_id))
                    .job()
                    .state(),
                v1::Job::STATE_SUCCEEDED);
    }
  }

  int CountOf(const std::string& rows) {
    return std::stoi(RunSql(url, "SELECT count(*) FROM " + rows));
  }

  // Call this once the clients have stopped.
  void ExpectEveryAnswerOnceAndEveryJobToEnd() {
    EXPECT_EQ(CountOf("responses WHERE exercise_id = 'e'"), acknowledged);
    EXPECT_EQ(
        CountOf(
            "(SELECT DISTINCT course_key, event_id FROM responses WHERE exercise_id = 'e') ids"),
        acknowledged);
    EXPECT_EQ(std::stoi(RunSql(url, "SELECT sum(response_count) FROM courses")),
              CountOf("responses"));
    EXPECT_TRUE(Eventually([&] { return CountOf("jobs WHERE ended_at IS NULL") == 0; }));
    EXPECT_EQ(CountOf("jobs WHERE state NOT IN ('succeeded', 'rejected')"), 0);
    EXPECT_EQ(CountOf("models"), CountOf("jobs"));
    std::cout << acknowledged << " answers, " << retries << " retries, " << CountOf("jobs")
              << " jobs in " << RunSql(url, "SELECT sum(attempt) FROM jobs") << " attempts\n";
  }

  std::atomic<int> next_server = 0;
  std::atomic<int> acknowledged = 0;
  std::atomic<int> retries = 0;
};

}  // namespace cogd
