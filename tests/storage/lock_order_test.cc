// Writers that meet on the same rows must take turns, and never end in a deadlock.

#include <array>
#include <chrono>
#include <cstdint>
#include <future>
#include <optional>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include <absl/strings/str_cat.h>

#include "storage/courses/deletion.h"
#include "storage/courses/groups.h"
#include "storage/imports/imports.h"
#include "storage/imports/undo.h"
#include "storage/responses/corrections.h"
#include "storage/responses/erasure.h"
#include "storage/training/retention.h"
#include "tests/storage/with_jobs.h"
#include "tests/support/eventually.h"
#include "tests/support/held_lock.h"

namespace cogd::storage {
namespace {

class LockOrder : public Jobs {
 protected:
  enum class Edit : uint8_t { kRegrade, kVoid, kErase, kUndo };
  static constexpr std::array kEdits = {Edit::kRegrade, Edit::kVoid, Edit::kErase, Edit::kUndo};

  // In the table and by time, their order is the reverse of their event ids' order.
  static std::vector<ResponseEvent> AnswersOf(const std::string& student, int revision,
                                              std::optional<int> import_id = {}) {
    std::vector<ResponseEvent> answers;
    for (const char* event : {"c", "b", "a"}) {
      answers.push_back(
          {student, {"e1", 1, 1, At(std::ssize(answers))}, student + event, revision, import_id});
    }
    return answers;
  }

  int Import(const std::string& student) {
    const int import_id = StartImport();
    for (const ResponseEvent& each : AnswersOf(student, 0, import_id)) Record({each});
    return import_id;
  }

  absl::Status Apply(Edit edit, const std::string& student, int import_id, int revision = 1) {
    switch (edit) {
      case Edit::kRegrade:
        return recorder.Record(database, "maths", AnswersOf(student, revision)).status();
      case Edit::kVoid:
        return VoidResponses(database, "maths", {.student_id = student}, {}).status();
      case Edit::kErase:
        return EraseStudent(database, "maths", student).status();
      case Edit::kUndo:
        break;
    }
    return UndoImport(database, "maths", import_id).status();
  }

  // Returns when `work`, like all that was started before it, waits for a lock.
  template <typename Work>
  void Start(Work work) {
    started.push_back(std::async(std::launch::async, work));
    AwaitBlocked(url, static_cast<int>(started.size()));
  }

  void ExpectAllToSucceed() {
    for (auto& each : std::exchange(started, {})) EXPECT_EQ(each.get(), absl::OkStatus());
  }

  void EditAtRandom(int seed) {
    std::mt19937 random(seed);
    for (int turn = 0; turn < 60; ++turn) {
      // Without this, erased responses would not be stored again.
      RunSql(url, "DELETE FROM erased_events");
      const std::string student = std::to_string(random() % 2);
      const int import_id = Import(student);
      Must(UpdateGroup(database, "maths", std::to_string(random() % 3),
                       {.student_ids = {{"1", "0"}}}));
      EXPECT_EQ(Apply(kEdits.at(random() % kEdits.size()), student, import_id, turn),
                absl::OkStatus());
    }
  }

  void ExpectRightCount() {
    EXPECT_EQ(std::to_string(Current().response_count),
              RunSql(url, "SELECT count(score) FROM responses"));
  }

  std::vector<std::future<absl::Status>> started;
};

TEST_F(LockOrder, AnyTwoEditsThatMeetInTheMiddleBothSucceed) {
  for (const Edit first : kEdits) {
    for (const Edit second : kEdits) {
      const std::string student = absl::StrCat(first, second);
      SCOPED_TRACE(student);
      const int import_id = Import(student);
      {
        const HeldLock middle(url, "responses", "event_id = '" + student + "b'");
        Start([&] { return Apply(first, student, import_id); });
        Start([&] { return Apply(second, student, import_id); });
      }
      ExpectAllToSucceed();
    }
  }
  ExpectRightCount();
}

TEST_F(LockOrder, ErasureAndVoidBothWantAnAnswerThatCameDuringTheErasure) {
  Must(Publish(QueueAndClaim()));
  {
    std::optional<HeldLock> after_first_pass(std::in_place, url, "snapshots");
    Start([&] { return Apply(Edit::kErase, "ann", 0); });
    Record({{"ann", {"e2", 1}}});
    const HeldLock before_watermark(url, "response_writes");
    Start([&] { return VoidResponses(database, "maths", {.exercise_id = "e2"}, {}).status(); });
    after_first_pass.reset();
    EXPECT_EQ(started[0].wait_for(std::chrono::milliseconds(200)), std::future_status::timeout);
  }
  ExpectAllToSucceed();
  EXPECT_EQ(RunSql(url, "SELECT array_agg(student_id) FROM responses"), "{bob}");
  ExpectRightCount();
}

TEST_F(LockOrder, ErasureLeavesNobodyInARosterThatWasBeingReplaced) {
  const auto replace = [&] {
    return UpdateGroup(database, "maths", "7b", {.student_ids = {{"ann", "bob"}}}).status();
  };
  Must(UpdateGroup(database, "maths", "7b", {.added_ids = {"ann"}}));
  Must(UpdateGroup(database, "maths", "7b", {.added_ids = {"bob"}}));
  {
    const HeldLock after_ann(url, "group_members", "student_id = 'bob'");
    Start(replace);
    Start([&] { return Apply(Edit::kErase, "ann", 0); });
  }
  ExpectAllToSucceed();
  EXPECT_THAT(Must(ReadRoster(database, key, "7b")).student_ids, ::testing::ElementsAre("bob"));
}

TEST_F(LockOrder, JobThatIsQueuedWhileADeletionWaitsIsNotClaimed) {
  std::future<bool> claim;
  {
    const HeldLock before_jobs(url, "concepts", "true");
    {
      const HeldLock in_void(url, "responses", "student_id = 'ann'");
      Start([&] { return Apply(Edit::kVoid, "ann", 0); });
      Start([&] { return DeleteCourse(database, "maths"); });
      Must(QueueJob(database, "maths"));
    }
    started[0].wait();
    // The deletion now has the course's row, and is about to want the job's.
    EXPECT_TRUE(Eventually([&] {
      return RunSql(url,
                    "SELECT count(*) FROM (SELECT FROM courses WHERE course_key = 1 FOR KEY SHARE "
                    "SKIP LOCKED) t") == "0";
    }));
    claim = std::async(std::launch::async, [&] { return CanClaim(); });
    EXPECT_EQ(claim.wait_for(std::chrono::minutes(2)), std::future_status::ready);
  }
  ExpectAllToSucceed();
  EXPECT_FALSE(claim.get());
}

TEST_F(LockOrder, RandomEditsPublicationsAndRetentionsAllSucceed) {
  Configure({.kept_models = 1});
  std::vector<std::future<void>> editors;
  editors.reserve(4);
  for (int seed = 0; seed < 4; ++seed) {
    editors.push_back(std::async(std::launch::async, [this, seed] { EditAtRandom(seed); }));
  }
  for (auto& editor : editors) {
    while (editor.wait_for(std::chrono::seconds(0)) != std::future_status::ready) {
      for (int model = 0; model < 3; ++model) Must(Publish(QueueAndClaim()));
      Must(ApplyRetention(database, "maths"));
    }
    editor.get();
  }
  ExpectRightCount();
}

}  // namespace
}  // namespace cogd::storage
