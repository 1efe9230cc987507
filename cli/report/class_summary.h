#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include <Eigen/Core>

#include "model/course/concept_tree.h"
#include "model/student/diagnosis.h"

namespace cogd {

// Gathers the diagnoses of any number of students, in memory that depends only on the tree.
class ClassSummary {
 public:
  static constexpr int kMaxNamedStudents = 40;

  // One student, or several of a similar overall proficiency.
  struct Group {
    std::string student_id;  // Empty for several.
    int64_t size = 0;
    double overall = 0;           // The mean over the leaves.
    Eigen::VectorXd proficiency;  // By node.
  };

  explicit ClassSummary(const ConceptTree& tree);

  // Both lists are by node.
  void Add(const std::string& student_id, std::span<const Proficiency> diagnosis,
           const std::vector<bool>& is_mastered);

  int64_t size() const { return size_; }
  // By node: the mean, the range of the middle 90% of students, the share who have
  // mastered it, and how many have answers on it.
  std::vector<Proficiency> Overview() const;
  // Strongest first: each student of a small class, or else about ten groups of a similar size.
  std::vector<Group> Groups() const;

 private:
  std::vector<int> leaf_nodes_;
  int64_t size_ = 0;
  std::vector<Proficiency> sums_;  // By node.
  Eigen::MatrixXi histograms_;     // [steps of proficiency, nodes]
  std::vector<Group> steps_;       // Sums, by step of overall proficiency.
  std::vector<Group> first_students_;
};

}  // namespace cogd
