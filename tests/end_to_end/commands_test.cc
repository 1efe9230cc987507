// The commands that need no running server.

#include <algorithm>
#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include <gmock/gmock.h>

#include "tests/support/process.h"

namespace cogd {
namespace {

using ::testing::FieldsAre;
using ::testing::HasSubstr;
using ::testing::MatchesRegex;
using ::testing::StartsWith;

TEST(Commands, WrongUseGetsOneLineThatNamesIt) {
  for (const auto& [words, cause] : std::vector<std::pair<std::vector<std::string>, std::string>>{
           {{"cogd"}, "A command is required"},
           {{"cogd", "train"}, "--course is required"},
           {{"cogd", "exercises", "--course", "c", "--format", "xml"}, "xml"},
           {{"cogd", "import", "--course", "c", "--labels", ""}, "--labels: the value is empty"},
           {{"cogd", "proficiency", "--course", "c", "--at", "soon"},
            "--at: \"soon\" is not a time"},
           {{"cogd", "history", "--course", "c"}, "--student or --group is required"},
           {{"cogd", "serve", "--data-dir", "a", "--database-url", "b"}, "excludes"},
           {{"COGD_FORMAT=xml", "cogd", "exercises", "--course", "c"}, "COGD_FORMAT"},
       }) {
    const Exit exit = RunToEnd(words);
    EXPECT_THAT(exit, FieldsAre(2, "", HasSubstr(cause)));
    EXPECT_EQ(std::ranges::count(exit.err, '\n'), 1);
  }
}

TEST(Commands, SimulationFollowsItsSeedFromAFlagOrAVariable) {
  const TempFolder folder;
  OutputOf({"cogd", "simulate", "--out", folder / "flag", "--seed", "5"});
  OutputOf({"COGD_SEED=5", "cogd", "simulate", "--out", folder / "variable"});
  OutputOf({"COGD_SEED=5", "cogd", "simulate", "--out", folder / "both", "--seed", "6"});
  const std::string responses = ReadFile(folder / "flag/responses.csv");
  EXPECT_TRUE(ReadFile(folder / "variable/responses.csv") == responses);
  EXPECT_FALSE(ReadFile(folder / "both/responses.csv") == responses);
}

class Fit : public ::testing::Test {
 protected:
  Exit FitTo(const std::string& rows) const {
    return RunToEnd({"cogd", "fit", "--model", "dcd", "--format", "csv", "--out", folder / "out",
                     "--responses", folder.Write("r.csv", "student_id,exercise_id,score\n" + rows),
                     "--concepts", folder.Write("c.csv", "concept_id\na\nb\nc\nd\n"), "--predict",
                     folder.Write("p.csv", "student_id,exercise_id\nnew,fresh\nann,e1\n")});
  }

  TempFolder folder;
};

TEST_F(Fit, WorksWithoutLabelsAndPredictsForUnknownIds) {
  EXPECT_EQ(FitTo("ann,e1,1\nbob,e1,0\n").out,
            "students,exercises,labelled_exercises,answers\n2,1,0,2\n");
  EXPECT_THAT(
      ReadFile(folder / "out/proficiency.csv"),
      StartsWith(
          "student_id,concept_id,proficiency,lower,upper,mastery_probability,answers\nann,a,"));
  EXPECT_EQ(ReadFile(folder / "out/exercise_concepts.csv"),
            "exercise_id,concept_id,probability,source\n"
            "e1,a,0.25,inferred\ne1,b,0.25,inferred\ne1,c,0.25,inferred\ne1,d,0.25,inferred\n");
  EXPECT_THAT(ReadFile(folder / "out/predictions.csv"),
              MatchesRegex("student_id,exercise_id,predicted_score\n"
                           "new,fresh,0\\.[0-9]+\nann,e1,0\\.[5-9][0-9]*\n"));
}

TEST_F(Fit, BadRowStopsItBeforeAnythingIsWritten) {
  EXPECT_THAT(FitTo("ann,e1,1\nbob,e1,-1\n"),
              FieldsAre(1, "", "cogd: " + folder / "r.csv line 3: score -1 is below 0\n"));
  EXPECT_FALSE(std::filesystem::exists(folder / "out"));
}

TEST(Demo, ShowsEachStepWhateverTheCallersSettings) {
  const TempFolder folder;
  {
    // The demo could not import its concepts into this course, so it has to replace the course.
    const Process server({"cogd", "serve", "--listen", "127.0.0.1:0", "--metrics-listen",
                          "127.0.0.1:0", "--data-dir", folder / "data"});
    OutputOf({"cogd", "import", "--server", server.AwaitLog("listening on "), "--course", "demo",
              "--concepts", folder.Write("concepts.csv", "concept_id\nold\n"), "--labels",
              folder.Write("labels.csv", "exercise_id,concept_id\ne,old\n")});
  }
  const std::string out = OutputOf(
      {"COGD_DATABASE_URL=elsewhere", COGD_SOURCE_DIR "/examples/demo.sh", folder / "data"});
  EXPECT_THAT(
      out, MatchesRegex(".*succeeded.*student-001 +arithmetic.*"
                        "2[67][0-9] of 270 unlabelled exercises got their true concept.*"
                        "predicted_score.*student-001 +arithmetic.*responses +time +concept_id.*"));
}

}  // namespace
}  // namespace cogd
