#pragma once

#include "cli/table_writer.h"

// The columns of the three results, which are the same from `fit` and from a server.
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

}  // namespace cogd
