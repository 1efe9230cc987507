#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <absl/status/status.h>

#include "cli/client/server_access.h"
#include "cli/files/course_files.h"
#include "cli/output/table_writer.h"
#include "model/course/response.h"

// The subcommands that diagnose through a server. For these and all other subcommands,
// results go to standard output, and progress to standard error.
namespace cogd {

struct ClientOptions {
  ServerAccess server;
  std::string course_id;
  Format format = Format::kTable;
  bool with_details = false;
};

struct TrainingChoice {
  bool wait = false;
  bool warm = false;
  bool new_scale = false;
};

absl::Status StartTraining(const ClientOptions& options, const TrainingChoice& choice);
// Without `student_ids` or a `group_id`, it prints every student. `model_version` is for
// `student_ids`.
absl::Status PrintProficiency(const ClientOptions& options,
                              const std::vector<std::string>& student_ids,
                              const std::string& group_id, AsOf at, int64_t model_version);
// A version of 0 or an empty id is left to the server, as in ListProficiencySnapshots.
absl::Status PrintSnapshots(const ClientOptions& options, int64_t model_version,
                            const std::string& student_id);
absl::Status PrintPrerequisites(const ClientOptions& options, bool contradicted_only);
absl::Status PrintExercises(const ClientOptions& options);
// Prints a file that `import --exercises` can read, without the embeddings.
absl::Status PrintExerciseRecords(const ClientOptions& options);
absl::Status PrintPredictions(const ClientOptions& options, const std::string& pairs_path,
                              const CourseFiles& files, int64_t model_version);

struct HistoryChoice {
  std::string student_id;  // It has either this or a group.
  std::string group_id;
  std::vector<std::string> concept_ids;  // Empty for all.
  int max_points = 50;
  AsOf end;
};

absl::Status PrintHistory(const ClientOptions& options, const HistoryChoice& choice);
absl::Status PrintMastered(const ClientOptions& options, const std::string& student_id, AsOf at);

struct ExplanationChoice {
  std::string student_id;
  std::string concept_id;
  int count = 5;
  AsOf at;
};

absl::Status PrintExplanation(const ClientOptions& options, const ExplanationChoice& choice);

absl::Status PrintSuggestions(const ClientOptions& options, int count,
                              const std::vector<std::string>& excluded_ids);
absl::Status PrintSuspects(const ClientOptions& options);
absl::Status PrintExerciseChecks(const ClientOptions& options, bool flagged_only);
absl::Status PrintCoverage(const ClientOptions& options);
absl::Status ExportLabels(const ClientOptions& options);

// With neither a student nor a group, the report is on the whole course.
struct ReportChoice {
  std::string student_id;
  std::string group_id;
  AsOf since;  // These two are for a group.
  AsOf at;
  std::string out_path = "report.html";
};

absl::Status Report(const ClientOptions& options, const ReportChoice& choice);

// An option without a value gets the server's default.
struct NextOptions {
  std::string student_id;
  std::vector<std::string> answers;  // EXERCISE=SCORE[@TIME]
  AsOf at;
  int64_t model_version = 0;
  int count = 1;
  std::string goal;
  std::optional<double> cut_score;
  std::vector<std::string> concept_ids;
  std::optional<double> success_rate;

  std::string pool_path;
  std::vector<std::string> excluded_ids;
  bool allows_repeats = false;
  std::vector<std::string> quotas;  // CONCEPT=MIN:MAX
  std::string enemies_path;
  CourseFiles files;  // How to read the pool and the enemies.
  int draw_from_best = 1;
  int64_t seed = 0;
  std::optional<double> new_exercise_share;

  int min_length = 0;
  std::optional<int> max_length;
  std::optional<double> max_interval_width;
  std::optional<double> mastery_confidence;
  std::optional<double> max_standard_error;
  std::optional<double> level_confidence;
};

absl::Status PrintNext(const ClientOptions& client, const NextOptions& options);

}  // namespace cogd
