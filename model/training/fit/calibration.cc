#include "model/training/fit/calibration.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "model/parameters/anchors.h"
#include "model/parameters/relevance.h"
#include "model/training/fit/exercise_priors.h"
#include "model/training/fit/exercise_step.h"
#include "model/training/fit/neighbours.h"
#include "model/training/fit/prerequisite_checks.h"

namespace cogd {
namespace {

// Tempting wrong options can push the mean score below chance, and the curve must still reach it.
double GuessAt(const DataSet& data, int exercise, double mean_score) {
  constexpr double kMaxShareOfMean = 0.75;
  const auto found = data.catalogue.exercises.find(data.exercises.ids()[exercise]);
  if (found == data.catalogue.exercises.end()) return 0;
  return std::min(found->second.GuessChance(), kMaxShareOfMean * mean_score);
}

// By exercise. Those without a family get none.
std::vector<StepCounts> CountSteps(const Model& model, const SparseRows& scores,
                                   const AnswerBeliefs& beliefs) {
  std::vector<StepCounts> counts(model.exercises.size());
  std::vector<bool> has_family(counts.size());
  for (size_t exercise = 0; exercise < counts.size(); ++exercise) {
    const Family& family = model.exercises[exercise].curve.family;
    if (family) counts[exercise] = StepCounts(family);
    has_family[exercise] = static_cast<bool>(family);
  }
  if (std::ranges::count(has_family, true) == 0) return counts;
  for (int64_t entry = 0; entry < std::ssize(scores.entries); ++entry) {
    const auto [exercise, score] = scores.entries[entry];
    if (has_family[exercise])
      counts[exercise].Add({beliefs.means(entry), beliefs.variances(entry)}, score);
  }
  return counts;
}

}  // namespace

Calibration::Calibration(const DataSet& data, std::span<const SparseRows> graphs,
                         const CalibrationOptions& options)
    : data_(&data),
      graphs_(graphs),
      options_(options),
      beliefs_(std::ssize(data.scores.entries)),
      population_fit_(data.tree, options.population),
      max_momentum_(options.max_momentum) {
  // DCD's own difficulties are no safe start: on one exam for thousands they reach ±40.
  const Eigen::ArrayXd difficulties = PlainDifficulties(data);
  std::vector<ScoreCounts> score_counts(data.exercises.size());
  for (const auto& [exercise, score] : data.scores.entries) {
    ++score_counts[exercise][static_cast<int>(std::lround(100 * score))];
  }
  model_.tree = data.tree;
  model_.population = population_fit_.Start();
  model_.exercise_ids = data.exercises;
  for (int exercise = 0; exercise < data.exercises.size(); ++exercise) {
    const Labels& labels = data.labels[exercise];
    model_.exercises.push_back({
        .curve = {.relevance = RelevanceOf(labels, {}, data.tree.leaf_count()),
                  .difficulty = difficulties[exercise],
                  .guess = GuessAt(data, exercise, Sigmoid(-difficulties[exercise])),
                  .family = Family::For(score_counts[exercise])},
        .labels = labels,
    });
  }
  for (const Entry& answer : data.scores.entries) ++model_.exercises[answer.column].response_count;
  FitTypicalExercises(model_, options_.typical_exercises);
}

void Calibration::HideLabels(std::span<const int> exercises) {
  for (const int exercise : exercises) {
    if (exercise < data_->exercises.size()) model_.exercises[exercise].labels.given.clear();
  }
}

void Calibration::SetConcepts(std::vector<std::vector<ConceptWeight>> inferred) {
  const int leaf_count = model_.tree.leaf_count();
  Eigen::VectorXd shares = Eigen::VectorXd::Ones(leaf_count);
  for (size_t i = 0; i < inferred.size(); ++i) {
    Exercise& exercise = model_.exercises[i];
    exercise.inferred = std::move(inferred[i]);
    exercise.curve.relevance = RelevanceOf(exercise.labels, exercise.inferred, leaf_count);
    for (const ConceptWeight& part : exercise.curve.relevance) {
      if (part.dimension < leaf_count) shares(part.dimension) += part.weight;
    }
  }
  model_.unknown_exercise.inferred = LikeliestConcepts(shares, {});
  model_.record.prerequisites = WeighPrerequisites(model_, *data_);
  population_fit_.Link(SupportedLinks(model_.tree, model_.record.prerequisites));
}

void Calibration::Anchor(LinearScale theta) { AnchorCurves(data_->catalogue, theta, model_); }

void Calibration::StartFrom(const Model& start) {
  model_.population = start.population;
  model_.typical = start.typical;
  model_.unknown_exercise.curve = start.unknown_exercise.curve;
  model_.dynamics = start.dynamics;
  EvidenceByPrerequisite prerequisites = std::move(model_.record.prerequisites);
  model_.record = start.record;
  model_.record.prerequisites = std::move(prerequisites);
  // Where ability changes, a warm fit makes no new record of its losses.
  if (start.dynamics.IsStill()) model_.record.losses.clear();
  for (int exercise = 0; exercise < model_.exercise_ids.size(); ++exercise) {
    ResponseCurve& curve = model_.exercises[exercise].curve;
    const std::optional<int> known = start.exercise_ids.Find(model_.exercise_ids.ids()[exercise]);
    ResponseCurve earlier =
        known ? start.exercises[*known].curve : start.typical.Curve(curve.relevance);
    earlier.relevance = std::move(curve.relevance);
    earlier.guess = curve.guess;
    if (earlier.family.name != curve.family.name ||
        earlier.family.parameters.size() != curve.family.parameters.size()) {
      earlier.family = std::move(curve.family);
    }
    curve = std::move(earlier);
  }
  if (model_.bank.theta) Anchor(*model_.bank.theta);
  is_warm_ = true;
}

// Fitted difficulties are like their neighbours' partly because they were pulled towards them, so
// the limit comes from how alike they would be on their own answers.
double Calibration::NeighbourLimit(std::span<const Quadratic<2>> sums) const {
  constexpr double kAllowanceForNoise = 2;
  Eigen::VectorXd excess(sums.size());
  for (int exercise = 0; exercise < excess.size(); ++exercise) {
    const ResponseCurve& curve = model_.exercises[exercise].curve;
    const double information = sums[exercise].information(0, 0);
    const double fitted = curve.difficulty - model_.typical.Difficulty(curve.relevance);
    excess(exercise) = (sums[exercise].slope(0) + information * fitted) /
                       (information + 1 / model_.typical.difficulty_variance);
  }
  const double most = options_.max_neighbour_weight;
  return std::min(most, kAllowanceForNoise * FitNeighbours(graphs_, excess, most).total_weight);
}

void Calibration::Iterate() {
  Extrapolate();
  Expectations sums = Expect(model_, data_->scores, beliefs_);
  sums.tally.AppendTo(model_.record);
  population_fit_.Step(sums.population, model_.population);
  last_evidence_ = std::move(sums.population);
  const DifficultyPriors priors =
      FitDifficultyPriors(model_, graphs_, options_.typical_exercises, NeighbourLimit(sums.curves));
  const std::vector<StepCounts> counts = CountSteps(model_, data_->scores, beliefs_);
  for (int exercise = 0; exercise < priors.means.size(); ++exercise) {
    ResponseCurve& curve = model_.exercises[exercise].curve;
    if (curve.is_anchored) continue;
    const CurvePrior prior({priors.means(exercise), priors.variance}, options_.discrimination);
    if (curve.family) {
      counts[exercise].Step(curve, prior, options_.max_parameter_step);
    } else {
      StepCurve<2>(curve, sums.curves[exercise], prior, 1, options_.max_parameter_step);
    }
  }
  FitTypicalExercises(model_, options_.typical_exercises);
  ++iterations_;
}

void Calibration::Converge(const std::function<void(double)>& report) {
  for (int step = 0; is_warm_ && step < options_.settling_steps; ++step) Settle();
  const std::vector<double>& losses = model_.record.losses;
  const double tolerance =
      std::max(options_.tolerance,
               options_.total_tolerance / static_cast<double>(data_->scores.entries.size()));
  const int first = iterations_;
  const int least = std::max(first + 2, is_warm_ ? 0 : options_.min_cold_iterations);
  for (int calm = 0; iterations_ < options_.max_iterations && (iterations_ < least || calm < 2);) {
    const double done = iterations_ - first;
    report(done / (done + options_.min_cold_iterations));
    Iterate();
    const double rise = iterations_ > first + 1 ? losses.back() - losses.end()[-2] : -tolerance;
    // Where a concept has one exercise, its a and its loadings swing against each other.
    if (rise > 0) max_momentum_ /= options_.momentum_decay;
    const bool has_swung_back =
        iterations_ > first + 2 && std::abs(losses.back() - losses.end()[-3]) < tolerance;
    calm = std::abs(rise) <= tolerance || has_swung_back ? calm + 1 : 0;
  }
  model_.record.doubt = population_fit_.Widen(last_evidence_, model_.population);
}

// Carries the loadings, a and b further along their last step (Nesterov's momentum). Without it EM
// creeps, since a shift in a concept's difficulties is mostly taken up by the students' abilities.
void Calibration::Extrapolate() {
  if (iterations_ == 0) return;
  const double momentum = std::min(max_momentum_, (iterations_ - 1) / (iterations_ + 2.0));
  last_parameters_.conservativeResizeLike(Eigen::VectorXd::Zero(
      2 * std::ssize(model_.exercises) + kFactorCount * std::ssize(model_.population.loadings)));
  Eigen::Index place = 0;
  const auto push = [&](double& value) {
    value += momentum * (value - std::exchange(last_parameters_(place++), value));
  };
  for (Exercise& exercise : model_.exercises) {
    ResponseCurve& curve = exercise.curve;
    push(curve.difficulty);
    push(curve.discrimination);
    if (curve.is_anchored) continue;
    curve.discrimination =
        std::clamp(curve.discrimination, options_.discrimination.min, options_.discrimination.max);
  }
  // The scale is corrected by a, by the loadings and by their expansion at once, and would swing
  // with momentum on the loadings that all concepts share.
  const FactorVector common = population_fit_.mean_loadings().normalized();
  for (FactorVector& loadings : model_.population.loadings) {
    const FactorVector before = loadings;
    for (double& loading : loadings) push(loading);
    loadings -= common.dot(loadings - before) * common;
  }
}

}  // namespace cogd
