#include "cli/report/sections.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <numeric>
#include <utility>

#include <absl/strings/str_cat.h>

#include "cli/report/html.h"

namespace cogd {
namespace {

constexpr size_t kMaxHeatColumns = 30;

std::vector<int> WeakestOf(std::vector<int> nodes, std::span<const Proficiency> proficiencies,
                           size_t count) {
  std::ranges::stable_sort(nodes, {}, [&](int node) { return proficiencies[node].expected; });
  nodes.resize(std::min(nodes.size(), count));
  return nodes;
}

}  // namespace

std::vector<int> WeakestLeaves(const ConceptTree& tree, std::span<const Proficiency> proficiencies,
                               size_t count) {
  std::vector<int> nodes = tree.leaf_nodes();
  std::erase_if(nodes, [&](int node) { return proficiencies[node].answers == 0; });
  return WeakestOf(std::move(nodes), proficiencies, count);
}

std::vector<int> InOutlineOrder(const ConceptTree& tree) {
  std::vector<int> nodes(tree.node_count());
  std::iota(nodes.begin(), nodes.end(), 0);
  std::ranges::sort(nodes, {}, [&](int node) -> const auto& { return tree.PathTo(node); });
  return nodes;
}

std::string ConceptRow(const ConceptTree& tree, int node, bool is_indented) {
  const Concept& own = tree.concepts()[node];
  return std::format(R"(<tr{}><th style="padding-left:{}.6rem">{})",
                     tree.FindLeaf(own.id) ? "" : R"( class="chapter")",
                     is_indented ? tree.PathTo(node).size() - 1 : 0, html::NameOf(own));
}

std::string ProficiencyCells(const Proficiency& proficiency) {
  const auto& [expected, lower, upper, mastery, answers] = proficiency;
  return std::format(
      R"(<td>{}<td><div class="scale">)"
      R"(<i style="left:{:.1f}%;right:{:.1f}%"></i><b style="left:{:.1f}%"></b></div>)"
      "<td>{:.0f}–{}<td>{}<td>{}",
      html::Percent(expected), 100 * lower, 100 - 100 * upper, 100 * expected, 100 * lower,
      html::Percent(upper), html::Percent(mastery), answers);
}

std::string HeatMap(const ConceptTree& tree, const ClassSummary& students) {
  std::vector<int> nodes = tree.leaf_nodes();
  std::vector<int> chapters;
  for (int node = 0; node < tree.node_count(); ++node) {
    if (tree.PathTo(node).size() == 1) chapters.push_back(node);
  }
  if (nodes.size() > kMaxHeatColumns && chapters.size() > 1) nodes = chapters;
  const bool is_cut = nodes.size() > kMaxHeatColumns;
  if (is_cut) nodes = WeakestOf(nodes, students.Overview(), kMaxHeatColumns);

  std::vector<std::string> columns = {"Students"};
  for (const int node : nodes) columns.push_back(html::NameOf(tree.concepts()[node]));
  std::string rows;
  int64_t stronger = 0;
  for (const ClassSummary::Group& group : students.Groups()) {
    rows += group.student_id.empty()
                ? absl::StrCat("<tr><th>Ranks ", stronger + 1, "–", stronger + group.size)
                : "<tr><th>" + html::IdOf(group.student_id);
    stronger += group.size;
    for (const int node : nodes) {
      // Orange to blue, which the colour-blind can tell apart, and pale in the middle.
      const double proficiency = group.proficiency(node);
      rows += std::format(R"html(<td style="background:hsl({} 75% {:.0f}%)">{:.0f})html",
                          proficiency < 0.5 ? 25 : 210, 97 - 76 * std::abs(proficiency - 0.5),
                          100 * proficiency);
    }
    rows += '\n';
  }
  return html::Section(
      "The students",
      absl::StrCat("Proficiency in percent, strongest students first",
                   is_cut ? absl::StrCat(", in the ", nodes.size(), " weakest topics") : "", "."),
      html::Table(columns, rows, "heat"));
}

}  // namespace cogd
