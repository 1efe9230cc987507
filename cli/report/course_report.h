#pragma once

#include <string>

#include "cli/report/class_summary.h"
#include "cli/report/exam_sections.h"
#include "model/labelling/review.h"
#include "model/parameters/training_record.h"

namespace cogd {

// For whoever runs a course: its students as a whole, its labels and its model.
struct CourseReport {
  std::string title;
  ConceptTree tree;
  ClassSummary students;
  CourseCoverage coverage;
  TrainingRecord record;
  std::vector<std::string> notices;  // Of the model.
  ExamEvidence exam;
};

// Its size does not grow with the number of students or responses.
std::string ToHtml(const CourseReport& report);

}  // namespace cogd
