#include <cmath>
#include <functional>
#include <numbers>
#include <set>
#include <vector>

#include <gtest/gtest.h>
#include <torch/utils.h>

#include "model/evaluation/simulation.h"
#include "model/networks/dcd/batches.h"
#include "model/networks/dcd/losses.h"
#include "model/networks/dcd/train_dcd.h"

namespace cogd {
namespace {

using Rows = std::vector<std::vector<double>>;

torch::Tensor Matrix(const Rows& rows) {
  std::vector<torch::Tensor> tensors;
  tensors.reserve(rows.size());
  for (const std::vector<double>& row : rows) tensors.push_back(torch::tensor(row, torch::kDouble));
  return torch::stack(tensors);
}

torch::Tensor Vector(const std::vector<double>& values) { return Matrix({values})[0]; }

void ExpectValues(const torch::Tensor& actual, const std::vector<double>& expected) {
  ASSERT_EQ(actual.numel(), std::ssize(expected));
  for (int i = 0; i < actual.numel(); ++i) {
    EXPECT_NEAR(actual.flatten()[i].item<double>(), expected[i], 1e-9) << i;
  }
}

// Eq. 4 and 5 in plain loops, over densities rather than their logarithms.
struct PlainEstimator {
  Rows sample;
  std::function<double(double z, int row, int k)> density;
  std::function<double(double z)> prior;
  double population;

  double LogAggregate(int i, const std::vector<int>& concepts) const {
    double sum = 0;
    for (int row = 0; row < std::ssize(sample); ++row) {
      double product = 1;
      for (const int k : concepts) product *= density(sample[i][k], row, k);
      sum += product;
    }
    return std::log(sum / population / 2);
  }

  double TotalCorrelation(const std::vector<std::vector<int>>& groups) const {
    double sum = LogAggregate(0, {0, 1, 2}) + LogAggregate(1, {0, 1, 2});
    for (const std::vector<int>& group : groups)
      sum -= LogAggregate(0, group) + LogAggregate(1, group);
    return sum / 2;
  }

  double DimensionWiseKl() const {
    double sum = 0;
    for (const int i : {0, 1}) {
      for (const int k : {0, 1, 2}) sum += LogAggregate(i, {k}) - std::log(prior(sample[i][k]));
    }
    return sum / 2;
  }
};

double NormalDensity(double z, double mean, double variance) {
  return std::exp(-(z - mean) * (z - mean) / (2 * variance)) /
         std::sqrt(2 * std::numbers::pi * variance);
}

// Two students, two exercises and three concepts, of which the first two share a chapter.
class DcdLoss : public ::testing::Test {
 protected:
  PlainEstimator PlainGaussian(const Rows& sample, double population) const {
    return {sample,
            [this](double z, int row, int k) {
              return NormalDensity(z, means_[row][k], variances_[row][k]);
            },
            [](double z) { return NormalDensity(z, 0, 1); }, population};
  }

  PlainEstimator PlainBernoulli(double population) const {
    return {relevance_,
            [this](double z, int row, int k) { return z == 1 ? mu_[row][k] : 1 - mu_[row][k]; },
            [](double z) { return z == 1 ? 0.2 : 0.8; }, population};
  }

  const Rows means_ = {{0, 1, -1}, {0.5, -0.5, 2}};
  const Rows variances_ = {{1, 4, 0.25}, {2, 1, 1}};
  const Rows mu_ = {{0.9, 0.2, 0.1}, {0.3, 0.8, 0.6}};
  const Rows proficiency_ = {{0.2, 0.8, -0.6}, {1, 0, 1.5}};
  const Rows difficulty_ = {{-0.3, 5, 7}, {9, 0.5, 0.5}};
  const Rows relevance_ = {{1, 0, 0}, {0, 1, 1}};

  const GaussianCode gaussian_{Matrix(means_), Matrix(variances_).log()};
  const BernoulliCode bernoulli_{Matrix(mu_).logit()};
  const Latents latents_{Matrix(proficiency_), Matrix(difficulty_), Matrix(relevance_)};
  const SparseMatrix answers_{{{0, 2, 3}, {{0, 1}, {1, -1}, {1, 0}}}, 2, torch::kDouble};
  // The logits are 0.2 + 0.3, (0.8 - 0.5) + (-0.6 - 0.5) and (0 - 0.5) + (1.5 - 0.5).
  const double decoder_loss_ = std::log1p(std::exp(-0.5)) + std::log1p(std::exp(-0.8)) +
                               (std::log1p(std::exp(-0.5)) + std::log1p(std::exp(0.5))) / 2;
};

TEST_F(DcdLoss, DecoderIsTheCrossEntropyOfTheRelevantDifferences) {
  ExpectValues(DecoderLogits(latents_, answers_), {0.5, -0.8, 0.5});
  ExpectValues(DecoderLoss(latents_, answers_), {decoder_loss_});
}

TEST_F(DcdLoss, LabelledIsTheSquaredDistanceFromTheLabels) {
  ExpectValues(LabelledLoss(Matrix(mu_), Matrix({{1, 0, 0}, {0, 1, 1}})),
               {0.01 + 0.04 + 0.01, 0.09 + 0.04 + 0.16});
}

TEST_F(DcdLoss, MarginComparesTheLeadersWithTheFirstAfterTheSlack) {
  ExpectValues(MarginLoss(Matrix(mu_), {.margin = 0.7, .lead = 1, .slack = 1}), {0, 0.7 - 0.5});
  ExpectValues(MarginLoss(Matrix(mu_), {.margin = 0.7, .lead = 2, .slack = 0}),
               {0 + (0.7 - 0.1), (0.7 - 0.5) + (0.7 - 0.3)});
  ExpectValues(MarginLoss(Matrix(mu_), {.margin = 0.7, .lead = 2, .slack = 1}), {0, 0});
}

TEST_F(DcdLoss, UnlabelledAddsTheWeightedMarginAndNorm) {
  ExpectValues(UnlabelledLoss(Matrix(mu_), {.margin_weight = 2, .sparsity_weight = 3}),
               {3 * (0.81 + 0.04 + 0.01), 2 * 0.2 + 3 * (0.09 + 0.64 + 0.36)});
}

TEST_F(DcdLoss, L1VariantSumsWhatRanksAfterTheSlack) {
  ExpectValues(SparsityLoss(Matrix(mu_), {.sparsity = Sparsity::kL1}), {0.1, 0.3});
}

TEST_F(DcdLoss, TotalCorrelationMatchesPlainLoops) {
  const torch::Tensor chapters = Matrix({{1, 0}, {1, 0}, {0, 1}});
  const torch::Tensor gaussian = gaussian_.PairwiseLogDensity(latents_.proficiency);
  const PlainEstimator plain = PlainGaussian(proficiency_, 10);
  ExpectValues(TotalCorrelation(gaussian, chapters, 10), {plain.TotalCorrelation({{0, 1}, {2}})});
  ExpectValues(TotalCorrelation(gaussian, torch::eye(3, torch::kDouble), 10),
               {plain.TotalCorrelation({{0}, {1}, {2}})});
  ExpectValues(TotalCorrelation(gaussian, Matrix({{1}, {1}, {1}}), 10), {0});
  ExpectValues(TotalCorrelation(bernoulli_.PairwiseLogDensity(latents_.relevance), chapters, 10),
               {PlainBernoulli(10).TotalCorrelation({{0, 1}, {2}})});
}

TEST_F(DcdLoss, DimensionWiseKlMatchesPlainLoops) {
  const torch::Tensor z = latents_.proficiency;
  const torch::Tensor log_prior = -z.square() / 2 - std::log(2 * std::numbers::pi) / 2;
  ExpectValues(DimensionWiseKl(gaussian_.PairwiseLogDensity(z), log_prior, 10),
               {PlainGaussian(proficiency_, 10).DimensionWiseKl()});
}

TEST_F(DcdLoss, ObjectiveIsTheWeightedSumOfAllTerms) {
  const ConceptTree tree({{"chapter"}, {"a", "chapter"}, {"b", "chapter"}, {"c"}});
  const Objective objective({.total_correlation_weights = {3}, .answers_per_kl = 4}, tree,
                            Matrix({{1, 0, 0}, {0, 0, 0}}));
  double divergences = 0;
  for (const PlainEstimator& plain :
       {PlainGaussian(proficiency_, 2), PlainGaussian(difficulty_, 2), PlainBernoulli(2)}) {
    divergences += plain.DimensionWiseKl() + 3 * plain.TotalCorrelation({{0, 1}, {2}});
  }
  const double alignment = 1 * (10 * 0.06) + 2 * (0.5 * 0.2 + 0.5 * 1.09);
  ExpectValues(objective({gaussian_, gaussian_, bernoulli_, latents_, answers_, Vector({1, 2}),
                          torch::arange(2), torch::arange(2)}),
               {(decoder_loss_ + alignment) / 3 + divergences / 4});
}

TEST_F(DcdLoss, SimplifiedObjectiveHasNoDifficultyAndSeparatesEveryLeaf) {
  const ConceptTree tree({{"chapter"}, {"a", "chapter"}, {"b", "chapter"}, {"c"}});
  const Objective objective({.is_each_leaf_a_group = true, .answers_per_kl = 4}, tree,
                            Matrix(relevance_));
  double divergences = 0;
  for (const PlainEstimator& plain : {PlainGaussian(proficiency_, 2), PlainBernoulli(2)}) {
    divergences += plain.DimensionWiseKl() + plain.TotalCorrelation({{0}, {1}, {2}});
  }
  ExpectValues(objective({gaussian_,
                          {},
                          bernoulli_,
                          latents_,
                          answers_,
                          Vector({0, 0}),
                          torch::arange(2),
                          torch::arange(2)}),
               {decoder_loss_ / 3 + divergences / 4});
}

TEST(DcdSampling, GaussianHasItsMeanAndVariance) {
  torch::manual_seed(1);
  const torch::Tensor sample =
      GaussianCode{torch::full({20000}, 2.0), torch::full({20000}, std::log(9.0))}.Sample();
  EXPECT_NEAR(sample.mean().item<double>(), 2, 0.1);
  EXPECT_NEAR(sample.var().item<double>(), 9, 0.3);
}

TEST(DcdSampling, RelevanceIsZeroOrOneAtItsRateAndStillHasAGradient) {
  torch::manual_seed(1);
  const torch::Tensor logits = torch::full({20000}, 0.3).logit().requires_grad_();
  const torch::Tensor sample = BernoulliCode{logits}.Sample(1);
  EXPECT_TRUE(((sample == 0) | (sample == 1)).all().item<bool>());
  EXPECT_NEAR(sample.mean().item<double>(), 0.3, 0.015);
  sample.sum().backward();
  EXPECT_GT(logits.grad().mean().item<double>(), 0.1);
}

TEST(DcdBatches, SampleOfStudentsStillCoversEveryExercise) {
  const DataSet data = Simulate({.students = 400, .answers_per_student = 20}).ToDataSet();
  std::set<int> exercises;
  int students = 0;
  for (const StudentBatch& batch :
       DealBatches(data.scores, data.exercises.size(), {.max_students = 5}, 0)) {
    students += batch.training.row_count();
    for (const Entry& entry : batch.training.entries) exercises.insert(entry.column);
    for (const Entry& entry : batch.validation.entries) exercises.insert(entry.column);
  }
  EXPECT_EQ(exercises.size(), data.exercises.size());
  EXPECT_LT(students, 100);
}

class DcdTraining : public ::testing::TestWithParam<Device> {};

TEST_P(DcdTraining, PredictsHeldOutAnswersAndFollowsItsLabels) {
  if (GetParam() == Device::kCuda && ResolveDevice(Device::kAuto) != Device::kCuda) {
    GTEST_SKIP() << "no GPU";
  }
  const DataSet data = Simulate({.students = 600,
                                 .exercises = 60,
                                 .concepts = 4,
                                 .answers_per_student = 40,
                                 .label_share = 0.5})
                           .ToDataSet();
  const DcdSolution solution = TrainDcd({data.scores, data.tree, data.labels, {}, GetParam()});
  double rate = 0;
  for (const Entry& entry : data.scores.entries) rate += entry.value;
  rate /= static_cast<double>(data.scores.entries.size());
  const double constant_loss = -rate * std::log(rate) - (1 - rate) * std::log(1 - rate);
  EXPECT_LT(solution.validation_loss, constant_loss - 0.05);
  for (int exercise = 0; exercise < data.exercises.size(); ++exercise) {
    for (const int leaf : data.labels[exercise].given) {
      EXPECT_GT(solution.relevance(exercise, leaf), 0.5);
    }
  }
}

INSTANTIATE_TEST_SUITE_P(On, DcdTraining, ::testing::Values(Device::kCpu, Device::kCuda),
                         [](const auto& each) {
                           return each.param == Device::kCpu ? "Cpu" : "Cuda";
                         });

}  // namespace
}  // namespace cogd
