#include "model/networks/baselines/baseline.h"

namespace cogd {
namespace {

// DINA (de la Torre, 2009). A student who has mastered all of an exercise's concepts is right
// unless they slip, and any other only by guessing. Masteries are independent chances.
class Dina : public Baseline {
 public:
  Dina(const BaselineCourse& course, Parameters& parameters)
      : q_matrix_(course.q_matrix),
        mastery_(parameters.AddTable({course.students, course.concepts}, 1)),
        guess_(parameters.AddTable({course.exercises}, -1)),
        slip_(parameters.AddTable({course.exercises}, -2)) {}

  torch::Tensor Logits(const torch::Tensor& students,
                       const torch::Tensor& exercises) const override {
    const torch::Tensor log_mastery = torch::log_sigmoid(mastery_.Values());
    const torch::Tensor has_all =
        (log_mastery.index_select(0, students) * q_matrix_.index_select(0, exercises)).sum(1).exp();
    const torch::Tensor if_master = 1 - slip_.Rows(exercises).sigmoid();
    // As a share of a master's chance, so that mastery never hurts.
    const torch::Tensor guess = guess_.Rows(exercises).sigmoid();
    return (if_master * (guess + has_all * (1 - guess))).logit(/*eps=*/1e-6);
  }

  torch::Tensor Proficiency() const override { return mastery_.Values().sigmoid(); }

 private:
  torch::Tensor q_matrix_;
  Table mastery_;
  Table guess_;
  Table slip_;
};

}  // namespace

std::unique_ptr<Baseline> MakeDina(const BaselineCourse& course, Parameters& parameters) {
  return std::make_unique<Dina>(course, parameters);
}

}  // namespace cogd
