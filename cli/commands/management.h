#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <absl/status/status.h>
#include <absl/time/time.h>

#include "cli/commands/commands.h"
#include "cli/commands/exams.h"
#include "model/course/attempt_policy.h"

// The subcommands that look after courses, jobs, models and responses, through a server.
namespace cogd {

struct SettingChanges {
  std::optional<double> mastery_threshold;
  std::optional<AttemptPolicy> attempt_policy;
  std::optional<bool> retrains_automatically;
  std::optional<int64_t> min_new_responses;
  std::optional<absl::Duration> debounce;
  std::optional<int64_t> seed;
  std::optional<int> kept_models;
  std::optional<int> kept_models_with_snapshots;
  std::optional<bool> keeps_monthly_models;
  std::optional<double> new_exercise_share;
  std::optional<double> max_exposure;
  ScaleFlags scale;
  bool clears_levels = false;
};

absl::Status PrintCourses(const ClientOptions& options);
absl::Status CreateCourse(const ClientOptions& options, const SettingChanges& changes,
                          const std::string& source_id);
absl::Status UpdateCourse(const ClientOptions& options, const SettingChanges& changes);
absl::Status DeleteCourse(const ClientOptions& options);

absl::Status PrintJobs(const ClientOptions& options);
absl::Status CancelJob(const ClientOptions& options, int64_t job_id);
absl::Status PrintModels(const ClientOptions& options);
absl::Status PrintLiveAccuracy(const ClientOptions& options);
absl::Status ActivateModel(const ClientOptions& options, int64_t version, bool pin);

// An empty field matches every response.
struct ResponseChoice {
  std::string student_id;
  std::string exercise_id;
  std::vector<std::string> event_ids;
  bool with_voided = false;
  AsOf since;
  AsOf until;
  bool is_by_time = false;
};

absl::Status PrintResponses(const ClientOptions& options, const ResponseChoice& choice);
absl::Status PrintChanges(const ClientOptions& options, int64_t since_watermark);
absl::Status VoidResponses(const ClientOptions& options, const ResponseChoice& choice);
absl::Status RegradeExercise(const ClientOptions& options, const std::string& exercise_id,
                             const std::vector<std::string>& right_choices);
absl::Status EraseStudent(const ClientOptions& options, const std::string& student_id);

}  // namespace cogd
