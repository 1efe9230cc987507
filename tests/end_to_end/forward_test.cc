#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include <absl/strings/str_split.h>
#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "tests/end_to_end/service.h"

namespace cogd {
namespace {

using ::testing::FieldsAre;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;

class Forward : public ::testing::Test {
 protected:
  Forward() {
    OutputOf({"cogd", "simulate", "--learning", "--out", folder / "", "--students", "150",
              "--exercises", "40", "--concepts", "4", "--label-share", "1"});
  }

  Exit Run(const std::string& command, const Words& flags) const {
    return RunToEnd(Words{"cogd", command, "--responses", folder / "responses.csv", "--labels",
                          folder / "labels.csv", "--concepts", folder / "concepts.csv"} +
                    flags);
  }

  nlohmann::json Rows(const Words& flags) const {
    return nlohmann::json::parse(
        Run("evaluate", Words{"--forward", "--format", "json"} + flags).out);
  }

  int64_t CountRows(const std::string& name) const {
    return std::ranges::count(ReadFile(folder / name), '\n') - 1;
  }

  TempFolder folder;
};

TEST_F(Forward, ComparesModelsAndAblationsOnTheMovingTruth) {
  const auto rows = Rows({"--models", "dcd,bkt,dkt", "--ablations", "no-dynamics", "--folds", "1",
                          "--true-proficiency", folder / "truth/path.csv"});
  ASSERT_EQ(rows.size(), 4);
  for (const auto& row : rows) {
    EXPECT_GT(row["auc"], 0.66) << row;
    EXPECT_GT(row["first_auc"], 0.6) << row;
  }
  EXPECT_EQ(rows[1]["ablation"], "no-dynamics");
  EXPECT_GT(rows[0]["auc"], rows[2]["auc"]);
  EXPECT_LT(rows[0]["proficiency_rmse"], 0.17);
  EXPECT_GT(rows[1]["proficiency_rmse"], 0.2);
  EXPECT_NEAR(rows[0]["coverage"].get<double>(), 0.9, 0.07);
  EXPECT_TRUE(rows[3]["coverage"].is_null());
}

TEST_F(Forward, PredictsEveryAnswerOfTheListedStudentsUnderEachPolicy) {
  const Words flags = {"--test-students",
                       folder.Write("ids.txt", "\xEF\xBB\xBFstudent-002\r\n\r\n student-005\r\n"),
                       "--label-shares", "0.5", "--out"};
  const auto predictions = [&](const std::string& name, const Words& more) {
    EXPECT_EQ(Rows(flags + Words{folder / name} + more)[0]["folds"], 1);
    const std::string path = name + "/labels-0.5/fold-1/dcd/predictions.csv";
    EXPECT_EQ(CountRows(path) + CountRows(name + "/labels-0.5/fold-1/responses.csv"),
              CountRows("responses.csv"));
    return ReadFile(folder / path);
  };
  const std::string by_default = predictions("default", {});
  EXPECT_THAT(by_default, StartsWith("student_id,exercise_id,predicted_score\nstudent-002,"));
  EXPECT_EQ(by_default, predictions("all", {"--attempt-policy", "all"}));
  EXPECT_NE(by_default, predictions("first", {"--attempt-policy", "first"}));
}

TEST_F(Forward, MistakeIsNamedBeforeAnyTraining) {
  const std::string stranger = folder.Write("ids.txt", "student-001\nnobody\n");
  for (const auto& [flags, cause] : std::vector<std::pair<Words, std::string>>{
           {{"--forward", "--models", "dcd,irt"}, "irt cannot follow a student"},
           {{"--forward", "--models", "svm"}, "there is no model \"svm\""},
           {{"--forward", "--test-students", stranger}, "ids.txt line 2: the student \"nobody\""},
           {{"--forward", "--test-students", folder.Write("none", "\n")}, "lists no students"},
           {{"--forward", "--test-students", folder / "absent"}, "cannot read"},
           {{"--forward", "--test-students", stranger, "--folds", "2"}, "excludes"},
           {{"--forward", "--shuffle"}, "excludes"},
           {{"--test-students", stranger}, "requires --forward"},
           {{"--true-proficiency", folder / "truth/path.csv"}, "path.csv line 2: occurred_at"}}) {
    EXPECT_THAT(Run("evaluate", flags), FieldsAre(::testing::Ne(0), "", HasSubstr(cause)));
  }
}

TEST_F(Forward, FitSaysWhatItsPolicyLeavesOut) {
  const Words flags = {"--model", "bkt", "--out", folder / "fit", "--format", "json"};
  const std::string total = std::to_string(CountRows("responses.csv"));
  EXPECT_THAT(Run("fit", flags + Words{"--attempt-policy", "first"}).err,
              HasSubstr(" of " + total + " responses"));
  const Exit all = Run("fit", flags + Words{"--attempt-policy", "all"});
  EXPECT_THAT(all.err, Not(HasSubstr("leaves out")));
  EXPECT_EQ(nlohmann::json::parse(all.out)[0]["answers"], CountRows("responses.csv"));
}

// An export may have a row for each of an exercise's skills. An import stores such rows once.
TEST_F(Forward, FitCountsTheAttemptsThatAnImportWouldStore) {
  folder.Write(
      "responses.csv",
      "student_id,exercise_id,score,occurred_at,skill\n"
      "ann,x,1,2026-01-05 10:00,a\nann,x,1,2026-01-05 10:00,b\nann,x,1,2026-01-06 10:00,a\n"
      "bob,x,0,,a\nbob,x,0,,b\nbob,x,0,,a\nbob,x,0,,b\n");
  const Exit exit = Run("fit", {"--model", "bkt", "--attempt-policy", "all", "--out",
                                folder / "fit", "--format", "json"});
  EXPECT_EQ(nlohmann::json::parse(exit.out)[0]["answers"], 4);
}

TEST_F(Forward, KeptRandomFoldHasTheTimesThatFitNeedsToRepeatIt) {
  ASSERT_EQ(
      Run("evaluate", {"--attempt-policy", "all", "--folds", "1", "--out", folder / "kept"}).code,
      0);
  const std::string fold = folder / "kept/labels-1/fold-1/";
  EXPECT_THAT(ReadFile(fold + "responses.csv"),
              StartsWith("student_id,exercise_id,score,occurred_at\n"));
  OutputOf({"cogd", "fit", "--attempt-policy", "all", "--responses", fold + "responses.csv",
            "--labels", fold + "labels.csv", "--concepts", fold + "concepts.csv", "--predict",
            fold + "pairs.csv", "--out", folder / "fit"});
  EXPECT_TRUE(ReadFile(folder / "fit/predictions.csv") == ReadFile(fold + "dcd/predictions.csv"));
}

TEST_F(Forward, FitPredictsAPairFromTheAttemptsThatCountedAtItsTime) {
  folder.Write("responses.csv", ReadFile(folder / "responses.csv") +
                                    "ann,exercise-01,0,2026-01-05\nann,exercise-01,1,2026-01-07\n"
                                    "bob,exercise-01,0,2026-01-05\n");
  const std::string pairs = folder.Write("pairs.csv",
                                         "student_id,exercise_id,occurred_at\n"
                                         "ann,exercise-02,2026-01-07\nbob,exercise-02,2026-01-07\n"
                                         "ann,exercise-02,2026-01-08\n");
  for (const std::string policy : {"all", "latest"}) {
    ASSERT_EQ(
        Run("fit", {"--attempt-policy", policy, "--predict", pairs, "--out", folder / policy}).code,
        0);
    const Words lines = absl::StrSplit(ReadFile(folder / policy + "/predictions.csv"), '\n');
    const auto score = [&](int row) {
      return std::stod(lines[row].substr(lines[row].rfind(',') + 1));
    };
    EXPECT_EQ(score(1), score(2)) << policy;
    EXPECT_GT(score(3), score(1)) << policy;
  }
}

}  // namespace
}  // namespace cogd
