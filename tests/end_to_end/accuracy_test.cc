// `cogd fit` on public data, with a tenth of the labels and a fifth of the answers held out.

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <map>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "cli/input_files.h"
#include "tests/support/process.h"
#include "tests/support/status_matchers.h"

namespace cogd {
namespace {

// Ranks the predictions; ties are too rare among them to matter.
double AreaUnderCurve(std::vector<std::pair<double, bool>> outcomes) {
  std::ranges::sort(outcomes, {}, &std::pair<double, bool>::first);
  double wrong = 0;
  double ordered_pairs = 0;
  for (const auto& [predicted, is_right] : outcomes) {
    if (is_right) ordered_pairs += wrong;
    wrong += is_right ? 0 : 1;
  }
  return ordered_pairs / (wrong * (static_cast<double>(outcomes.size()) - wrong));
}

class RealData : public ::testing::Test {
 protected:
  // False if the data set is not there.
  bool Fit(const std::string& name) {
    const char* chosen = std::getenv("COGD_DATA");
    const std::string source = std::filesystem::path(COGD_SOURCE_DIR) /
                               (chosen != nullptr ? chosen : "../shared/data") / name;
    if (!std::filesystem::exists(source)) return false;
    tree_ = Must(ReadConcepts(source + "/concepts.csv"));
    HideLabels(source + "/labels.csv");
    HoldOutAnswers(source + "/responses.csv");
    OutputOf({"cogd", "fit", "--concepts", source + "/concepts.csv", "--labels",
              folder_ / "labels.csv", "--responses", folder_ / "training.csv", "--predict",
              folder_ / "held_out.csv", "--out", folder_ / "out"});
    return true;
  }

  double Auc() const {
    CsvReader truth = Must(OpenResponses(folder_ / "held_out.csv"));
    CsvReader row = Must(CsvReader::Open(folder_ / "out/predictions.csv", {{"predicted_score"}}));
    std::vector<std::pair<double, bool>> outcomes;
    while (Must(truth.Next()) && Must(row.Next())) {
      outcomes.emplace_back(std::stod(std::string(row["predicted_score"])),
                            Must(ParseResponse(truth)).score > 0.5);
    }
    return AreaUnderCurve(outcomes);
  }

  double HitRateAtTwo() const {
    CsvReader row = Must(
        CsvReader::Open(folder_ / "out/exercise_concepts.csv", {{"exercise_id", "concept_id"}}));
    std::map<std::string, std::vector<std::string>> ranked;
    while (Must(row.Next())) {
      const std::string id(row["exercise_id"]);
      if (hidden_.contains(id)) ranked[id].emplace_back(row["concept_id"]);
    }
    const auto hits = std::ranges::count_if(ranked, [&](const auto& entry) {
      return std::ranges::any_of(hidden_.at(entry.first).given, [&](int leaf) {
        return tree_.LeafId(leaf) == entry.second.at(0) || tree_.LeafId(leaf) == entry.second.at(1);
      });
    });
    return static_cast<double>(hits) / static_cast<double>(ranked.size());
  }

 private:
  void HideLabels(const std::string& path) {
    std::string given = "exercise_id,concept_id\n";
    for (const auto& [id, labels] : Must(ReadLabels(path, tree_))) {
      if (random_() % 10 != 0) {
        hidden_[id] = labels;
        continue;
      }
      for (const int leaf : labels.given) given += id + "," + tree_.LeafId(leaf) + "\n";
    }
    folder_.Write("labels.csv", given);
  }

  void HoldOutAnswers(const std::string& path) {
    std::ifstream all(path);
    std::string line;
    std::getline(all, line);
    std::string training = line + "\n";
    std::string held_out = training;
    while (std::getline(all, line)) (random_() % 5 == 0 ? held_out : training) += line + "\n";
    folder_.Write("training.csv", training);
    folder_.Write("held_out.csv", held_out);
  }

  TempFolder folder_;
  std::mt19937 random_{1};
  ConceptTree tree_;
  LabelsByExercise hidden_;
};

TEST_F(RealData, MatmatIsAheadOfThePaper) {
  if (!Fit("matmat")) GTEST_SKIP() << "there is no matmat in COGD_DATA";
  EXPECT_GE(Auc(), 0.770);
  EXPECT_GE(HitRateAtTwo(), 0.95);
}

TEST_F(RealData, ManyConceptsNeedNoOtherSettings) {
  if (!Fit("assist09")) GTEST_SKIP() << "there is no assist09 in COGD_DATA";
  EXPECT_GE(Auc(), 0.775);
  EXPECT_GE(HitRateAtTwo(), 0.75);
}

}  // namespace
}  // namespace cogd
