#include "model/networks/baselines/train_baseline.h"

#include <algorithm>
#include <limits>
#include <memory>
#include <stdexcept>
#include <vector>

#include <torch/utils.h>

#include "model/networks/baselines/baseline.h"
#include "model/networks/baselines/filling.h"
#include "model/networks/tensor/adam.h"
#include "model/networks/tensor/concept_tensors.h"

namespace cogd {
namespace {

constexpr BaselineOptions kOptions;

struct Kind {
  std::unique_ptr<Baseline> (*make)(const BaselineCourse&, Parameters&);
  bool uses_labels;
};

Kind KindOf(Method method) {
  switch (method) {
    case Method::kPmf:
      return {MakePmf, false};
    case Method::kIrt:
    case Method::kFilling:  // It infers labels only; IRT adds the rest.
      return {MakeIrt, false};
    case Method::kMirt:
      return {MakeMirt, false};
    case Method::kDina:
      return {MakeDina, true};
    case Method::kNcdm:
      return {MakeNcdm, true};
    case Method::kKancd:
      return {MakeKancd, true};
    case Method::kKscd:
      return {MakeKscd, true};
    default:
      throw std::invalid_argument("the method is not a baseline");
  }
}

// Three parallel vectors.
struct Answers {
  torch::Tensor students;
  torch::Tensor exercises;
  torch::Tensor scores;

  int64_t size() const { return students.size(0); }

  Answers At(const torch::Tensor& places) const {
    return {students.index_select(0, places), exercises.index_select(0, places),
            scores.index_select(0, places)};
  }
};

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

// A baseline in training.
class Learner {
 public:
  Learner(const Kind& kind, const BaselineCourse& course, torch::Device device)
      : parameters_(device),
        baseline_(kind.make(course, parameters_)),
        optimiser_(parameters_.tensors()) {}

  void TrainEpoch(const Answers& answers, double learning_rate) {
    const int64_t steps =
        std::max(kOptions.min_steps_per_epoch, answers.size() / kOptions.max_batch_answers);
    const torch::Tensor order = torch::randperm(answers.size(), answers.students.options());
    const double prior_weight =
        std::min(1.0, ++epochs_ / static_cast<double>(kOptions.warm_up_epochs));
    for (const torch::Tensor& places : order.chunk(steps)) {
      const Answers batch = answers.At(places);
      const torch::Tensor loss = torch::binary_cross_entropy_with_logits(
          baseline_->Logits(batch.students, batch.exercises), batch.scores);
      optimiser_.Minimise(loss + parameters_.Divergence() * prior_weight / answers.size(),
                          learning_rate);
    }
  }

  torch::Tensor Logits(const torch::Tensor& students, const torch::Tensor& exercises) const {
    const torch::NoGradGuard no_gradients;
    torch::Tensor logits = torch::empty(students.sizes(), students.device());
    for (int64_t first = 0; first < logits.size(0); first += kOptions.max_batch_answers) {
      const auto part = [&](const torch::Tensor& all) {
        return all.slice(0, first, first + kOptions.max_batch_answers);
      };
      part(logits).copy_(baseline_->Logits(part(students), part(exercises)));
    }
    return logits;
  }

  torch::Tensor Proficiency() const {
    const torch::NoGradGuard no_gradients;
    return baseline_->Proficiency();
  }

 private:
  Parameters parameters_;
  std::unique_ptr<Baseline> baseline_;
  Adam optimiser_;
  int epochs_ = 0;
};

void Learn(Learner& learner, const Answers& answers, const std::function<void(double)>& report) {
  const int64_t held_out = answers.size() / kOptions.answers_per_validation_answer;
  const torch::Tensor order = torch::randperm(answers.size(), answers.students.options());
  const Answers validation = answers.At(order.slice(0, 0, held_out));
  const Answers training = answers.At(order.slice(0, held_out));
  double best_loss = std::numeric_limits<double>::infinity();
  int best_epoch = 0;
  for (int epoch = 1; epoch <= std::min(kOptions.max_epochs, best_epoch + kOptions.patience);
       ++epoch) {
    learner.TrainEpoch(training, kOptions.learning_rate);
    const auto loss =
        torch::binary_cross_entropy_with_logits(
            learner.Logits(validation.students, validation.exercises), validation.scores)
            .item<double>();
    if (epoch <= kOptions.warm_up_epochs || loss < best_loss - kOptions.min_improvement) {
      best_loss = loss;
      best_epoch = epoch;
    }
    report(static_cast<double>(epoch) / (kOptions.max_epochs + kOptions.final_epochs));
  }
  for (int left = kOptions.final_epochs; left > 0; --left) {
    learner.TrainEpoch(answers, kOptions.learning_rate * left / kOptions.final_epochs);
    report(1 - static_cast<double>(left) / (kOptions.max_epochs + kOptions.final_epochs));
  }
}

std::vector<float> Predict(const Learner& learner, std::span<const Query> queries,
                           torch::Device device) {
  std::vector<int64_t> students;
  std::vector<int64_t> exercises;
  for (const Query& query : queries) {
    students.push_back(query.student);
    exercises.push_back(query.exercise);
  }
  const torch::Tensor chances = learner
                                    .Logits(torch::tensor(students, torch::kInt64).to(device),
                                            torch::tensor(exercises, torch::kInt64).to(device))
                                    .sigmoid()
                                    .cpu();
  return {chances.data_ptr<float>(), chances.data_ptr<float>() + chances.numel()};
}

}  // namespace

Estimates EstimateByBaseline(Method method, const DataSet& data, std::span<const Query> queries,
                             Device device, uint64_t seed,
                             const std::function<void(double)>& report) {
  const Kind kind = KindOf(method);
  const torch::Device place = TorchDevice(device);
  torch::manual_seed(seed);
  BaselineCourse course{data.scores.row_count(), std::ssize(data.labels), data.tree.leaf_count()};
  Estimates estimates;
  estimates.inferred.resize(data.labels.size());
  if (kind.uses_labels || method == Method::kFilling) {
    estimates.inferred = VoteOnConcepts(data);
    course.q_matrix =
        ToQMatrix(FillLabels(data.labels, estimates.inferred), data.tree.leaf_count()).to(place);
  }

  Learner learner(kind, course, place);
  Learn(learner, ToAnswers(data.scores, place), report);
  estimates.predictions = Predict(learner, queries, place);
  estimates.proficiency = ToConceptScores(learner.Proficiency().expand({-1, course.concepts}));
  if (!estimates.proficiency.allFinite()) throw std::runtime_error("the model diverged");
  return estimates;
}

}  // namespace cogd
