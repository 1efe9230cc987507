#include "model/training/dynamics/fit_rates.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include <Eigen/Cholesky>

#include "model/items/logistic.h"
#include "model/student/filter.h"

namespace cogd {
namespace {

// Rates are fitted in units in which 1 is a large step: the logarithm, or for a rate that may be
// negative, this many logits.
constexpr double kSignedUnit = 0.25;
constexpr double kPriorPrecision = 0.25;

Rates Shifted(Rates rates, std::span<const RateField> free, const Eigen::VectorXd& step) {
  for (int i = 0; i < step.size(); ++i) {
    double& rate = rates.*free[i].member;
    rate = free[i].may_be_negative ? rate + kSignedUnit * step(i) : rate * std::exp(step(i));
  }
  return rates;
}

double UnitsFromDefault(const Rates& rates, const RateField& field) {
  const double rate = rates.*field.member;
  const double start = Rates{}.*field.member;
  return field.may_be_negative ? (rate - start) / kSignedUnit : std::log(rate / start);
}

Eigen::VectorXd Logits(const Dynamics& dynamics, AnswerSequence answers) {
  Eigen::VectorXd logits(answers.size());
  Filter filter(dynamics, Filter::Styles::kUsed);
  for (int i = 0; i < logits.size(); ++i) logits(i) = filter.Add(answers[i]).ScoreLogit();
  return logits;
}

// Minus the log posterior.
double Loss(const Dynamics& dynamics, std::span<const RateField> free,
            std::span<const AnswerSequence> students) {
  Eigen::VectorXd losses = Eigen::VectorXd::Zero(std::ssize(students));
#pragma omp parallel for schedule(dynamic)
  for (int student = 0; student < losses.size(); ++student) {
    const Eigen::VectorXd logits = Logits(dynamics, students[student]);
    for (int i = 0; i < logits.size(); ++i) {
      losses(student) += LogLoss(students[student][i].score, Sigmoid(logits(i)));
    }
  }
  double loss = losses.sum();
  for (const RateField& field : free) {
    loss += kPriorPrecision * std::pow(UnitsFromDefault(dynamics.rates, field), 2) / 2;
  }
  return loss;
}

struct Quadratic {
  Eigen::VectorXd slope;
  Eigen::MatrixXd curvature;
};

// Of the log posterior. Each logit's derivatives come from running the filter with one rate nudged.
Quadratic Approximate(const Dynamics& dynamics, std::span<const RateField> free,
                      std::span<const AnswerSequence> students) {
  constexpr double kNudge = 1e-4;
  const Eigen::Index count = std::ssize(free);
  Quadratic sum{Eigen::VectorXd(count), kPriorPrecision * Eigen::MatrixXd::Identity(count, count)};
  std::vector<Dynamics> nudged(count, dynamics);
  for (int i = 0; i < count; ++i) {
    nudged[i].rates = Shifted(dynamics.rates, free, kNudge * Eigen::VectorXd::Unit(count, i));
    sum.slope(i) = -kPriorPrecision * UnitsFromDefault(dynamics.rates, free[i]);
  }
#pragma omp parallel for schedule(dynamic) ordered
  for (const AnswerSequence& answers : students) {
    const Eigen::VectorXd logits = Logits(dynamics, answers);
    Eigen::MatrixXd jacobian(logits.size(), count);
    for (int i = 0; i < count; ++i)
      jacobian.col(i) = (Logits(nudged[i], answers) - logits) / kNudge;
    Eigen::VectorXd slopes(logits.size());
    Eigen::VectorXd informations(logits.size());
    for (int i = 0; i < logits.size(); ++i) {
      const Likelihood<double> likelihood = LikelihoodAt(logits(i));
      slopes(i) = likelihood.Slope(answers[i].score);
      informations(i) = likelihood.information;
    }
    const Quadratic own{jacobian.transpose() * slopes,
                        jacobian.transpose() * informations.asDiagonal() * jacobian};
#pragma omp ordered
    {
      sum.slope += own.slope;
      sum.curvature += own.curvature;
    }
  }
  return sum;
}

// Damps further each rate that would move by more than one unit, and leaves the others free.
Eigen::VectorXd BoundedStep(const Quadratic& quadratic, Eigen::VectorXd& damping) {
  constexpr int kMaxDoublings = 20;
  Eigen::VectorXd step;
  for (int doubling = 0; doubling < kMaxDoublings; ++doubling) {
    step =
        (quadratic.curvature + Eigen::MatrixXd(damping.asDiagonal())).llt().solve(quadratic.slope);
    damping = (step.array().abs() > 1).select(2 * damping, damping);
  }
  return step;
}

}  // namespace

void StepRates(Dynamics& dynamics, std::span<const RateField> free,
               std::span<const AnswerSequence> students) {
  constexpr int kMaxAttempts = 3;
  constexpr double kFrozen = 1e12;
  const Quadratic quadratic = Approximate(dynamics, free, students);
  const Rates before = dynamics.rates;
  const double loss_before = Loss(dynamics, free, students);
  Eigen::VectorXd damping = Eigen::VectorXd::Ones(std::ssize(free));
  for (int i = 0; i < damping.size(); ++i) {
    if (before.*free[i].member >= free[i].max && quadratic.slope(i) > 0) damping(i) = kFrozen;
  }
  for (int attempt = 0; attempt < kMaxAttempts; ++attempt) {
    dynamics.rates = Shifted(before, free, BoundedStep(quadratic, damping));
    for (const RateField& field : free) {
      dynamics.rates.*field.member = std::min(dynamics.rates.*field.member, field.max);
    }
    if (Loss(dynamics, free, students) < loss_before) return;
    damping = 8 * damping + 0.4 * quadratic.curvature.diagonal();
  }
  dynamics.rates = before;
}

}  // namespace cogd
