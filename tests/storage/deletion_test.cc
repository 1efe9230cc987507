#include "storage/deletion.h"

#include <atomic>
#include <future>
#include <string>
#include <thread>
#include <vector>

#include "storage/corrections.h"
#include "tests/storage/with_jobs.h"
#include "tests/support/eventually.h"

namespace cogd::storage {
namespace {

using absl::StatusCode;
using ::testing::ElementsAre;
using ::testing::FieldsAre;

class Deletion : public Jobs {
 protected:
  std::string VersionsIn(const std::string& table) {
    return RunSql(url, "SELECT array_agg(DISTINCT model_version) FROM " + table);
  }

  void DeleteAmidWriters() {
    std::atomic<int> writes = 0;
    std::vector<std::jthread> writers;
    for (const int size : {1, 1, 300, 300}) {
      writers.emplace_back([&, batch = std::vector<ResponseEvent>(size, {"cy", {"e1", 1}})] {
        absl::Status status;
        while ((status = recorder.Record(database, "maths", batch).status()).ok()) ++writes;
        EXPECT_THAT(status, FailsWith(StatusCode::kNotFound, "maths"));
      });
    }
    EXPECT_TRUE(Eventually([&] { return writes > 20; }));
    Must(DeleteCourse(database, "maths"));
  }
};

TEST_F(Deletion, ErasureTakesOneStudentOfOneCourse) {
  Must(CreateCourse(database, "music", {}));
  Must(recorder.Record(database, "music", std::vector<ResponseEvent>{{"ann", {"e1", 1}}}));
  Must(Publish(QueueAndClaim()));
  Must(Publish(QueueAndClaim()));
  EXPECT_THAT(Must(EraseStudent(database, "maths", "ann")), FieldsAre(1, 2, 3));
  EXPECT_THAT(Must(EraseStudent(database, "maths", "ann")), FieldsAre(0, 0, 3));
  EXPECT_THAT(Must(ListStudents(database, key, "", 10)), ElementsAre("bob"));
  EXPECT_EQ(RunSql(url, "SELECT array_agg(student_id) FROM snapshots"), "{bob,bob}");
  EXPECT_EQ(Must(ReadLiveResponses(database, "music", {"ann"})).by_student[0].size(), 1);
}

TEST_F(Deletion, StudentErasedDuringThePublicationGetsNoSnapshotEvenAfterAnsweringAgain) {
  const auto erase_meanwhile = [&](int student) {
    if (student == 1) {
      Must(EraseStudent(database, "maths", "ann"));
      Record({{"ann", {"e1", 1}}});
      Must(VoidResponses(database, "maths", {.student_id = "bob"}, {}));
    }
    return AnyDiagnosis(student);
  };
  Must(Publish(QueueAndClaim(), erase_meanwhile));
  EXPECT_EQ(RunSql(url, "SELECT array_agg(student_id) FROM snapshots"), "{bob}");
  EXPECT_FALSE(Must(ReadTrainingData(database, "maths")).is_active_model_clean);
}

TEST_F(Deletion, NoSnapshotOutlivesAnErasureThatRacesThePublication) {
  std::vector<ResponseEvent> answers;
  answers.reserve(200);
  for (int student = 0; student < 200; ++student)
    answers.push_back({std::to_string(student), {"e1", 1}});
  Record(answers);
  auto erasing = std::async(std::launch::async, [&] {
    for (const ResponseEvent& each : answers)
      Must(EraseStudent(database, "maths", each.student_id));
  });
  do {
    Must(Publish(QueueAndClaim()));
  } while (erasing.wait_for(std::chrono::seconds(0)) != std::future_status::ready);
  erasing.get();
  EXPECT_EQ(RunSql(url, "SELECT array_agg(DISTINCT student_id) FROM snapshots"), "{ann,bob}");
}

TEST_F(Deletion, CourseLeavesNoRowEvenWithWritersAndAJobAtWork) {
  Label("e1", {.given = {0}});
  Must(Publish(QueueAndClaim()));
  const Lease lease = QueueAndClaim();
  const TrainingData read = Must(ReadTrainingData(database, "maths"));
  DeleteAmidWriters();
  EXPECT_FALSE(PublishModel(database, lease, read, bytes, {}, AnyDiagnosis).ok());
  for (const std::string table :
       {"courses", "concepts", "labels", "responses", "jobs", "models", "snapshots"}) {
    EXPECT_EQ(RunSql(url, "SELECT count(*) FROM " + table), "0") << table;
  }
}

// A hold that can be lost shows in only a few deletions of a hundred.
TEST_F(Deletion, NoWriterOutlivesAnyOfManyDeletions) {
  for (int round = 0; round < 100; ++round) {
    DeleteAmidWriters();
    Must(CreateCourse(database, "maths", {}));
  }
  EXPECT_EQ(RunSql(url, "SELECT count(*) FROM responses"), "0");
}

TEST_F(Deletion, RetentionKeepsTheNewestAndTheActive) {
  for (int i = 0; i < 5; ++i) Must(Publish(QueueAndClaim()));
  Must(ApplyRetention(database, "maths"));
  EXPECT_EQ(VersionsIn("snapshots"), "{1,2,3,4,5}");
  Must(PublishModel(database, QueueAndClaim(), Must(ReadTrainingData(database, "maths")), bytes,
                    {.rejection = "too poor"}, AnyDiagnosis));
  Must(ActivateModel(database, "maths", 1, /*pin=*/true));
  Configure({.kept_models = 3, .kept_models_with_snapshots = 2});
  Must(ApplyRetention(database, "maths"));
  EXPECT_EQ(VersionsIn("models"), "{1,3,4,5,6}");
  EXPECT_EQ(VersionsIn("snapshots"), "{1,4,5}");
  EXPECT_EQ(VersionsIn("models WHERE has_snapshots"), "{1,4,5}");
}

}  // namespace
}  // namespace cogd::storage
