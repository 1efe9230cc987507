#include "cli/report/exam_sections.h"

#include <algorithm>
#include <format>
#include <ranges>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include "cli/report/charts.h"
#include "cli/report/html.h"

namespace cogd {
namespace {

constexpr size_t kMaxExercises = 100;
constexpr int kMaxListed = 20;

std::string PrecisionSection(const v1::GetPrecisionResponse& precision) {
  std::vector<std::pair<double, double>> points;
  for (const auto& each : precision.information()) {
    points.emplace_back(each.ability(), each.test_information());
  }
  std::string text =
      "How much a student's exercises tell at each ability. The standard error is 1 over the root "
      "of the information.";
  if (precision.has_reliability()) {
    text += std::format(
        " The reliability of the overall score is {:.2f}. The students' abilities have a mean of "
        "{:.2f} and a standard deviation of {:.2f}.",
        precision.reliability(), std::round(100 * precision.mean_ability()) / 100 + 0.0,
        precision.ability_deviation());
  }
  return html::Section("Precision", text,
                       absl::StrCat("<div class=\"plots\">", InformationPlot(points), "</div>"));
}

std::string ParameterRow(const v1::Exercise& exercise) {
  const v1::BankEntry& entry = exercise.bank_entry();
  const v1::IrtParameters& values = entry.parameters();
  const v1::IrtParameters& errors = entry.standard_errors();
  const auto with_error = [&](double value, double error) {
    return entry.has_standard_errors() ? std::format("{:.2f} ± {:.2f}", value, error)
                                       : std::format("{:.2f}", value);
  };
  std::vector<std::string> steps;
  if (values.has_difficulty())
    steps.push_back(with_error(values.difficulty(), errors.difficulty()));
  for (int step = 0; step < values.steps_size(); ++step) {
    steps.push_back(
        with_error(values.steps(step), step < errors.steps_size() ? errors.steps(step) : 0));
  }
  return std::format("<tr><th>{}<td>{}<td>{}<td>{}<td>{}<td>{}<td>{}\n",
                     html::IdOf(exercise.exercise_id()), exercise.answer_count(),
                     with_error(values.discrimination(), errors.discrimination()),
                     absl::StrJoin(steps, "<br>"),
                     values.guessing() > 0 ? std::format("{:.2f}", values.guessing()) : "",
                     entry.has_rmsd() ? std::format("{:.3f}", entry.rmsd()) : "",
                     exercise.basis() == v1::EXERCISE_BASIS_ANCHOR ? "yes" : "");
}

std::string ParameterSection(const ExamEvidence& evidence) {
  std::string rows;
  for (const v1::Exercise& exercise : evidence.exercises) rows += ParameterRow(exercise);
  std::string text =
      "Each exercise on the overall ability, with standard errors. The misfit is how far its "
      "scores "
      "lie from its curve, as a share of the marks; above 0.08 it needs a look.";
  if (evidence.exercise_count > std::ssize(evidence.exercises)) {
    text += std::format(" These are the {} most answered of {}.", evidence.exercises.size(),
                        evidence.exercise_count);
  }
  const std::vector<std::string> columns = {
      "Exercise", "Answers", "Discrimination", "Difficulty or steps",
      "Guessing", "Misfit",  "Anchor"};
  return html::Section("Parameters", text, html::Table(columns, rows));
}

std::string SuspectSection(const v1::ListOptionsResponse& suspects) {
  std::string rows;
  for (const v1::ExerciseOptions& exercise : suspects.exercises() | std::views::take(kMaxListed)) {
    for (const v1::ChosenOption& option : exercise.options()) {
      const std::string_view likely =
          option.choice() == exercise.likely_key() ? "likely key" : "suspect";
      absl::StrAppend(&rows, "<tr><th>", html::IdOf(exercise.exercise_id()), "<td>",
                      html::IdOf(option.choice()),
                      option.suspect() ? "<td class=\"warning\">" : "<td>",
                      option.suspect() ? likely : "", option.is_key() ? "key" : "");
      for (const double share : option.shares_by_ability()) rows += "<td>" + html::Percent(share);
      rows += '\n';
    }
  }
  const std::vector<std::string> columns = {"Exercise", "Option", "Role",   "Weakest fifth",
                                            "Second",   "Third",  "Fourth", "Strongest fifth"};
  if (rows.empty()) return "";
  return html::Section("Suspect options",
                       "Strong students prefer a distractor of each of these exercises.",
                       html::Table(columns, rows));
}

std::string ExposureSection(const v1::ListExposuresResponse& exposures) {
  if (exposures.test_count() == 0) return "";
  std::string rows;
  for (const v1::Exposure& each : exposures.exposures() | std::views::take(kMaxListed)) {
    absl::StrAppend(&rows, "<tr><th>", html::IdOf(each.exercise_id()), "<td>", each.test_count(),
                    "<td>", html::Percent(each.exposure()), "\n");
  }
  const std::vector<std::string> columns = {"Exercise", "Tests", "Exposure"};
  return html::Section(
      "Exposure",
      std::format("{} adaptive tests have used {} exercises, and two of them share {} of their "
                  "exercises on average. These are the most used.",
                  exposures.test_count(), exposures.exercise_count(),
                  html::Percent(exposures.overlap())),
      html::Table(columns, rows));
}

}  // namespace

void ExamEvidence::AddExercises(const v1::ListExercisesResponse& page) {
  for (const v1::Exercise& each : page.exercises()) {
    if (!each.has_bank_entry()) continue;
    ++exercise_count;
    const auto place = std::ranges::upper_bound(exercises, each.answer_count(), std::greater(),
                                                &v1::Exercise::answer_count);
    if (std::cmp_less(place - exercises.begin(), kMaxExercises)) exercises.insert(place, each);
    if (exercises.size() > kMaxExercises) exercises.pop_back();
  }
}

std::string ExamSections(const ExamEvidence& evidence) {
  if (evidence.exercises.empty()) return ExposureSection(evidence.exposures);
  return absl::StrCat(PrecisionSection(evidence.precision), ParameterSection(evidence),
                      SuspectSection(evidence.suspects), ExposureSection(evidence.exposures));
}

}  // namespace cogd
