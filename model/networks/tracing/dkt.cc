#include "model/networks/tracing/dkt.h"

#include <algorithm>
#include <limits>
#include <random>
#include <span>
#include <stdexcept>
#include <utility>
#include <vector>

#include <torch/utils.h>

#include "model/networks/tensor/adam.h"
#include "model/networks/tensor/concept_tensors.h"
#include "model/networks/tracing/dkt_network.h"

namespace cogd {
namespace {

constexpr DktOptions kDkt;
constexpr int64_t kPairsPerBatch = 32768;

using Histories = std::vector<std::span<const NumberedResponse>>;

// The next few answers of some students. The tensors are [window, students], padded with zeros.
struct Windows {
  std::vector<int64_t> students;
  std::vector<int64_t> lengths;
  std::vector<int64_t> exercises;
  torch::Tensor scores;
  torch::Tensor is_answer;
};

// Cuts histories into windows. When one student's answers end, the next student joins the batch.
class WindowCutter {
 public:
  explicit WindowCutter(Histories histories) : left_(std::move(histories)) {}

  // After the last answer, the result has no students.
  Windows Next(torch::Device device) {
    std::erase_if(active_, [&](int64_t student) { return left_[student].empty(); });
    for (; std::ssize(active_) < kDkt.batch_students && next_ < std::ssize(left_); ++next_) {
      if (!left_[next_].empty()) active_.push_back(next_);
    }
    const int64_t width = std::ssize(active_);
    Windows windows{.students = active_, .exercises = std::vector<int64_t>(kDkt.window * width)};
    std::vector<float> scores(windows.exercises.size());
    std::vector<float> is_answer(scores.size());
    for (int64_t column = 0; column < width; ++column) {
      std::span<const NumberedResponse>& left = left_[active_[column]];
      const int64_t length = std::min<int64_t>(kDkt.window, std::ssize(left));
      for (int64_t step = 0; step < length; ++step) {
        windows.exercises[step * width + column] = left[step].exercise;
        scores[step * width + column] = static_cast<float>(left[step].Fraction());
        is_answer[step * width + column] = 1;
      }
      windows.lengths.push_back(length);
      left = left.subspan(length);
    }
    windows.scores = torch::tensor(scores).view({kDkt.window, width}).to(device);
    windows.is_answer = torch::tensor(is_answer).view({kDkt.window, width}).to(device);
    return windows;
  }

 private:
  Histories left_;
  std::vector<int64_t> active_;
  int64_t next_ = 0;
};

torch::Tensor SummedLoss(const Windows& windows, const torch::Tensor& logits) {
  return torch::binary_cross_entropy_with_logits(logits, windows.scores, windows.is_answer, {},
                                                 at::Reduction::Sum);
}

class DktLearner {
 public:
  DktLearner(const DataSet& data, torch::Device device, uint64_t seed)
      : device_(device),
        parameters_(device),
        network_(data, kDkt, parameters_),
        optimiser_(parameters_.tensors()),
        answer_count_(static_cast<double>(data.CountResponses())),
        random_(seed) {}

  void Learn(Histories all, const std::function<void(double)>& report) {
    std::erase_if(all, [](const auto& history) { return history.empty(); });
    std::ranges::shuffle(all, random_);
    const auto boundary = all.begin() + std::ssize(all) / kDkt.students_per_validation_student;
    const Histories training(boundary, all.end());
    // A course of a few students has none to spare.
    const Histories validation = boundary == all.begin() ? all : Histories(all.begin(), boundary);
    double rate = kDkt.learning_rate;
    for (int round = 0; round < kDkt.rounds; ++round) {
      TrainToBest(training, validation, rate,
                  [&](double done) { report((round + done) / kDkt.rounds); });
      rate /= 3;
    }
    TrainEpoch(all, rate);
  }

  // The expected score of each answer from the earlier ones, student after student.
  std::vector<float> PredictForward(const Histories& histories) const {
    const torch::NoGradGuard no_gradients;
    std::vector<std::vector<float>> by_student(histories.size());
    Walk(histories, [&](const Windows& windows, const torch::Tensor& logits) {
      const ConceptScores scores = ToConceptScores(logits.sigmoid());
      for (int column = 0; column < std::ssize(windows.students); ++column) {
        for (int step = 0; step < windows.lengths[column]; ++step) {
          by_student[windows.students[column]].push_back(scores(step, column));
        }
      }
    });
    std::vector<float> all;
    for (const std::vector<float>& own : by_student) all.insert(all.end(), own.begin(), own.end());
    return all;
  }

  // From the state after each student's last answer.
  Estimates EstimateAtEnd(const Histories& histories, std::span<const Query> pairs) const {
    const torch::NoGradGuard no_gradients;
    const torch::Tensor outputs = Walk(histories, [](const Windows&, const torch::Tensor&) {});
    Estimates estimates{.proficiency = ToConceptScores(network_.ConceptLogits(outputs).sigmoid())};
    for (int64_t first = 0; first < std::ssize(pairs); first += kPairsPerBatch) {
      std::vector<int64_t> students;
      std::vector<int64_t> exercises;
      for (const Query& pair :
           pairs.subspan(first, std::min(kPairsPerBatch, std::ssize(pairs) - first))) {
        students.push_back(pair.student);
        exercises.push_back(pair.exercise);
      }
      const torch::Tensor scores =
          network_.Logits(outputs.index_select(0, OnDevice(students)), exercises).sigmoid().cpu();
      estimates.predictions.insert(estimates.predictions.end(), scores.data_ptr<float>(),
                                   scores.data_ptr<float>() + scores.numel());
    }
    return estimates;
  }

 private:
  torch::Tensor OnDevice(const std::vector<int64_t>& values) const {
    return torch::tensor(values, torch::kInt64).to(device_);
  }

  // Gives `take` each batch of windows with its logits. Returns the LSTM's output after each
  // student's last answer, as [students, units].
  template <typename Take>
  torch::Tensor Walk(const Histories& histories, const Take& take) const {
    const torch::Tensor outputs = torch::zeros({std::ssize(histories), kDkt.hidden_units}, device_);
    const torch::Tensor cells = torch::zeros_like(outputs);
    WindowCutter cutter(histories);
    for (Windows windows = cutter.Next(device_); !windows.students.empty();
         windows = cutter.Next(device_)) {
      const torch::Tensor students = OnDevice(windows.students);
      const DktNetwork::Reading reading =
          network_.Read({outputs.index_select(0, students), cells.index_select(0, students)},
                        windows.exercises, windows.scores);
      take(windows, reading.logits);
      const torch::Tensor last_steps = (OnDevice(windows.lengths) - 1).view({1, -1, 1});
      outputs.index_copy_(0, students,
                          reading.outputs.detach().take_along_dim(last_steps, 0).squeeze(0));
      // Padding spoils a cell only in a student's last window, after which nothing reads it.
      cells.index_copy_(0, students, reading.cell.detach());
    }
    return outputs;
  }

  // Returns the number of steps.
  int TrainEpoch(Histories histories, double rate) {
    std::ranges::shuffle(histories, random_);
    int steps = 0;
    Walk(histories, [&](const Windows& windows, const torch::Tensor& logits) {
      const torch::Tensor share = windows.is_answer.sum() / answer_count_;
      const torch::Tensor loss = SummedLoss(windows, logits) + share * network_.Penalty();
      optimiser_.Minimise(loss / (kDkt.window * kDkt.batch_students), rate);
      ++steps;
    });
    return steps;
  }

  double Loss(const Histories& histories) const {
    const torch::NoGradGuard no_gradients;
    const torch::Tensor sum = torch::zeros({}, device_);
    Walk(histories, [&](const Windows& windows, const torch::Tensor& logits) {
      sum.add_(SummedLoss(windows, logits));
    });
    return sum.item<double>();
  }

  void TrainToBest(const Histories& training, const Histories& validation, double rate,
                   const std::function<void(double)>& report) {
    std::vector<torch::Tensor> best;
    double best_loss = std::numeric_limits<double>::infinity();
    int best_epoch = 0;
    int steps_since_best = 0;
    for (int epoch = 0; epoch < kDkt.max_epochs; ++epoch) {
      if (const double loss = Loss(validation); loss < best_loss) {
        best_loss = loss;
        best_epoch = epoch;
        steps_since_best = 0;
        best.clear();
        for (const torch::Tensor& each : parameters_.tensors())
          best.push_back(each.detach().clone());
      }
      if (steps_since_best >= kDkt.patience_steps || epoch - best_epoch >= kDkt.patience_epochs)
        break;
      report(static_cast<double>(epoch) / kDkt.max_epochs);
      steps_since_best += TrainEpoch(training, rate);
    }
    const torch::NoGradGuard no_gradients;
    for (size_t i = 0; i < best.size(); ++i) parameters_.tensors()[i].copy_(best[i]);
  }

  torch::Device device_;
  Parameters parameters_;
  DktNetwork network_;
  Adam optimiser_;
  double answer_count_;
  std::mt19937_64 random_;
};

}  // namespace

Estimates EstimateByDkt(const DataSet& data, const Queries& queries, Device device, uint64_t seed,
                        const std::function<void(double)>& report) {
  const torch::Device place = TorchDevice(device);
  torch::manual_seed(seed);
  DktLearner learner(data, place, seed);
  const Histories trained(data.responses.begin(), data.responses.end());
  learner.Learn(trained, report);

  Estimates estimates = learner.EstimateAtEnd(trained, queries.pairs);
  if (!estimates.proficiency.allFinite()) throw std::runtime_error("the model diverged");
  const std::vector<float> forward =
      learner.PredictForward({queries.new_students.begin(), queries.new_students.end()});
  estimates.predictions.insert(estimates.predictions.end(), forward.begin(), forward.end());
  estimates.inferred.resize(data.labels.size());
  return estimates;
}

}  // namespace cogd
