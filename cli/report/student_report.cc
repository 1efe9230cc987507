#include "cli/report/student_report.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <google/protobuf/util/time_util.h>

#include "cli/report/charts.h"
#include "cli/report/html.h"
#include "cli/report/sections.h"

namespace cogd {
namespace {

using google::protobuf::util::TimeUtil;

constexpr size_t kTracedConcepts = 6;
constexpr size_t kMaxReviews = 5;

std::string Advice(const v1::SelectedExercise& pick, const ConceptTree& tree) {
  const std::string name = "<b>" + html::NameOf(tree, pick.reason_concept_id()) + "</b>";
  switch (pick.reason()) {
    case v1::SelectedExercise::REASON_REVIEW:
      return absl::StrCat("Review ", name, ", which has faded");
    case v1::SelectedExercise::REASON_STEP_BACK:
      return absl::StrCat("Go back to ", name, ", because ",
                          html::NameOf(tree, pick.stuck_concept_id()), " is not going well");
    default:
      return "Work on " + name;
  }
}

std::string NextSteps(const StudentReport& report) {
  std::string items;
  std::set<std::string_view> advised;
  for (const v1::SelectedExercise& pick : report.next.exercises()) {
    if (!advised.insert(pick.reason_concept_id()).second) continue;
    absl::StrAppend(&items, "<li>", Advice(pick, report.tree), ". Exercise ",
                    html::IdOf(pick.exercise_id()), " would suit, with an expected score of ",
                    html::Percent(pick.predicted_score()), ".\n");
  }
  if (!items.empty())
    return html::Section("Next steps", "In this order.", "<ol>" + items + "</ol>");
  return html::Section(
      "Next steps",
      report.next.stop_reason() == v1::STOP_REASON_MASTERY
          ? "The student has mastered every concept."
          : "No exercise is left on the concepts that the student has yet to master.",
      "");
}

std::string Reviews(const StudentReport& report) {
  std::vector<v1::MasteredConcept> fading;
  std::ranges::copy_if(report.mastered.concepts(), std::back_inserter(fading),
                       &v1::MasteredConcept::has_fade_time);
  if (fading.empty()) return "";
  std::ranges::stable_sort(fading, {}, [](const auto& each) { return each.fade_time().seconds(); });
  fading.resize(std::min(fading.size(), kMaxReviews));
  std::string rows;
  for (const v1::MasteredConcept& each : fading) {
    absl::StrAppend(&rows, "<tr><th>", html::NameOf(report.tree, each.proficiency().concept_id()),
                    "<td>", html::Percent(each.proficiency().proficiency()), "<td>",
                    each.faded() ? "Due since " : "By ",
                    html::Date(TimeUtil::TimestampToMicroseconds(each.fade_time())), "\n");
  }
  const std::vector<std::string> columns = {"Concept", "Proficiency", "Review"};
  return html::Section("Reviews", "The mastered concepts that fade first without more practice.",
                       html::Table(columns, rows));
}

std::string AnswerInWords(const v1::AnswerEffect& answer, const ConceptTree& tree) {
  std::string text = html::Percent(answer.score());
  if (answer.score() == 0) text = "Wrong";
  if (answer.score() == 1) text = "Right";
  absl::StrAppend(&text, " at exercise ", html::IdOf(answer.exercise_id()));
  if (!answer.on_concept()) {
    absl::StrAppend(
        &text, " (",
        answer.concept_id().empty() ? "another concept" : html::NameOf(tree, answer.concept_id()),
        ")");
  }
  if (answer.has_occurred_at()) {
    absl::StrAppend(&text, " on ",
                    html::Date(TimeUtil::TimestampToMicroseconds(answer.occurred_at())));
  }
  return absl::StrCat(text, ": ", html::Points(answer.effect()));
}

std::string Weakest(const StudentReport& report) {
  std::string rows;
  for (const v1::ExplainProficiencyResponse& reasons : report.reasons) {
    const v1::ConceptProficiency& own = reasons.proficiency();
    absl::StrAppend(&rows, "<tr><th>", html::NameOf(report.tree, own.concept_id()), "<td>",
                    html::Percent(own.proficiency()), "<td>", own.answers(), "<td>");
    for (auto [is_on_concept, room] : {std::pair(true, 2), std::pair(false, 1)}) {
      for (const v1::AnswerEffect& answer : reasons.answers()) {
        if (answer.on_concept() != is_on_concept || room-- <= 0) continue;
        absl::StrAppend(&rows, "<div>", AnswerInWords(answer, report.tree), "</div>");
      }
    }
    rows += '\n';
  }
  const std::vector<std::string> columns = {"Concept", "Proficiency", "Answers", "Why"};
  return html::Section("Weakest concepts",
                       rows.empty()
                           ? "The student has no answers on a concept that is not mastered."
                           : "With the answers that moved each estimate most, in "
                             "percentage points: two on the concept, and one on another.",
                       html::Table(columns, rows, "words"));
}

std::string OverTime(const StudentReport& report) {
  if (report.history.empty()) return "";
  std::string plots;
  for (size_t place = 0; place < report.traced_nodes.size(); ++place) {
    absl::StrAppend(&plots, "<figure><figcaption>",
                    html::NameOf(report.tree.concepts()[report.traced_nodes[place]]),
                    "</figcaption>", HistoryPlot(report.history, place, report.mastery_threshold),
                    "</figure>\n");
  }
  return html::Section(
      "Over time",
      "Proficiency in the concepts with the most answers, from the answers up to each "
      "point. The band is the 90% interval, and the dashed line is the mastery threshold.",
      absl::StrCat("<div class=\"plots\">", plots, "</div>"));
}

std::string StateInWords(const v1::ConceptProficiency& entry, const ConceptTree& tree) {
  if (entry.state() == v1::CONCEPT_STATE_MASTERED) return R"(<span class="rise">Mastered</span>)";
  if (entry.state() != v1::CONCEPT_STATE_BLOCKED) return "Ready";
  return "Needs " + absl::StrJoin(entry.blocking_concept_ids(), ", ",
                                  [&](std::string* out, const std::string& id) {
                                    *out += html::NameOf(tree, id);
                                  });
}

std::string AllConcepts(const StudentReport& report) {
  const std::vector<Proficiency> diagnosis = ToDiagnosis(report.student.concepts());
  std::string rows;
  for (const int node : InOutlineOrder(report.tree)) {
    absl::StrAppend(&rows, ConceptRow(report.tree, node, true), ProficiencyCells(diagnosis[node]),
                    "<td>", StateInWords(report.student.concepts(node), report.tree), "\n");
  }
  const std::vector<std::string> columns = {
      "Concept", "Proficiency", "", "90% interval", "Chance above threshold", "Answers", "State"};
  return html::Section("All concepts",
                       "Without answers, proficiency is estimated from related concepts.",
                       html::Table(columns, rows, "words"));
}

}  // namespace

std::vector<Proficiency> ToDiagnosis(
    const google::protobuf::RepeatedPtrField<v1::ConceptProficiency>& entries) {
  std::vector<Proficiency> diagnosis;
  for (const v1::ConceptProficiency& entry : entries) {
    diagnosis.push_back({entry.proficiency(), entry.lower(), entry.upper(),
                         entry.mastery_probability(), entry.answers()});
  }
  return diagnosis;
}

std::vector<int> NodesToTrace(const ConceptTree& tree, std::span<const Proficiency> student) {
  std::vector<int> nodes = tree.leaf_nodes();
  std::erase_if(nodes, [&](int node) { return student[node].answers == 0; });
  std::ranges::stable_sort(nodes, {}, [&](int node) { return -student[node].answers; });
  nodes.resize(std::min(nodes.size(), kTracedConcepts));
  return nodes;
}

std::string ToHtml(const StudentReport& report) {
  const auto is_mastered = [&](int node) {
    return report.student.concepts(node).state() == v1::CONCEPT_STATE_MASTERED;
  };
  std::string introduction =
      absl::StrCat("Mastered: ", std::ranges::count_if(report.tree.leaf_nodes(), is_mastered),
                   " of ", report.tree.leaf_count(), " concepts.");
  if (!report.history.empty()) {
    const HistoryPoint& last = report.history.back();
    absl::StrAppend(&introduction, " Answers: ", last.attempts,
                    last.time ? ", the last on " + html::Date(*last.time) : "", ".");
  }
  return html::Page(report.title, introduction,
                    absl::StrCat(NextSteps(report), Reviews(report), Weakest(report),
                                 OverTime(report), AllConcepts(report)));
}

}  // namespace cogd
