#include "cli/files/platforms.h"

#include <algorithm>
#include <optional>

#include <absl/strings/str_cat.h>

namespace cogd {
namespace {

constexpr std::string_view kMoodleGrade = R"(\pL[\pL ]*/\d+([.,]\d+)?)";

// In every language, the student is followed by Status, Started, Completed, Duration and Grade/10.
std::optional<size_t> FindMoodleFinish(const Cells& header) {
  for (size_t place = 0; place < header.size(); ++place) {
    if (IsAmong(header[place], {"completed"})) return place;
  }
  for (size_t place = 5; place < header.size(); ++place) {
    if (Matches(header[place], kMoodleGrade) && !Matches(header[place], "grade/.*"))
      return place - 2;
  }
  return std::nullopt;
}

// mod/quiz/report/overview in Moodle's source. "Q. 1 /2.00" is translated, as in "Pyt. 1 /2,00".
Platform Moodle() {
  constexpr std::string_view kQuestion = R"((\pL{1,12}[.:]? ?\d+\pL?\s/\d+(?:[.,]\d+)?))";
  return {.name = "moodle",
          .report = "Moodle's quiz grades",
          .signs = {kQuestion, R"(\pL[\pL ]*/\d+([.,]\d+)?|state|status|completed)"},
          .columns = {{"student_id", {"username"}},
                      {"student_id", {"email address"}},
                      {"student_id", {"id number"}},
                      {"student_id", {"last name|surname", "first name"}},
                      {"occurred_at", {"completed"}}},
          .words = {{"requires grading", std::nullopt}, {"not yet graded", std::nullopt}},
          .exercise_heading = kQuestion,
          .full_scores = FullScores::kInHeading,
          .numbers_exercises = true,
          .has_penalties = true,
          .find_finish = FindMoodleFinish,
          .remark = "a column is one exercise, so leave out random questions with --ignore-column"};
}

// Quizzes::QuizStatistics::StudentAnalysis in Canvas's source. The column "ID: text" has the
// student's answer. The next has the points, and is headed by the possible points.
Platform Canvas() {
  constexpr std::string_view kQuestion = R"((\d+):(?:\s\C*)?)";
  return {.name = "canvas",
          .report = "Canvas's student analysis",
          .signs = {kQuestion, R"(\d+([.,]\d+)?)", "n correct|submitted|section_id|score"},
          .columns = {{"student_id", {"id"}}, {"occurred_at", {"submitted"}}},
          .exercise_heading = kQuestion,
          .full_scores = FullScores::kInNextHeading,
          .wrong_count = "n incorrect"};
}

// ProblemGradeReport in the instructor_task application of Open edX.
Platform OpenEdx() {
  constexpr std::string_view kEarned = R"((\C+) \(Earned\))";
  constexpr std::string_view kPossible = R"((\C+) \(Possible\))";
  return {.name = "edx",
          .report = "Open edX's problem grade report",
          .signs = {kEarned, kPossible},
          .columns = {{"student_id", {"student id"}}, {"student_id", {"username"}}},
          .words = {{"not attempted", std::nullopt}, {"not available", std::nullopt}},
          .exercise_heading = kEarned,
          .max_score_heading = kPossible,
          .course_titles = R"(\C+: \C* - \C*)"};
}

// A score is written "1.00 / 2", and "-- / 0" for a question that is not graded.
Platform GoogleForms() {
  constexpr std::string_view kScore = R"((\C+) \[Score\])";
  return {.name = "google-forms",
          .report = "the responses of a Google Forms quiz",
          .signs = {kScore},
          .columns = {{"student_id", {"username|email( address)?"}},
                      {"student_id", {"(student )?id( number)?"}},
                      {"student_id", {"(full |student |your )?name"}},
                      {"occurred_at", {"timestamp"}}},
          .exercise_heading = kScore};
}

// The exports by student-step and by transaction, and the KDD Cup's form of the first. DataShop
// adds the models Single-KC and Unique-step to every data set.
Platform DataShop() {
  return {.name = "datashop",
          .report = "a DataShop export",
          .signs = {"anon student id"},
          .columns = {{"student_id", {"anon student id"}},
                      {"exercise_id", {"problem name", "step name"}},
                      {"exercise_id", {"problem name"}},
                      {"score", {"(correct )?first attempt"}},
                      {"score", {"outcome"}},
                      {"occurred_at", {"first transaction time"}},
                      {"occurred_at", {"time|step start time"}},
                      {"time_zone", {"time zone"}},
                      {"try_number", {"attempt at step"}},
                      {"concept_id", {R"(kc ?\(.*\))"}}},
          .passed_over = R"(kc ?\((single-kc|unique-step)\))",
          .words = {{"correct", 1},
                    {"ok", 1},
                    {"incorrect", 0},
                    {"error", 0},
                    {"bug", 0},
                    {"hint", 0},
                    {"initial_hint", 0},
                    {"hint_level_change", 0},
                    {"study", std::nullopt},
                    {"unknown", std::nullopt}},
          .concept_separators = {"~~"}};
}

// The public data sets, whose headings differ from year to year.
Platform Assistments() {
  return {.name = "assistments",
          .report = "an ASSISTments log",
          .signs = {"user_id|studentid", "problem_?id|sequence_id", "correct",
                    "order_id|assistment_?id|(problem_)?log_id"},
          .columns = {{"student_id", {"user_id|studentid"}},
                      {"exercise_id", {"problem_?id"}},
                      {"exercise_id", {"sequence_id"}},
                      {"score", {"correct"}},
                      {"occurred_at", {"start_?time"}},
                      {"order_id", {"order_id"}},
                      {"order_id", {"(problem_)?log_id"}},
                      {"concept_id", {"skill_id|list_skill_ids"}},
                      {"concept_id", {"skill|skill_name"}},
                      {"name", {"skill_name|skill"}}},
          .concept_separators = {"_", ";"},
          .no_concept = "noskill"};
}

}  // namespace

const std::vector<Platform>& Platforms() {
  static const std::vector<Platform> platforms = {Moodle(),      Canvas(),   OpenEdx(),
                                                  GoogleForms(), DataShop(), Assistments()};
  return platforms;
}

const Platform* PlatformNamed(std::string_view name) {
  const auto found = std::ranges::find(Platforms(), name, &Platform::name);
  return found == Platforms().end() ? nullptr : &*found;
}

const Platform* PlatformLike(const Cells& header) {
  const auto is_shown = [&](std::string_view sign) {
    return std::ranges::any_of(header, [&](const auto& heading) { return Matches(heading, sign); });
  };
  const auto found = std::ranges::find_if(
      Platforms(), [&](const Platform& each) { return std::ranges::all_of(each.signs, is_shown); });
  return found == Platforms().end() ? nullptr : &*found;
}

std::string AdviceFor(const Platform& platform) {
  return absl::StrCat("this looks like ", platform.report, "; give it as --responses with --from ",
                      platform.name);
}

}  // namespace cogd
