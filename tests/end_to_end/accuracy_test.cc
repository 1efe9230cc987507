// One fold of each public data set. The bounds leave room for how folds differ.

#include <cstdlib>
#include <filesystem>
#include <string>

#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include "tests/support/process.h"

namespace cogd {
namespace {

// A row for each model, or null if the data set is not there.
nlohmann::json Evaluate(const std::string& name, const std::string& label_share,
                        const std::string& models) {
  const char* chosen = std::getenv("COGD_DATA");
  const std::string source = std::filesystem::path(COGD_SOURCE_DIR) /
                             (chosen != nullptr ? chosen : "../shared/data") / name;
  if (!std::filesystem::exists(source)) return nullptr;
  return nlohmann::json::parse(
      OutputOf({"cogd", "evaluate", "--concepts", source + "/concepts.csv", "--labels",
                source + "/labels.csv", "--responses", source + "/responses.csv", "--label-shares",
                label_share, "--models", models, "--folds", "1", "--format", "json"}));
}

TEST(RealData, MatmatIsAheadOfThePaper) {
  const nlohmann::json rows = Evaluate("matmat", "0.1", "dcd");
  if (rows.is_null()) GTEST_SKIP() << "there is no matmat in COGD_DATA";
  EXPECT_GE(rows[0]["auc"], 0.775);
  EXPECT_GE(rows[0]["doa"], 0.82);
  EXPECT_GE(rows[0]["hr2"], 0.97);
  EXPECT_LE(rows[0]["ece"], 0.01);
}

TEST(RealData, ManyConceptsNeedNoOtherSettings) {
  const nlohmann::json rows = Evaluate("assist09", "0.1", "dcd,pmf");
  if (rows.is_null()) GTEST_SKIP() << "there is no assist09 in COGD_DATA";
  EXPECT_GE(rows[0]["auc"], rows[1]["auc"]);
  EXPECT_GE(rows[1]["auc"], 0.781);
  EXPECT_GE(rows[0]["hr1"], 0.8);
  EXPECT_GE(rows[0]["hr2"], 0.88);
}

TEST(RealData, OneExamIsPredictedAsWellAsByIrt) {
  const nlohmann::json rows = Evaluate("math1", "1", "dcd,irt");
  if (rows.is_null()) GTEST_SKIP() << "there is no math1 in COGD_DATA";
  EXPECT_GE(rows[0]["auc"], rows[1]["auc"].get<double>() - 0.001);
  EXPECT_GE(rows[1]["auc"], 0.84);
}

}  // namespace
}  // namespace cogd
