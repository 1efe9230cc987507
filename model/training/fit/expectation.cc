#include "model/training/fit/expectation.h"

#include <algorithm>
#include <cstdint>

#include "model/course/shards.h"
#include "model/items/answer_batch.h"
#include "model/student/tree_solver.h"

namespace cogd {
namespace {

// Each shard has sums of its own, which cost time for every exercise and concept.
constexpr int64_t kMinShardSize = 8192;
constexpr int64_t kMaxShards = 64;
constexpr int64_t kBatchSize = 1024;  // A batch's arrays should stay in the processor's cache.
// A full Newton step overshoots where the sigmoid is flat, so no logit may move further at once.
constexpr float kMaxLogitStep = 2;

Expectations NoAnswers(const Model& model) {
  return {std::vector<Quadratic<2>>(model.exercises.size()),
          {std::vector<PopulationEvidence::Part>(model.population.parts.size())}};
}

// One thread's share of the step.
class EStep {
 public:
  EStep(const Model& model, const SparseRows& scores, AnswerBeliefs& beliefs)
      : model_(&model), scores_(&scores), beliefs_(&beliefs), solver_(model.population) {}

  const Expectations& SumUp(RowRange shard) {
    sums_ = NoAnswers(*model_);
    for (const RowRange students : Shards(*scores_, shard, kBatchSize)) AddBatch(students);
    return sums_;
  }

 private:
  [[gnu::flatten]] void AddBatch(RowRange students) {
    const int64_t first = scores_->starts[students.first];
    const int64_t count = scores_->starts[students.end] - first;
    const std::span<const Entry> entries = std::span(scores_->entries).subspan(first, count);
    AnswerBatch batch(count);
    for (int i = 0; i < count; ++i) {
      batch.Set(i, model_->exercises[entries[i].column].curve, entries[i].value);
    }
    auto means = beliefs_->means.segment(first, count);
    auto variances = beliefs_->variances.segment(first, count);
    const BasicSite<Eigen::ArrayXf> sites = batch.Sites(means, variances);
    beliefs_->precisions.segment(first, count) = sites.precision;
    beliefs_->shifts.segment(first, count) = sites.shift;

    solved_.resize(count, Eigen::NoChange);
    for (int student = students.first; student < students.end; ++student) Solve(student, first);
    means += (solved_.col(0) - means).min(kMaxLogitStep / batch.a).max(-kMaxLogitStep / batch.a);
    variances = solved_.col(1);

    const AnswerBatch::Evidence evidence = batch.Weigh(solved_.col(2), solved_.col(3), false);
    beliefs_->left_out_chances.segment(first, count) = evidence.terms.expected;
    sums_.tally.Add(batch.scores, evidence.terms.expected);
    for (int i = 0; i < count; ++i) evidence.AddTo(sums_.curves[entries[i].column], i);
  }

  void Solve(int student, int64_t batch_start) {
    const int64_t first = scores_->starts[student];
    sites_.clear();
    for (int64_t entry = first; entry < scores_->starts[student + 1]; ++entry) {
      sites_.push_back({beliefs_->precisions(entry), beliefs_->shifts(entry)});
    }
    solver_.Reset(ObserveScores(*model_, scores_->Row(student)));
    solver_.Solve(sites_);
    sums_.population.AddStudent(model_->population, solver_, parts_);
    for (int i = 0; i < std::ssize(sites_); ++i) {
      const Gaussian with = solver_.AbilityOn(i);
      const Gaussian without = LeaveOneOut(with, sites_[i]).Ability();
      solved_.row(first - batch_start + i) =
          Eigen::Array4d(with.mean, with.variance, without.mean, without.variance).cast<float>();
    }
  }

  const Model* model_;
  const SparseRows* scores_;
  AnswerBeliefs* beliefs_;
  TreeSolver solver_;
  Expectations sums_;
  // By answer of the batch: the ability's mean and variance, and both without that answer.
  Eigen::ArrayX4f solved_;
  std::vector<Site> sites_;
  std::vector<TreeSolver::PartBelief> parts_;
};

}  // namespace

Expectations Expect(const Model& model, const SparseRows& scores, AnswerBeliefs& beliefs) {
  const std::vector<RowRange> shards =
      Shards(scores, {0, scores.row_count()},
             std::max({kMinShardSize, std::ssize(scores.entries) / kMaxShards,
                       std::ssize(model.exercises)}));
  Expectations total = NoAnswers(model);
#pragma omp parallel if (shards.size() > 1)
  {
    EStep step(model, scores, beliefs);
#pragma omp for schedule(dynamic) ordered
    for (const RowRange shard : shards) {
      const Expectations& sums = step.SumUp(shard);
#pragma omp ordered
      {
        for (size_t i = 0; i < sums.curves.size(); ++i) total.curves[i] += sums.curves[i];
        total.population.Add(sums.population);
        total.tally.Add(sums.tally);
      }
    }
  }
  return total;
}

}  // namespace cogd
