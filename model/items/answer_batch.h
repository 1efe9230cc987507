#pragma once

#include <vector>

#include "model/items/quadratic.h"
#include "model/items/response_curve.h"
#include "model/items/site.h"

namespace cogd {

// Answers and their exercises' parameters in arrays, on which training uses vector instructions.
class AnswerBatch {
 public:
  // What each answer says about its exercise's b and a.
  struct Evidence {
    ScoreTerms<Eigen::ArrayXf> terms;  // By the logit's mean.
    Eigen::ArrayXf by_a;               // That mean's slope by a. By b it is -1.
    Eigen::ArrayXf losses;             // Minus the log-likelihoods, if they were asked for.

    void AddTo(Quadratic<2>& sum, Eigen::Index answer) const {
      sum.Add(terms.slope(answer), terms.information(answer), {-1, by_a(answer)});
    }
  };

  explicit AnswerBatch(Eigen::Index count)
      : scores(count), a(count), b(count), b_variance(count), scorings_(count) {}

  // `curve` must outlive this.
  void Set(Eigen::Index answer, const ResponseCurve& curve, float score) {
    scores(answer) = score;
    a(answer) = static_cast<float>(curve.discrimination);
    b(answer) = static_cast<float>(curve.difficulty);
    b_variance(answer) = static_cast<float>(curve.difficulty_variance);
    scorings_[answer] = curve.scoring();
  }

  // Both take the means and the variances of the abilities r · θ.
  BasicSite<Eigen::ArrayXf> Sites(const Eigen::ArrayXf& means,
                                  const Eigen::ArrayXf& variances) const {
    return SiteFrom(a, b, Kappa(b_variance), means, variances,
                    [&](const Eigen::ArrayXf& logits, const Eigen::ArrayXf& spreads) {
                      return TermsOfEach(scorings_, Moderate(logits, spreads), scores);
                    });
  }

  // Here each ability must be as the student's other answers tell it.
  Evidence Weigh(const Eigen::ArrayXf& means, const Eigen::ArrayXf& variances,
                 bool with_losses) const {
    const Eigen::ArrayXf logits = a * means - b;
    const Eigen::ArrayXf kappa = Kappa(a * a * variances + b_variance);
    Evidence evidence{.by_a = SlopeByWeight(logits, kappa, means, a * variances)};
    evidence.terms =
        TermsOfEach(scorings_, Moderate(kappa * logits, Eigen::ArrayXf::Zero(a.size())), scores,
                    with_losses ? &evidence.losses : nullptr);
    evidence.terms.slope *= kappa;
    evidence.terms.information *= kappa.square();
    return evidence;
  }

  Eigen::ArrayXf scores;
  Eigen::ArrayXf a;
  Eigen::ArrayXf b;
  Eigen::ArrayXf b_variance;

 private:
  std::vector<Scoring> scorings_;
};

}  // namespace cogd
