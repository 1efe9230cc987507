// Exercise records, through the command line.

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

  const std::string header = "exercise_id,status,choices,difficulty,url,text\n";
};

TEST_F(ExerciseBank, AbsentColumnKeepsItsValuesAndABlankCellClearsOne) {
  const std::string first = header + "e1,retired,4,0.25,https://example.org,\"'=1,\n2\"\n";
  EXPECT_THAT(OutputOf(Import("--exercises", first)),
              EndsWith(",exercise_records\n0,0,0,0,0,0,1\n"));
  OutputOf(Import("--exercises", "exercise_id\ne1\n"));
  EXPECT_EQ(Records(), first);
  OutputOf(Import("--exercises", "exercise_id,difficulty\ne1,\ne2,0.5\n"));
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

}  // namespace
}  // namespace cogd
