#include "model/student/overall_score.h"

#include <algorithm>
#include <cmath>

#include "model/course/cancellation.h"
#include "model/course/sorting.h"
#include "model/student/observation.h"

namespace cogd {

BankAnswers AnswersInBank(const Model& model, std::span<const Response> attempts,
                          AttemptPolicy policy) {
  BankAnswers answers;
  std::vector<int64_t> unscored;
  for (const Observation& each : Observe(model, attempts, policy)) {
    if (each.exercise >= 0 && model.exercises[each.exercise].bank_entry.parameters) {
      answers.scores.push_back({static_cast<int>(each.exercise), static_cast<float>(each.score)});
    } else {
      unscored.push_back(each.exercise);
    }
  }
  PoolByColumn(answers.scores);
  SortWithoutRepeats(unscored);
  answers.unscored_count = static_cast<int>(unscored.size());
  return answers;
}

// The grid closes in on the posterior until that fills a good part of it.
AbilityPosterior::AbilityPosterior(const Model& model, std::span<const Entry> scores)
    : abilities_(Grid::LinSpaced(-8, 8)) {
  constexpr double kNegligibleLogWeight = -14;
  constexpr int kMaxRounds = 4;
  for (int round = 1;; ++round) {
    ThrowIfCancelled();
    Eigen::Array<double, kGridSize, 1> logs = -abilities_.square().cast<double>() / 2;
    for (const auto& [exercise, score] : scores) {
      const StepChances<kGridSize> chances(model.exercises[exercise].bank_entry.parameters,
                                           abilities_);
      logs += chances.LogLikelihood(score).cast<double>();
    }
    logs -= logs.maxCoeff();
    int first = 0;
    int last = kGridSize - 1;
    while (std::max(logs(first), logs(first + 1)) < kNegligibleLogWeight) ++first;
    while (std::max(logs(last), logs(last - 1)) < kNegligibleLogWeight) --last;
    if (2 * (last - first) > kGridSize || round == kMaxRounds) {
      weights_ = (logs.exp() / logs.exp().sum()).cast<float>();
      return;
    }
    abilities_ = Grid::LinSpaced(abilities_(first), abilities_(last)).eval();
  }
}

Gaussian AbilityPosterior::Moments() const {
  const float mean = (weights_ * abilities_).sum();
  return {mean, (weights_ * (abilities_ - mean).square()).sum()};
}

// Each weight is spread evenly around its ability.
double AbilityPosterior::ChanceBelow(double ability) const {
  const double spacing = abilities_(1) - abilities_(0);
  const auto shares = ((ability - abilities_.cast<double>()) / spacing + 0.5).max(0).min(1);
  return (shares * weights_.cast<double>()).sum() / weights_.cast<double>().sum();
}

OverallScore ScoreOverall(const Model& model, const BankAnswers& answers,
                          const ReportingScale& reporting) {
  const AbilityPosterior posterior(model, answers.scores);
  OverallScore score{answers.scores.empty() ? Gaussian{0, 1} : posterior.Moments(),
                     static_cast<int>(answers.scores.size()), answers.unscored_count};
  const std::vector<Level> levels = reporting.AllLevels();
  double below = 0;
  for (int level = 0; level < std::ssize(levels); ++level) {
    const bool is_highest = level + 1 == std::ssize(levels);
    const double up_to =
        is_highest
            ? 1
            : posterior.ChanceBelow(reporting.scale.Inverse().Outer(levels[level + 1].cut_score));
    score.level_chances.push_back(std::max(up_to - below, 0.0));
    below = up_to;
    const bool is_reached = reporting.scale.Outer(score.ability.mean) >= levels[level].cut_score;
    if (is_reached && score.answer_count > 0) score.level = level;
  }
  return score;
}

}  // namespace cogd
