#include "cli/report/course_report.h"

#include <format>
#include <string_view>
#include <vector>

#include <absl/strings/str_cat.h>

#include "cli/report/charts.h"
#include "cli/report/html.h"
#include "cli/report/sections.h"

namespace cogd {
namespace {

std::string OverviewTable(const ConceptTree& tree, std::span<const Proficiency> overview,
                          std::span<const int> nodes, bool is_indented) {
  std::string rows;
  for (const int node : nodes) {
    absl::StrAppend(&rows, ConceptRow(tree, node, is_indented), ProficiencyCells(overview[node]),
                    "\n");
  }
  const std::vector<std::string> columns = {"Concept",
                                            "Mean",
                                            "",
                                            "Middle 90% of students",
                                            "Students with mastery",
                                            "Students with answers"};
  return html::Table(columns, rows);
}

std::string LabelCoverage(const ConceptTree& tree, const CourseCoverage& coverage) {
  const auto row = [](std::string_view start, std::string_view name, const Coverage& own,
                      bool needs_label) {
    const std::string_view unanchored = needs_label ? R"(<td class="warning">no)" : "<td>no";
    return std::format("{}<th>{}<td>{}<td>{}<td>{}<td>{}<td>{}{}\n", start, name, own.labelled,
                       own.inferred, own.unsure, own.answers,
                       own.inferred > 0 ? std::format("{} ({} to {})", html::Percent(own.hit_rate),
                                                      html::Percent(own.hit_rate_lower),
                                                      html::Percent(own.hit_rate_upper))
                                        : "",
                       own.is_anchored ? "<td>yes" : unanchored);
  };
  std::string rows;
  bool any_needs_label = false;
  for (int leaf = 0; leaf < tree.leaf_count(); ++leaf) {
    const Concept& node = tree.concepts()[tree.NodeOfLeaf(leaf)];
    const Coverage& own = coverage.by_leaf[leaf];
    const bool needs_label = !own.is_anchored && (node.name.empty() || own.inferred == 0);
    any_needs_label = any_needs_label || needs_label;
    rows += row("<tr>", html::NameOf(node), own, needs_label);
  }
  rows.insert(0, row(R"(<tr class="chapter">)", "Whole course", coverage.whole, any_needs_label));
  const std::vector<std::string> columns = {
      "Concept", "Labelled exercises", "Inferred", "Of those, unsure",
      "Answers", "Estimated hit rate", "Anchored"};
  return html::Section(
      "Label coverage",
      "The hit rate is the share of inferred labels that should be right, with its 90% interval. "
      "A concept is anchored if an answered exercise is labelled with it. "
      "It needs such a label only if no exercise was found by its name.",
      html::Table(columns, rows));
}

}  // namespace

std::string ToHtml(const CourseReport& report) {
  constexpr size_t kWeakestConcepts = 5;
  const ConceptTree& tree = report.tree;
  const std::vector<Proficiency> overview = report.students.Overview();
  const std::vector<int> weakest = WeakestLeaves(tree, overview, kWeakestConcepts);
  const std::string body = absl::StrCat(
      html::Section("Weakest concepts",
                    weakest.empty() ? "No answer bears on a concept yet; label some exercises."
                                    : "Of those that have answers.",
                    OverviewTable(tree, overview, weakest, false)),
      HeatMap(tree, report.students),
      html::Section("All concepts",
                    "Without answers, proficiency is estimated from related concepts.",
                    OverviewTable(tree, overview, InOutlineOrder(tree), true)),
      LabelCoverage(tree, report.coverage), "<div class=\"plots\">",
      html::Section("Calibration",
                    "The course's answers, each predicted from its student's others. "
                    "Points on the line mean that predictions are neither too high nor too low.",
                    CalibrationPlot(report.record.bins)),
      html::Section("Training",
                    "The error of those predictions as the model was fitted. "
                    "A curve that ends flat means that training had settled.",
                    TrainingCurve(report.record.losses)),
      "</div>", ExamSections(report.exam));
  std::string introduction = absl::StrCat("Students: ", report.students.size(), ".");
  for (const std::string& notice : report.notices) {
    absl::StrAppend(&introduction, " Note: ", Escaped(notice), ".");
  }
  return html::Page(report.title, introduction, body);
}

}  // namespace cogd
