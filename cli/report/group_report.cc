#include "cli/report/group_report.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <google/protobuf/util/time_util.h>

#include "cli/report/charts.h"
#include "cli/report/html.h"
#include "cli/report/sections.h"

namespace cogd {
namespace {

std::string GroupTable(const GroupReport& report, std::span<const int> nodes, bool is_indented) {
  std::string rows;
  for (const int node : nodes) {
    const v1::GroupConcept& own = report.summary.concepts(node);
    const bool is_compared = own.has_proficiency() && own.has_course_proficiency();
    const double gap = own.proficiency() - own.course_proficiency();
    absl::StrAppend(&rows, ConceptRow(report.tree, node, is_indented), "<td>",
                    own.has_proficiency() ? html::Percent(own.proficiency()) : "", "<td>",
                    own.has_course_proficiency() ? html::Percent(own.course_proficiency()) : "",
                    "<td>", is_compared ? html::Points(gap) : "");
    if (report.start)
      absl::StrAppend(&rows, "<td>", own.has_change() ? html::Points(own.change()) : "");
    absl::StrAppend(&rows, "<td>", own.student_count(), "<td>", own.mastered_count(), "\n");
  }
  std::vector<std::string> columns = {"Concept", "This group", "Whole course", "Gap"};
  if (report.start) columns.push_back("Change since " + html::Date(*report.start));
  columns.insert(columns.end(), {"Students with answers", "Students with mastery"});
  return html::Table(columns, rows);
}

std::string Lags(const GroupReport& report) {
  std::vector<int> nodes;
  for (const std::string& id : report.summary.lagging_concept_ids()) {
    if (const std::optional<int> node = report.tree.FindNode(id)) nodes.push_back(*node);
  }
  std::string_view explanation =
      "The group is further below the course at these than chance explains, so they are worth "
      "teaching again. Gaps and changes are in percentage points.";
  if (nodes.empty()) explanation = "At no concept is the group clearly below the course.";
  if (std::ranges::none_of(report.summary.concepts(), &v1::GroupConcept::has_course_proficiency)) {
    explanation = "Nobody in the course has answers on a concept yet.";
  }
  return html::Section("Where the group lags", explanation, GroupTable(report, nodes, false));
}

std::string SmallGroups(const GroupReport& report) {
  std::string rows;
  for (const v1::SmallGroup& group : report.summary.small_groups()) {
    absl::StrAppend(&rows, "<tr><th>", html::NameOf(report.tree, group.concept_id()), "<td>",
                    absl::StrJoin(group.student_ids(), ", ",
                                  [](std::string* out, const auto& id) { *out += html::IdOf(id); }),
                    "\n");
  }
  const std::vector<std::string> columns = {"Concept to teach", "Students"};
  return html::Section("Next steps",
                       rows.empty() ? "No two students have a need in common."
                                    : "Small groups of students who need the same concept, and are "
                                      "ready for it.",
                       html::Table(columns, rows, "words"));
}

std::string NeedsInWords(const v1::GroupStudent& student, const ConceptTree& tree) {
  if (student.answer_count() == 0) return "Has not answered yet";
  return absl::StrJoin(
      student.needs(), "; ", [&](std::string* out, const v1::ConceptProficiency& need) {
        absl::StrAppend(out, html::NameOf(tree, need.concept_id()), " (",
                        html::Percent(need.proficiency()), ")");
        if (need.blocking_concept_ids().empty()) return;
        absl::StrAppend(out, ", after ", html::NameOf(tree, need.blocking_concept_ids(0)));
      });
}

std::string WhoNeedsHelp(const GroupReport& report) {
  std::vector<v1::GroupStudent> students(report.summary.students().begin(),
                                         report.summary.students().end());
  std::ranges::stable_sort(students, {}, [](const v1::GroupStudent& each) {
    return std::pair(each.answer_count() == 0, each.proficiency());
  });
  std::string rows;
  for (const v1::GroupStudent& student : students) {
    absl::StrAppend(&rows, "<tr><th>", html::IdOf(student.student_id()), "<td>",
                    student.answer_count() > 0 ? html::Percent(student.proficiency()) : "");
    if (report.start) {
      const int64_t last =
          google::protobuf::util::TimeUtil::TimestampToMicroseconds(student.last_answer_time());
      absl::StrAppend(&rows, "<td>", student.has_change() ? html::Points(student.change()) : "",
                      student.new_student() && student.answer_count() > 0 ? " (new)" : "", "<td>",
                      student.has_last_answer_time() ? html::Date(last) : "");
    }
    absl::StrAppend(&rows, "<td>", student.mastered_count(), "<td>",
                    NeedsInWords(student, report.tree), "\n");
  }
  std::vector<std::string> columns = {"Student", "Overall"};
  if (report.start) columns.insert(columns.end(), {"Change", "Last answer"});
  columns.insert(columns.end(), {"Concepts mastered", "Needs help with"});
  return html::Section(
      "Who needs help",
      absl::StrCat(
          "The weakest student comes first.",
          report.start ? " A new student's change is measured from their tenth answer." : ""),
      html::Table(columns, rows, "words"));
}

std::string Trend(const GroupReport& report) {
  if (report.trend.empty()) return "";
  return html::Section(
      "Over time",
      "The group's mean proficiency over all concepts, with an allowance for "
      "forgetting. The band holds the middle 90% of its students.",
      "<figure>" + HistoryPlot(report.trend, 0, report.mastery_threshold) + "</figure>");
}

}  // namespace

Proficiency OverallOf(const v1::GetGroupSummaryResponse& summary) {
  std::vector<double> values;
  for (const v1::GroupStudent& student : summary.students())
    values.push_back(student.proficiency());
  if (values.empty()) return {};
  std::ranges::sort(values);
  const size_t tail = values.size() / 20;
  return {
      .expected = std::reduce(values.begin(), values.end()) / static_cast<double>(values.size()),
      .lower = values[tail],
      .upper = values[values.size() - 1 - tail]};
}

std::string ToHtml(const GroupReport& report) {
  std::string introduction = absl::StrCat("Students: ", report.summary.students_size(), ".");
  if (report.start && report.end) {
    absl::StrAppend(&introduction, " From ", html::Date(*report.start), " to ",
                    html::Date(*report.end), ".");
  }
  return html::Page(
      report.title, introduction,
      absl::StrCat(Lags(report), SmallGroups(report), WhoNeedsHelp(report), Trend(report),
                   HeatMap(report.tree, report.students),
                   html::Section("All concepts", "Means are over the students who have answers.",
                                 GroupTable(report, InOutlineOrder(report.tree), true))));
}

}  // namespace cogd
