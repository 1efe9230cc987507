#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "model/attempt_policy.h"
#include "model/concept_tree.h"
#include "model/id_index.h"
#include "model/labels.h"
#include "model/sparse_rows.h"

namespace cogd {

// All that training learns from. Students and exercises are numbered in the order of their ids,
// so the same answers give the same data set by whichever way they came.
struct DataSet {
  ConceptTree tree;
  IdIndex students;
  IdIndex exercises;           // Those that have an answer.
  std::vector<Labels> labels;  // By exercise.
  SparseRows scores;           // Students by exercises, 0 to 1, each row in the order answered.

  // How many exercises have given labels.
  int64_t CountLabelled() const;
};

// For what needs an answer to be either right or wrong.
inline bool IsRight(double score) { return score >= 0.5; }

class DataSetBuilder {
 public:
  // Each student's responses must come earliest first; students may be mixed.
  void Add(std::string_view student_id, std::string_view exercise_id, double score);

  DataSet Build(ConceptTree tree, const LabelsByExercise& labels,
                AttemptPolicy policy = AttemptPolicy::kFirst) &&;

 private:
  IdIndex students_;
  IdIndex exercises_;
  std::vector<std::vector<Entry>> attempts_;  // By student.
};

}  // namespace cogd
