#include "cli/report/report.h"

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <format>
#include <fstream>
#include <numeric>
#include <span>
#include <string_view>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>

#include "cli/report/charts.h"
#include "cli/report/style.h"

namespace cogd {
namespace {

constexpr size_t kWeakestConcepts = 5;
constexpr size_t kTracedConcepts = 6;
constexpr size_t kMaxHeatColumns = 30;

std::string Escaped(std::string_view text) {
  return absl::StrReplaceAll(
      text, {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}, {"\r", "&#13;"}});
}

std::string Percent(double share) { return absl::StrCat(std::lround(100 * share), "%"); }

std::string NameOf(const Concept& node) {
  if (node.name.empty()) return absl::StrCat("<bdi>", Escaped(node.id), "</bdi>");
  return absl::StrCat("<bdi title=\"", Escaped(node.id), "\">", Escaped(node.name), "</bdi>");
}

std::string Section(std::string_view title, std::string_view explanation, std::string_view body) {
  return absl::StrCat("<section><h2>", title, "</h2><p>", explanation, "</p>", body,
                      "</section>\n");
}

std::string Table(std::span<const std::string> columns, std::string_view rows,
                  std::string_view kind = "") {
  std::string html = std::format(R"(<div class="scroll {}" tabindex="0"><table><thead><tr>)", kind);
  for (const std::string& column : columns) absl::StrAppend(&html, "<th>", column);
  return absl::StrCat(html, "<tbody>\n", rows, "</table></div>");
}

class Page {
 public:
  explicit Page(const ReportContent& content)
      : content_(&content),
        tree_(&content.tree),
        is_class_(content.student.empty()),
        shown_(is_class_ ? content.students.Overview() : content.student) {}

  std::string Html() const {
    const std::string title = Escaped(content_->title);
    return absl::StrCat(
        R"(<!doctype html><html lang="en"><meta charset="utf-8">)"
        R"(<meta name="viewport" content="width=device-width, initial-scale=1">)"
        R"(<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">)",
        "<title>", title, "</title><style>", kReportStyle, "</style><h1>", title, "</h1><p>",
        is_class_ ? absl::StrCat("Students: ", content_->students.size(), ". ") : "",
        "Proficiency is the expected score on a typical exercise of a concept.</p>\n", Weakest(),
        is_class_ ? HeatMap() : History(), Tree(), LabelCoverage(), "<div class=\"plots\">",
        Section("Calibration",
                "The course's answers, each predicted from its student's others. "
                "Points on the line mean that predictions are neither too high nor too low.",
                CalibrationPlot(content_->record.bins)),
        Section("Training",
                "The error of those predictions as the model was fitted. "
                "A curve that ends flat means that training had settled.",
                TrainingCurve(content_->record.losses)),
        "</div></html>\n");
  }

 private:
  std::vector<int> WeakestOf(std::vector<int> nodes, size_t count) const {
    std::ranges::stable_sort(nodes, {}, [&](int node) { return shown_[node].expected; });
    nodes.resize(std::min(nodes.size(), count));
    return nodes;
  }

  std::string ProficiencyTable(std::span<const int> nodes, bool is_indented) const {
    std::string rows;
    for (const int node : nodes) {
      const Proficiency& own = shown_[node];
      rows += std::format(
          R"(<tr{}><th style="padding-left:{}.6rem">{}<td>{}<td><div class="scale">)"
          R"(<i style="left:{:.1f}%;right:{:.1f}%"></i><b style="left:{:.1f}%"></b></div>)"
          "<td>{:.0f}–{}<td>{}<td>{}\n",
          tree_->FindLeaf(tree_->concepts()[node].id) ? "" : R"( class="chapter")",
          is_indented ? tree_->PathTo(node).size() - 1 : 0, NameOf(tree_->concepts()[node]),
          Percent(own.expected), 100 * own.lower, 100 - 100 * own.upper, 100 * own.expected,
          100 * own.lower, Percent(own.upper), Percent(own.mastery_probability), own.answers);
    }
    using Names = std::vector<std::string>;
    return Table(is_class_ ? Names{"Concept", "Mean", "", "Middle 90% of students",
                                   "Students with mastery", "Students with answers"}
                           : Names{"Concept", "Proficiency", "", "90% interval",
                                   "Chance of mastery", "Answers"},
                 rows);
  }

  std::string Weakest() const {
    std::vector<int> nodes = tree_->leaf_nodes();
    std::erase_if(nodes, [&](int node) { return shown_[node].answers == 0; });
    return Section("Weakest concepts",
                   nodes.empty() ? "No answer bears on a concept yet; label some exercises."
                                 : "Of those that have answers.",
                   ProficiencyTable(WeakestOf(nodes, kWeakestConcepts), false));
  }

  std::string Tree() const {
    std::vector<int> nodes(tree_->node_count());
    std::iota(nodes.begin(), nodes.end(), 0);
    std::ranges::sort(nodes, {}, [&](int node) -> const auto& { return tree_->PathTo(node); });
    return Section("All concepts",
                   "Without answers, proficiency is estimated from related concepts.",
                   ProficiencyTable(nodes, true));
  }

  std::string History() const {
    const auto& [nodes, points, threshold] = content_->history;
    if (points.empty()) return "";
    std::string plots;
    for (size_t place = 0; place < nodes.size(); ++place) {
      absl::StrAppend(&plots, "<figure><figcaption>", NameOf(tree_->concepts()[nodes[place]]),
                      "</figcaption>", HistoryPlot(points, place, threshold), "</figure>\n");
    }
    return Section("Over time",
                   "Proficiency in the concepts with the most answers, from the answers up to each "
                   "point. The band is the 90% interval, and the dashed line marks mastery.",
                   absl::StrCat("<div class=\"plots\">", plots, "</div>"));
  }

  std::string HeatMap() const {
    std::vector<int> nodes = tree_->leaf_nodes();
    std::vector<int> chapters;
    for (int node = 0; node < tree_->node_count(); ++node) {
      if (tree_->PathTo(node).size() == 1) chapters.push_back(node);
    }
    if (nodes.size() > kMaxHeatColumns && chapters.size() > 1) nodes = chapters;
    const bool is_cut = nodes.size() > kMaxHeatColumns;
    if (is_cut) nodes = WeakestOf(nodes, kMaxHeatColumns);

    std::vector<std::string> columns = {"Students"};
    for (const int node : nodes) columns.push_back(NameOf(tree_->concepts()[node]));
    std::string rows;
    int64_t stronger = 0;
    for (const ClassSummary::Group& group : content_->students.Groups()) {
      rows += group.student_id.empty()
                  ? absl::StrCat("<tr><th>Ranks ", stronger + 1, "–", stronger + group.size)
                  : absl::StrCat("<tr><th><bdi>", Escaped(group.student_id), "</bdi>");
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
    return Section(
        "The class",
        absl::StrCat("Proficiency in percent, strongest students first",
                     is_cut ? absl::StrCat(", in the ", nodes.size(), " weakest topics") : "", "."),
        Table(columns, rows, "heat"));
  }

  std::string LabelCoverage() const {
    const auto row = [](std::string_view start, std::string_view name, const Coverage& own,
                        bool needs_label) {
      const std::string_view unanchored = needs_label ? R"(<td class="warning">no)" : "<td>no";
      return std::format("{}<th>{}<td>{}<td>{}<td>{}<td>{}<td>{}{}\n", start, name, own.labelled,
                         own.inferred, own.unsure, own.answers,
                         own.inferred > 0
                             ? std::format("{} ({} to {})", Percent(own.hit_rate),
                                           Percent(own.hit_rate_lower), Percent(own.hit_rate_upper))
                             : "",
                         own.is_anchored ? "<td>yes" : unanchored);
    };
    std::string rows;
    bool any_needs_label = false;
    for (int leaf = 0; leaf < tree_->leaf_count(); ++leaf) {
      const Concept& node = tree_->concepts()[tree_->NodeOfLeaf(leaf)];
      const Coverage& own = content_->coverage.by_leaf[leaf];
      const bool needs_label = !own.is_anchored && (node.name.empty() || own.inferred == 0);
      any_needs_label = any_needs_label || needs_label;
      rows += row("<tr>", NameOf(node), own, needs_label);
    }
    rows.insert(0, row(R"(<tr class="chapter">)", "Whole course", content_->coverage.whole,
                       any_needs_label));
    const std::vector<std::string> columns = {
        "Concept", "Labelled exercises", "Inferred", "Of those, unsure",
        "Answers", "Estimated hit rate", "Anchored"};
    return Section(
        "Label coverage",
        "The hit rate is the share of inferred labels that should be right, with its 90% interval. "
        "A concept is anchored if an answered exercise is labelled with it. "
        "It needs such a label only if no exercise was found by its name.",
        Table(columns, rows));
  }

  const ReportContent* content_;
  const ConceptTree* tree_;
  bool is_class_;
  std::vector<Proficiency> shown_;  // By node.
};

}  // namespace

std::vector<int> NodesToTrace(const ConceptTree& tree, std::span<const Proficiency> student) {
  std::vector<int> nodes = tree.leaf_nodes();
  std::erase_if(nodes, [&](int node) { return student[node].answers == 0; });
  std::ranges::stable_sort(nodes, {}, [&](int node) { return -student[node].answers; });
  nodes.resize(std::min(nodes.size(), kTracedConcepts));
  return nodes;
}

absl::Status WriteReport(const std::filesystem::path& path, const ReportContent& content) {
  const std::string html = Page(content).Html();
  if (std::ofstream(path, std::ios::binary) << html << std::flush) return absl::OkStatus();
  return absl::ErrnoToStatus(errno != 0 ? errno : EIO, "cannot write " + path.string());
}

}  // namespace cogd
