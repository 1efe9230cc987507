#include "model/networks/baselines/baseline.h"

namespace cogd {
namespace {

constexpr int kEmbeddingSize = 10;
constexpr int kHiddenUnits = 16;

// Knowledge-sensed cognitive diagnosis (Ma et al., 2022). Proficiency and difficulty come from
// factors, as in KaNCD. Each of an exercise's concepts then gives a chance of its own,
//   σ(w · (σ(U [proficiency; concept]) - σ(V [difficulty; concept]))),
// and the prediction is their mean.
class Kscd : public Baseline {
 public:
  Kscd(const BaselineCourse& course, Parameters& parameters)
      : students_(parameters.AddTable({course.students, kEmbeddingSize})),
        exercises_(parameters.AddTable({course.exercises, kEmbeddingSize})),
        concepts_(parameters.AddShared(torch::rand({kEmbeddingSize, course.concepts}) / 2)),
        student_side_(course, parameters),
        exercise_side_(course, parameters),
        output_weight_(parameters.AddShared(torch::randn({kHiddenUnits}))),
        output_bias_(parameters.AddShared(torch::zeros({1}))) {
    const auto most_labels = course.q_matrix.sum(1).max().item<int64_t>();
    std::tie(label_shares_, labels_) = course.q_matrix.topk(most_labels, /*dim=*/1);
    label_shares_ /= label_shares_.sum(1, /*keepdim=*/true);
  }

  torch::Tensor Logits(const torch::Tensor& students,
                       const torch::Tensor& exercises) const override {
    const torch::Tensor labels = labels_.index_select(0, exercises);
    const torch::Tensor gaps = student_side_(students_.Rows(students), concepts_, labels) -
                               exercise_side_(exercises_.Rows(exercises), concepts_, labels);
    const torch::Tensor chances = (gaps.matmul(output_weight_.abs()) + output_bias_).sigmoid();
    return (chances * label_shares_.index_select(0, exercises)).sum(1).logit(/*eps=*/1e-6);
  }

  torch::Tensor Proficiency() const override { return students_.Values().mm(concepts_).sigmoid(); }

 private:
  // U or V.
  struct Side {
    Side(const BaselineCourse& course, Parameters& parameters)
        : level_weight(parameters.AddShared(torch::randn({course.concepts, kHiddenUnits}))),
          concept_weight(parameters.AddShared(torch::randn({kEmbeddingSize, kHiddenUnits}) / 4)) {}

    // factors: [answers, factors]; labels: [answers, labels]. Returns [answers, labels, hidden].
    torch::Tensor operator()(const torch::Tensor& factors, const torch::Tensor& concepts,
                             const torch::Tensor& labels) const {
      const torch::Tensor levels = factors.mm(concepts).sigmoid() - 0.5;
      const torch::Tensor of_levels = levels.mm(level_weight.abs() * 2 / concepts.size(1));
      const torch::Tensor of_concepts =
          concepts.t().mm(concept_weight).index_select(0, labels.flatten());
      return (of_levels.unsqueeze(1) + of_concepts.unflatten(0, labels.sizes())).sigmoid();
    }

    torch::Tensor level_weight;
    torch::Tensor concept_weight;
  };

  Table students_;
  Table exercises_;
  torch::Tensor concepts_;
  Side student_side_;
  Side exercise_side_;
  torch::Tensor output_weight_;
  torch::Tensor output_bias_;
  // [exercises, most labels of one]. Where an exercise has fewer, the shares are 0.
  torch::Tensor labels_;
  torch::Tensor label_shares_;
};

}  // namespace

std::unique_ptr<Baseline> MakeKscd(const BaselineCourse& course, Parameters& parameters) {
  return std::make_unique<Kscd>(course, parameters);
}

}  // namespace cogd
