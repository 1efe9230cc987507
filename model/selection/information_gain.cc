#include "model/selection/information_gain.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <utility>

#include "model/course/cancellation.h"

namespace cogd {
namespace {

constexpr float kMinSpread = 1e-9;  // An interval at 0 or 1 can round to no width.
// For an exercise on more concepts, adding up their links is cheaper than multiplying all pairs.
constexpr size_t kMaxPairedConcepts = 8;

// The products of pairs of a matrix's columns. Few of all pairs are needed in a large tree, so each
// is computed when it is first asked for, and kept until a pair with the same hash displaces it.
class ColumnProducts {
 public:
  explicit ColumnProducts(const Eigen::MatrixXf& matrix)
      : matrix_(&matrix),
        size_(static_cast<uint32_t>(matrix.cols())),
        squares_(matrix.colwise().squaredNorm()),
        kept_(std::min(std::bit_ceil(size_ * size_), kMaxKept)) {}

  float Square(int column) const { return squares_(column); }

  float Of(int left, int right) {
    const uint32_t pair = std::min(left, right) * size_ + std::max(left, right);
    Kept& kept = kept_[pair & (kept_.size() - 1)];
    if (kept.pair != pair) [[unlikely]] {
      ThrowIfCancelled();
      kept = {pair, matrix_->col(left).dot(matrix_->col(right))};
    }
    return kept.product;
  }

 private:
  static constexpr uint32_t kMaxKept = 1 << 16;

  struct Kept {
    uint32_t pair = std::numeric_limits<uint32_t>::max();
    float product = 0;
  };

  const Eigen::MatrixXf* matrix_;
  uint32_t size_;
  Eigen::VectorXf squares_;
  std::vector<Kept> kept_;
};

Eigen::Map<const Eigen::ArrayXf> AsArray(const std::vector<float>& values) {
  return {values.data(), std::ssize(values)};
}

}  // namespace

InformationGain::InformationGain(const Bank& bank, const Belief& belief,
                                 std::span<const Proficiency> diagnosis,
                                 std::span<const int> targets, std::span<const int> candidates)
    : bank_(&bank),
      mean_(belief.Mean().cast<float>()),
      covariance_(belief.Covariance()),
      exercises_(candidates.begin(), candidates.end()),
      logits_(candidates.size()),
      variances_(candidates.size()),
      scorings_(candidates.size()),
      reaches_(candidates.size()) {
  ScaleTargets(diagnosis, targets);
  MeasureCandidates();
}

void InformationGain::ScaleTargets(std::span<const Proficiency> diagnosis,
                                   std::span<const int> nodes) {
  float total_variance = 0;
  for (const int node : nodes) {
    ThrowIfCancelled();
    const std::vector<int>& leaves = bank_->tree().LeavesUnder(node);
    double variance = 0;
    for (const int column : leaves) {
      for (const int row : leaves) variance += covariance_(row, column);
    }
    // The interval's width stands for the deviation of proficiency.
    const float spread =
        std::max(static_cast<float>(diagnosis[node].upper - diagnosis[node].lower), kMinSpread);
    targets_.push_back(
        {&leaves, spread / std::sqrt(std::max(static_cast<float>(variance), kMinSpread))});
    total_variance += spread * spread;
  }
  for (Target& target : targets_) target.scale /= std::sqrt(total_variance);
}

void InformationGain::SumByTarget(const Eigen::Ref<const Eigen::VectorXf>& x,
                                  Eigen::Ref<Eigen::VectorXf> sums) const {
  for (int target = 0; target < sums.size(); ++target) {
    float sum = 0;
    for (const int leaf : *targets_[target].leaves) sum += x(leaf);
    sums(target) = targets_[target].scale * sum;
  }
}

void InformationGain::MeasureCandidates() {
  Eigen::MatrixXf links(std::ssize(targets_), covariance_.cols());
  for (int dimension = 0; dimension < links.cols(); ++dimension) {
    ThrowIfCancelled();
    SumByTarget(covariance_.col(dimension), links.col(dimension));
  }
  ColumnProducts overlaps(links);
  Eigen::VectorXf link(links.rows());
  const CurveTable& curves = bank_->curves();
  for (size_t i = 0; i < exercises_.size(); ++i) {
    const std::span<const Entry> relevance = curves.RelevanceOf(exercises_[i]);
    const bool is_paired = relevance.size() <= kMaxPairedConcepts;
    float mean = 0;
    float variance = 0;
    float reach = 0;
    for (size_t part = 0; part < relevance.size(); ++part) {
      const auto [dimension, weight] = relevance[part];
      mean += weight * mean_(dimension);
      variance += weight * weight * covariance_(dimension, dimension);
      reach += weight * weight * overlaps.Square(dimension);
      // Both matrices are symmetric, so each pair is visited once.
      for (const auto& [other, other_weight] : relevance.first(part)) {
        const float both = 2 * weight * other_weight;
        variance += both * covariance_(other, dimension);
        if (is_paired) reach += both * overlaps.Of(other, dimension);
      }
    }
    if (!is_paired) {
      ThrowIfCancelled();
      link.setZero();
      for (const auto& [dimension, weight] : relevance) link += weight * links.col(dimension);
      reach = link.squaredNorm();
    }
    const auto [a, b, b_variance, scoring] = curves.CurveOf(exercises_[i]);
    scorings_[i] = scoring;
    logits_[i] = a * mean - b;
    variances_[i] = a * a * variance + b_variance;
    reaches_[i] = a * a * reach;
  }
}

InformationGain::Forecast InformationGain::Forecasts() const {
  Forecast forecast{.kappa = Kappa(AsArray(variances_).max(0))};
  const Logistic<Eigen::ArrayXf> knowing = LogisticAt(forecast.kappa * AsArray(logits_));
  const Eigen::ArrayXf information = TermsOfEach(scorings_, knowing, knowing.chance).information;
  const Eigen::ArrayXf excess = (information - knowing.information).max(0);
  forecast.gain = Damped<Eigen::ArrayXf>(forecast.kappa, AsArray(variances_), excess) *
                  forecast.kappa * information * AsArray(reaches_).max(0);
  return forecast;
}

void InformationGain::Remove(int place) {
  exercises_.erase(exercises_.begin() + place);
  scorings_.erase(scorings_.begin() + place);
  for (std::vector<float>* values : {&logits_, &variances_, &reaches_}) {
    values->erase(values->begin() + place);
  }
}

Eigen::VectorXf InformationGain::Covariances(const Eigen::VectorXf& x) const {
  Eigen::VectorXf product = Eigen::VectorXf::Zero(x.size());
  for (int dimension = 0; dimension < x.size(); ++dimension) {
    if (x(dimension) != 0) product += x(dimension) * covariance_.col(dimension);
  }
  for (const Drop& drop : drops_) product -= drop.dot(x) * drop;
  return product;
}

// With d for the drop, t = S d and v = C Sᵀ t, a candidate with the slope s = a r gets
//
//   |S (C - d dᵀ) s|² = |S C s|² - 2 (d · s) (v · s) + (d · s)² |t|²
void InformationGain::Expect(int exercise) {
  const ResponseCurve& curve = (*bank_)[exercise].curve;
  Eigen::VectorXf slope = Eigen::VectorXf::Zero(covariance_.rows());
  for (const ConceptWeight& part : curve.relevance) {
    slope(part.dimension) = static_cast<float>(curve.discrimination * part.weight);
  }
  Drop drop = Covariances(slope);
  const Gaussian logit{slope.dot(mean_.head(slope.size())) - curve.difficulty,
                       slope.dot(drop) + curve.difficulty_variance};
  drop *= static_cast<float>(std::sqrt(InnovationOf(curve.scoring(), logit, 0).information));

  Eigen::VectorXf t(targets_.size());
  SumByTarget(drop, t);
  Eigen::VectorXf spread = Eigen::VectorXf::Zero(drop.size());  // Sᵀ t
  for (int target = 0; target < t.size(); ++target) {
    for (const int leaf : *targets_[target].leaves)
      spread(leaf) += targets_[target].scale * t(target);
  }
  const Eigen::VectorXf v = Covariances(spread);
  const float t_squared = t.squaredNorm();

  const CurveTable& curves = bank_->curves();
  for (size_t i = 0; i < exercises_.size(); ++i) {
    float with_drop = 0;
    float with_v = 0;
    for (const auto& [dimension, weight] : curves.RelevanceOf(exercises_[i])) {
      with_drop += weight * drop(dimension);
      with_v += weight * v(dimension);
    }
    const float a = curves.CurveOf(exercises_[i]).discrimination;
    variances_[i] -= a * a * with_drop * with_drop;
    reaches_[i] += a * a * with_drop * (with_drop * t_squared - 2 * with_v);
  }
  drops_.push_back(std::move(drop));
}

}  // namespace cogd
