#pragma once

#include <filesystem>
#include <optional>
#include <utility>

#include <absl/status/statusor.h>

#include "cli/commands/offline_commands.h"
#include "cogd/report/v1/report.pb.h"
#include "queries/exams.h"

// What `fit` writes about overall scores and the evidence for them.
namespace cogd {

struct ExamChoices {
  ReportingScale reporting;
  std::optional<std::pair<NamedGroup, NamedGroup>> groups;  // The reference, and the focal one.
};

// Checks the flags, so that a mistake shows before the training.
absl::StatusOr<ExamChoices> ReadExamChoices(const FitOptions& options);

// `model` was trained on `data`. Returns what the report shows of it.
absl::StatusOr<report::v1::CourseReport> WriteExamFiles(const std::filesystem::path& folder,
                                                        const Model& model, const DataSet& data,
                                                        const ExamChoices& choices);

}  // namespace cogd
