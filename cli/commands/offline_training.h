#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>

#include <absl/status/statusor.h>

#include "encoder/encoder.h"
#include "launcher/trainer.h"
#include "model/course/data_set.h"
#include "model/evaluation/fit_results.h"

namespace cogd {

using ShowProgress = absl::FunctionRef<void(const Progress&)>;

// An encoder, with what it has made for the command's earlier trainings.
struct KeptEncoder {
  std::shared_ptr<const Encoder> encoder;
  KeptEncodings kept;
};

// Null if `folder` is empty.
absl::StatusOr<std::shared_ptr<KeptEncoder>> OpenKeptEncoder(const std::string& folder);

struct OfflineOptions : TrainerOptions {
  std::shared_ptr<KeptEncoder> encoder;  // May be null.
};

// Trains the model that a server would serve.
absl::StatusOr<Model> TrainModel(const DataSet& data, const LabelsByExercise& labels,
                                 const OfflineOptions& options, ShowProgress show);

absl::StatusOr<Estimates> TrainForComparison(const DataSet& data, const Queries& queries,
                                             const OfflineOptions& options, ShowProgress show);

// Trains any model as a worker would, and predicts `pairs`. `labels` may also have exercises that
// nobody has answered. cogd's own model predicts from `attempts`, which may also hold those that
// the policy left out of `data`. `data` must outlive the results.
absl::StatusOr<FitResults> TrainOffline(const DataSet& data, const LabelsByExercise& labels,
                                        const DataSet& attempts, std::span<const Pair> pairs,
                                        const OfflineOptions& options, ShowProgress show);

}  // namespace cogd
