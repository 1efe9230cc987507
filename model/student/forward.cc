#include "model/student/forward.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>

#include "model/items/logistic.h"
#include "model/student/correction.h"
#include "model/student/filter.h"
#include "model/student/predictor.h"
#include "model/student/repeats.h"

namespace cogd {
namespace {

// A Gaussian over the styles, the shared factors and those dimensions and chapters that are in use.
// Each joins at its first answer and leaves after its last, which loses nothing and keeps it small.
class RunningBelief {
 public:
  RunningBelief(const Population& population, std::span<const Observation> observations)
      : population_(&population),
        slots_(std::max<size_t>(population.parts.size(), population.dimension_count()), kNone),
        uses_left_(slots_.size()),
        parts_(kFixedSlots, kNone),
        mean_(Eigen::VectorXd::Zero(kFixedSlots)),
        covariance_(Eigen::MatrixXd::Identity(kFixedSlots, kFixedSlots)) {
    for (const Observation& observation : observations) {
      for (const ConceptWeight& each : observation.curve->relevance) {
        for (int part = each.dimension; part != kNone; part = ParentOf(part)) ++uses_left_[part];
      }
    }
    if (!population.is_dense()) return;
    const std::vector<int> touched = TouchedDimensions(observations);
    for (const int dimension : touched) AddSlot(dimension);
    covariance_.block(kFixedSlots, kFixedSlots, std::ssize(touched), std::ssize(touched)) =
        population.dense(touched, touched);
  }

  // Takes in the next answer, and returns what was expected of it.
  double Add(const Observation& observation) {
    ResponseCurve curve = *observation.curve;
    for (ConceptWeight& part : curve.relevance) part.dimension = Join(part.dimension);
    curve = WithStyles(std::move(curve), 0);
    Eigen::VectorXd link = Eigen::VectorXd::Zero(size());
    for (const auto& [slot, weight] : curve.relevance) {
      link += weight * covariance_.col(slot).head(size());
    }
    Gaussian ability;
    for (const auto& [slot, weight] : curve.relevance) {
      ability = {ability.mean + weight * mean_(slot), ability.variance + weight * link(slot)};
    }
    // A repeat only moves the score of an answer that has been taken in, which adds no information.
    const std::optional<double> step = repeats_.Add(observation.exercise, observation.score);
    const Innovation news =
        step ? Innovation{.slope = *step, .information = 0}
             : InnovationOf(curve.Logit(ability), observation.score, curve.guess);
    link *= curve.discrimination;
    mean_.head(size()) += news.slope * link;
    covariance_.topLeftCorner(size(), size()).noalias() -=
        news.information * link * link.transpose();
    for (const ConceptWeight& each : observation.curve->relevance) {
      for (int part = each.dimension; part != kNone; part = ParentOf(part)) {
        if (--uses_left_[part] == 0) Leave(part);
      }
    }
    return curve.ExpectedScore(ability);
  }

 private:
  static constexpr int kNone = Population::kNoParent;
  static constexpr int kFixedSlots = kStyleCount + kSharedCount;

  int size() const { return static_cast<int>(parts_.size()); }
  int ParentOf(int part) const {
    return population_->is_dense() ? kNone : population_->parts[part].parent;
  }

  int AddSlot(int part) {
    if (size() == mean_.size()) {
      mean_.conservativeResizeLike(Eigen::VectorXd::Zero(2 * mean_.size()));
      covariance_.conservativeResizeLike(Eigen::MatrixXd::Zero(mean_.size(), mean_.size()));
    }
    parts_.push_back(part);
    return slots_[part] = size() - 1;
  }

  int Join(int dimension) {
    while (slots_[dimension] == kNone) {
      int part = dimension;
      while (ParentOf(part) != kNone && slots_[ParentOf(part)] == kNone) part = ParentOf(part);
      Eigen::VectorXd weights = Eigen::VectorXd::Zero(size());
      Eigen::VectorXd link = weights;
      if (part == dimension) {
        weights.segment<kSharedCount>(kStyleCount) = population_->loadings[part];
        link =
            covariance_.block(0, kStyleCount, size(), kSharedCount) * population_->loadings[part];
      }
      if (ParentOf(part) != kNone) {
        weights(slots_[ParentOf(part)]) = 1;
        link += covariance_.col(slots_[ParentOf(part)]).head(size());
      }
      const int slot = AddSlot(part);
      mean_(slot) = weights.dot(mean_.head(slot));
      covariance_.col(slot).head(slot) = link;
      covariance_.row(slot).head(slot) = link;
      covariance_(slot, slot) = weights.dot(link) + population_->parts[part].variance;
    }
    return slots_[dimension];
  }

  void Leave(int part) {
    const int slot = slots_[part];
    const int last = size() - 1;
    mean_(slot) = mean_(last);
    covariance_.col(slot).head(size()) = covariance_.col(last).head(size());
    covariance_.row(slot).head(size()) = covariance_.row(last).head(size());
    slots_[parts_[slot] = parts_[last]] = slot;
    parts_.pop_back();
  }

  const Population* population_;
  std::vector<int> slots_;      // By part.
  std::vector<int> uses_left_;  // By part.
  std::vector<int> parts_;      // By slot.
  Eigen::VectorXd mean_;
  Eigen::MatrixXd covariance_;
  RepeatPool<int64_t> repeats_;
};

}  // namespace

std::vector<double> PredictForward(const Model& model, std::span<const Observation> observations) {
  std::vector<double> scores;
  scores.reserve(observations.size());
  if (!model.dynamics) {
    RunningBelief belief(model.population, observations);
    for (const Observation& observation : observations) scores.push_back(belief.Add(observation));
    return scores;
  }
  Filter filter(*model.dynamics, Filter::Styles::kUsed);
  for (const Observation& observation : observations) {
    scores.push_back(CorrectedScore(model.dynamics->corrector, filter.Add(observation)));
  }
  return scores;
}

}  // namespace cogd
