#include "model/networks/baselines/baseline.h"

namespace cogd {
namespace {

// Two-parameter item response theory (Birnbaum, 1968):  logit = a θ - b,  with a > 0.
class Irt : public Baseline {
 public:
  Irt(const BaselineCourse& course, Parameters& parameters)
      : ability_(parameters.AddTable({course.students})),
        log_discrimination_(parameters.AddTable({course.exercises})),
        difficulty_(parameters.AddTable({course.exercises})) {}

  torch::Tensor Logits(const torch::Tensor& students,
                       const torch::Tensor& exercises) const override {
    return log_discrimination_.Rows(exercises).exp() * ability_.Rows(students) -
           difficulty_.Rows(exercises);
  }

  torch::Tensor Proficiency() const override {
    const torch::Tensor typical_discrimination = log_discrimination_.Values().mean().exp();
    return (typical_discrimination * ability_.Values() - difficulty_.Values().mean())
        .sigmoid()
        .unsqueeze(1);
  }

 private:
  Table ability_;
  Table log_discrimination_;
  Table difficulty_;
};

}  // namespace

std::unique_ptr<Baseline> MakeIrt(const BaselineCourse& course, Parameters& parameters) {
  return std::make_unique<Irt>(course, parameters);
}

}  // namespace cogd
