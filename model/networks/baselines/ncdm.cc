#include "model/networks/baselines/baseline.h"
#include "model/networks/baselines/monotone_network.h"

namespace cogd {
namespace {

// Neural cognitive diagnosis (Wang et al., 2020):
//   logit = network(q ∘ (proficiency - difficulty) × discrimination).
class Ncdm : public Baseline {
 public:
  Ncdm(const BaselineCourse& course, Parameters& parameters)
      : q_matrix_(course.q_matrix),
        proficiency_(parameters.AddTable({course.students, course.concepts})),
        difficulty_(parameters.AddTable({course.exercises, course.concepts})),
        discrimination_(parameters.AddTable({course.exercises, 1})),
        network_(course.concepts, parameters) {}

  torch::Tensor Logits(const torch::Tensor& students,
                       const torch::Tensor& exercises) const override {
    return network_(q_matrix_.index_select(0, exercises),
                    proficiency_.Rows(students).sigmoid() - difficulty_.Rows(exercises).sigmoid(),
                    discrimination_.Rows(exercises).sigmoid());
  }

  torch::Tensor Proficiency() const override { return proficiency_.Values().sigmoid(); }

 private:
  torch::Tensor q_matrix_;
  Table proficiency_;
  Table difficulty_;
  Table discrimination_;
  MonotoneNetwork network_;
};

}  // namespace

std::unique_ptr<Baseline> MakeNcdm(const BaselineCourse& course, Parameters& parameters) {
  return std::make_unique<Ncdm>(course, parameters);
}

}  // namespace cogd
