#include "model/training/fit/bank_evidence.h"

#include <algorithm>
#include <cmath>

namespace cogd {

BankEvidence::BankEvidence(const IrtParameters& parameters, const Grid& abilities,
                           std::span<const Entry> answers, std::span<const Grid> posteriors)
    : abilities_(&abilities),
      answers_(answers),
      posteriors_(posteriors),
      chances_(parameters, abilities),
      counts_(Table::Zero(kGridSize, parameters.step_count() + 1)) {
  for (const auto& [student, score] : answers) {
    ForEachStepOf(score, chances_.steps(), [&](int step, float weight) {
      counts_.col(step) += weight * posteriors[student];
    });
  }
}

BankEvidence::Table BankEvidence::Gradients(int step) const {
  Table gradients(kGridSize, chances_.steps() + 1);
  Grid at_least = Grid::Zero();
  Grid sum = Grid::Zero();
  for (int other = chances_.steps(); other > 0; --other) {
    at_least += chances_.by_step().col(other);
    sum += gradients.col(other) =
        ((step >= other ? 1.0F : 0.0F) - at_least) * chances_.known_share();
  }
  gradients.col(0) = *abilities_ * sum;
  return gradients;
}

Quadratic<Eigen::Dynamic> BankEvidence::WithKnownAbilities() const {
  const int size = chances_.steps() + 1;
  const Grid totals = counts_.rowwise().sum();
  Quadratic<Eigen::Dynamic> sum(size);
  for (int step = 0; step < size; ++step) {
    const Table gradients = Gradients(step);
    for (int row = 0; row < size; ++row) {
      sum.slope(row) += (gradients.col(row) * counts_.col(step)).sum();
      const Grid weighted = gradients.col(row) * totals * chances_.by_step().col(step);
      for (int column = 0; column < size; ++column) {
        sum.information(row, column) += (weighted * gradients.col(column)).sum();
      }
    }
  }
  return sum;
}

Eigen::MatrixXd BankEvidence::MarginalInformation() const {
  const int size = chances_.steps() + 1;
  std::vector<Table> gradients(size);
  for (int step = 0; step < size; ++step) gradients[step] = Gradients(step);
  Eigen::MatrixXd information = Eigen::MatrixXd::Zero(size, size);
  Eigen::VectorXd slope(size);
  for (const auto& [student, score] : answers_) {
    slope.setZero();
    ForEachStepOf(score, chances_.steps(), [&](int step, float weight) {
      for (int row = 0; row < size; ++row) {
        slope(row) += weight * (gradients[step].col(row) * posteriors_[student]).sum();
      }
    });
    information += slope.lazyProduct(slope.transpose());
  }
  return information;
}

void BankEvidence::MeasureFit(BankEntry& entry) const {
  constexpr size_t kMinAnswers = 30;
  constexpr float kTiny = 1e-6F;
  if (answers_.size() < kMinAnswers) return;
  Grid squared_weights = Grid::Zero();
  for (const Entry& answer : answers_) squared_weights += posteriors_[answer.column].square();
  const Grid totals = counts_.rowwise().sum();
  Grid gaps = -totals * chances_.Mean();
  for (int step = 1; step <= chances_.steps(); ++step) {
    gaps += static_cast<float>(step) * counts_.col(step);
  }
  const float divisor = totals.sum() * static_cast<float>(chances_.steps() * chances_.steps());
  const float square = (gaps.square() / (totals + kTiny)).sum() / divisor;
  const float by_chance =
      (chances_.Variance() * squared_weights / (totals + kTiny)).sum() / divisor;
  entry.rmsd = std::sqrt(std::max(square - by_chance, 0.0F));
  entry.chance_rmsd = std::sqrt(by_chance);
}

}  // namespace cogd
