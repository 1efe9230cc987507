#include "model/parameters/earlier_term.h"

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>

#include "model/parameters/linking.h"

namespace cogd {
namespace {

// Each model has its own origin and unit of ability, so a curve of one means little in the other.
class Link {
 public:
  // From the exercises that have answers in both.
  Link(const Model& from, const Model& to) {
    constexpr double kPriorAnswers = 100;  // For the belief that a concept is like the others.
    const Eigen::Index size = GeneralDimension(to.tree) + 1;
    Eigen::ArrayXd sums = Eigen::ArrayXd::Zero(size);
    Eigen::ArrayXd weights = sums;
    Eigen::Array2d discriminations = Eigen::Array2d::Ones();
    for (int number = 0; number < from.exercise_ids.size(); ++number) {
      const Exercise& one = from.exercises[number];
      const Exercise& other = to.FindExercise(from.exercise_ids.ids()[number]);
      const auto weight = static_cast<double>(std::min(one.response_count, other.response_count));
      discriminations +=
          weight * Eigen::Array2d(one.curve.discrimination, other.curve.discrimination);
      for (const auto& [dimension, share] : other.curve.relevance) {
        sums(dimension) += weight * share * (other.curve.difficulty - one.curve.difficulty);
        weights(dimension) += weight * share;
      }
    }
    const double overall = sums.sum() / std::max(weights.sum(), 1.0);
    shifts_ = (sums + kPriorAnswers * overall) / (weights + kPriorAnswers);
    stretch_ = discriminations(1) / discriminations(0);
  }

  ResponseCurve Apply(ResponseCurve curve) const {
    for (const auto& [dimension, share] : curve.relevance) {
      curve.difficulty += share * shifts_(dimension);
    }
    curve.discrimination *= stretch_;
    // Two models' styles and embeddings have nothing to do with each other.
    curve.style = {};
    curve.embedding.clear();
    return curve;
  }

 private:
  Eigen::ArrayXd shifts_;  // Of difficulty, by dimension.
  double stretch_;
};

// The exercise of the leading model, with what the other one knows of it.
Exercise PoolExercise(Exercise lead, const Exercise& other, const Link& link) {
  if (other.response_count == 0 && (lead.WasSeen() || !other.WasSeen())) return lead;
  const ResponseCurve linked = link.Apply(other.curve);
  if (lead.response_count == 0) {
    lead = other;
    lead.curve = linked;
    return lead;
  }
  lead.response_count += other.response_count;
  const double share =
      static_cast<double>(other.response_count) / static_cast<double>(lead.response_count);
  ResponseCurve& curve = lead.curve;
  // The difficulties of two families are not on one scale.
  if (curve.family.name != linked.family.name) return lead;
  curve.difficulty = std::lerp(curve.difficulty, linked.difficulty, share);
  curve.discrimination = std::lerp(curve.discrimination, linked.discrimination, share);
  curve.difficulty_variance *= 1 - share;
  return lead;
}

}  // namespace

void PoolTerms(const EarlierTerm& earlier, int64_t answer_count, Model& model) {
  KeepBankScale(earlier.model, model);
  const Model own = model;
  const bool is_young = 2 * answer_count < earlier.answer_count;
  const Model& lead = is_young ? earlier.model : own;
  const Model& other = is_young ? own : earlier.model;
  const Link link(other, lead);

  model.population = lead.population;
  model.typical = lead.typical;
  model.reference = lead.reference;
  model.unknown_exercise = lead.unknown_exercise;
  model.dynamics = lead.dynamics;
  model.record.doubt = lead.record.doubt;
  model.bank.theta = lead.bank.theta;
  for (const std::string& id : earlier.model.exercise_ids.ids()) {
    if (earlier.model.FindExercise(id).WasSeen()) model.exercise_ids.Add(id);
  }
  model.exercises.clear();
  for (const std::string& id : model.exercise_ids.ids()) {
    Exercise pooled = PoolExercise(lead.FindExercise(id), other.FindExercise(id), link);
    if (!pooled.WasSeen()) {
      pooled = own.FindExercise(id);
      if (is_young) pooled.curve = link.Apply(pooled.curve);
    }
    // Scores and flags are about this term.
    const Exercise& present = own.FindExercise(id);
    pooled.statistics = present.statistics;
    pooled.options = present.options;
    pooled.bank_entry = std::max(present.bank_entry, earlier.model.FindExercise(id).bank_entry,
                                 [](const BankEntry& one, const BankEntry& other_term) {
                                   return one.student_count < other_term.student_count;
                                 });
    model.exercises.push_back(std::move(pooled));
  }
  model.CountExercises();
}

}  // namespace cogd
