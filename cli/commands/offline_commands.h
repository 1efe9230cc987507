#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <absl/status/status.h>

#include "cli/commands/exams.h"
#include "cli/commands/offline_training.h"
#include "cli/files/course_files.h"
#include "cli/output/table_writer.h"
#include "model/evaluation/folds.h"
#include "model/evaluation/live_replay.h"
#include "model/evaluation/simulation.h"
#include "model/recipe/recipe.h"

// The subcommands that work on files, without a server.
namespace cogd {

struct FitOptions {
  CourseFiles files;
  std::string pairs_path;
  std::string out_folder;
  bool without_proficiency = false;
  ScaleFlags scale;
  std::string groups_path;  // If it is set, there are two groups to compare.
  std::vector<std::string> group_ids;
  OfflineOptions trainer;
  Format format = Format::kTable;
};

absl::Status Fit(const FitOptions& options);

struct EvaluateOptions {
  CourseFiles files;
  std::string true_proficiency_path;
  std::string out_folder;  // If empty, the folds are not kept.
  std::vector<std::string> models = {std::string(kDefaultModel)};
  std::vector<std::string> ablations;
  std::vector<double> label_shares = {1};
  int folds = kFoldCount;  // How many of them to run.
  bool shuffles_order = false;
  bool is_forward = false;
  std::string test_students_path;  // If empty, each fold holds out a fifth of the students.
  bool is_live = false;
  LiveReplayOptions live;
  bool is_adaptive = false;
  std::vector<int> lengths;  // Of adaptive tests. If empty, some that suit the data are used.
  OfflineOptions trainer;    // Without a model or an ablation.
  Format format = Format::kTable;
};

absl::Status Evaluate(const EvaluateOptions& options);
absl::Status EvaluateForward(const EvaluateOptions& options);
absl::Status EvaluateLive(const EvaluateOptions& options);
absl::Status EvaluateAdaptive(const EvaluateOptions& options);

absl::Status DownloadEncoderTo(const std::string& name, const std::string& folder);

struct EmbedOptions {
  CourseFiles files;  // Only the exercises.
  std::string encoder_folder;
  std::string device = "auto";
  Format format = Format::kTable;
};

absl::Status PrintEmbeddings(const EmbedOptions& options);

// With `until`, each student who learns stops in the ten days before that time.
absl::Status WriteSimulation(const SimulationOptions& options, AsOf until,
                             const std::string& out_folder);

}  // namespace cogd
