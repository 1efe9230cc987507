#include "model/training/fit/fit_dynamics.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>
#include <stdexcept>
#include <utility>
#include <vector>

#include "model/student/correction.h"
#include "model/student/filter.h"
#include "model/training/fit/cross_fit.h"
#include "model/training/fit/fit_rates.h"
#include "model/training/fit/prediction_tally.h"
#include "model/training/fit/successions.h"

namespace cogd {
namespace {

// The seconds between answers that follow each other and both have times.
std::vector<double> Pauses(const DataSet& data) {
  std::vector<double> pauses;
  for (const std::vector<NumberedResponse>& responses : data.responses) {
    for (size_t i = 1; i < responses.size(); ++i) {
      const ResponseTime before = responses[i - 1].time;
      const ResponseTime after = responses[i].time;
      if (!before.is_given || !after.is_given) continue;
      pauses.push_back(1e-6 * static_cast<double>(after.unix_micros - before.unix_micros));
    }
  }
  return pauses;
}

struct Sample {
  std::vector<int> students;
  std::vector<AnswerSequence> answers;
};

// Students at random until they have `count` answers. No one student may give more than a tenth.
Sample SampleStudents(const CrossFit& fit, int64_t count) {
  std::vector<int> order(fit.answers().size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::shuffle(order, std::mt19937(order.size()));
  Sample sample;
  int64_t taken = 0;
  for (const int student : order) {
    if (taken >= count) break;
    const AnswerSequence all = fit.answers()[student];
    sample.students.push_back(student);
    taken +=
        std::ssize(sample.answers.emplace_back(all.first(std::min(std::ssize(all), count / 10))));
  }
  return sample;
}

// Also fits the model's successions, which the examples then have in them.
CorrectorExamples ExamplesOf(CrossFit& fit, const DynamicsTask& task) {
  const Sample sample = SampleStudents(fit, task.options.corrector_answers);
  CorrectorExamples examples;
  std::vector<uint64_t> successions;
  for (size_t i = 0; i < sample.students.size(); ++i) {
    Filter filter(fit.whole(), Styles::kUsed);
    for (const Observation& answer : sample.answers[i]) {
      const Forecast forecast = filter.Add(answer);
      successions.push_back(SuccessionKey(forecast));
      examples.inputs.push_back(CorrectorInputs(forecast));
      examples.scores.push_back(static_cast<float>(answer.score));
      examples.students.push_back(sample.students[i]);
    }
  }
  if (task.train_corrector) {
    fit.whole().dynamics.corrector.successions = FitSuccessions(successions, examples);
  }
  return examples;
}

// Both are by student. The gain must be large enough to matter, and beyond chance.
bool IsClearGain(const Eigen::VectorXd& before, const Eigen::VectorXd& after, double min_share) {
  constexpr double kMinStandardErrors = 2;
  constexpr double kMinGain = 5;  // In nats. The standard error of a few students says little.
  const Eigen::ArrayXd gains = before - after;
  const double standard_error = std::sqrt((gains - gains.mean()).square().sum());
  return gains.sum() >
         std::max({min_share * before.sum(), kMinStandardErrors * standard_error, kMinGain});
}

// Returns whether ability that changes is a clear gain.
bool FitRates(CrossFit& fit, const DynamicsTask& task) {
  using enum RateKind;
  const DynamicsOptions& options = task.options;
  const Sample sample = SampleStudents(fit, options.rate_answers);
  Dynamics& dynamics = fit.whole().dynamics;
  std::vector<double> pauses = Pauses(task.data);
  const bool has_times = std::ranges::any_of(pauses, [](double pause) { return pause > 0; });
  if (has_times) {
    const auto middle = pauses.begin() + std::ssize(pauses) / 2;
    std::ranges::nth_element(pauses, middle);
    dynamics.typical_pause = *middle;
  }

  // First ability stands still, which gives the loss to beat.
  dynamics.rates = StartingRates({{kStart}});
  for (int pass = 0; pass <= options.passes; ++pass) fit.StepCurves();
  StepRates(fit.whole(), {{kStart}}, sample.answers);
  const Eigen::VectorXd still_losses = fit.StepCurves();

  // Without times, nothing is known of forgetting, so none is claimed.
  FreeRates free{{kStart, kChange}, task.earlier_rates};
  if (has_times) free.kinds = {kStart, kChange, kPause, kScale};
  dynamics.rates = StartingRates(free);
  Eigen::VectorXd losses;
  for (int round = 0; round < options.rounds; ++round) {
    task.report((round + 1.0) / (options.rounds + 2));
    for (int step = 0; step < options.rate_steps; ++step)
      StepRates(fit.whole(), free, sample.answers);
    for (int pass = 0; pass < options.passes; ++pass) {
      losses = fit.StepCurves();
      fit.StepConcepts();
    }
  }
  // A course near the line would otherwise change its kind of model at each training.
  if (task.earlier_rates != Rates{}) return losses.sum() < still_losses.sum();
  return IsClearGain(still_losses, losses, options.min_gain);
}

// Returns how well the filter alone predicted the corrector's examples.
PredictionTally FitCorrector(CrossFit& fit, const DynamicsTask& task) {
  task.report((task.options.rounds + 1.0) / (task.options.rounds + 2));
  const CorrectorExamples examples = ExamplesOf(fit, task);
  if (task.train_corrector) {
    Corrector trained = task.train_corrector(examples);
    std::swap(trained.successions, fit.whole().dynamics.corrector.successions);
    fit.whole().dynamics.corrector = std::move(trained);
  }
  const Eigen::Index count = std::ssize(examples.scores);
  const auto chance_at = [&](Eigen::Index i) { return Sigmoid(examples.inputs[i](0)); };
  PredictionTally tally;
  tally.Add(Eigen::ArrayXf::Map(examples.scores.data(), count),
            Eigen::ArrayXf::NullaryExpr(count, chance_at));
  return tally;
}

}  // namespace

void FitDynamics(Model& model, const DynamicsTask& task) {
  const bool is_warm = !model.dynamics.IsStill();
  CrossFit fit(model, task.data, task.graphs, task.calibration, task.options);
  Model& fitted = fit.whole();
  if (is_warm) {
    for (int pass = 0; pass < task.options.warm_passes; ++pass) {
      task.report(1.0 * pass / task.options.warm_passes);
      fit.StepCurves();
      if (pass > 0) fit.StepConcepts();
    }
    if (!model.dynamics.corrector.successions.empty()) ExamplesOf(fit, task);
  } else {
    if (!FitRates(fit, task)) return;
    FitCorrector(fit, task).AppendTo(fitted.record);
    // The rates have rescaled the population to the students who were seen, and so undone its
    // doubt.
    const int general = GeneralDimension(model.tree);
    fitted.dynamics.rates.own_floor +=
        model.record.doubt * model.population.Covariance(general, general);
  }
  if (!fitted.IsFinite()) throw std::runtime_error("the fit diverged");
  model = std::move(fitted);
}

}  // namespace cogd
