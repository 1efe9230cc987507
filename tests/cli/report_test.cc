#include <filesystem>
#include <random>
#include <string>
#include <vector>

#include <gmock/gmock.h>

#include "cli/report/cohort.h"
#include "cli/report/page.h"
#include "tests/support/awkward_ids.h"
#include "tests/support/process.h"
#include "tests/support/report_data.h"

namespace cogd {
namespace {

std::vector<Proficiency> Even(const ConceptTree& tree, double proficiency) {
  return {tree.concepts().size(), {proficiency, 0, 1, proficiency, 1}};
}

TEST(Cohort, GivesTheMeanTheRangeAndEvenBands) {
  const ConceptTree tree({{"a"}, {"b"}});
  Cohort cohort(tree);
  for (int student = 0; student < 1000; ++student) {
    cohort.Add("s", Even(tree, (student * 7 % 1000 + 0.5) / 1000), {false, student < 30});
  }
  const report::v1::Cohort described = cohort.Describe();
  const report::v1::Cohort::Spread& spread = described.concepts(1);
  EXPECT_EQ(spread.mean(), 0.5);
  EXPECT_NEAR(spread.lower(), 0.05, 0.005);
  EXPECT_NEAR(spread.upper(), 0.95, 0.005);
  EXPECT_EQ(spread.mastered_share(), 0.03);
  EXPECT_EQ(spread.answered_count(), 1000);
  ASSERT_EQ(described.rows_size(), 10);
  EXPECT_EQ(described.rows(2).size(), 100);
  EXPECT_EQ(described.rows(2).student().student_id(), "");
  EXPECT_EQ(described.rows(2).student().concepts(0).proficiency(), 0.75);
}

TEST(ReportFile, HoldsAnyIdAsData) {
  const TempFolder folder;
  std::vector<std::string> ids = AwkwardIds();
  ids.emplace_back("</script><!--<script>");
  const ConceptTree tree({{"a"}});
  Cohort cohort(tree);
  for (const std::string& id : ids) cohort.Add(id, Even(tree, 0.25), {false});
  report::v1::Report report = NewReport(ids.back(), tree, 0.8);
  *report.mutable_course()->mutable_cohort() = cohort.Describe();
  ASSERT_EQ(WriteReport(folder / "report.html", report), absl::OkStatus());
  const nlohmann::json data = ReportData(folder / "report.html");
  EXPECT_EQ(data["title"], ids.back());
  std::vector<std::string> found;
  for (const auto& row : data["course"]["cohort"]["rows"])
    found.push_back(row["student"]["studentId"]);
  EXPECT_EQ(found, ids);
}

TEST(ReportFile, OfALargeCourseIsSmall) {
  const TempFolder folder;
  std::vector<Concept> concepts(500);
  for (size_t leaf = 0; leaf < concepts.size(); ++leaf)
    concepts[leaf].id = "concept-" + std::to_string(leaf);
  const ConceptTree tree(concepts);
  Cohort cohort(tree);
  std::mt19937 random(1);
  for (int student = 0; student < 20'000; ++student) {
    cohort.Add("s", Even(tree, std::uniform_real_distribution()(random)), std::vector<bool>(500));
  }
  report::v1::Report report = NewReport("large", tree, 0.8);
  *report.mutable_course()->mutable_cohort() = cohort.Describe();
  ASSERT_EQ(WriteReport(folder / "report.html", report), absl::OkStatus());
  EXPECT_EQ(report.course().cohort().rows_size(), 10);
  EXPECT_LT(std::filesystem::file_size(folder / "report.html"), 1'000'000);
}

}  // namespace
}  // namespace cogd
