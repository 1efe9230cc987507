#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <absl/status/status.h>

#include "cli/table_writer.h"
#include "model/evaluation/folds.h"
#include "model/recipe.h"
#include "model/simulation.h"
#include "server/trainer.h"

// The subcommands. Results go to standard output, and progress to standard error.
namespace cogd {

inline constexpr const char* kDefaultAddress = "127.0.0.1:50051";
inline constexpr const char* kDefaultMetricsAddress = "127.0.0.1:9464";

struct ServeOptions {
  std::string address = kDefaultAddress;
  std::string metrics_address;  // Empty: for a server the default, if it is free.
  std::string data_folder = "cogd-data";
  std::string database_url;  // Empty: the embedded Postgres.
  std::string device = "auto";
  bool without_worker = false;
};

// Both run until SIGINT or SIGTERM.
absl::Status Serve(const ServeOptions& options);
absl::Status Work(const ServeOptions& options);

struct ClientOptions {
  std::string server = kDefaultAddress;
  std::string course_id;
  Format format = Format::kTable;
};

// A path is empty if the file was not given.
struct CourseFiles {
  std::string responses;
  std::string labels;
  std::string concepts;
};

absl::Status Import(const ClientOptions& options, const CourseFiles& files);
absl::Status StartTraining(const ClientOptions& options, bool wait);
// Without `student_ids`, of every student.
absl::Status PrintProficiency(const ClientOptions& options,
                              const std::vector<std::string>& student_ids);
absl::Status PrintExercises(const ClientOptions& options);
absl::Status PrintPredictions(const ClientOptions& options, const std::string& pairs_path);

struct FitOptions {
  CourseFiles files;
  std::string pairs_path;
  std::string out_folder;
  bool without_proficiency = false;
  TrainerOptions trainer;
  Format format = Format::kTable;
};

absl::Status Fit(const FitOptions& options);

struct EvaluateOptions {
  CourseFiles files;
  std::string true_proficiency_path;
  std::string out_folder;  // Empty: the folds are not kept.
  std::vector<std::string> models = {std::string(kDefaultModel)};
  std::vector<std::string> ablations;
  std::vector<double> label_shares = {1};
  int folds = kFoldCount;  // How many of them to run.
  bool shuffles_order = false;
  std::string device = "auto";
  int64_t seed = 0;
  Format format = Format::kTable;
};

absl::Status Evaluate(const EvaluateOptions& options);

absl::Status WriteSimulation(const SimulationOptions& options, const std::string& out_folder);

}  // namespace cogd
