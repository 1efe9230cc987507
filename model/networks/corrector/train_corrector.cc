#include "model/networks/corrector/train_corrector.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include <ATen/Parallel.h>
#include <torch/types.h>
#include <torch/utils.h>

#include "model/networks/corrector/sequence_network.h"
#include "model/networks/corrector/windows.h"
#include "model/networks/tensor/adam.h"

namespace cogd {
namespace {

Corrector::Layer RandomLayer(int64_t outputs, int64_t inputs, double deviation) {
  return {ToMatrix(torch::randn({inputs, outputs}) * deviation / std::sqrt(inputs)),
          Eigen::VectorXf::Zero(outputs)};
}

// Its size follows the number of answers.
Corrector::Network RandomNetwork(const CorrectorExamples& examples,
                                 const CorrectorOptions& options) {
  constexpr double kEmbeddingDeviation = 0.1;
  constexpr double kDeviation = 0.6;
  const auto answers = static_cast<double>(examples.scores.size());
  const int64_t units = 16 * std::clamp(std::lround(std::sqrt(answers) / 200), 1L, 8L);
  const int64_t embedding_size = options.SizeFor(answers).embedding_size;
  Corrector::Network network;
  for (int dimension = 0; dimension < examples.dimension_count; ++dimension) {
    network.concept_embeddings.emplace_back(
        ToMatrix(kEmbeddingDeviation * torch::randn({embedding_size})));
  }
  const int64_t inputs = network.input_count() + units;
  network.gates = RandomLayer(4 * units, inputs, kDeviation);
  network.gates.biases.segment(units, units).setOnes();  // The cells start by forgetting slowly.
  // The last layer starts at zero, so training starts from the filter's own prediction.
  network.layers = {RandomLayer(options.first_width, inputs, kDeviation),
                    RandomLayer(options.second_width, options.first_width, kDeviation),
                    RandomLayer(1, options.second_width, 0)};
  return network;
}

CorrectorParameters RandomStart(const CorrectorExamples& examples, const torch::Tensor& inputs,
                                const CorrectorOptions& options) {
  const auto [variance, mean] = torch::var_mean(inputs, torch::IntArrayRef{0});
  // An input that never varied, such as a pause in a course without times, gets no weight.
  Corrector corrector{ToMatrix(inputs.amin(0)), ToMatrix(inputs.amax(0)), ToMatrix(mean),
                      ToMatrix(torch::where(variance > 1e-6, variance.rsqrt(), 0))};
  corrector.answers = static_cast<double>(inputs.size(0));
  const int count = options.SizeFor(corrector.answers).networks;
  for (int i = 0; i < count; ++i) corrector.networks.push_back(RandomNetwork(examples, options));
  return {corrector, std::vector<std::vector<float>>(examples.main_dimensions.size())};
}

// By exercise, its row among the own embeddings. Those that have earned one start at zero.
std::vector<int64_t> GiveOwnEmbeddings(const CorrectorExamples& examples, int min_answers,
                                       CorrectorParameters& parameters) {
  const std::vector<Corrector::Network>& networks = parameters.corrector.networks;
  std::vector<int64_t> rows(parameters.embeddings.size());
  for (const int exercise : examples.exercises) ++rows[exercise];
  int64_t last_row = 0;
  for (size_t exercise = 0; exercise < rows.size(); ++exercise) {
    std::vector<float>& embedding = parameters.embeddings[exercise];
    if (rows[exercise] >= min_answers)
      embedding.resize(networks.size() * networks[0].embedding_size());
    rows[exercise] = embedding.empty() ? 0 : ++last_row;
  }
  return rows;
}

// [rows, networks × embedding size]
torch::Tensor OwnTable(const CorrectorParameters& parameters) {
  const std::vector<Corrector::Network>& networks = parameters.corrector.networks;
  const int64_t width = std::ssize(networks) * networks[0].embedding_size();
  std::vector<float> values(width);
  for (const auto& each : parameters.embeddings)
    values.insert(values.end(), each.begin(), each.end());
  return torch::tensor(values).view({-1, width});
}

// While it lasts, LibTorch uses no more threads than such a batch can keep busy. Further ones would
// only wait for each other, and for long where the cores have other work.
class ThreadsForBatch {
 public:
  explicit ThreadsForBatch(int64_t windows) {
    constexpr int64_t kWindowsPerThread = 16;
    at::set_num_threads(
        static_cast<int>(std::clamp<int64_t>(windows / kWindowsPerThread, 1, before_)));
  }
  ThreadsForBatch(const ThreadsForBatch&) = delete;
  ThreadsForBatch& operator=(const ThreadsForBatch&) = delete;
  ~ThreadsForBatch() { at::set_num_threads(before_); }

 private:
  int before_ = at::get_num_threads();
};

struct Schedule {
  double epochs;
  double learning_rate;
  double answers;  // Of the cold start, which the penalties are weighed against.
};

void FitNetwork(SequenceNetwork& network, const AnswerWindows& windows, const torch::Tensor& chosen,
                double answers_per_window, const Schedule& schedule,
                const CorrectorOptions& options) {
  constexpr double kWarmUpSteps = 20;
  constexpr double kPenaltyRamps = 4;  // It is whole after a quarter of the steps.
  const double most_steps = chosen.is_cuda() ? options.max_gpu_steps : options.max_steps;
  const double draws = schedule.epochs * static_cast<double>(chosen.size(0));
  const int64_t size = std::max<int64_t>(options.SizeFor(schedule.answers).min_batch_windows,
                                         std::lround(draws / most_steps));
  const int64_t steps = std::lround(std::ceil(draws / static_cast<double>(size)));
  const int64_t count = std::max(steps * size, chosen.size(0));
  std::vector<torch::Tensor> epochs;
  for (int64_t drawn = 0; drawn < count; drawn += chosen.size(0)) {
    epochs.push_back(torch::randperm(chosen.size(0)));
  }
  const torch::Tensor order = chosen.take(torch::cat(epochs).to(chosen.device()));
  const ThreadsForBatch threads(size);
  Adam optimiser(network.Parameters());
  for (int64_t step = 0; step < steps; ++step) {
    const torch::Tensor numbers = order.narrow(0, step * size, size);
    const AnswerWindows::Batch batch = windows.Gather(numbers);
    const torch::Tensor loss = torch::binary_cross_entropy_with_logits(
        batch.inputs.select(2, 0) + network.Read(numbers, batch), batch.scores,
        batch.is_answer.to(torch::kFloat), {}, at::Reduction::Sum);
    const torch::Tensor penalty =
        options.SizeFor(schedule.answers).weight_penalty * network.WeightSquares() +
        options.embedding_penalty * network.OwnSquares();
    const auto done = static_cast<double>(step);
    // From the first step, the penalty would erase weights before they had found their use.
    const double penalty_share = std::min(kPenaltyRamps * done / static_cast<double>(steps), 1.0);
    optimiser.Minimise(loss / (answers_per_window * static_cast<double>(size)) +
                           penalty * penalty_share / schedule.answers,
                       schedule.learning_rate * std::min((done + 1) / kWarmUpSteps,
                                                         1 - done / static_cast<double>(steps)));
  }
}

// The new answers of held-out students, each with the output of the network that held them out.
class HeldOutAnswers {
 public:
  void Add(SequenceNetwork& network, const AnswerWindows& windows,
           const std::vector<torch::Tensor>& turns) {
    constexpr int64_t kMaxBatchSize = 1024;
    const torch::NoGradGuard no_gradients;
    for (const torch::Tensor& turn : turns) {
      for (const torch::Tensor& numbers : turn.split(kMaxBatchSize)) {
        const AnswerWindows::Batch batch = windows.Gather(numbers);
        parts_.push_back(
            torch::stack({batch.inputs.select(2, 0), network.Read(numbers, batch), batch.scores,
                          batch.is_new, batch.students.expand_as(batch.scores)})
                .flatten(1));
      }
    }
  }

  // By student, how much that share of the outputs lowers the log loss.
  torch::Tensor Gains(double trust) {
    parts_ = {torch::cat(parts_, 1)};
    const torch::Tensor& all = parts_.front();
    const auto losses = [&](const torch::Tensor& logits) {
      return torch::binary_cross_entropy_with_logits(logits, all[2], all[3], {},
                                                     at::Reduction::None);
    };
    return all[4].to(torch::kLong).bincount(losses(all[0]) - losses(all[0] + trust * all[1]));
  }

 private:
  std::vector<torch::Tensor> parts_;  // Each is [the five in Add, answers].
};

// The share of the outputs, in tenths, that best predicts the held-out students. It is 0 unless the
// gain is beyond chance.
double Trust(HeldOutAnswers& held_out) {
  constexpr double kMinStandardErrors = 2;
  double best = 0;
  torch::Tensor best_gains = held_out.Gains(0);
  for (int tenths = 1; tenths <= 10; ++tenths) {
    const torch::Tensor gains = held_out.Gains(tenths / 10.0);
    if ((gains - best_gains).sum().item<double>() <= 0) break;
    best = tenths / 10.0;
    best_gains = gains;
  }
  return (best_gains.sum() > kMinStandardErrors * best_gains.norm()).item<bool>() ? best : 0;
}

// A small course needs more passes to take enough steps.
double EpochsFor(double answers) { return std::clamp(3000 / std::sqrt(answers), 4.5, 20.0); }

}  // namespace

CorrectorParameters TrainCorrector(const CorrectorExamples& examples,
                                   const CorrectorParameters& start,
                                   const CorrectorOptions& options, Device device, uint64_t seed) {
  torch::manual_seed(seed);
  const torch::Device place = TorchDevice(device);
  const bool is_warm = !start.corrector.networks.empty();
  const auto answers = static_cast<double>(examples.scores.size());
  const int shares = options.SizeFor(is_warm ? start.corrector.answers : answers).shares;
  if (std::ssize(examples.new_counts) < shares) return start;
  const AnswerWindows windows(examples, place);
  CorrectorParameters result = is_warm ? start : RandomStart(examples, windows.inputs(), options);
  Corrector& corrector = result.corrector;
  const std::vector<int64_t> rows =
      GiveOwnEmbeddings(examples, options.min_answers_for_embedding, result);
  const auto upload = [&](const Corrector::Inputs& values) {
    return ToTensor(values)[0].to(place);
  };
  const SharedInputs shared{upload(corrector.lowest),
                            upload(corrector.highest),
                            upload(corrector.centre),
                            upload(corrector.scale),
                            torch::tensor(examples.main_dimensions).to(place, torch::kLong),
                            torch::tensor(rows).to(place)};
  const int count = static_cast<int>(corrector.networks.size());
  const Schedule schedule = is_warm ? Schedule{1, options.warm_learning_rate, corrector.answers}
                                    : Schedule{EpochsFor(answers), options.learning_rate, answers};
  std::vector<torch::Tensor> own = OwnTable(result).chunk(count, 1);
  HeldOutAnswers before;
  HeldOutAnswers after;
  for (int i = 0; i < count; ++i) {
    SequenceNetwork network(corrector.networks[i], own[i], shared, windows);
    const auto judges = windows.InTurns([&](int student) { return student % shares == i; });
    const auto teachers = windows.InTurns([&](int student) { return student % shares != i; });
    if (is_warm) before.Add(network, windows, judges);
    FitNetwork(network, windows, torch::cat(teachers),
               answers / static_cast<double>(windows.count()), schedule, options);
    after.Add(network, windows, judges);
    corrector.networks[i] = network.Export();
    own[i] = network.own();
  }
  if (is_warm) {
    const double trust = corrector.weight * static_cast<float>(count);
    if (!(after.Gains(trust).sum() > before.Gains(trust).sum()).item<bool>()) return start;
  } else {
    corrector.weight = static_cast<float>(Trust(after) / count);
    if (corrector.weight == 0) return start;
  }
  const Eigen::MatrixXf table = ToMatrix(torch::cat(own, 1));
  for (size_t exercise = 0; exercise < rows.size(); ++exercise) {
    if (rows[exercise] > 0)
      std::ranges::copy(table.col(rows[exercise]), result.embeddings[exercise].begin());
  }
  return result;
}

}  // namespace cogd
