#include "model/training/dynamics/fit_dynamics.h"

#include <algorithm>
#include <cmath>
#include <memory>
#include <numeric>
#include <random>
#include <stdexcept>
#include <utility>
#include <vector>

#include "model/student/correction.h"
#include "model/student/filter.h"
#include "model/training/calibration/prediction_tally.h"
#include "model/training/dynamics/cross_fit.h"
#include "model/training/dynamics/factors.h"
#include "model/training/dynamics/fit_rates.h"

namespace cogd {
namespace {

using Kind = RateField::Kind;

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

std::vector<RateField> FieldsOf(std::initializer_list<Kind> kinds) {
  std::vector<RateField> fields;
  std::ranges::copy_if(kRateFields, std::back_inserter(fields), [&](const RateField& field) {
    return std::ranges::count(kinds, field.kind) > 0;
  });
  return fields;
}

Rates Without(Rates rates, std::initializer_list<Kind> kinds) {
  for (const RateField& field : FieldsOf(kinds)) rates.*field.member = 0;
  return rates;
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

CorrectorExamples ExamplesOf(const Dynamics& dynamics, const Sample& sample) {
  CorrectorExamples examples;
  for (size_t i = 0; i < sample.students.size(); ++i) {
    Filter filter(dynamics, Filter::Styles::kUsed);
    for (const Observation& answer : sample.answers[i]) {
      examples.inputs.push_back(CorrectorInputs(filter.Add(answer)));
      examples.scores.push_back(static_cast<float>(answer.score));
      examples.students.push_back(sample.students[i]);
    }
  }
  return examples;
}

// Both are by student. The gain must be large enough to matter, and beyond chance.
bool IsClearGain(const Eigen::VectorXd& before, const Eigen::VectorXd& after, double min_share) {
  constexpr double kMinStandardErrors = 2;
  const Eigen::ArrayXd gains = before - after;
  const double standard_error = std::sqrt((gains - gains.mean()).square().sum());
  return gains.sum() > std::max(min_share * before.sum(), kMinStandardErrors * standard_error);
}

void Adopt(const CrossFit& fit, Dynamics dynamics, Model& model) {
  if (!dynamics.IsFinite() || !fit.whole().IsFinite()) throw std::runtime_error("the fit diverged");
  for (size_t exercise = 0; exercise < model.exercises.size(); ++exercise) {
    model.exercises[exercise].curve = fit.whole().exercises[exercise].curve;
  }
  model.typical = fit.whole().typical;
  model.unknown_exercise.curve = fit.whole().unknown_exercise.curve;
  model.dynamics = std::make_shared<Dynamics>(std::move(dynamics));
}

}  // namespace

void FitDynamics(Model& model, const DynamicsTask& task) {
  const DynamicsOptions& options = task.options;
  // A gain could not be told from chance unless every fold has a student.
  if (task.data.scores.row_count() < CrossFit::kFoldCount) return;
  CrossFit fit(model, task.data, task.graphs, task.calibration, options);
  const Sample sample = SampleStudents(fit, options.rate_answers);
  Dynamics dynamics{.concepts = Factorise(model.population)};
  std::vector<double> pauses = Pauses(task.data);
  const bool has_times = std::ranges::any_of(pauses, [](double pause) { return pause > 0; });
  if (has_times) {
    const auto middle = pauses.begin() + std::ssize(pauses) / 2;
    std::ranges::nth_element(pauses, middle);
    dynamics.typical_pause = *middle;
  }

  // First ability stands still, which gives the loss to beat.
  dynamics.rates = Without({}, {Kind::kChange, Kind::kPause});
  for (int pass = 0; pass <= options.passes; ++pass) fit.StepCurves(dynamics);
  StepRates(dynamics, FieldsOf({Kind::kStart}), sample.answers);
  const Eigen::VectorXd still_losses = fit.StepCurves(dynamics);

  // Without times, nothing is known of forgetting, so none is claimed.
  dynamics.rates = has_times ? Rates{} : Without({}, {Kind::kPause});
  const std::vector<RateField> free =
      has_times ? FieldsOf({Kind::kStart, Kind::kChange, Kind::kPause, Kind::kScale})
                : FieldsOf({Kind::kStart, Kind::kChange});
  Eigen::VectorXd losses;
  for (int round = 0; round < options.rounds; ++round) {
    task.report((round + 1.0) / (options.rounds + 2));
    for (int step = 0; step < options.rate_steps; ++step) StepRates(dynamics, free, sample.answers);
    for (int pass = 0; pass < options.passes; ++pass) {
      losses = fit.StepCurves(dynamics);
      fit.StepConcepts(dynamics);
    }
  }
  if (!IsClearGain(still_losses, losses, options.min_gain)) return;

  task.report((options.rounds + 1.0) / (options.rounds + 2));
  const CorrectorExamples examples =
      ExamplesOf(dynamics, SampleStudents(fit, options.corrector_answers));
  if (task.train_corrector) dynamics.corrector = task.train_corrector(examples);
  const Eigen::Index count = std::ssize(examples.scores);
  const auto chance_at = [&](Eigen::Index i) { return Sigmoid(examples.inputs[i](0)); };
  PredictionTally tally;
  tally.Add(Eigen::ArrayXf::Map(examples.scores.data(), count),
            Eigen::ArrayXf::NullaryExpr(count, chance_at));
  // The rates have rescaled the population to the students who were seen, and so undone its doubt.
  const int general = GeneralDimension(model.tree);
  dynamics.rates.own_floor += model.record.doubt * model.population.Covariance(general, general);
  Adopt(fit, std::move(dynamics), model);
  tally.AppendTo(model.record);
}

void RefreshDynamics(Model& model, const DynamicsTask& task) {
  DynamicsOptions options = task.options;
  options.style_variance_ratio = options.warm_style_variance_ratio;
  CrossFit fit(model, task.data, task.graphs, task.calibration, options);
  Dynamics dynamics = *model.dynamics;
  for (int pass = 0; pass < options.warm_passes; ++pass) {
    task.report(1.0 * pass / options.warm_passes);
    fit.StepCurves(dynamics);
    if (pass > 0) fit.StepConcepts(dynamics);
  }
  Adopt(fit, std::move(dynamics), model);
}

}  // namespace cogd
