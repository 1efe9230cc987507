#pragma once

#include <cstddef>

#include "model/student/correction.h"
#include "model/student/filter.h"

namespace cogd {

// Predicts one student's scores, through a filter and the model's corrector.
class CorrectedFilter {
 public:
  // `model` must outlive this.
  explicit CorrectedFilter(const Model& model)
      : corrector_(&model.dynamics.corrector), filter_(model, Styles::kUsed) {}

  void Add(const Observation& observation) { state_.Add(*corrector_, filter_.Add(observation)); }

  // `now` is the model's corrector, with what it has learnt since the training.
  double ExpectedScore(const Corrector& now, const Observation& upcoming) const {
    return state_.ExpectedScore(now, filter_.Predict(upcoming));
  }

  size_t CountBytes() const { return filter_.CountBytes() + state_.CountBytes(); }

 private:
  const Corrector* corrector_;
  Filter filter_;
  CorrectorState state_;
};

}  // namespace cogd
