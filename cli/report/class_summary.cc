#include "cli/report/class_summary.h"

#include <algorithm>
#include <functional>
#include <ranges>
#include <utility>

namespace cogd {
namespace {

constexpr int kSteps = 200;
constexpr int kGroups = 10;

int StepOf(double proficiency) {
  return std::min(static_cast<int>(proficiency * kSteps), kSteps - 1);
}

double Quantile(const Eigen::VectorXi& histogram, double share) {
  const double wanted = share * histogram.sum();
  int step = 0;
  for (int below = histogram(0); below < wanted; below += histogram(step)) ++step;
  return (step + 0.5) / kSteps;
}

void Merge(const ClassSummary::Group& part, ClassSummary::Group& sum) {
  if (sum.size == 0) sum.proficiency.setZero(part.proficiency.size());
  sum.size += part.size;
  sum.overall += part.overall;
  sum.proficiency += part.proficiency;
}

}  // namespace

ClassSummary::ClassSummary(const ConceptTree& tree)
    : leaf_nodes_(tree.leaf_nodes()),
      sums_(tree.node_count()),
      histograms_(Eigen::MatrixXi::Zero(kSteps, tree.node_count())),
      steps_(kSteps) {}

void ClassSummary::Add(const std::string& student_id, std::span<const Proficiency> diagnosis,
                       const std::vector<bool>& is_mastered) {
  Group student{.student_id = student_id, .size = 1, .proficiency = Eigen::VectorXd(sums_.size())};
  for (int node = 0; node < std::ssize(sums_); ++node) {
    const Proficiency& own = diagnosis[node];
    student.proficiency(node) = own.expected;
    sums_[node].expected += own.expected;
    sums_[node].mastery_probability += is_mastered[node] ? 1 : 0;
    sums_[node].answers += own.answers > 0 ? 1 : 0;
    ++histograms_(StepOf(own.expected), node);
  }
  student.overall = student.proficiency(leaf_nodes_).mean();
  Merge(student, steps_[StepOf(student.overall)]);
  if (++size_ <= kMaxNamedStudents) first_students_.push_back(std::move(student));
}

std::vector<Proficiency> ClassSummary::Overview() const {
  std::vector<Proficiency> overview = sums_;
  const auto students = static_cast<double>(std::max<int64_t>(size_, 1));
  for (int node = 0; node < std::ssize(overview); ++node) {
    overview[node].expected /= students;
    overview[node].mastery_probability /= students;
    overview[node].lower = Quantile(histograms_.col(node), 0.05);
    overview[node].upper = Quantile(histograms_.col(node), 0.95);
  }
  return overview;
}

std::vector<ClassSummary::Group> ClassSummary::Groups() const {
  if (size_ <= kMaxNamedStudents) {
    std::vector<Group> students = first_students_;
    std::ranges::stable_sort(students, std::greater(), &Group::overall);
    return students;
  }
  std::vector<Group> groups(kGroups);
  int64_t stronger = 0;
  for (const Group& step : std::views::reverse(steps_)) {
    if (step.size == 0) continue;
    Merge(step, groups[(stronger + step.size / 2) * kGroups / size_]);
    stronger += step.size;
  }
  std::erase_if(groups, [](const Group& group) { return group.size == 0; });
  for (Group& group : groups) {
    group.overall /= static_cast<double>(group.size);
    group.proficiency /= static_cast<double>(group.size);
  }
  return groups;
}

}  // namespace cogd
