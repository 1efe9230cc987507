#include "storage/courses/deletion.h"

#include <atomic>
#include <future>
#include <map>
#include <string>
#include <thread>
#include <vector>

#include "storage/admin/tokens.h"
#include "storage/responses/corrections.h"
#include "storage/responses/erasure.h"
#include "storage/training/retention.h"
#include "tests/storage/with_jobs.h"
#include "tests/support/eventually.h"
#include "tests/support/held_lock.h"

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

TEST_F(Deletion, ErasedResponsesAreNotStoredAgainForThirtyDays) {
  using enum EventOutcome;
  const std::vector<ResponseEvent> erased = {{"cy", {"e1", 1}, "a"},
                                             {"cy", {"e2", 1, 1, At(7)}, "b"}};
  Record(erased);
  Must(EraseStudent(database, "maths", "cy"));
  Must(DeleteExpired(database));
  EXPECT_THAT(Record(erased).outcomes, ElementsAre(kDuplicateOfErased, kDuplicateOfErased));
  EXPECT_THAT(Send(StartImport({"cy.csv"}), {{"cy", {"e2", 1, 1, At(7)}, DerivedId("b")},
                                             {"cy", {"e2", 1, 1, At(8)}, DerivedId("c")}})
                  .outcomes,
              ElementsAre(kDuplicateOfErased, kAccepted));
  EXPECT_EQ(RunSql(url, "SELECT source FROM imports"), "");
  RunSql(url, "UPDATE erased_events SET erased_at = now() - interval '31 days'");
  Must(DeleteExpired(database));
  EXPECT_EQ(RunSql(url, "SELECT count(*) FROM erased_events"), "0");
}

TEST_F(Deletion, RetryThatWaitsForAnErasureDoesNotUndoIt) {
  const std::vector<ResponseEvent> answer = {{"cy", {"e1", 1}, "a"}};
  Record(answer);
  std::future<void> erasing;
  std::future<Receipt> retry;
  {
    const HeldLock before_commit(url, "courses", "true");
    erasing = std::async(std::launch::async, [&] { Must(EraseStudent(database, "maths", "cy")); });
    AwaitBlocked(url, 1);
    retry = std::async(std::launch::async, [&] { return Record(answer); });
    AwaitBlocked(url, 2);
  }
  erasing.get();
  EXPECT_THAT(retry.get().outcomes, ElementsAre(EventOutcome::kDuplicateOfErased));
  EXPECT_THAT(AttemptsOf("cy"), ::testing::IsEmpty());
}

TEST_F(Deletion, ErasureClearsOnlyTheSourcesThatMayNameTheStudent) {
  const auto import = [&](const std::string& source, const std::vector<ResponseEvent>& responses) {
    const int id = StartImport({source});
    Send(id, responses);
    Must(FinishImport(database, "maths", id, std::ssize(responses)));
  };
  import("retake of C.Y+.csv", {{"c.y+", {"e1", 1}}, {"di", {"e1", 1}}});
  import("Cyril Young.csv", {{"c.y+", {"e2", 1}}});
  import("abc.y+ cxy.csv", {{"c.y+", {"e3", 1}}, {"di", {"e3", 1}}});
  Must(EraseStudent(database, "maths", "c.y+"));
  EXPECT_EQ(RunSql(url, "SELECT string_agg(source, '|' ORDER BY import_id) FROM imports"),
            "||abc.y+ cxy.csv");
}

TEST_F(Deletion, ErasureTakesTheStudentOutOfTheNorms) {
  Record({{"cy", {"e1", 1}}});
  Must(Publish(QueueAndClaim(), [](int student) {
    return std::vector<Proficiency>{{0.25 * (student + 1), 0, 1, 0, 1},
                                    {0.9, 0, 1, 0, student / 2}};
  }));
  Must(EraseStudent(database, "maths", "cy"));
  const std::map<std::string, Norm> norms = Must(ReadNorms(database, key, 1, 10)).norms;
  ASSERT_EQ(norms.size(), 2);
  EXPECT_THAT(norms.rbegin()->second, FieldsAre(0, 0, 0));
  EXPECT_THAT(norms.at("add"),
              FieldsAre(2, ::testing::DoubleEq(0.375), ::testing::DoubleEq(0.03125)));
}

TEST_F(Deletion, ModelsOfAnErasedStudentLoseTheirParametersOnceTheyStopServing) {
  const auto with_bytes = [&] { return VersionsIn("models WHERE model_bytes <> ''"); };
  Configure({.debounce = absl::ZeroDuration()});
  Must(Publish(QueueAndClaim()));
  Record({{"cy", {"e1", 1}}});
  for (int i = 0; i < 3; ++i) Must(Publish(QueueAndClaim()));
  Must(NoteModelUse(database, key, 3));
  Must(EraseStudent(database, "maths", "cy"));
  EXPECT_EQ(with_bytes(), "{1,3,4}");
  Must(QueueDueJobs(database));
  Must(Publish(Claim()));
  MakeOlder(url, "models", "used_at", "25 hours");
  Must(DeleteExpired(database));
  EXPECT_EQ(with_bytes(), "{1,5}");
  EXPECT_EQ(VersionsIn("snapshots"), "{1,2,3,4,5}");
  EXPECT_THAT(ActivateModel(database, "maths", 4, false).status(),
              FailsWith(StatusCode::kFailedPrecondition, "has been erased"));
  for (const char* student : {"ann", "bob"}) Must(EraseStudent(database, "maths", student));
  EXPECT_EQ(with_bytes(), "");
}

TEST_F(Deletion, CourseIsTakenOutOfItsTokens) {
  using Ids = std::vector<std::string>;
  Must(CreateToken(database, "one", {Role::kRead, Ids{"maths"}}));
  Must(CreateToken(database, "two", {Role::kRead, Ids{"maths", "music"}}));
  Must(CreateToken(database, "all", {Role::kRead}));
  const int64_t before = Must(HashTokens(database));
  Must(DeleteCourse(database, "maths"));
  const std::vector<Token> tokens = Must(ListTokens(database));
  EXPECT_TRUE(tokens[0].revoked_at);
  EXPECT_EQ(tokens[1].grant.course_ids, Ids{"music"});
  EXPECT_FALSE(tokens[1].revoked_at || tokens[2].revoked_at || tokens[2].grant.course_ids);
  EXPECT_NE(Must(HashTokens(database)), before);
}

TEST_F(Deletion, NewCourseKeepsTheLatestModelsOneForEachMonthAndThoseInUse) {
  for (int i = 0; i < 12; ++i) Must(Publish(QueueAndClaim()));
  RunSql(url, R"sql(
      UPDATE models
      SET created_at = CASE WHEN model_version > 4 THEN '2026-03-13Z'::timestamptz
                            WHEN model_version > 2 THEN '2026-02-01Z' ELSE '2026-01-31Z' END)sql");
  Must(NoteModelUse(database, key, 6));
  Must(ApplyRetention(database, "maths"));
  EXPECT_EQ(VersionsIn("models"), "{2,4,6,8,9,10,11,12}");
  EXPECT_EQ(VersionsIn("snapshots"), "{2,4,6,8,9,10,11,12}");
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
  for (const int revision : {0, 1}) Send(StartImport(), {{"di", {"e1", 1}, "a", revision}});
  Record({{"ed", {"e1", 1}, "b"}});
  Must(EraseStudent(database, "maths", "ed"));
  Must(Publish(QueueAndClaim()));
  const Lease lease = QueueAndClaim();
  const TrainingData read = Must(ReadTrainingData(database, "maths"));
  DeleteAmidWriters();
  EXPECT_FALSE(PublishModel(database, lease, read, bytes, {}, AnyDiagnosis).ok());
  EXPECT_EQ(RunSql(url, R"sql(
      SELECT string_agg(table_name, ' ') FROM information_schema.columns
      WHERE column_name = 'course_key' AND query_to_xml('TABLE ' || table_name, true, true, '')::text <> '')sql"),
            "");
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
