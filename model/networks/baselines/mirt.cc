#include "model/networks/baselines/baseline.h"

namespace cogd {
namespace {

constexpr int kDimensions = 8;

// Multidimensional item response theory (Reckase, 2009):  logit = a · θ - b,  with a > 0.
class Mirt : public Baseline {
 public:
  Mirt(const BaselineCourse& course, Parameters& parameters)
      : ability_(parameters.AddTable({course.students, kDimensions})),
        log_discrimination_(parameters.AddTable({course.exercises, kDimensions}, -1)),
        difficulty_(parameters.AddTable({course.exercises})) {}

  torch::Tensor Logits(const torch::Tensor& students,
                       const torch::Tensor& exercises) const override {
    return (log_discrimination_.Rows(exercises).exp() * ability_.Rows(students)).sum(1) -
           difficulty_.Rows(exercises);
  }

  torch::Tensor Proficiency() const override {
    const torch::Tensor typical_discrimination = log_discrimination_.Values().exp().mean(0);
    return (ability_.Values().mv(typical_discrimination) - difficulty_.Values().mean())
        .sigmoid()
        .unsqueeze(1);
  }

 private:
  Table ability_;
  Table log_discrimination_;
  Table difficulty_;
};

}  // namespace

std::unique_ptr<Baseline> MakeMirt(const BaselineCourse& course, Parameters& parameters) {
  return std::make_unique<Mirt>(course, parameters);
}

}  // namespace cogd
