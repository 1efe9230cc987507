#pragma once

#include <future>

#include "model/parameters/model.h"
#include "model/training/options.h"

namespace cogd {

// The stage that trains the corrector's networks. On a GPU it runs beside the stages that follow
// it. On the CPU it would only take their cores, so it waits for them.
class CorrectorTraining {
 public:
  // Without examples it does nothing. `options` must outlive this.
  CorrectorTraining(const Model& model, CorrectorExamples examples, const TrainingOptions& options);

  // Puts the result in the model, which may have gained exercises since. If the training failed,
  // the model keeps the networks that it had, and records the cause.
  void Finish(Model& model);

 private:
  std::future<CorrectorParameters> result_;
};

}  // namespace cogd
