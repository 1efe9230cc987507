#include "model/training/label_sources/answer_evidence.h"

#include <algorithm>
#include <cmath>
#include <random>
#include <span>

#include "model/course/shards.h"
#include "model/student/tree_solver.h"

namespace cogd {
namespace {

constexpr int64_t kBatchSize = 512;

// A *trial* is an exercise with one of its candidates or, last, with the general ability. Its sums
// are the log-likelihood, its slopes and minus its second derivatives, at the exercise's a and b.
enum Sum : uint8_t { kValue, kByA, kByB, kByAA, kByAB, kByBB, kSumCount };
using TrialSums = Eigen::Array<double, Eigen::Dynamic, kSumCount, Eigen::RowMajor>;

int64_t FirstTrial(const SparseRows& candidates, int exercise) {
  return candidates.starts[exercise] + exercise;
}

// An exercise uses the answers of the students whose draw is below its share, so that the same
// students serve all exercises and the others need no posterior.
struct Sample {
  explicit Sample(const EvidenceTask& task) : draws(task.scores.row_count()) {
    const EvidenceOptions& options = task.options;
    const int64_t wanted =
        std::clamp(options.max_answers_times_candidates / (1 + std::ssize(task.candidates.entries)),
                   options.min_answers, options.max_answers);
    for (const Exercise& exercise : task.model.exercises) {
      shares.push_back(static_cast<float>(wanted) / static_cast<float>(exercise.response_count));
    }
    std::mt19937 random(draws.size());
    for (float& draw : draws) draw = std::uniform_real_distribution<float>()(random);
  }

  std::vector<float> draws;
  std::vector<float> shares;
};

// One thread's work: each answer's terms in the sums of its exercise's trials.
class Witness {
 public:
  Witness(const EvidenceTask& task, const Sample& sample)
      : task_(&task),
        sample_(&sample),
        solver_(task.model.population),
        rows_(task.model.population.dimension_count()),
        columns_(task.model.population.dimension_count()) {}

  void Hear(RowRange students) {
    cases_.clear();
    trials_.clear();
    for (int student = students.first; student < students.end; ++student) HearStudent(student);
    const auto column = [&](auto member) {
      return Eigen::ArrayXf::NullaryExpr(std::ssize(cases_),
                                         [&](Eigen::Index i) { return cases_[i].*member; })
          .eval();
    };
    const Eigen::ArrayXf a = column(&Case::a);
    const Eigen::ArrayXf means = column(&Case::mean);
    const Eigen::ArrayXf scores = column(&Case::score);
    const Eigen::ArrayXf kappa = Kappa(a * a * column(&Case::variance));
    const Eigen::ArrayXf logits = kappa * (a * means - column(&Case::b));
    const auto likelihood =
        WithGuessing(Integrate(logits, Eigen::ArrayXf::Zero(a.size())), column(&Case::guess));
    const Eigen::ArrayXf by_a = kappa * means - logits * (1 - kappa.square()) / a;
    const Eigen::ArrayXf errors = (scores - likelihood.chance) * likelihood.known_share;
    terms_.resize(a.size(), Eigen::NoChange);
    terms_.col(kValue) = -LogLoss(scores, likelihood.chance);
    terms_.col(kByA) = errors * by_a;
    terms_.col(kByB) = -errors * kappa;
    terms_.col(kByAA) = likelihood.information * by_a.square();
    terms_.col(kByAB) = -likelihood.information * by_a * kappa;
    terms_.col(kByBB) = likelihood.information * kappa.square();
  }

  void AddTo(TrialSums& sums) const {
    for (int i = 0; i < terms_.rows(); ++i) sums.row(trials_[i]) += terms_.row(i).cast<double>();
  }

 private:
  // An answer, and the ability on one trial without it.
  struct Case {
    float mean;
    float variance;
    float a;
    float b;
    float guess;
    float score;
  };
  // Numbers the dimensions that one student needs.
  struct Places {
    explicit Places(int count) : by_dimension(count, -1) {}
    void Clear() {
      for (const int dimension : dimensions) by_dimension[dimension] = -1;
      dimensions.clear();
    }
    void Add(int dimension) {
      if (by_dimension[dimension] >= 0) return;
      by_dimension[dimension] = static_cast<int>(dimensions.size());
      dimensions.push_back(dimension);
    }

    std::vector<int> by_dimension;
    std::vector<int> dimensions;
  };

  void HearStudent(int student) {
    const Model& model = task_->model;
    const std::span<const Entry> answers = task_->scores.Row(student);
    const auto is_used = [&](const Entry& answer) {
      return sample_->draws[student] < sample_->shares[answer.column] &&
             !task_->candidates.Row(answer.column).empty();
    };
    rows_.Clear();
    columns_.Clear();
    rows_.Add(GeneralDimension(model.tree));
    for (const Entry& answer : answers) {
      if (!is_used(answer)) continue;
      for (const Entry& leaf : task_->candidates.Row(answer.column)) rows_.Add(leaf.column);
      for (const ConceptWeight& part : model.exercises[answer.column].curve.relevance) {
        columns_.Add(part.dimension);
      }
    }
    if (columns_.dimensions.empty()) return;
    sites_.clear();
    for (int64_t at = task_->scores.starts[student]; at < task_->scores.starts[student + 1]; ++at) {
      sites_.push_back({task_->precisions(at), task_->shifts(at)});
    }
    solver_.Reset(ObserveScores(model, answers));
    solver_.Solve(sites_);
    covariance_ = solver_.Covariance(rows_.dimensions, columns_.dimensions);
    abilities_.clear();
    for (const int dimension : rows_.dimensions) {
      alone_[0].dimension = dimension;
      abilities_.push_back(solver_.Ability(alone_));
    }
    for (size_t i = 0; i < answers.size(); ++i) {
      if (is_used(answers[i])) HearAnswer(answers[i], {solver_.AbilityOn(i), sites_[i]});
    }
  }

  // Dividing by the answer's site changes the posterior only along Cov(θ, r · θ).
  void HearAnswer(const Entry& answer, const LeaveOneOut& without) {
    const ResponseCurve& curve = task_->model.exercises[answer.column].curve;
    int64_t trial = FirstTrial(task_->candidates, answer.column);
    const auto add = [&](int row) {
      double link = 0;
      for (const auto& [dimension, weight] : curve.relevance) {
        link += weight * covariance_(row, columns_.by_dimension[dimension]);
      }
      cases_.push_back(
          {static_cast<float>(abilities_[row].mean + without.mean_step() * link),
           static_cast<float>(abilities_[row].variance + without.variance_step() * link * link),
           static_cast<float>(curve.discrimination), static_cast<float>(curve.difficulty),
           static_cast<float>(curve.guess), answer.value});
      trials_.push_back(trial++);
    };
    for (const Entry& leaf : task_->candidates.Row(answer.column))
      add(rows_.by_dimension[leaf.column]);
    add(0);
  }

  const EvidenceTask* task_;
  const Sample* sample_;
  TreeSolver solver_;
  Places rows_;     // The general dimension, and then the candidates.
  Places columns_;  // The dimensions that the answers bear on.
  std::vector<Site> sites_;
  Relevance alone_ = {{0, 1.0}};
  Eigen::MatrixXf covariance_;
  std::vector<Gaussian> abilities_;  // By row.
  std::vector<Case> cases_;
  std::vector<int64_t> trials_;  // By case.
  Eigen::Array<float, Eigen::Dynamic, kSumCount> terms_;
};

double Integrated(const EvidenceTask& task, const ResponseCurve& curve, int dimension,
                  const Eigen::Array<double, 1, kSumCount>& sums) {
  const TypicalExercises& typical = task.model.typical;
  const DiscriminationPrior& prior = task.discrimination;
  const double excess_b = curve.difficulty - typical.difficulty(dimension);
  const double value = sums(kValue) - excess_b * excess_b / (2 * typical.difficulty_variance);
  const double by_a = sums(kByA) - (curve.discrimination - prior.mean) / prior.variance;
  const double by_b = sums(kByB) - excess_b / typical.difficulty_variance;
  const double aa = sums(kByAA) + 1 / prior.variance;
  const double ab = sums(kByAB);
  const double bb = sums(kByBB) + 1 / typical.difficulty_variance;
  const double determinant = aa * bb - ab * ab;
  const double newton_gain =
      (bb * by_a * by_a - 2 * ab * by_a * by_b + aa * by_b * by_b) / (2 * determinant);
  return value + newton_gain - std::log(determinant) / 2;
}

}  // namespace

SparseRows AnswerEvidence(const EvidenceTask& task) {
  const int count = task.candidates.row_count();
  const Sample sample(task);
  const std::vector<RowRange> batches =
      Shards(task.scores, {0, task.scores.row_count()}, kBatchSize);
  TrialSums sums = TrialSums::Zero(FirstTrial(task.candidates, count), kSumCount);
#pragma omp parallel
  {
    Witness witness(task, sample);
#pragma omp for schedule(dynamic) ordered
    for (const RowRange batch : batches) {
      witness.Hear(batch);
#pragma omp ordered
      witness.AddTo(sums);
    }
  }
  SparseRows scores = task.candidates;
  for (int exercise = 0; exercise < count; ++exercise) {
    const Exercise& own = task.model.exercises[exercise];
    const double general = Integrated(task, own.curve, GeneralDimension(task.model.tree),
                                      sums.row(FirstTrial(scores, exercise + 1) - 1));
    const double used =
        static_cast<double>(own.response_count) * std::min(sample.shares[exercise], 1.0F);
    const double trust = 1 / std::sqrt(1 + used / task.options.trusted_answers);
    for (int64_t at = scores.starts[exercise]; at < scores.starts[exercise + 1]; ++at) {
      Entry& score = scores.entries[at];
      score.value = static_cast<float>(
          trust * (Integrated(task, own.curve, score.column, sums.row(at + exercise)) - general));
    }
  }
  return scores;
}

}  // namespace cogd
