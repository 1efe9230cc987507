#include <algorithm>
#include <cstdint>
#include <iostream>
#include <stdexcept>
#include <string>
#include <utility>

#include <absl/status/status_macros.h>
#include <absl/strings/str_cat.h>

#include "cli/commands/offline_commands.h"
#include "cli/commands/offline_training.h"
#include "cli/files/input_files.h"
#include "cli/output/progress_bar.h"
#include "model/format/model_bytes.h"
#include "validation/errors.h"

namespace cogd {
namespace {

absl::Status CheckReplayable(const DataSet& data, const EvaluateOptions& options) {
  for (int student = 0; student < data.students.size(); ++student) {
    for (const NumberedResponse& response : data.responses[student]) {
      if (response.time.is_given) continue;
      return absl::InvalidArgumentError(absl::StrCat(
          options.files.responses,
          ": --live needs the time of every answer, and that of student \"",
          Printable(data.students.ids()[student]), "\" to exercise \"",
          Printable(data.exercises.ids()[response.exercise]), "\" has no occurred_at"));
    }
  }
  const int64_t count = std::min(data.CountResponses(), options.live.max_answers);
  if (count > options.live.first_training) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat("--live first trains after ", options.live.first_training,
                   " answers, and there are only ", count, " to replay"));
}

}  // namespace

absl::Status EvaluateLive(const EvaluateOptions& options) {
  CourseFiles files = options.files;
  LiveReplayOptions replay = options.live;
  replay.attempt_policy = std::exchange(files.attempt_policy, AttemptPolicy::kAll);
  ABSL_ASSIGN_OR_RETURN(const KnownCourse course, ReadKnownCourse(files));
  course.account.Print(std::cerr);
  ABSL_RETURN_IF_ERROR(CheckReplayable(course.data, options));

  ProgressBar bar;
  const auto total =
      static_cast<double>(std::min(course.data.CountResponses(), replay.max_answers));
  const auto train = [&](const DataSet& data, const Model* start) {
    bar.Show("replaying", static_cast<double>(data.CountResponses()) / total);
    const std::string bytes = start != nullptr ? EncodeModel(*start) : "";
    OfflineOptions trainer = options.trainer;
    trainer.start = bytes;
    absl::StatusOr<Model> model = TrainModel(data, course.labels, trainer, [](const Progress&) {});
    if (!model.ok()) throw std::runtime_error(std::string(model.status().message()));
    return *std::move(model);
  };
  ABSL_ASSIGN_OR_RETURN(const LiveFigures got, Catching(absl::StatusCode::kInternal, [&] {
                          return ReplayLive(course.data, replay, train);
                        }));
  bar.Show("replaying", 1);

  TableWriter table(std::cout, options.format,
                    {"model", "auc", "log_loss", "ece", "idle_move", "lost_mastery",
                     "proficiency_gap", "mastered_share", "mastered_right", "regained_share"});
  table.Add({kDefaultModel, got.ours.auc, got.ours.log_loss, got.ours.calibration_error,
             got.idle_move, got.lost_mastery, got.proficiency_gap, got.mastered_share,
             got.mastered_right, got.regained_share});
  table.Add({"elo", got.elo.auc, got.elo.log_loss, got.elo.calibration_error, kNoValue, kNoValue,
             kNoValue, kNoValue, kNoValue, kNoValue});
  return table.Finish();
}

}  // namespace cogd
