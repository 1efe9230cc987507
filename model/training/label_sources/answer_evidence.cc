#include "model/training/label_sources/answer_evidence.h"

#include <algorithm>
#include <cmath>
#include <random>
#include <span>

#include <Eigen/LU>

#include "model/course/shards.h"
#include "model/items/answer_batch.h"
#include "model/student/tree_solver.h"

namespace cogd {
namespace {

constexpr int64_t kBatchSize = 512;

// A *trial* is an exercise with one of its candidates or, last, with the general ability. Its sum
// is the log-likelihood around the exercise's b and a.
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
class TrialWeigher {
 public:
  TrialWeigher(const EvidenceTask& task, const Sample& sample)
      : task_(&task),
        sample_(&sample),
        solver_(task.model.population),
        rows_(task.model.population.dimension_count()),
        columns_(task.model.population.dimension_count()) {}

  void Weigh(RowRange students) {
    cases_.clear();
    for (int student = students.first; student < students.end; ++student) AddStudent(student);
    AnswerBatch batch(std::ssize(cases_));
    Eigen::ArrayXf means(cases_.size());
    Eigen::ArrayXf variances(cases_.size());
    for (int i = 0; i < means.size(); ++i) {
      batch.Set(i, *cases_[i].curve, cases_[i].score);
      means(i) = cases_[i].mean;
      variances(i) = cases_[i].variance;
    }
    batch.b_variance.setZero();  // It is integrated out later.
    evidence_ = batch.Weigh(means, variances, true);
  }

  void AddTo(std::vector<Quadratic<2>>& sums) const {
    for (int i = 0; i < std::ssize(cases_); ++i) {
      sums[cases_[i].trial].value -= evidence_.losses(i);
      evidence_.AddTo(sums[cases_[i].trial], i);
    }
  }

 private:
  // An answer, and the ability on one trial without it.
  struct Case {
    int64_t trial;
    const ResponseCurve* curve;
    float score;
    float mean;
    float variance;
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

  void AddStudent(int student) {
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
    covariance_ = solver_.belief().Covariance(rows_.dimensions, columns_.dimensions);
    abilities_.clear();
    for (const int dimension : rows_.dimensions) {
      alone_[0].dimension = dimension;
      abilities_.push_back(solver_.belief().Ability(alone_));
    }
    for (size_t i = 0; i < answers.size(); ++i) {
      if (is_used(answers[i])) AddAnswer(answers[i], {solver_.AbilityOn(i), sites_[i]});
    }
  }

  // Dividing by the answer's site changes the posterior only along Cov(θ, r · θ).
  void AddAnswer(const Entry& answer, const LeaveOneOut& without) {
    const ResponseCurve& curve = task_->model.exercises[answer.column].curve;
    int64_t trial = FirstTrial(task_->candidates, answer.column);
    const auto add = [&](int row) {
      const double link = Mix(curve.relevance, [&](int dimension) {
        return covariance_(row, columns_.by_dimension[dimension]);
      });
      cases_.push_back(
          {trial++, &curve, answer.value,
           static_cast<float>(abilities_[row].mean + without.mean_step() * link),
           static_cast<float>(abilities_[row].variance + without.variance_step() * link * link)});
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
  AnswerBatch::Evidence evidence_;  // By case.
};

double Integrated(const EvidenceTask& task, const ResponseCurve& curve, int dimension,
                  Quadratic<2> sum) {
  const TypicalExercises& typical = task.model.typical;
  const Eigen::Vector2d offsets(typical.difficulty(dimension) - curve.difficulty,
                                task.discrimination.mean - curve.discrimination);
  const Eigen::Vector2d precisions(1 / typical.difficulty_variance,
                                   1 / task.discrimination.variance);
  sum.AddPrior(offsets, precisions);
  const double newton_gain = sum.slope.dot(sum.information.inverse() * sum.slope);
  return sum.value + (newton_gain - std::log(sum.information.determinant())) / 2;
}

}  // namespace

SparseRows AnswerEvidence(const EvidenceTask& task) {
  const int count = task.candidates.row_count();
  const Sample sample(task);
  const std::vector<RowRange> batches =
      Shards(task.scores, {0, task.scores.row_count()}, kBatchSize);
  std::vector<Quadratic<2>> sums(FirstTrial(task.candidates, count));
#pragma omp parallel
  {
    TrialWeigher weigher(task, sample);
#pragma omp for schedule(dynamic) ordered
    for (const RowRange batch : batches) {
      weigher.Weigh(batch);
#pragma omp ordered
      weigher.AddTo(sums);
    }
  }
  SparseRows scores = task.candidates;
  for (int exercise = 0; exercise < count; ++exercise) {
    const Exercise& own = task.model.exercises[exercise];
    const double general = Integrated(task, own.curve, GeneralDimension(task.model.tree),
                                      sums[FirstTrial(scores, exercise + 1) - 1]);
    const double used =
        static_cast<double>(own.response_count) * std::min(sample.shares[exercise], 1.0F);
    const double trust = 1 / std::sqrt(1 + used / task.options.trusted_answers);
    for (int64_t at = scores.starts[exercise]; at < scores.starts[exercise + 1]; ++at) {
      Entry& score = scores.entries[at];
      score.value = static_cast<float>(
          trust * (Integrated(task, own.curve, score.column, sums[at + exercise]) - general));
    }
  }
  return scores;
}

}  // namespace cogd
