#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include <absl/status/status.h>

#include "cli/report/class_summary.h"
#include "model/labelling/review.h"
#include "model/parameters/training_record.h"
#include "model/student/history.h"

namespace cogd {

// A student's proficiency over time, in a few concepts.
struct ReportHistory {
  std::vector<int> nodes;
  std::vector<HistoryPoint> points;  // Each diagnosis has an entry for each of `nodes`.
  double mastery_threshold = kDefaultMasteryThreshold;
};

// Chooses the leaves whose history a report draws: the few on which the student has most answers.
std::vector<int> NodesToTrace(const ConceptTree& tree, std::span<const Proficiency> student);

struct ReportContent {
  std::string title;
  ConceptTree tree;
  ClassSummary students;
  std::vector<Proficiency> student;  // By node. It is empty in a report on the whole course.
  CourseCoverage coverage;
  TrainingRecord record;
  ReportHistory history;
};

// Writes one HTML file, which has no script and loads nothing. Its size does not grow with the
// number of students or responses.
absl::Status WriteReport(const std::filesystem::path& path, const ReportContent& content);

}  // namespace cogd
