#include "model/networks/baselines/baseline.h"
#include "model/networks/baselines/monotone_network.h"

namespace cogd {
namespace {

constexpr int kFactors = 10;

// NCDM with knowledge association (Wang et al., 2022). Proficiency and difficulty in a concept are
// weighted products of the student's or exercise's factors with the concept's.
class Kancd : public Baseline {
 public:
  Kancd(const BaselineCourse& course, Parameters& parameters)
      : q_matrix_(course.q_matrix),
        students_(parameters.AddTable({course.students, kFactors})),
        exercises_(parameters.AddTable({course.exercises, kFactors})),
        concepts_(parameters.AddShared(torch::rand({kFactors, course.concepts}) / 2)),
        difficulty_weights_(parameters.AddShared(torch::ones({kFactors, 1}))),
        discrimination_(parameters.AddTable({course.exercises, 1})),
        network_(course.concepts, parameters) {}

  torch::Tensor Logits(const torch::Tensor& students,
                       const torch::Tensor& exercises) const override {
    return network_(q_matrix_.index_select(0, exercises),
                    students_.Rows(students).mm(concepts_).sigmoid() -
                        exercises_.Rows(exercises).mm(difficulty_weights_ * concepts_).sigmoid(),
                    discrimination_.Rows(exercises).sigmoid());
  }

  torch::Tensor Proficiency() const override { return students_.Values().mm(concepts_).sigmoid(); }

 private:
  torch::Tensor q_matrix_;
  Table students_;
  Table exercises_;
  torch::Tensor concepts_;
  torch::Tensor difficulty_weights_;
  Table discrimination_;
  MonotoneNetwork network_;
};

}  // namespace

std::unique_ptr<Baseline> MakeKancd(const BaselineCourse& course, Parameters& parameters) {
  return std::make_unique<Kancd>(course, parameters);
}

}  // namespace cogd
