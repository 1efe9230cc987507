#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "model/course/sorting.h"
#include "model/parameters/model.h"
#include "model/selection/curve_table.h"
#include "model/student/diagnosis.h"

namespace cogd {

// Numbers the exercises of one selection: the model's, and after them any others that it names.
class Bank {
 public:
  // Both must outlive this.
  Bank(const Model& model, const CurveTable& curves) : model_(&model), curves_(&curves) {}

  int Add(std::string_view id) {
    const std::optional<int> known = model_->exercise_ids.Find(id);
    return known ? *known : known_count() + unknown_ids_.Add(id);
  }

  // Returns the numbers of the attempts' exercises, each once and in ascending order.
  std::vector<int> AddAll(std::span<const Response> attempts) {
    std::vector<int> numbers;
    numbers.reserve(attempts.size());
    for (const Response& attempt : attempts) numbers.push_back(Add(attempt.exercise));
    SortWithoutRepeats(numbers);
    return numbers;
  }

  const Exercise& operator[](int number) const {
    return number < known_count() ? model_->exercises[number] : model_->unknown_exercise;
  }

  const std::string& Id(int number) const {
    return number < known_count() ? model_->exercise_ids.ids()[number]
                                  : unknown_ids_.ids()[number - known_count()];
  }

  // Calls `take` for each leaf that an exercise counts for: its labels, or else its likeliest.
  template <typename Take>
  void ForEachLeaf(int number, const Take& take) const {
    const Exercise& exercise = (*this)[number];
    for (const int leaf : exercise.labels.given) take(leaf);
    if (!exercise.labels.given.empty()) return;
    if (tree().leaf_count() == 1) {
      take(0);
    } else if (exercise.WasSeen() && !exercise.inferred.empty()) {
      take(exercise.inferred.front().dimension);
    }
  }

  // Returns a test of whether an exercise counts for a leaf under one of the nodes.
  auto OnTopicTest(std::span<const int> nodes) const {
    std::vector<bool> is_wanted(tree().leaf_count());
    for (const int node : nodes) {
      for (const int leaf : tree().LeavesUnder(node)) is_wanted[leaf] = true;
    }
    return [this, is_wanted = std::move(is_wanted)](int number) {
      bool is_on_topic = false;
      ForEachLeaf(number, [&](int leaf) { is_on_topic = is_on_topic || is_wanted[leaf]; });
      return is_on_topic;
    };
  }

  const Model& model() const { return *model_; }
  const ConceptTree& tree() const { return model_->tree; }
  const CurveTable& curves() const { return *curves_; }
  int known_count() const { return model_->exercise_ids.size(); }
  int size() const { return known_count() + unknown_ids_.size(); }

 private:
  const Model* model_;
  const CurveTable* curves_;
  IdIndex unknown_ids_;
};

}  // namespace cogd
