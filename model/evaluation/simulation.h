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
  // This is an average. If it equals `exercises`, and students do not learn, all take one fixed
  // test.
  int answers_per_student = 60;
  double label_share = 0.1;       // Every concept gets one label, even if that is more.
  int concepts_per_exercise = 1;  // The most; each number from 1 up is equally common.
  uint64_t seed = 0;
  // Whether students learn and forget. Their answers then have times, and may repeat an exercise.
  bool has_learning = false;
};

struct SimulatedResponse {
  int student;
  int exercise;
  bool is_right;
  ResponseTime time;
};

// A student's true proficiency at one time, after any answer at that time.
struct PathPoint {
  int student;
  int64_t unix_micros;
  std::vector<double> proficiency;  // By leaf.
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
  // Students by leaves: the expected score on the typical exercise, as of the last response.
  Eigen::MatrixXd true_proficiency;

  // Only students who learn have these two.
  std::vector<PathPoint> true_path;  // Just before and after each sitting in `responses`.
  std::vector<SimulatedResponse> next_sittings;  // One more for each student.

  DataSet ToDataSet(AttemptPolicy policy = AttemptPolicy::kFirst) const;
};

// Throws std::invalid_argument for options that cannot be met.
SimulatedCourse Simulate(const SimulationOptions& options);

}  // namespace cogd
