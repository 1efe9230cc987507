#include "model/dcd/train_dcd.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <stdexcept>
#include <utility>

#include <torch/cuda.h>
#include <torch/optim/adam.h>
#include <torch/utils.h>

#include "model/dcd/batches.h"
#include "model/dcd/encoders.h"
#include "model/dcd/losses.h"
#include "model/dcd/sparse_product.h"

namespace cogd {
namespace {

// The paper's X: +1 for right and -1 for wrong, with partial credit between.
SparseRows Signed(SparseRows scores) {
  for (Entry& entry : scores.entries) entry.value = 2 * entry.value - 1;
  return scores;
}

Answers ToAnswers(const SparseRows& scores, torch::Device device) {
  std::vector<int64_t> students;
  std::vector<int64_t> exercises;
  std::vector<float> values;
  for (int student = 0; student < scores.row_count(); ++student) {
    for (const Entry& entry : scores.Row(student)) {
      students.push_back(student);
      exercises.push_back(entry.column);
      values.push_back(entry.value);
    }
  }
  return {torch::tensor(students, torch::kInt64).to(device),
          torch::tensor(exercises, torch::kInt64).to(device), torch::tensor(values).to(device)};
}

torch::Tensor ToQMatrix(std::span<const Labels> labels, int concept_count) {
  torch::Tensor matrix = torch::zeros({std::ssize(labels), concept_count});
  auto cells = matrix.accessor<float, 2>();
  for (int exercise = 0; exercise < std::ssize(labels); ++exercise) {
    for (const int leaf : labels[exercise].given) cells[exercise][leaf] = 1;
  }
  return matrix;
}

// Everything that training reads, copied to the device once.
struct DeviceData {
  struct Batch {
    SparseInput student_rows;
    Answers training;
    Answers validation;
    torch::Tensor answer_counts;
  };
  std::vector<Batch> batches;
  SparseInput exercise_columns;
  int student_count;
};

DeviceData ToDevice(const std::vector<StudentBatch>& dealt, int exercise_count,
                    torch::Device device) {
  std::vector<DeviceData::Batch> batches;
  SparseRows all_rows;
  for (const StudentBatch& batch : dealt) {
    const SparseRows rows = Signed(batch.training);
    for (int row = 0; row < rows.row_count(); ++row) all_rows.AddRow(rows.Row(row));
    const Answers training = ToAnswers(batch.training, device);
    batches.push_back({SparseInput(rows, exercise_count, device), training,
                       ToAnswers(batch.validation, device),
                       training.exercises.bincount({}, exercise_count).to(torch::kFloat)});
  }
  return {std::move(batches),
          SparseInput(all_rows.Transposed(exercise_count), all_rows.row_count(), device),
          all_rows.row_count()};
}

torch::Tensor BatchLoss(const Encoders& encoders, const Objective& objective,
                        const DeviceData& data, const DeviceData::Batch& batch,
                        const DcdOptions& options) {
  const GaussianCode proficiency = encoders.Proficiency(batch.student_rows);
  const GaussianCode difficulty = encoders.Difficulty(data.exercise_columns);
  const BernoulliCode relevance = encoders.Relevance(data.exercise_columns);
  const auto some_rows = [&](const torch::Tensor& matrix) {
    return torch::randperm(matrix.size(0), batch.training.students.options())
        .slice(0, 0, options.estimator_rows);
  };
  return objective({
      .proficiency = proficiency,
      .difficulty = difficulty,
      .relevance = relevance,
      .sample = {proficiency.Sample(), difficulty.Sample(), relevance.Sample(options.temperature)},
      .answers = batch.training,
      .answer_counts = batch.answer_counts,
      .student_rows = some_rows(proficiency.mean),
      .exercise_rows = some_rows(difficulty.mean),
  });
}

struct Checkpoint {
  torch::Tensor relevance;
  torch::Tensor difficulty;
  double validation_loss = std::numeric_limits<double>::infinity();
};

// Decodes from the means. Reading the loss is an epoch's only wait for the device.
Checkpoint Validate(const Encoders& encoders, const DeviceData& data) {
  const torch::NoGradGuard no_gradients;
  const torch::Tensor difficulty = encoders.Difficulty(data.exercise_columns).mean;
  const torch::Tensor relevance = encoders.Relevance(data.exercise_columns).Mean();
  torch::Tensor average_student = torch::zeros_like(difficulty[0]);
  torch::Tensor loss = torch::zeros({}, difficulty.options());
  int64_t answer_count = 0;
  for (const DeviceData::Batch& batch : data.batches) {
    const torch::Tensor proficiency = encoders.Proficiency(batch.student_rows).mean;
    average_student += proficiency.sum(0) / data.student_count;
    loss += DecoderLoss({proficiency, difficulty, relevance}, batch.validation);
    answer_count += batch.validation.scores.size(0);
  }
  return {relevance, ((difficulty - average_student) * relevance).sum(1),
          loss.item<double>() / static_cast<double>(std::max<int64_t>(answer_count, 1))};
}

DcdSolution ToSolution(const Checkpoint& best) {
  const torch::Tensor relevance = best.relevance.cpu().contiguous();
  const torch::Tensor difficulty = best.difficulty.cpu().to(torch::kDouble).contiguous();
  const double* first = difficulty.data_ptr<double>();
  return {ConceptScores::Map(relevance.data_ptr<float>(), relevance.size(0), relevance.size(1)),
          {first, first + difficulty.numel()},
          best.validation_loss};
}

}  // namespace

Device ResolveDevice(Device requested) {
  if (requested == Device::kCpu) return Device::kCpu;
  if (torch::cuda::is_available()) return Device::kCuda;
  if (requested == Device::kAuto) return Device::kCpu;
  throw std::runtime_error(
      "device \"cuda\" is not available: there is no GPU, or cogd-train was built with a CPU-only "
      "LibTorch; use --device cpu or auto");
}

DcdSolution TrainDcd(const SparseRows& scores, const ConceptTree& tree,
                     std::span<const Labels> labels, const DcdOptions& options, Device device,
                     uint64_t seed, const std::function<void(double)>& report) {
  const torch::Device place = ResolveDevice(device) == Device::kCuda ? torch::kCUDA : torch::kCPU;
  torch::manual_seed(seed);
  const int exercise_count = static_cast<int>(labels.size());
  const DeviceData data = ToDevice(
      DealBatches(scores, exercise_count, tree.leaf_count(), options, seed), exercise_count, place);
  const Encoders encoders(
      {data.student_count, exercise_count, tree.leaf_count(), options.hidden_units}, place);
  const Objective objective(options.loss, tree, ToQMatrix(labels, tree.leaf_count()).to(place));
  torch::optim::Adam optimiser(encoders.Parameters(), options.learning_rate);

  Checkpoint best;
  int best_epoch = 0;
  for (int epoch = 0; epoch < options.max_epochs && epoch <= best_epoch + options.patience;
       ++epoch) {
    for (const DeviceData::Batch& batch : data.batches) {
      optimiser.zero_grad();
      BatchLoss(encoders, objective, data, batch, options).backward();
      optimiser.step();
    }
    if (Checkpoint now = Validate(encoders, data); now.validation_loss <= best.validation_loss) {
      best = std::move(now);
      best_epoch = epoch;
    }
    report((epoch + 1.0) / options.max_epochs);
  }
  if (!std::isfinite(best.validation_loss)) throw std::runtime_error("DCD diverged");
  return ToSolution(best);
}

}  // namespace cogd
