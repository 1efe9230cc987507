#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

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
    std::ranges::sort(numbers);
    numbers.erase(std::ranges::unique(numbers).begin(), numbers.end());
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
    if (exercise.labels.given.empty() && exercise.WasSeen() && !exercise.inferred.empty()) {
      take(exercise.inferred.front().dimension);
    }
  }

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
