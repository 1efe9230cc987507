#include "model/networks/baselines/baseline.h"

namespace cogd {
namespace {

constexpr int kFactors = 8;

// Probabilistic matrix factorisation (Salakhutdinov and Mnih, 2007), with a logistic link and a
// bias for each student and exercise:  logit = u · v + biases.
class Pmf : public Baseline {
 public:
  Pmf(const BaselineCourse& course, Parameters& parameters)
      : student_factors_(parameters.AddTable({course.students, kFactors})),
        exercise_factors_(parameters.AddTable({course.exercises, kFactors})),
        student_bias_(parameters.AddTable({course.students})),
        exercise_bias_(parameters.AddTable({course.exercises})) {}

  torch::Tensor Logits(const torch::Tensor& students,
                       const torch::Tensor& exercises) const override {
    return (student_factors_.Rows(students) * exercise_factors_.Rows(exercises)).sum(1) +
           student_bias_.Rows(students) + exercise_bias_.Rows(exercises);
  }

  torch::Tensor Proficiency() const override {
    return (student_factors_.Values().mv(exercise_factors_.Values().mean(0)) +
            student_bias_.Values() + exercise_bias_.Values().mean())
        .sigmoid()
        .unsqueeze(1);
  }

 private:
  Table student_factors_;
  Table exercise_factors_;
  Table student_bias_;
  Table exercise_bias_;
};

}  // namespace

std::unique_ptr<Baseline> MakePmf(const BaselineCourse& course, Parameters& parameters) {
  return std::make_unique<Pmf>(course, parameters);
}

}  // namespace cogd
