#include "model/networks/tracing/bkt.h"

#include <array>
#include <cmath>
#include <limits>
#include <map>
#include <span>
#include <utility>
#include <vector>

namespace cogd {
namespace {

// A student either knows a concept or does not, and never forgets it.
struct BktChances {
  double prior;  // That the student knows it before the first answer.
  double learn;  // That the student comes to know it after an answer.
  double guess;  // Of a right answer without knowing it.
  double slip;   // Of a wrong answer despite knowing it.

  // `known` is the chance that the student knows the concept.
  double OfRight(double known) const { return known * (1 - slip) + (1 - known) * guess; }
  double KnownGiven(double known, bool is_right) const {
    return is_right ? known * (1 - slip) / OfRight(known) : known * slip / (1 - OfRight(known));
  }
  double AfterPractice(double known) const { return known + (1 - known) * learn; }
};

// EM finds a local optimum, so it runs from each of these.
constexpr std::array<BktChances, 3> kBktStarts = {
    {{0.4, 0.1, 0.25, 0.1}, {0.2, 0.3, 0.1, 0.2}, {0.6, 0.01, 0.5, 0.05}}};
constexpr int kMaxEmIterations = 200;
constexpr double kMinGainPerAnswer = 1e-6;

// One student's answers in one concept: whether each was right.
using Trials = std::vector<bool>;

// An expected frequency. Half an event in one more case keeps it away from 0 and 1.
struct Frequency {
  double events = 0.5;
  double cases = 1;

  void Add(double more_events, double more_cases) {
    events += more_events;
    cases += more_cases;
  }
  double value() const { return events / cases; }
};

struct BktCounts {
  Frequency prior, learn, guess, slip;
  double log_likelihood = 0;
  double answers = 0;
};

// The E step for one student: filters forwards, then smooths backwards.
void CountExpected(const BktChances& chances, const Trials& trials, BktCounts& counts) {
  std::vector<double> filtered;
  filtered.reserve(trials.size());
  double known = chances.prior;
  for (const bool is_right : trials) {
    const double right = chances.OfRight(known);
    counts.log_likelihood += std::log(is_right ? right : 1 - right);
    known = chances.AfterPractice(filtered.emplace_back(chances.KnownGiven(known, is_right)));
  }
  double smoothed = filtered.back();
  for (auto step = std::ssize(trials) - 1; step >= 0; --step) {
    if (step + 1 < std::ssize(trials)) {
      const double later = smoothed;
      smoothed = later * filtered[step] / chances.AfterPractice(filtered[step]);
      counts.learn.Add(later - smoothed, 1 - smoothed);
    }
    counts.guess.Add(trials[step] ? 1 - smoothed : 0, 1 - smoothed);
    counts.slip.Add(trials[step] ? 0 : smoothed, smoothed);
  }
  counts.prior.Add(smoothed, 1);
  counts.answers += static_cast<double>(trials.size());
}

BktChances FitConcept(std::span<const Trials> students) {
  BktChances best = kBktStarts.front();
  if (students.empty()) return best;
  double best_likelihood = -std::numeric_limits<double>::infinity();
  for (BktChances chances : kBktStarts) {
    double likelihood = -std::numeric_limits<double>::infinity();
    for (int iteration = 0; iteration < kMaxEmIterations; ++iteration) {
      BktCounts counts;
      for (const Trials& trials : students) CountExpected(chances, trials, counts);
      chances = {counts.prior.value(), counts.learn.value(), counts.guess.value(),
                 counts.slip.value()};
      const double gain = counts.log_likelihood - std::exchange(likelihood, counts.log_likelihood);
      if (gain < kMinGainPerAnswer * counts.answers) break;
    }
    if (likelihood > best_likelihood) {
      best_likelihood = likelihood;
      best = chances;
    }
  }
  return best;
}

class Bkt {
 public:
  // By concept, the chance that a student knows it.
  using Knowledge = std::vector<double>;

  Bkt(const DataSet& data, const std::function<void(double)>& report) {
    const int unlabelled = data.tree.leaf_count();
    for (const Labels& labels : data.labels) {
      concepts_.push_back(labels.given.empty() ? std::vector{unlabelled} : labels.given);
    }
    std::vector<std::vector<Trials>> by_concept(unlabelled + 1);
    for (const std::vector<NumberedResponse>& history : data.responses) {
      std::map<int, Trials> own;
      for (const NumberedResponse& response : history) {
        for (const int leaf : concepts_[response.exercise]) {
          own[leaf].push_back(IsRight(response.Fraction()));
        }
      }
      for (auto& [leaf, trials] : own) by_concept[leaf].push_back(std::move(trials));
    }
    for (const std::vector<Trials>& students : by_concept) {
      report(static_cast<double>(chances_.size()) / (unlabelled + 1));
      prior_.push_back(chances_.emplace_back(FitConcept(students)).prior);
    }
  }

  const Knowledge& prior() const { return prior_; }

  void Update(Knowledge& known, const NumberedResponse& response) const {
    for (const int leaf : concepts_[response.exercise]) {
      const BktChances& chances = chances_[leaf];
      known[leaf] =
          chances.AfterPractice(chances.KnownGiven(known[leaf], IsRight(response.Fraction())));
    }
  }

  float ScoreInConcept(const Knowledge& known, int leaf) const {
    return static_cast<float>(chances_[leaf].OfRight(known[leaf]));
  }

  float Score(const Knowledge& known, int exercise) const {
    float sum = 0;
    for (const int leaf : concepts_[exercise]) sum += ScoreInConcept(known, leaf);
    return sum / static_cast<float>(concepts_[exercise].size());
  }

 private:
  std::vector<std::vector<int>> concepts_;  // By exercise.
  std::vector<BktChances> chances_;         // By concept.
  Knowledge prior_;
};

}  // namespace

Estimates EstimateByBkt(const DataSet& data, const Queries& queries,
                        const std::function<void(double)>& report) {
  const Bkt bkt(data, report);
  Estimates estimates{.proficiency = ConceptScores(data.responses.size(), data.tree.leaf_count())};
  estimates.inferred.resize(data.labels.size());
  std::vector<Bkt::Knowledge> knowledge(data.responses.size(), bkt.prior());
  for (int student = 0; student < std::ssize(knowledge); ++student) {
    for (const NumberedResponse& each : data.responses[student])
      bkt.Update(knowledge[student], each);
    for (int leaf = 0; leaf < data.tree.leaf_count(); ++leaf) {
      estimates.proficiency(student, leaf) = bkt.ScoreInConcept(knowledge[student], leaf);
    }
  }
  for (const auto& [student, exercise] : queries.pairs) {
    estimates.predictions.push_back(bkt.Score(knowledge[student], exercise));
  }
  for (const std::vector<NumberedResponse>& history : queries.new_students) {
    Bkt::Knowledge known = bkt.prior();
    for (const NumberedResponse& response : history) {
      estimates.predictions.push_back(bkt.Score(known, response.exercise));
      bkt.Update(known, response);
    }
  }
  return estimates;
}

}  // namespace cogd
