#include <algorithm>
#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "tests/support/process.h"

namespace cogd {
namespace {

using ::testing::ContainsRegex;
using ::testing::FieldsAre;
using ::testing::HasSubstr;
using ::testing::MatchesRegex;
using Words = std::vector<std::string>;

class Evaluate : public ::testing::Test {
 protected:
  Evaluate() {
    OutputOf({"cogd", "simulate", "--out", folder / "", "--students", "300", "--exercises", "60",
              "--concepts", "4", "--answers-per-student", "40"});
  }

  Exit Run(const Words& flags) const {
    Words words = {"cogd",        "evaluate",
                   "--responses", folder / "responses.csv",
                   "--labels",    folder / "truth/labels.csv",
                   "--concepts",  folder / "concepts.csv"};
    words.insert(words.end(), flags.begin(), flags.end());
    return RunToEnd(words);
  }

  TempFolder folder;
};

TEST_F(Evaluate, HasARowForEachShareModelAndAblationThatApplies) {
  const auto rows =
      nlohmann::json::parse(Run({"--models", "dcd,irt", "--ablations", "no-calibration",
                                 "--label-shares", "0.2,1", "--folds", "2", "--true-proficiency",
                                 folder / "truth/proficiency.csv", "--format", "json"})
                                .out);
  ASSERT_EQ(rows.size(), 6);
  EXPECT_EQ(rows[1]["ablation"], "no-calibration");
  EXPECT_EQ(rows[5]["model"], "irt");
  EXPECT_EQ(rows[5]["label_share"], 1);
  EXPECT_EQ(rows[0]["folds"], 2);
  EXPECT_GT(rows[0]["auc"], rows[2]["auc"]);
  EXPECT_GT(rows[0]["auc_sd"], 0);
  EXPECT_GT(rows[0]["hr1"], 0.9);
  EXPECT_NEAR(rows[0]["coverage"], 0.9, 0.05);
  EXPECT_LT(rows[0]["proficiency_rmse"], rows[1]["proficiency_rmse"]);
  EXPECT_TRUE(rows[2]["coverage"].is_null());
  EXPECT_TRUE(rows[3]["hr1"].is_null());
}

TEST_F(Evaluate, TableShowsFiveFoldsWithTheirSpread) {
  EXPECT_THAT(
      Run({"--models", "irt"}).out,
      MatchesRegex("model +ablation +label_share +folds +auc +acc +rmse +ece +doa "
                   "+doa_held_out +seconds\nirt +none +1 +5 +0\\.7[0-9]{3}±0\\.0[0-9]{3} .*"));
}

TEST_F(Evaluate, KeptFoldGivesTheSameResultsThroughFit) {
  ASSERT_EQ(Run({"--models", "dcd,dina", "--label-shares", "0.5", "--folds", "1", "--out",
                 folder / "kept"})
                .code,
            0);
  const std::string fold = folder / "kept/labels-0.5/fold-1/";
  for (const std::string model : {"dcd", "dina"}) {
    OutputOf({"cogd", "fit", "--model", model, "--responses", fold + "responses.csv", "--labels",
              fold + "labels.csv", "--concepts", fold + "concepts.csv", "--predict",
              fold + "pairs.csv", "--out", folder / model});
    for (const char* name : {"/predictions.csv", "/proficiency.csv", "/exercise_concepts.csv"}) {
      const std::string kept = ReadFile(fold + model + name);
      EXPECT_GT(std::ranges::count(kept, '\n'), 60);
      EXPECT_TRUE(ReadFile(folder / model + name) == kept) << model << name;
    }
  }
  EXPECT_THAT(ReadFile(folder / "dina/proficiency.csv"),
              ContainsRegex("\nstudent-001,addition,0\\.[0-9]+,,,,\n"));
}

TEST_F(Evaluate, AdaptiveTestsKnowStudentsSoonerThanRandomOnes) {
  const auto rows = nlohmann::json::parse(
      Run({"--adaptive", "--lengths", "12,4", "--folds", "3", "--true-proficiency",
           folder / "truth/proficiency.csv", "--format", "json"})
          .out);
  ASSERT_EQ(rows.size(), 6);
  EXPECT_EQ(rows[0]["length"], 4);
  EXPECT_EQ(rows[3]["selection"], "adaptive");
  EXPECT_EQ(rows[4]["selection"], "fixed");
  EXPECT_EQ(rows[5]["selection"], "random");
  EXPECT_LT(rows[3]["proficiency_rmse"], rows[5]["proficiency_rmse"]);
  EXPECT_LT(rows[3]["proficiency_rmse"], rows[0]["proficiency_rmse"]);
  EXPECT_GT(rows[3]["auc_reserved"], rows[0]["auc_reserved"]);
  EXPECT_GT(rows[3]["students"], 50);
  EXPECT_LE(rows[3]["students"], 60);
}

TEST_F(Evaluate, MistakeIsNamedBeforeAnyTraining) {
  const std::string truth =
      folder.Write("t.csv", "student_id,concept_id,proficiency\ns,addition,2");
  for (const auto& [flags, cause] : std::vector<std::pair<Words, std::string>>{
           {{"--models", "dcd,svm"}, "there is no model \"svm\""},
           {{"--models", "irt", "--ablations", "no-graph"}, "applies to none of the models"},
           {{"--ablations", "l1,no-luck"}, "there is no ablation \"no-luck\""},
           {{"--ablations", "beta=1:1:1"}, "beta has 3 levels, but the concept tree has 2"},
           {{"--label-shares", "10"}, "\"10\" is not a share from 0 to 1"},
           {{"--label-shares", "nan"}, "is not a share"},
           {{"--adaptive", "--lengths", "100"}, "enough answers for a test of 100"},
           {{"--adaptive", "--models", "irt"}, "excludes"},
           {{"--lengths", "5"}, "--lengths requires --adaptive"},
           {{"--folds", "6"}, "--folds"},
           {{"--true-proficiency", truth}, "t.csv line 2: proficiency must be from 0 to 1"}}) {
    const Exit exit = Run(flags);
    EXPECT_THAT(exit, FieldsAre(::testing::Ne(0), "", HasSubstr(cause)));
    // Only the account of the files may come before the message.
    EXPECT_THAT(exit.err, ::testing::MatchesRegex("([^\n]*csv: read [^\n]*\n)*[^\n]*\n"));
  }
}

TEST_F(Evaluate, FailureKeepsTheRowsBeforeIt) {
  folder.Write("truth/labels.csv", "exercise_id,concept_id\n");
  EXPECT_THAT(Run({"--models", "irt,dina", "--folds", "1", "--format", "csv"}),
              FieldsAre(1, HasSubstr("\nirt,none,1,1,0.7"),
                        HasSubstr("dina, fold 1: this model needs a label")));
}

}  // namespace
}  // namespace cogd
