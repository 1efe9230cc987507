#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include "model/course/sparse_rows.h"
#include "model/parameters/model.h"

namespace cogd {

// A model's response curves, packed tightly because a selection reads them all and memory bandwidth
// limits its speed. It points into the model. Any number past the model's exercises means the
// unknown exercise.
class CurveTable {
 public:
  struct Curve {
    float discrimination;
    float difficulty;
    float difficulty_variance;
    Scoring scoring;
  };
  using Loadings = std::array<float, kStyleCount>;

  CurveTable() = default;
  explicit CurveTable(const Model& model) {
    for (const Exercise& exercise : model.exercises) {
      Add(exercise.curve);
      if (exercise.is_retired) retired_.push_back(last_row_);
    }
    Add(model.unknown_exercise.curve);
  }

  // Follows a change of an exercise's discrimination or difficulty.
  void Update(int exercise, const ResponseCurve& curve) { curves_[exercise] = Packed(curve); }

  const Curve& CurveOf(int exercise) const { return curves_[RowOf(exercise)]; }
  const Loadings& StyleOf(int exercise) const { return styles_[RowOf(exercise)]; }
  std::span<const Entry> RelevanceOf(int exercise) const { return relevance_.Row(RowOf(exercise)); }
  // The numbers of the retired exercises.
  const std::vector<int>& retired() const { return retired_; }

 private:
  int RowOf(int exercise) const { return std::min(exercise, last_row_); }

  static float Narrow(double value) { return static_cast<float>(value); }
  static Curve Packed(const ResponseCurve& curve) {
    return {Narrow(curve.discrimination), Narrow(curve.difficulty),
            Narrow(curve.difficulty_variance), curve.scoring()};
  }

  void Add(const ResponseCurve& curve) {
    curves_.push_back(Packed(curve));
    std::ranges::transform(curve.style, styles_.emplace_back().begin(), Narrow);
    std::vector<Entry> row;
    row.reserve(curve.relevance.size());
    for (const auto& [dimension, weight] : curve.relevance)
      row.push_back({dimension, Narrow(weight)});
    relevance_.AddRow(row);
    ++last_row_;
  }

  std::vector<Curve> curves_;
  std::vector<Loadings> styles_;
  SparseRows relevance_;
  std::vector<int> retired_;
  int last_row_ = -1;
};

}  // namespace cogd
