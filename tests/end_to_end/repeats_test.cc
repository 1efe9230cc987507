// Rows that equal each other or stored ones, and imports whose connection goes silent.
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <absl/strings/str_cat.h>
#include <absl/time/clock.h>

#include "tests/end_to_end/service.h"
#include "tests/support/held_lock.h"
#include "tests/support/relay.h"
#include "tests/support/test_database.h"

namespace cogd {
namespace {

using ::testing::_;
using ::testing::AllOf;
using ::testing::EndsWith;
using ::testing::FieldsAre;
using ::testing::HasSubstr;
using ::testing::Not;

class Repeats : public Service {
 protected:
  Repeats() { Serve({"--database-url", url, "--no-worker"}); }

  Exit Import(const std::string& text, const Words& flags = {}) const {
    const std::string path = folder.Write("log.csv", "student_id,exercise_id,score" + text);
    return RunToEnd(Client(Words{"import", "--responses", path} + flags));
  }

  // Of one student, in the order of the attempts.
  std::string Scores(const std::string& student) const {
    return RunSql(url,
                  "SELECT coalesce(string_agg(score::text, '' ORDER BY answered_at, arrival), '') "
                  "FROM responses WHERE student_id = '" +
                      student + "'");
  }

  std::string url = EmptyDatabase();
};

TEST_F(Repeats, EveryRowIsAnAttemptWhateverItsOtherColumnsSay) {
  for (const auto& [column, cells] : std::vector<std::pair<std::string, Words>>{
           {"occurred_at", Words(4, "2026-05-04")},
           {"Occurred_At", Words(4, "2026-05-04T09:30Z")},
           {"seconds", {"31", "12", "9", "20"}},
           {"skill_level", {"1", "2", "3", "4"}},
           {"skill", {"", "add", "add", "add"}},
       }) {
    std::string text = "," + column + "\n";
    for (int row = 0; row < 4; ++row) {
      absl::StrAppend(&text, column, ",e,", row / 3, ",", cells[row], "\n");
    }
    EXPECT_THAT(Import(text), FieldsAre(0, EndsWith(",4,0,0,0\n"), _)) << column;
    EXPECT_THAT(Import(text), FieldsAre(0, EndsWith(",0,4,0,0\n"), _)) << column;
    EXPECT_EQ(Scores(column), "0001");
  }
}

TEST_F(Repeats, EditedExportRegradesAnswersThatHaveNoTimes) {
  ASSERT_EQ(Import("\nann,e,0\nann,f,0\nbob,e,0\n").code, 0);
  const auto id_of = [&](const std::string& exercise) {
    return RunSql(url,
                  "SELECT event_id FROM responses WHERE student_id = 'ann' AND exercise_id = '" +
                      exercise + "'");
  };
  const std::string edited =
      ",event_id,score_revision\nann,e,1," + id_of("e") + ",1\nann,f,0," + id_of("f") + ",0\n";
  EXPECT_EQ(Import(edited).code, 0);
  EXPECT_EQ(Import(edited, {"--overlap", "attempts"}).code, 0);
  EXPECT_EQ(Scores("ann"), "10");
  EXPECT_THAT(Import("\nann,e,0\nann,f,0\nbob,e,1\n"),
              FieldsAre(1, "", HasSubstr("undo that one first")));
}

TEST_F(Repeats, RowsForEachConceptAreOneAttempt) {
  const auto log = [](const std::string& student, const std::string& column) {
    std::string text = ",occurred_at," + column + "\n";
    for (const char* cell : {"add", "add", "mul", "mul"}) {
      absl::StrAppend(&text, student, ",e,0,2026-05-04T09:30Z,", cell, "\n");
    }
    return text;
  };
  EXPECT_THAT(Import(log("ann", "Skill ID")).err, HasSubstr("dropped 2 responses"));
  Import(log("bob", "unit"), {"--column", "concept_id=unit"});
  EXPECT_THAT(Import(log("cy", "unit")).err, HasSubstr("kept 3 responses with the score and"));
  Import(log("di", "topic"), {"--ignore-column", "topic"});
  EXPECT_EQ(Scores("ann"), "00");
  EXPECT_EQ(Scores("bob"), "00");
  EXPECT_EQ(Scores("cy"), "0000");
  EXPECT_EQ(Scores("di"), "0000");
}

TEST_F(Repeats, SecondFileThatMayHoldCopiesOrAttemptsIsRefusedUntilToldWhich) {
  ASSERT_EQ(Import("\nann,e,0\nann,f,1\n").code, 0);
  const std::string second = "\nann,e,0\nann,e,1\n";
  EXPECT_THAT(Import(second),
              FieldsAre(1, "", AllOf(HasSubstr("--overlap"), Not(HasSubstr("are stored")))));
  EXPECT_EQ(Scores("ann"), "01");
  EXPECT_EQ(Import(second, {"--overlap", "attempts"}).code, 0);
  EXPECT_EQ(Scores("ann"), "0101");
  EXPECT_EQ(Import("\nann,e,0\nann,g,0\n", {"--overlap", "copies"}).code, 0);
  EXPECT_EQ(Scores("ann"), "01010");
}

TEST_F(Repeats, BackfillAndTheSameAnswerSentLiveCountOnce) {
  ASSERT_EQ(Import(",max_score,occurred_at\nann,e,1,2,2026-05-04T09:30Z\n").code, 0);
  EXPECT_THAT(
      Grpcurl("cogd.v1.ResponseService/RecordResponses", R"({"course_id": "c", "responses": [
                  {"student_id": "ann", "exercise_id": "e", "score": 0.5, "event_id": "lms-7",
                   "occurred_at": "2026-05-04T09:30:00Z"}]})"),
      HasSubstr("OUTCOME_DUPLICATE"));
  EXPECT_EQ(Scores("ann"), "1");
}

class SilentConnection : public Repeats {
 protected:
  SilentConnection() { address = relay.address(); }

  Relay relay{address};
  const Words hasty = {"--timeout", "3s"};
};

TEST_F(SilentConnection, StrictImportThatIsCutOffStoresNothingAndAnotherCanBeRepeated) {
  std::string text = "\n";
  for (int row = 0; row < 30'000; ++row) absl::StrAppend(&text, row / 100, ",e,1\n");
  // A batch has about 530 kB, so the first is stored and the third is not sent.
  relay.GoSilentAfter(1'200'000);
  EXPECT_THAT(Import(text, hasty + Words{"--strict"}),
              FieldsAre(1, "", AllOf(HasSubstr("no answer from"), Not(HasSubstr("stored")))));
  EXPECT_EQ(RunSql(url, "SELECT watermark > 0 AND response_count = 0 FROM courses"), "t");

  relay.GoSilentAfter(1'200'000);
  EXPECT_THAT(Import(text, hasty), FieldsAre(1, "", HasSubstr("no answer from")));
  EXPECT_NE(RunSql(url, "SELECT count(*) FROM responses"), "0");
  EXPECT_EQ(Import(text).code, 0);
  EXPECT_EQ(RunSql(url, "SELECT count(*) FROM responses"), "30000");
}

TEST_F(SilentConnection, DeadlineEndsACallButNotAnUndoWhoseServerAnswersPings) {
  ASSERT_EQ(Import("\nann,e,1\n").code, 0);
  std::optional<HeldLock> lock(std::in_place, url, "responses");
  Process undo(Client(Words{"imports", "undo", "--import-id", "1"} + hasty));
  EXPECT_THAT(RunToEnd(Client(Words{"responses", "list"} + hasty)),
              FieldsAre(1, _, HasSubstr("within 3s; to wait longer, give --timeout")));
  absl::SleepFor(absl::Seconds(1));
  lock.reset();
  EXPECT_EQ(undo.Wait().code, 0);
  EXPECT_EQ(Scores("ann"), "");
}

}  // namespace
}  // namespace cogd
