#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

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

// Of one student's attempts, earliest first, keeps those that count: the first at each exercise.
template <typename Attempt, typename Exercise>
void KeepFirstAttempts(std::vector<Attempt>& attempts, Exercise Attempt::* exercise) {
  // Sorting places is quicker than a set, which would allocate for each attempt.
  std::vector<int> places(attempts.size());
  std::iota(places.begin(), places.end(), 0);
  const auto exercise_at = [&](int place) -> const Exercise& { return attempts[place].*exercise; };
  std::ranges::stable_sort(places, {}, exercise_at);
  places.erase(std::ranges::unique(places, {}, exercise_at).begin(), places.end());
  if (places.size() == attempts.size()) return;
  std::ranges::sort(places);
  std::vector<Attempt> firsts;
  firsts.reserve(places.size());
  for (const int place : places) firsts.push_back(std::move(attempts[place]));
  attempts = std::move(firsts);
}

class DataSetBuilder {
 public:
  // Each student's responses must come earliest first; students may be mixed.
  void Add(std::string_view student_id, std::string_view exercise_id, double score);

  DataSet Build(ConceptTree tree, const LabelsByExercise& labels) &&;

 private:
  IdIndex students_;
  IdIndex exercises_;
  std::vector<std::vector<Entry>> attempts_;  // By student.
};

}  // namespace cogd
