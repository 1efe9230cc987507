#include "model/parameters/anchors.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <utility>
#include <vector>

#include "model/items/partial_credit.h"
#include "model/items/step_chances.h"
#include "model/parameters/linking.h"

namespace cogd {
namespace {

StepChances<kFewAbilities> ChancesAt(const IrtParameters& parameters, double ability) {
  return {parameters, FewAbilities::Constant(static_cast<float>(ability))};
}

// The family is centred on the ability at which half of the full score is expected.
void SetPartialCredit(const IrtParameters& parameters, ResponseCurve& curve) {
  constexpr int kHalvings = 40;
  const int steps = parameters.step_count();
  auto [low, high] = std::ranges::minmax(parameters.steps);
  for (int halving = 0; halving < kHalvings; ++halving) {
    const double middle = std::midpoint(low, high);
    (2.0 * ChancesAt(parameters, middle).Mean()(0) < steps ? low : high) = middle;
  }
  Eigen::ArrayXd weights = ChancesAt(parameters, low).by_step().row(0).cast<double>();
  weights /= std::sqrt(weights(0) * weights(steps));
  curve.family = Family::Named(PartialCredit::kName, {weights.begin() + 1, weights.end() - 1});
  const double rise = curve.family.Terms(1.0, 1).slope - curve.family.Terms(1.0, 0).slope;
  curve.discrimination = parameters.discrimination * steps / rise;
  curve.difficulty = curve.discrimination * low;
}

void SetCurve(const IrtParameters& parameters, ResponseCurve& curve) {
  curve.is_anchored = true;
  curve.difficulty_variance = 0;
  curve.guess = parameters.guessing;
  if (parameters.step_count() > 1) {
    SetPartialCredit(parameters, curve);
    return;
  }
  curve.family = {};
  curve.discrimination = parameters.discrimination;
  curve.difficulty = parameters.discrimination * parameters.steps[0];
}

using Anchors = std::vector<std::pair<Exercise*, const IrtParameters*>>;

Anchors AnchorsOf(const Catalogue& catalogue, Model& model) {
  Anchors anchors;
  for (const auto& [id, record] : catalogue.exercises) {
    const std::optional<int> number =
        record.parameters ? model.exercise_ids.Find(id) : std::nullopt;
    if (number) anchors.emplace_back(&model.exercises[*number], &record.parameters);
  }
  return anchors;
}

// Until a training ties them together, the students' mean and spread say where θ lies.
LinearScale ThetaByCohort(const Model& model) {
  std::vector<int> leaves(model.tree.leaf_count());
  std::iota(leaves.begin(), leaves.end(), 0);
  const LinearScale cohort_in_theta{model.dynamics.rates.start_level,
                                    std::sqrt(model.population.Variance(EvenRelevance(leaves)))};
  return model.bank.cohort.Outer(cohort_in_theta.Inverse());
}

// Before any answer, the anchors say what a concept's exercises are like.
void TakeTypicalFromAnchors(const Anchors& anchors, Model& model) {
  const Eigen::Index size = model.typical.difficulty.size();
  Eigen::Vector2d overall = Eigen::Vector2d::Zero();
  Eigen::MatrixX2d sums = Eigen::MatrixX2d::Zero(size, 2);
  Eigen::ArrayXd weights = Eigen::ArrayXd::Ones(size);
  for (const auto& [exercise, parameters] : anchors) {
    const Eigen::Vector2d own(exercise->curve.discrimination, exercise->curve.difficulty);
    overall += own / static_cast<double>(anchors.size());
    for (const auto& [dimension, weight] : exercise->curve.relevance) {
      sums.row(dimension) += weight * own;
      weights(dimension) += weight;
    }
  }
  sums.rowwise() += overall.transpose();
  model.typical.discrimination = sums.col(0).array() / weights;
  model.typical.difficulty = sums.col(1).array() / weights;
  model.reference = {};
  model.population = Population::Prior(model.tree);
  model.record.doubt = 0;
}

}  // namespace

void AnchorCurves(const Catalogue& catalogue, LinearScale theta, Model& model) {
  model.bank.theta = theta;
  for (Exercise& exercise : model.exercises) exercise.curve.is_anchored = false;
  for (const auto& [exercise, parameters] : AnchorsOf(catalogue, model)) {
    SetCurve(theta.Inverse().Outer(*parameters), exercise->curve);
  }
}

void ApplyAnchors(const Catalogue& catalogue, Model& model) {
  const Anchors anchors = AnchorsOf(catalogue, model);
  if (anchors.empty() && !model.bank.theta) return;
  std::vector<CommonExercise> common;
  bool is_linked = true;
  for (const auto& [exercise, parameters] : anchors) {
    if (exercise->response_count == 0 || !exercise->bank_entry.parameters) continue;
    common.push_back({&exercise->bank_entry.parameters, parameters,
                      static_cast<double>(exercise->response_count)});
    is_linked &= exercise->bank_entry.parameters == *parameters;
  }
  if (!is_linked) RescaleBank(LinkScales(common, model.bank.cohort), model);
  for (const auto& [exercise, parameters] : anchors) {
    BankEntry& entry = exercise->bank_entry;
    if (entry.parameters != *parameters) entry = {*parameters, {}, entry.student_count};
    entry.errors = {};
  }
  const bool has_answers = std::ranges::any_of(
      model.exercises, [](const Exercise& each) { return each.response_count > 0; });
  AnchorCurves(catalogue,
               model.bank.theta.value_or(has_answers ? ThetaByCohort(model) : LinearScale{}),
               model);
  if (!has_answers && 2 * anchors.size() > model.exercises.size()) {
    TakeTypicalFromAnchors(anchors, model);
  }
}

ResponseCurve ReportedCurve(const Model& model, const Exercise& exercise) {
  const LinearScale theta = model.bank.theta.value_or(LinearScale{});
  const double discrimination = exercise.curve.discrimination / theta.unit;
  return {.discrimination = discrimination,
          .difficulty = exercise.curve.difficulty + discrimination * theta.origin};
}

}  // namespace cogd
