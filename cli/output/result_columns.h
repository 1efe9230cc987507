#pragma once

#include <absl/time/time.h>

#include "cli/output/table_writer.h"

// The columns of the three results, which are the same from `fit` and from a server, and how cells
// are spelled.
namespace cogd {

inline ColumnNames ProficiencyColumns() {
  return {"student_id", "concept_id",          "proficiency", "lower",
          "upper",      "mastery_probability", "answers"};
}

inline ColumnNames ExerciseConceptColumns() {
  return {"exercise_id", "concept_id", "probability", "source"};
}

inline std::string_view SourceName(bool is_given) { return is_given ? "given" : "inferred"; }

inline ColumnNames PredictionColumns() { return {"student_id", "exercise_id", "predicted_score"}; }

// The result points into `text`.
inline Cell CellUnlessEmpty(const std::string& text) {
  return text.empty() ? Cell(kNoValue) : Cell(text);
}

inline Cell CellIf(bool has_value, double value) { return has_value ? value : kNoValue; }

inline std::string_view YesOrNo(bool holds) { return holds ? "yes" : "no"; }

inline std::string TimeText(absl::Time time) {
  return absl::FormatTime("%E4Y-%m-%dT%H:%M:%E*SZ", time, absl::UTCTimeZone());
}

}  // namespace cogd
