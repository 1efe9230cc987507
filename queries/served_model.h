#pragma once

#include <optional>

#include "model/course/attempt_policy.h"
#include "model/course/reporting_scale.h"
#include "model/parameters/model.h"
#include "model/student/student.h"

// queries/ answers questions from a model and students' attempts, for a server and for `cogd fit`
// alike. Attempts always come earliest first. The caller sets a reply's version and watermark.
namespace cogd {

// A model, with the course's settings that bear on its answers.
struct ServedModel {
  const Model* model;
  AttemptPolicy attempt_policy;  // The one that it was trained under.
  double mastery_threshold = kDefaultMasteryThreshold;
  std::optional<double> new_exercise_share;   // Empty unless the course has set one.
  const ReportingScale* reporting = nullptr;  // Null for the default.

  StudentOptions student_options() const { return {attempt_policy, mastery_threshold}; }
};

}  // namespace cogd
