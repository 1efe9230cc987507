#include "model/training/fit/fit_dynamics.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <stdexcept>
#include <utility>
#include <vector>

#include "model/training/fit/corrector_examples.h"
#include "model/training/fit/cross_fit.h"
#include "model/training/fit/fit_rates.h"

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

// One step on the rates, by a share of the answers that their last steps rest on.
void StepRatesOnShare(CrossFit& fit, const DynamicsTask& task, const FreeRates& free,
                      double share) {
  const DynamicsOptions& options = task.options;
  const auto most = static_cast<double>(std::min(options.rate_answers, task.data.CountResponses()));
  std::vector<AnswerSequence> answers;
  int64_t left = std::max(options.min_rate_answers, std::lround(share * most));
  for (const CrossFit::SampledStudent& student : fit.Sample(options.rate_answers)) {
    if (left <= 0) break;
    left -= std::ssize(answers.emplace_back(student.answers));
  }
  StepRates(fit.whole(), free, answers);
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
  for (int pass = 0; pass < options.still_passes; ++pass) fit.StepCurves(options.still_share);
  StepRatesOnShare(fit, task, {{kStart}}, options.still_share);
  const Eigen::VectorXd still_losses = fit.StepCurves(options.still_share);

  // Without times, nothing is known of forgetting, so none is claimed.
  FreeRates free{{kStart, kChange}, task.earlier_rates};
  if (has_times) free.kinds = {kStart, kChange, kPause, kScale};
  dynamics.rates = StartingRates(free);
  Eigen::VectorXd losses;
  // Curves that have seen more answers than the still ones would win for that reason alone.
  bool is_fair = true;
  std::vector<DynamicsRound> rounds = options.rounds;
  if (fit.RaisedShare(0) == 1) rounds.insert(rounds.end() - 1, options.small_course_round);
  for (double done = 0; const auto& [rate_steps, passes, share] : rounds) {
    task.report(++done / static_cast<double>(rounds.size() + 1));
    for (int step = 0; step < rate_steps; ++step) StepRatesOnShare(fit, task, free, share);
    for (int pass = 0; pass < passes; ++pass) {
      const Eigen::VectorXd before_step = fit.StepCurves(share);
      if (is_fair) losses = (still_losses.array() > 0).select(before_step, 0);
      is_fair = fit.RaisedShare(share) <= fit.RaisedShare(options.still_share);
      fit.StepConcepts();
    }
  }
  // A course near the line would otherwise change its kind of model at each training.
  if (task.earlier_rates != Rates{}) return losses.sum() < still_losses.sum();
  return IsClearGain(still_losses, losses, options.min_gain);
}

// Where a model has no networks, only a cold start tries them again.
Examples WantedExamples(const Model& start, const DynamicsTask& task) {
  if (!task.has_corrector) return Examples::kNone;
  const int64_t least = task.min_corrector_answers;
  if (start.dynamics.IsStill()) {
    return task.data.CountResponses() >= least ? Examples::kAll : Examples::kNone;
  }
  const std::vector<int>& unseen = task.data.unseen_counts;
  const bool has_enough = std::reduce(unseen.begin(), unseen.end(), int64_t{0}) >= least;
  return has_enough && !start.dynamics.corrector.networks.empty() ? Examples::kNew
                                                                  : Examples::kNone;
}

}  // namespace

CorrectorExamples FitDynamics(Model& model, const DynamicsTask& task) {
  const bool is_warm = !model.dynamics.IsStill();
  CrossFit fit(model, task.data, task.graphs, task.calibration, task.options);
  Model& fitted = fit.whole();
  if (is_warm) {
    for (int pass = 0; pass < task.options.warm_passes; ++pass) {
      task.report(1.0 * pass / task.options.warm_passes);
      fit.StepCurves();
      if (pass > 0) fit.StepConcepts();
    }
  } else if (!FitRates(fit, task)) {
    return {};
  }
  const Examples wanted = WantedExamples(model, task);
  const bool fits_successions =
      is_warm ? !model.dynamics.corrector.successions.empty() : task.has_corrector;
  ForecastSample sample;
  if (!is_warm || fits_successions || wanted != Examples::kNone) {
    sample = SampleForecasts(
        fit, task.data,
        wanted == Examples::kNone ? task.options.forecast_answers : task.options.corrector_answers,
        wanted, fits_successions);
  }
  fitted.dynamics.corrector.successions = std::move(sample.successions);
  if (!is_warm) {
    sample.tally.AppendTo(fitted.record);
    // The rates have rescaled the population to the students who were seen, and so undone its
    // doubt.
    const int general = GeneralDimension(model.tree);
    fitted.dynamics.rates.own_floor +=
        model.record.doubt * model.population.Covariance(general, general);
  }
  if (!fitted.IsFinite()) throw std::runtime_error("the fit diverged");
  model = std::move(fitted);
  return std::move(sample.examples);
}

}  // namespace cogd
