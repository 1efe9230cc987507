#include "cli/report/cohort.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <ranges>
#include <utility>

namespace cogd {
namespace {

constexpr int kSteps = 200;
constexpr int kBands = 10;

int StepOf(double proficiency) {
  return std::min(static_cast<int>(proficiency * kSteps), kSteps - 1);
}

double Quantile(const Eigen::VectorXi& histogram, double share) {
  const double wanted = share * histogram.sum();
  int step = 0;
  for (int below = histogram(0); below < wanted; below += histogram(step)) ++step;
  return (step + 0.5) / kSteps;
}

// More digits would only make the file larger.
double ShortMean(double sum, int64_t count) {
  return std::round(1e4 * sum / static_cast<double>(count)) / 1e4;
}

}  // namespace

void Cohort::Band::Add(const Band& part) {
  if (part.size == 0) return;
  if (size == 0) {
    *this = part;
    student_id.clear();
    return;
  }
  size += part.size;
  proficiency += part.proficiency;
  answered += part.answered;
  mastered += part.mastered;
}

Cohort::Cohort(const ConceptTree& tree)
    : tree_(&tree), histograms_(Eigen::MatrixXi::Zero(kSteps, tree.node_count())), steps_(kSteps) {}

void Cohort::Add(const std::string& student_id, std::span<const Proficiency> diagnosis,
                 const std::vector<bool>& is_mastered) {
  const int nodes = tree_->node_count();
  Band student{
      student_id, 1, 0, Eigen::VectorXd(nodes), Eigen::VectorXi(nodes), Eigen::VectorXi(nodes)};
  for (int node = 0; node < nodes; ++node) {
    student.proficiency(node) = diagnosis[node].expected;
    student.answered(node) = diagnosis[node].answers > 0 ? 1 : 0;
    student.mastered(node) = is_mastered[node] ? 1 : 0;
    ++histograms_(StepOf(diagnosis[node].expected), node);
  }
  student.overall = student.proficiency(tree_->leaf_nodes()).mean();
  steps_[StepOf(student.overall)].Add(student);
  if (++size_ <= kMaxNamedStudents) first_students_.push_back(std::move(student));
}

std::vector<Cohort::Band> Cohort::StrongestFirst() const {
  if (size_ <= kMaxNamedStudents) {
    std::vector<Band> students = first_students_;
    std::ranges::stable_sort(students, std::greater(), &Band::overall);
    return students;
  }
  std::vector<Band> bands(kBands);
  int64_t stronger = 0;
  for (const Band& step : std::views::reverse(steps_)) {
    if (step.size == 0) continue;
    bands[(stronger + step.size / 2) * kBands / size_].Add(step);
    stronger += step.size;
  }
  std::erase_if(bands, [](const Band& band) { return band.size == 0; });
  return bands;
}

void Cohort::DescribeBand(const Band& band, report::v1::Cohort::Row& row) const {
  row.set_size(band.size);
  row.mutable_student()->set_student_id(band.student_id);
  for (int node = 0; node < tree_->node_count(); ++node) {
    v1::ConceptProficiency& entry = *row.mutable_student()->add_concepts();
    entry.set_concept_id(tree_->concepts()[node].id);
    entry.set_proficiency(ShortMean(band.proficiency(node), band.size));
    entry.set_answers(band.answered(node));
    if (band.mastered(node) == band.size) entry.set_state(v1::CONCEPT_STATE_MASTERED);
  }
}

report::v1::Cohort Cohort::Describe() const {
  report::v1::Cohort message;
  message.set_size(size_);
  if (size_ == 0) return message;
  Band all;
  for (const Band& band : StrongestFirst()) {
    DescribeBand(band, *message.add_rows());
    all.Add(band);
  }
  for (int node = 0; node < tree_->node_count(); ++node) {
    report::v1::Cohort::Spread& spread = *message.add_concepts();
    spread.set_concept_id(tree_->concepts()[node].id);
    spread.set_mean(ShortMean(all.proficiency(node), size_));
    spread.set_lower(Quantile(histograms_.col(node), 0.05));
    spread.set_upper(Quantile(histograms_.col(node), 0.95));
    spread.set_mastered_share(ShortMean(all.mastered(node), size_));
    spread.set_answered_count(all.answered(node));
  }
  return message;
}

}  // namespace cogd
