// A hundred kills at random moments, while clients write, train and read.
#include <atomic>
#include <csignal>
#include <iostream>
#include <random>
#include <string>
#include <thread>
#include <vector>

#include <absl/time/clock.h>

#include "tests/faults/cluster.h"
#include "tests/support/eventually.h"

namespace cogd {
namespace {

constexpr int kKills = 100;
constexpr int kKillsBetweenModels = 10;

// NOLINTNEXTLINE(misc-multiple-inheritance): this is how a fixture gets a parameter.
class RandomKills : public Cluster, public ::testing::WithParamInterface<bool> {
 protected:
  static bool IsThroughPgBouncer() { return GetParam(); }

  RandomKills() : Cluster(IsThroughPgBouncer() && PgBouncer::IsInstalled() ? "transaction" : "") {
    AddCourse("music");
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

  void KeepWriting(const std::stop_token& stop, int batch_size) {
    for (int batch = 0; !stop.stop_requested(); ++batch) {
      std::string text = "course_id: 'record' ";
      for (int i = 0; i < batch_size; ++i) {
        absl::StrAppend(&text, "responses { student_id: 's", i % 7, "' exercise_id: 'e' score: 1 ",
                        "event_id: '", batch_size, " ", batch, " ", i, "' }");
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

  // Returns once the victim runs again.
  void KillOne() {
    const int which = Draw(2);
    switch (Draw(pooler ? 5 : 4)) {
      case 0:
        servers[which]->Signal(SIGKILL);
        StartServer(which);
        break;
      case 1:
        workers[which]->Signal(SIGKILL);
        StartWorker(which);
        break;
      case 2:
        KillATrainer();
        break;
      case 3:
        KillPostgres();
        break;
      default:
        if (pooler) pooler->KillAndRestart();
    }
  }

  void KillATrainer() {
    ASSERT_TRUE(Eventually([&] {
      const pid_t trainer = std::max(FindTrainer(workers[0]->id()), FindTrainer(workers[1]->id()));
      return trainer != 0 && kill(trainer, SIGKILL) == 0;
    }));
  }

  void KillPostgres() {
    const pid_t killed = postgres.postmaster();
    postgres.SignalAll(SIGKILL);
    ASSERT_TRUE(Eventually([&] {
      return postgres.postmaster() != killed &&
             storage::Database(service_url).Use([](auto&) {}).ok();
    }));
  }

  int CountOf(const std::string& rows) {
    return std::stoi(RunSql(url, "SELECT count(*) FROM " + rows));
  }

  int Draw(int count) { return static_cast<int>(random() % count); }

  // Fixed, unless --gtest_random_seed gives another.
  std::mt19937 random{static_cast<unsigned>(GTEST_FLAG_GET(random_seed))};
  std::atomic<int> next_server = 0;
  std::atomic<int> acknowledged = 0;
  std::atomic<int> retries = 0;
};

INSTANTIATE_TEST_SUITE_P(, RandomKills, ::testing::Bool(), [](const auto& info) {
  return info.param ? "ThroughPgBouncer" : "Direct";
});

TEST_P(RandomKills, NothingIsLostDoubledOrHalfPublishedAndEveryJobEnds) {
  if (IsThroughPgBouncer() && !pooler) GTEST_SKIP() << PgBouncer::kMissing;
  Through(0).Call(&Courses::CreateCourse, "course_id: 'record'");
  std::vector<std::jthread> clients;
  for (const int batch_size : {1, 2, 5, 250}) {
    clients.emplace_back([=, this](const std::stop_token& stop) { KeepWriting(stop, batch_size); });
  }
  for (const char* id : {"maths", "music"}) {
    clients.emplace_back(
        [=, this](const std::stop_token& stop) { KeepTrainingAndReading(stop, id); });
  }
  for (int kills = 1; kills <= kKills && !HasFailure(); ++kills) {
    absl::SleepFor(absl::Milliseconds(Draw(300)));
    KillOne();
    EXPECT_EQ(CountHalfPublished(), "0");
    if (kills % kKillsBetweenModels != 0) continue;
    const int models = CountOf("models");
    EXPECT_TRUE(Eventually([&] { return CountOf("models") > models; }));
  }
  clients.clear();

  EXPECT_EQ(CountOf("responses WHERE exercise_id = 'e'"), acknowledged);
  EXPECT_EQ(RunSql(url, "SELECT count(DISTINCT event_id) FROM responses"),
            std::to_string(acknowledged));
  EXPECT_EQ(CallUntilAnswered(&Courses::GetCourse, "course_id: 'record'").course().response_count(),
            acknowledged);
  EXPECT_TRUE(Eventually([&] { return CountOf("jobs WHERE ended_at IS NULL") == 0; }));
  EXPECT_EQ(CountOf("jobs WHERE state <> 'succeeded'"), 0);
  EXPECT_EQ(CountOf("models"), CountOf("jobs"));
  EXPECT_GT(retries, 0);
  std::cout << acknowledged << " answers, " << retries << " retries, " << CountOf("jobs")
            << " jobs in " << RunSql(url, "SELECT sum(attempt) FROM jobs") << " attempts\n";
}

}  // namespace
}  // namespace cogd
