#pragma once

#include <optional>
#include <ostream>
#include <span>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "cli/commands/exams.h"
#include "cli/output/table_writer.h"
#include "cogd/v1/exam.pb.h"
#include "cogd/v1/exercise.pb.h"

// The tables about exams, whose rows are the same from `fit` and from a server.
namespace cogd {

absl::StatusOr<v1::ReportingScale> ToMessage(const ScaleFlags& flags);

// It has a column for each level, and so starts with the first score.
class ScoreTable {
 public:
  // `out` must outlive this.
  ScoreTable(std::ostream& out, Format format) : out_(&out), format_(format) {}

  void Add(std::string_view student_id, const v1::OverallScore& score, int64_t model_version);
  // Also notes answers that did not count.
  absl::Status Finish();

 private:
  TableWriter& TableFor(const v1::OverallScore& score);

  std::ostream* out_;
  Format format_;
  std::vector<std::string> level_columns_;
  std::optional<TableWriter> table_;
  int64_t unscored_ = 0;
  int64_t without_answers_ = 0;
};

// Says on standard error if some answers do not count.
void NoteUnscored(int64_t answers);

// Each of its pages gives its rows their version and watermark.
absl::Status WriteBank(std::ostream& out, Format format,
                       std::span<const v1::ListExercisesResponse> pages);

ColumnNames OptionColumns();
void AddOptions(TableWriter& table, const v1::ExerciseOptions& exercise);

ColumnNames PrecisionColumns();
void AddPrecision(TableWriter& table, const v1::GetPrecisionResponse& precision);

ColumnNames BiasColumns();
void AddBias(TableWriter& table, const v1::MeasureBiasResponse& bias);

}  // namespace cogd
