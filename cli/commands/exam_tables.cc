#include "cli/commands/exam_tables.h"

#include <algorithm>
#include <iostream>

#include <absl/status/status_macros.h>
#include <absl/strings/str_cat.h>

#include "cli/client/client.h"
#include "cli/commands/answer_flags.h"
#include "cli/output/result_columns.h"
#include "validation/checks.h"
#include "validation/errors.h"

namespace cogd {
namespace {

std::string ColumnOfLevel(const v1::LevelProbability& each) {
  return "probability_" + each.level();
}

double StepOf(const v1::IrtParameters& parameters, int step) {
  return step < parameters.steps_size() ? parameters.steps(step) : kNoValue;
}

double DifficultyOf(const v1::IrtParameters& parameters) {
  return parameters.has_difficulty() ? parameters.difficulty() : kNoValue;
}

// Parameters keep all their digits, so that the bank gives the same scores elsewhere.
void AddBankCells(const v1::BankEntry& entry, int steps, std::vector<Cell>& row) {
  const v1::IrtParameters& values = entry.parameters();
  const v1::IrtParameters& errors = entry.standard_errors();
  row.insert(row.end(), {Exact{entry.has_parameters() ? values.discrimination() : kNoValue},
                         Exact{DifficultyOf(values)},
                         Exact{values.has_difficulty() ? values.guessing() : kNoValue},
                         CellIf(entry.has_standard_errors(), errors.discrimination()),
                         DifficultyOf(errors), CellIf(entry.has_rmsd(), entry.rmsd())});
  for (int step = 0; step < steps; ++step) {
    row.insert(row.end(), {Exact{StepOf(values, step)}, StepOf(errors, step)});
  }
}

}  // namespace

absl::StatusOr<v1::ReportingScale> ToMessage(const ScaleFlags& flags) {
  v1::ReportingScale message;
  if (flags.origin) message.set_origin(*flags.origin);
  if (flags.unit) message.set_unit(*flags.unit);
  for (const std::string& level : flags.levels) {
    ABSL_RETURN_IF_ERROR(At("--level " + level, ParseLevel(level, *message.add_levels())));
  }
  return message;
}

TableWriter& ScoreTable::TableFor(const v1::OverallScore& score) {
  if (table_) return *table_;
  for (const v1::LevelProbability& each : score.level_probabilities()) {
    level_columns_.push_back(ColumnOfLevel(each));
  }
  ColumnNames columns = {"student_id",   "ability", "standard_error", "scaled_score",
                         "scaled_error", "answers", "model_version",  "level"};
  columns.insert(columns.end(), level_columns_.begin(), level_columns_.end());
  return table_.emplace(*out_, format_, std::move(columns));
}

void ScoreTable::Add(std::string_view student_id, const v1::OverallScore& score,
                     int64_t model_version) {
  TableWriter& table = TableFor(score);
  std::vector<Cell> row = {student_id,
                           score.ability(),
                           score.standard_error(),
                           score.scaled_score(),
                           score.scaled_error(),
                           score.answers(),
                           model_version,
                           CellUnlessEmpty(score.level())};
  // The course's levels may have changed since the first page.
  for (const std::string& column : level_columns_) {
    const auto& all = score.level_probabilities();
    const auto found = std::ranges::find(all, column, ColumnOfLevel);
    row.emplace_back(found == all.end() ? kNoValue : found->probability());
  }
  table.Add(row);
  without_answers_ += score.answers() + score.unscored_answers() == 0 ? 1 : 0;
  unscored_ += score.unscored_answers();
}

void NoteUnscored(int64_t answers) {
  if (answers > 0) {
    std::cerr << "note: " << answers
              << " of the answers do not count, because their exercises have no parameters yet; "
                 "check their ids, or calibrate them with `cogd train`\n";
  }
}

absl::Status ScoreTable::Finish() {
  NoteUnscored(unscored_);
  if (without_answers_ > 0) {
    std::cerr << "note: " << without_answers_
              << " of the scores rest on no answer; check those students' ids\n";
  }
  return TableFor({}).Finish();
}

absl::Status WriteBank(std::ostream& out, Format format,
                       std::span<const v1::ListExercisesResponse> pages) {
  int steps = 0;
  for (const v1::ListExercisesResponse& page : pages) {
    for (const v1::Exercise& each : page.exercises()) {
      steps = std::max(steps, each.bank_entry().parameters().steps_size());
    }
  }
  std::vector<std::string> of_steps;
  for (int step = 1; step <= steps; ++step) {
    of_steps.insert(of_steps.end(), {absl::StrCat("b", step), absl::StrCat("b", step, "_error")});
  }
  ColumnNames columns = {"exercise_id", "difficulty", "discrimination",
                         "answers",     "basis",      "model_version",
                         "watermark",   "a",          "b",
                         "g",           "a_error",    "b_error",
                         "rmsd"};
  columns.insert(columns.end(), of_steps.begin(), of_steps.end());
  TableWriter table(out, format, std::move(columns));
  for (const v1::ListExercisesResponse& page : pages) {
    for (const v1::Exercise& each : page.exercises()) {
      const std::string basis = EnumText(v1::ExerciseBasis_Name(each.basis()), "EXERCISE_BASIS_");
      std::vector<Cell> row = {each.exercise_id(),
                               CellIf(each.has_difficulty(), each.difficulty()),
                               CellIf(each.has_discrimination(), each.discrimination()),
                               each.answer_count(),
                               basis,
                               page.model_version(),
                               page.watermark()};
      AddBankCells(each.bank_entry(), steps, row);
      table.Add(row);
    }
  }
  return table.Finish();
}

ColumnNames OptionColumns() {
  return {"exercise_id", "choice",  "is_key",  "suspect", "likely_key", "students", "share",
          "correlation", "fifth_1", "fifth_2", "fifth_3", "fifth_4",    "fifth_5"};
}

void AddOptions(TableWriter& table, const v1::ExerciseOptions& exercise) {
  for (const v1::ChosenOption& option : exercise.options()) {
    std::vector<Cell> row = {exercise.exercise_id(),
                             option.choice(),
                             YesOrNo(option.is_key()),
                             YesOrNo(option.suspect()),
                             CellUnlessEmpty(exercise.likely_key()),
                             option.student_count(),
                             option.share(),
                             option.correlation()};
    row.insert(row.end(), option.shares_by_ability().begin(), option.shares_by_ability().end());
    table.Add(row);
  }
}

ColumnNames PrecisionColumns() {
  return {"ability", "test_information", "standard_error", "bank_information", "reliability"};
}

void AddPrecision(TableWriter& table, const v1::GetPrecisionResponse& precision) {
  for (const v1::InformationPoint& point : precision.information()) {
    table.Add({point.ability(), point.test_information(), point.standard_error(),
               point.bank_information(),
               CellIf(precision.has_reliability(), precision.reliability())});
  }
}

ColumnNames BiasColumns() {
  return {"exercise_id",      "ets_class",          "favours",       "ets_delta",
          "standard_error",   "score_difference",   "chi_square",    "p_value",
          "adjusted_p_value", "reference_students", "focal_students"};
}

void AddBias(TableWriter& table, const v1::MeasureBiasResponse& bias) {
  if (bias.exercises().empty()) {
    std::cerr << "note: no exercise could be tested; each needs parameters, and answers of ten "
                 "students of each group\n";
  }
  for (const v1::ExerciseBias& each : bias.exercises()) {
    table.Add({each.exercise_id(), each.ets_class(), each.favoured_group_id(), each.ets_delta(),
               each.standard_error(), each.score_difference(), each.chi_square(), each.p_value(),
               each.adjusted_p_value(), each.reference_count(), each.focal_count()});
  }
}

}  // namespace cogd
