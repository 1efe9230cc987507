#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <Eigen/Core>

#include "model/course/concept_tree.h"
#include "model/course/data_set.h"
#include "model/course/labels.h"

namespace cogd {

struct SimulationOptions {
  int students = 1000;
  int exercises = 300;
  int concepts = 12;  // Leaves; three make a chapter.
  // On average. With as many as there are exercises, the course is one test that everybody takes.
  int answers_per_student = 60;
  double label_share = 0.1;       // Every concept gets one label, even if that is more.
  int concepts_per_exercise = 1;  // At most; each number from 1 up is as common.
  uint64_t seed = 0;
};

struct SimulatedResponse {
  int student;
  int exercise;
  bool is_right;
};

// A synthetic course with its ground truth. Students practise by topic, in short sittings.
struct SimulatedCourse {
  // True proficiency is kept for the first students only, since it soon outgrows the answers.
  static constexpr int kMaxTrueStudents = 10000;

  ConceptTree tree;
  std::vector<std::string> student_ids;
  std::vector<std::string> exercise_ids;
  std::vector<SimulatedResponse> responses;  // In the order answered.
  LabelsByExercise given_labels;

  LabelsByExercise true_labels;
  Eigen::MatrixXd true_proficiency;  // Students by leaves: the score on the typical exercise.

  DataSet ToDataSet() const;
};

// Throws std::invalid_argument for options that cannot be met.
SimulatedCourse Simulate(const SimulationOptions& options);

}  // namespace cogd
