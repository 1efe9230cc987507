#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "model/course/labels.h"

namespace cogd {

// Splits the given labels for cross-validation, spreading each concept's over the folds.
class LabelFolds {
 public:
  static constexpr int kCount = 5;

  // `labels` is by exercise, and must outlive this.
  LabelFolds(std::span<const Labels> labels, int leaf_count, uint64_t seed);

  std::span<const Labels> labels() const { return labels_; }
  // How many exercises are labelled with each leaf.
  const std::vector<int>& label_counts() const { return label_counts_; }
  int leaf_count() const { return static_cast<int>(label_counts_.size()); }

  // An exercise is in no fold if hiding it would leave one of its concepts without a label.
  const std::vector<int>& Exercises(int fold) const { return folds_[fold]; }
  std::vector<Labels> LabelsWithout(int fold) const;

 private:
  std::span<const Labels> labels_;
  std::vector<int> label_counts_;
  std::vector<std::vector<int>> folds_;
};

}  // namespace cogd
