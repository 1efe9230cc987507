#include "model/networks/dcd/train_dcd.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <stdexcept>
#include <utility>

#include <torch/utils.h>

#include "model/networks/dcd/batches.h"
#include "model/networks/dcd/encoders.h"
#include "model/networks/dcd/losses.h"
#include "model/networks/tensor/adam.h"
#include "model/networks/tensor/concept_tensors.h"
#include "model/networks/tensor/sparse_matrix.h"
#include "model/parameters/relevance.h"

namespace cogd {
namespace {

// The paper's X: +1 for right and -1 for wrong, with partial credit between.
SparseRows Signed(SparseRows scores) {
  for (Entry& entry : scores.entries) entry.value = 2 * entry.value - 1;
  return scores;
}

// Everything that training reads, copied to the device once.
struct DeviceData {
  struct Batch {
    SparseMatrix training;
    SparseMatrix validation;
    torch::Tensor answer_counts;
  };
  std::vector<Batch> batches;
  SparseMatrix exercise_columns;
  int student_count;
};

DeviceData ToDevice(const std::vector<StudentBatch>& dealt, int exercise_count,
                    torch::Device device) {
  std::vector<DeviceData::Batch> batches;
  SparseRows all_rows;
  for (const StudentBatch& batch : dealt) {
    const SparseRows rows = Signed(batch.training);
    for (int row = 0; row < rows.row_count(); ++row) all_rows.AddRow(rows.Row(row));
    const SparseMatrix training(rows, exercise_count, device);
    batches.push_back({training, SparseMatrix(Signed(batch.validation), exercise_count, device),
                       training.columns().bincount({}, exercise_count).to(torch::kFloat)});
  }
  return {std::move(batches),
          SparseMatrix(all_rows.Transposed(exercise_count), all_rows.row_count(), device),
          all_rows.row_count()};
}

torch::Tensor BatchLoss(const Encoders& encoders, const Objective& objective,
                        const DeviceData& data, const DeviceData::Batch& batch,
                        const DcdOptions& options) {
  const GaussianCode proficiency = encoders.Proficiency(batch.training);
  const BernoulliCode relevance = encoders.Relevance(data.exercise_columns);
  const GaussianCode difficulty =
      options.has_difficulty ? encoders.Difficulty(data.exercise_columns) : GaussianCode{};
  const auto some_rows = [&](const torch::Tensor& matrix) {
    return torch::randperm(matrix.size(0), batch.training.columns().options())
        .slice(0, 0, options.estimator_rows);
  };
  return objective({
      .proficiency = proficiency,
      .difficulty = difficulty,
      .relevance = relevance,
      .sample = {proficiency.Sample(),
                 options.has_difficulty ? difficulty.Sample() : torch::zeros_like(relevance.logits),
                 relevance.Sample(options.temperature)},
      .answers = batch.training,
      .answer_counts = batch.answer_counts,
      .student_rows = some_rows(proficiency.mean),
      .exercise_rows = some_rows(relevance.logits),
  });
}

// The means of the codes.
struct Checkpoint {
  Perceptron student_encoder;
  torch::Tensor difficulty;
  torch::Tensor relevance;
  double validation_loss;
};

// An epoch waits for the device only here, when the loss is read.
Checkpoint Validate(const Encoders& encoders, const DeviceData& data, const DcdOptions& options) {
  const torch::NoGradGuard no_gradients;
  const torch::Tensor relevance = encoders.Relevance(data.exercise_columns).Mean();
  const torch::Tensor difficulty = options.has_difficulty
                                       ? encoders.Difficulty(data.exercise_columns).mean
                                       : torch::zeros_like(relevance);
  torch::Tensor loss = torch::zeros({}, difficulty.options());
  int64_t answer_count = 0;
  for (const DeviceData::Batch& batch : data.batches) {
    const torch::Tensor proficiency = encoders.Proficiency(batch.training).mean;
    loss += DecoderLoss({proficiency, difficulty, relevance}, batch.validation);
    answer_count += batch.validation.entry_count();
  }
  return {encoders.student_encoder().Copy(), difficulty, relevance,
          loss.item<double>() / static_cast<double>(std::max<int64_t>(answer_count, 1))};
}

Checkpoint TrainToBestEpoch(const DcdTask& task) {
  const DcdOptions& options = task.options;
  const torch::Device device = TorchDevice(task.device);
  torch::manual_seed(task.seed);
  const int exercise_count = static_cast<int>(task.labels.size());
  const int leaf_count = task.tree.leaf_count();
  const DeviceData data = ToDevice(DealBatches(task.scores, exercise_count, options, task.seed),
                                   exercise_count, device);
  const Encoders encoders({data.student_count, exercise_count, leaf_count, options.hidden_units},
                          device);
  const Objective objective(options.loss, task.tree, ToQMatrix(task.labels, leaf_count).to(device));
  Adam optimiser(encoders.Parameters(options.has_difficulty));

  Checkpoint best{.validation_loss = std::numeric_limits<double>::infinity()};
  int best_epoch = 0;
  for (int epoch = 0; epoch < options.max_epochs && epoch <= best_epoch + options.patience;
       ++epoch) {
    for (const DeviceData::Batch& batch : data.batches) {
      optimiser.Minimise(BatchLoss(encoders, objective, data, batch, options),
                         options.learning_rate);
    }
    if (Checkpoint now = Validate(encoders, data, options);
        now.validation_loss <= best.validation_loss) {
      best = std::move(now);
      best_epoch = epoch;
    }
    task.report((epoch + 1.0) / options.max_epochs);
  }
  if (!std::isfinite(best.validation_loss)) throw std::runtime_error("DCD diverged");
  return best;
}

}  // namespace

DcdSolution TrainDcd(const DcdTask& task) {
  const Checkpoint best = TrainToBestEpoch(task);
  return {ToConceptScores(best.relevance), best.validation_loss};
}

Estimates EstimateByDcd(const DcdTask& task, std::span<const Query> queries) {
  const Checkpoint best = TrainToBestEpoch(task);
  const int exercise_count = static_cast<int>(task.labels.size());
  const SparseMatrix rows(Signed(task.scores), exercise_count, best.relevance.device());
  const torch::Tensor means = GaussianCode::Split(best.student_encoder(rows)).mean;
  const ConceptScores proficiency = ToConceptScores(means);
  const ConceptScores difficulty = ToConceptScores(best.difficulty);
  const ConceptScores relevance = ToConceptScores(best.relevance);

  Estimates estimates{.proficiency = ToConceptScores(means.sigmoid())};
  for (const auto& [student, exercise] : queries) {
    estimates.predictions.push_back(static_cast<float>(Sigmoid(
        (proficiency.row(student) - difficulty.row(exercise)).dot(relevance.row(exercise)))));
  }
  for (int exercise = 0; exercise < exercise_count; ++exercise) {
    estimates.inferred.push_back(
        LikeliestConcepts(relevance.row(exercise).cast<double>(), task.labels[exercise].ruled_out));
  }
  return estimates;
}

}  // namespace cogd
