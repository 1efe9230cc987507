#include "model/training/corrector_training.h"

#include <stdexcept>
#include <utility>
#include <vector>

#include "model/networks/networks.h"
#include "model/training/optional_stage.h"

namespace cogd {

CorrectorTraining::CorrectorTraining(const Model& model, CorrectorExamples examples,
                                     const TrainingOptions& options) {
  if (examples.scores.empty()) return;
  CorrectorParameters start{model.dynamics.corrector};
  for (const Exercise& each : model.exercises) start.embeddings.push_back(each.curve.embedding);
  bool is_on_gpu = false;
  std::vector<LeftOutStage> repeated;  // The training itself would fail in the same way.
  RunOptionalStage("corrector", repeated, [&] {
    is_on_gpu = LoadNetworks().resolve_device(options.device) == Device::kCuda;
  });
  result_ = std::async(is_on_gpu ? std::launch::async : std::launch::deferred,
                       [examples = std::move(examples), start = std::move(start), &options] {
                         return LoadNetworks().train_corrector(examples, start, options.corrector,
                                                               options.device, options.seed);
                       });
}

void CorrectorTraining::Finish(Model& model) {
  if (!result_.valid()) return;
  RunOptionalStage("corrector", model.record.left_out, [&] {
    auto [corrector, embeddings] = result_.get();
    // An embedding that diverged takes the weights with it.
    if (!corrector.IsFinite()) throw std::runtime_error("the networks diverged");
    corrector.successions = std::move(model.dynamics.corrector.successions);
    model.dynamics.corrector = std::move(corrector);
    for (size_t exercise = 0; exercise < embeddings.size(); ++exercise) {
      model.exercises[exercise].curve.embedding = std::move(embeddings[exercise]);
    }
  });
}

}  // namespace cogd
