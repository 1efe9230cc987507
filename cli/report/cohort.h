#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include <Eigen/Core>

#include "cogd/report/v1/report.pb.h"
#include "model/course/concept_tree.h"
#include "model/student/diagnosis.h"

namespace cogd {

// Gathers the diagnoses of any number of students, in memory that depends only on the tree.
class Cohort {
 public:
  static constexpr int kMaxNamedStudents = 40;

  // `tree` must outlive this.
  explicit Cohort(const ConceptTree& tree);

  // Both lists are by node.
  void Add(const std::string& student_id, std::span<const Proficiency> diagnosis,
           const std::vector<bool>& is_mastered);

  int64_t size() const { return size_; }
  // Its rows are the students of a small class, or else about ten bands of a similar size.
  report::v1::Cohort Describe() const;

 private:
  // One student, or the sums of several of a similar overall proficiency. Lists are by node.
  struct Band {
    std::string student_id;
    int64_t size = 0;
    double overall = 0;  // The mean over the leaves.
    Eigen::VectorXd proficiency;
    Eigen::VectorXi answered;
    Eigen::VectorXi mastered;

    void Add(const Band& part);
  };

  std::vector<Band> StrongestFirst() const;
  void DescribeBand(const Band& band, report::v1::Cohort::Row& row) const;

  const ConceptTree* tree_;
  int64_t size_ = 0;
  Eigen::MatrixXi histograms_;  // [steps of proficiency, nodes]
  std::vector<Band> steps_;     // By step of overall proficiency.
  std::vector<Band> first_students_;
};

}  // namespace cogd
