// Exercise records and the ids of exercises, through the command line.

#include <string>

#include <absl/strings/str_cat.h>
#include <gmock/gmock.h>

#include "tests/end_to_end/service.h"
#include "tests/support/test_database.h"

namespace cogd {
namespace {

using ::testing::AllOf;
using ::testing::EndsWith;
using ::testing::FieldsAre;
using ::testing::HasSubstr;
using ::testing::Not;

class ExerciseBank : public Service {
 protected:
  ExerciseBank() { Serve({"--database-url", EmptyDatabase()}); }

  Words Import(const std::string& flag, const std::string& text) const {
    return Client({"import", flag, folder.Write("file.csv", text)});
  }

  std::string Records() const { return OutputOf(Client({"exercises", "--records"})); }

  const std::string header = "exercise_id,status,choices,expected_score,url,text\n";
};

TEST_F(ExerciseBank, AbsentColumnKeepsItsValuesAndABlankCellClearsOne) {
  const std::string first = header + "e1,retired,4,0.25,https://example.org,\"'=1,\n2\"\n";
  EXPECT_THAT(OutputOf(Import("--exercises", first)),
              EndsWith(",exercise_records\n0,0,0,0,0,0,1\n"));
  OutputOf(Import("--exercises", "exercise_id\ne1\n"));
  EXPECT_EQ(Records(), first);
  OutputOf(Import("--exercises", "exercise_id,expected_score\ne1,\ne2,0.5\n"));
  EXPECT_EQ(Records(),
            header + "e1,retired,4,,https://example.org,\"'=1,\n2\"\ne2,active,,0.5,,\n");
}

TEST_F(ExerciseBank, FilesLargerThanARequestArriveWhole) {
  std::string embedding;
  for (int i = 0; i < 4096; ++i) embedding += "1 ";
  std::string rows = "exercise_id,concept_id,embedding\n";
  for (int i = 0; i < 1100; ++i) absl::StrAppend(&rows, i, ",", i, ",", embedding, "\n");
  const std::string url = EmptyDatabase();
  Serve({"--database-url", url});
  OutputOf(Import("--exercises", rows) + Words{"--concepts", folder / "file.csv"});
  for (const std::string table : {"exercises", "concepts"}) {
    EXPECT_EQ(RunSql(url, "SELECT count(embedding) FROM " + table), "1100");
  }
}

TEST_F(ExerciseBank, SheetShowsTextsAndNamesAndTakesNamesBack) {
  OutputOf(Import("--concepts", "concept_id,name\na,+Sums\nb,Angles\n"));
  OutputOf(Import("--exercises", "exercise_id,text,url\ne1,=1+1,https://example.org\n"));
  EXPECT_THAT(RunToEnd(Import("--labels", "exercise_id,concept_id\ne1,Angles\ne2,x\ne3,y\n")),
              FieldsAre(1, "",
                        AllOf(HasSubstr("line 3: concept \"x\""),
                              HasSubstr("line 4: concept \"y\""), HasSubstr("has 2 faults"))));
  OutputOf(Import("--labels", "exercise_id,concept_id,ruled_out_concept_id\ne1,+sums,Angles\n"));
  const std::string sheet = OutputOf(Client({"labels", "export"}));
  EXPECT_THAT(sheet, EndsWith("\ne1,a,b,given,,,no,0,'+Sums,Angles,,https://example.org,'=1+1\n"));
  OutputOf(Import("--labels", sheet));
  EXPECT_EQ(OutputOf(Client({"labels", "export"})), sheet);
}

TEST_F(ExerciseBank, SuggestionsShowTextsAndLeaveOutRetiredExercises) {
  ImportAndTrain();
  const auto suggest = [&] { return OutputOf(Client({"labels", "suggest", "--count", "1"})); };
  const std::string row = suggest().substr(suggest().find('\n') + 1);
  const std::string id = row.substr(0, row.find(','));
  OutputOf(Import("--exercises", "exercise_id,text\n" + id + ",How many?\n"));
  EXPECT_THAT(suggest(), EndsWith(",,How many?\n"));
  OutputOf(Import("--exercises", "exercise_id,status\n" + id + ",retired\n"));
  EXPECT_THAT(suggest(), Not(HasSubstr(id)));
}

TEST_F(ExerciseBank, FitAndAServerAgreeOnACourseWithoutResponses) {
  const Words files = {
      "--concepts", folder.Write("tree.csv", "concept_id,name\na,Fractions\nb,Angles\n"),
      "--exercises",
      folder.Write("bank.csv", "exercise_id,text\ne1,Add the fractions\ne2,Measure the angles\n")};
  OutputOf(Client(Words{"import"} + files));
  EXPECT_THAT(OutputOf(Client({"train", "--wait"})), HasSubstr(",succeeded,"));
  OutputOf(Words{"cogd", "fit", "--out", folder / "fit"} + files);
  EXPECT_EQ(OutputOf(Client({"exercises"})), ReadFile(folder / "fit/exercise_concepts.csv"));
  EXPECT_THAT(OutputOf(Client({"next"})), HasSubstr("\ne"));
}

class LaterExports : public ExerciseBank {
 protected:
  Exit Send(const std::string& text, const Words& flags) const {
    return RunToEnd(Import("--responses", text) + flags);
  }

  std::string Answers() const { return OutputOf(Client({"responses", "list"})); }

  // The second file is refused and changes nothing, while the first may come again.
  void ExpectRefusal(const std::string& first, const std::string& second, const Words& flags,
                     const std::string& advice) const {
    EXPECT_EQ(Send(first, flags).code, 0);
    const std::string before = Answers();
    EXPECT_THAT(Send(second, flags), FieldsAre(1, "", HasSubstr(advice)));
    EXPECT_EQ(Send(first, flags).code, 0);
    EXPECT_EQ(Answers(), before);
  }
};

TEST_F(LaterExports, QuestionNumbersOfAnotherQuizNeedAPrefix) {
  const std::string start = "student_id,Question Number,score\n";
  const Words flags = {"--column", "exercise_id=Question Number"};
  for (const char* row : {"ann,1,0\n", "bo,1,1\n"}) {
    ExpectRefusal(start + "ann,1,1\n", start + row, flags, "--exercise-prefix");
  }
  EXPECT_EQ(Send(start + "ann,1,0\n", flags + Words{"--exercise-prefix", "b/"}).code, 0);
  EXPECT_EQ(Send(start + "bo,1,1\n", flags + Words{"--same-exercises"}).code, 0);
  EXPECT_THAT(Answers(), AllOf(HasSubstr("ann,1,1"), HasSubstr("ann,b/1,0"), HasSubstr("bo,1,1")));
  EXPECT_THAT(RunToEnd(Import("--wide-responses", "student_id,1,2\nann,0,1\n")),
              FieldsAre(1, "", HasSubstr("--exercise-prefix")));
}

TEST_F(LaterExports, RegradeIsNoFurtherAttempt) {
  const std::string start = "id,submitted,1: Explain.,5.0\n";
  ExpectRefusal(start + "ann,2026-05-04 09:00,So.,1\n", start + "ann,2026-05-04 09:00,So.,5\n",
                {"--from", "canvas", "--same-exercises"}, "undo the earlier import");
  EXPECT_EQ(Send(start + "ann,2026-05-05 09:00,So.,5\n", {"--from", "canvas"}).code, 0);
}

TEST_F(LaterExports, ChangedTitlesDoNotMoveOrDoubleAnswers) {
  const auto problem = [](const std::string& unit) {
    return absl::StrCat(",", unit, ": Sums - Choice (Earned),", unit, ": Sums - Choice (Possible)");
  };
  const std::string first = "Username" + problem("Exam 1") + "\nann,1,1\n";
  for (const std::string& second :
       {"Username" + problem("Exam 2") + "\nann,1,1\n",
        "Username" + problem("Exam 1") + problem("Exam 1") + "\nann,Not Attempted,1,1,1\n"}) {
    ExpectRefusal(first, second, {"--from", "edx"}, "undo the earlier import");
  }
}

TEST_F(LaterExports, StudentWhoIsStoredWithAPointIsNotSplit) {
  const std::string text = "student_id,exercise_id,score\n12.0,e,1\n";
  EXPECT_EQ(Send(text, {"--literal-ids"}).code, 0);
  EXPECT_THAT(Send(text, {}), FieldsAre(1, "", HasSubstr("--literal-ids")));
}

}  // namespace
}  // namespace cogd
