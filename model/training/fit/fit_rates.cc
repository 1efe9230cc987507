#include "model/training/fit/fit_rates.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "model/student/filter_step.h"

namespace cogd {
namespace {

constexpr double kSignedUnit = 0.25;
constexpr int kRateCount = kRateFields<>.size();
static_assert(kRateCount <= kJetSize);

using RateVector = Quadratic<kJetSize>::Vector;

bool IsAmong(const FreeRates& free, int rate) {
  return std::ranges::count(free.kinds, kRateFields<>[rate].kind) > 0;
}

// Its variance is in units.
Gaussian PriorOfRate(const FreeRates& free, int rate) {
  const RateField<double>& field = kRateFields<>[rate];
  const double earlier = free.earlier.*field.member;
  // Those of the start rescale a population, which each training fits anew.
  if (field.kind == RateKind::kStart || earlier == Rates{}.*field.member) return {field.start, 4};
  return {earlier, 0.125};
}

template <typename T>
T Shifted(const Rates& rates, int rate, const T& units) {
  using std::exp;
  const RateField<double>& field = kRateFields<>[rate];
  const double now = rates.*field.member;
  return field.may_be_negative ? T(now + kSignedUnit * units) : T(now * exp(units));
}

Quadratic<kJetSize> LogPriorOfRates(const Rates& rates, const FreeRates& free) {
  RateVector units = RateVector::Zero();
  RateVector precisions = RateVector::Ones();
  for (int rate = 0; rate < kRateCount; ++rate) {
    if (!IsAmong(free, rate)) continue;
    const RateField<double>& field = kRateFields<>[rate];
    const double now = rates.*field.member;
    const auto [mean, variance] = PriorOfRate(free, rate);
    units(rate) = field.may_be_negative ? (mean - now) / kSignedUnit : std::log(mean / now);
    precisions(rate) = 1 / variance;
  }
  Quadratic<kJetSize> prior;
  prior.AddPrior(units, precisions);
  return prior;
}

// The log posterior. Only with jets does it have the likelihood's derivatives.
template <typename T>
Quadratic<kJetSize> LogPosterior(const Model& model, const BasicRates<T>& rates,
                                 const FreeRates& free, std::span<const AnswerSequence> students) {
  // Each share of the students has sums of its own, so no thread waits for another.
  constexpr size_t kShareCount = 32;
  std::vector<Quadratic<kJetSize>> sums(kShareCount);
#pragma omp parallel for schedule(dynamic)
  for (size_t share = 0; share < kShareCount; ++share) {
    Quadratic<kJetSize> sum;
    for (size_t student = share; student < students.size(); student += kShareCount) {
      BasicFilter<T> filter(model, rates, Styles::kUsed);
      for (const Observation& answer : students[student]) {
        const T logit = filter.Add(answer).ScoreLogit();
        const auto [chance, information] = LogisticAt(ValueOf(logit));
        sum.value -= LogLoss(answer.score, chance);
        if constexpr (std::same_as<T, Jet>)
          sum.Add(answer.score - chance, information, logit.derivatives());
      }
    }
    sums[share] = sum;
  }
  Quadratic<kJetSize> total = LogPriorOfRates(model.dynamics.rates, free);
  for (const Quadratic<kJetSize>& sum : sums) total += sum;
  return total;
}

// Damps further each rate that would move by more than one unit, and leaves the others free.
RateVector BoundedStep(const Quadratic<kJetSize>& evidence, RateVector& damping) {
  constexpr int kMaxDoublings = 20;
  RateVector step;
  for (int doubling = 0; doubling < kMaxDoublings; ++doubling) {
    step =
        (evidence.information + damping.asDiagonal().toDenseMatrix()).llt().solve(evidence.slope);
    damping = (step.array().abs() > 1).select(2 * damping, damping);
  }
  return step;
}

}  // namespace

Rates StartingRates(const FreeRates& free) {
  Rates rates;
  for (int rate = 0; rate < kRateCount; ++rate) {
    if (IsAmong(free, rate)) rates.*kRateFields<>[rate].member = PriorOfRate(free, rate).mean;
  }
  return rates;
}

Quadratic<kJetSize> RateEvidence(const Model& model, const FreeRates& free,
                                 std::span<const AnswerSequence> students) {
  BasicRates<Jet> rates;
  for (int rate = 0; rate < kRateCount; ++rate) {
    rates.*kRateFields<Jet>[rate].member =
        Shifted(model.dynamics.rates, rate, IsAmong(free, rate) ? Jet(0, kJetSize, rate) : Jet(0));
  }
  return LogPosterior(model, rates, free, students);
}

void StepRates(Model& model, const FreeRates& free, std::span<const AnswerSequence> students) {
  constexpr int kMaxAttempts = 3;
  constexpr double kFrozen = 1e12;
  Rates& rates = model.dynamics.rates;
  const Rates before = rates;
  const Quadratic<kJetSize> evidence = RateEvidence(model, free, students);
  RateVector damping = RateVector::Ones();
  for (int rate = 0; rate < kRateCount; ++rate) {
    const RateField<double>& field = kRateFields<>[rate];
    if (before.*field.member >= field.max && evidence.slope(rate) > 0) damping(rate) = kFrozen;
  }
  for (int attempt = 0; attempt < kMaxAttempts; ++attempt) {
    const RateVector step = BoundedStep(evidence, damping);
    for (int rate = 0; rate < kRateCount; ++rate) {
      const RateField<double>& field = kRateFields<>[rate];
      rates.*field.member = std::min(Shifted(before, rate, step(rate)), field.max);
    }
    if (LogPosterior(model, rates, free, students).value > evidence.value) return;
    damping = 8 * damping + 0.4 * evidence.information.diagonal();
  }
  rates = before;
}

}  // namespace cogd
