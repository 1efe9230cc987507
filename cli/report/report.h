#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include <absl/status/status.h>

#include "cli/report/class_summary.h"
#include "model/labelling/review.h"
#include "model/parameters/training_record.h"

namespace cogd {

struct ReportContent {
  std::string title;
  ConceptTree tree;
  ClassSummary students;
  std::vector<Proficiency> student;  // By node. If it is there, the report is on one student.
  CourseCoverage coverage;
  TrainingRecord record;
};

// One HTML file, which has no script and loads nothing. Its size depends on the tree alone.
absl::Status WriteReport(const std::filesystem::path& path, const ReportContent& content);

}  // namespace cogd
