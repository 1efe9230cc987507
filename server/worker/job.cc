#include "server/worker/job.h"

#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <absl/status/status_macros.h>
#include <absl/strings/str_cat.h>

#include "launcher/source_places.h"
#include "model/format/model_bytes.h"
#include "model/parameters/relabel.h"
#include "model/parameters/warm_start.h"
#include "server/monitoring/log.h"
#include "server/worker/diagnoses.h"
#include "server/worker/idle_time.h"
#include "storage/training/models.h"
#include "validation/errors.h"

namespace cogd {
namespace {

constexpr double kPublishingStart = 0.9;  // As a share of a job's progress.
constexpr int kStudentsPerReport = 64;

struct EncodedModel {
  std::string bytes;
  Model model;
};

absl::StatusOr<EncodedModel> Decode(std::string bytes) {
  return Catching(absl::StatusCode::kInternal, [&] {
    Model model = DecodeModel(bytes);
    return EncodedModel{std::move(bytes), std::move(model)};
  });
}

// A damaged model is no obstacle to training a new one.
absl::StatusOr<std::optional<EncodedModel>> ReadActiveModel(storage::Database& database,
                                                            const storage::Course& course) {
  if (course.active_model_version == 0) return std::nullopt;
  absl::StatusOr<std::string> bytes =
      storage::ReadModelBytes(database, course.key, course.active_model_version);
  if (absl::IsNotFound(bytes.status())) return std::nullopt;
  ABSL_RETURN_IF_ERROR(bytes.status());
  absl::StatusOr<EncodedModel> active = Decode(*std::move(bytes));
  if (!active.ok()) return std::nullopt;
  return *std::move(active);
}

// With the course's present tree, labels and records, as callers get it.
Model AsServed(const Model& model, const DataSet& data) {
  return Relabel(model, data.tree, data.AllLabels(), data.catalogue);
}

// The share of the training time that goes to the candidate. The rest goes to the holdout models.
double CandidateShare(const DataSet& data, HoldoutKind kind) {
  const auto own = static_cast<double>(data.CountResponses());
  if (own == 0) return 1;
  return own / (own + static_cast<double>(HoldoutTrainingSize(data, kind)));
}

// Trains a model for each holdout. `train` also gets the shares of all that work at which the one
// training starts and ends.
absl::StatusOr<std::vector<Trial>> RunTrials(
    const DataSet& data, HoldoutKind kind, const Model& candidate, uint64_t seed,
    absl::FunctionRef<absl::StatusOr<EncodedModel>(const DataSet&, double, double)> train) {
  std::vector<Holdout> holdouts =
      InIdleTime([&] { return MakeHoldouts(data, kind, candidate, seed); }).get();
  std::vector<Trial> trials;
  for (Holdout& holdout : holdouts) {
    const double share = 1 / static_cast<double>(holdouts.size());
    const double first = share * static_cast<double>(trials.size());
    Trial& trial = trials.emplace_back(std::move(holdout));
    if (kind == HoldoutKind::kNone) continue;
    ABSL_ASSIGN_OR_RETURN(const EncodedModel trained,
                          train(trial.holdout.training, first, first + share));
    trial.model = InIdleTime([&] { return AsServed(trained.model, data); }).get();
  }
  return trials;
}

storage::Provenance ProvenanceOf(const Model& model, bool is_warm) {
  storage::Provenance provenance{is_warm, model.record.doubt};
  for (const auto& [stage, cause] : model.record.left_out) {
    provenance.left_out_stages.push_back(absl::StrCat(stage, ": ", WithoutSourcePlaces(cause)));
  }
  return provenance;
}

}  // namespace

absl::StatusOr<GateResult> TrainAndPublish(storage::Database& database, const storage::Lease& lease,
                                           const storage::TrainingData& read,
                                           TrainerOptions options,
                                           absl::FunctionRef<void(Progress)> report) {
  if (read.data.scores.entries.empty() && read.data.catalogue.exercises.empty()) {
    return absl::InvalidArgumentError("nothing to train on: every response is voided or erased");
  }
  options.seed = read.course.settings.seed;
  ABSL_ASSIGN_OR_RETURN(const std::optional<EncodedModel> active,
                        InIdleTime([&] { return ReadActiveModel(database, read.course); }).get());
  const bool is_warm = lease.may_start_warm && active && read.is_active_model_clean &&
                       CanStartFrom(active->model, read.data);
  if (active && is_warm) options.start = active->bytes;
  const auto train = [&](const DataSet& data,
                         const auto& to_job_progress) -> absl::StatusOr<EncodedModel> {
    const auto keep_going = [&](const Progress& progress) {
      report(to_job_progress(progress));
      return database.CheckCancellation().ok();
    };
    absl::StatusOr<std::string> bytes =
        InIdleTime([&] { return RunTrainer(data, {}, options, keep_going); }).get();
    ABSL_RETURN_IF_ERROR(database.CheckCancellation());
    ABSL_RETURN_IF_ERROR(bytes.status());
    return InIdleTime([&] { return Decode(*std::move(bytes)); }).get();
  };
  const HoldoutKind kind = ChooseHoldout(read.data, is_warm);
  const double checking_start = kPublishingStart * CandidateShare(read.data, kind);
  const auto in_training = [&](const Progress& progress) -> Progress {
    return {progress.stage, checking_start * progress.done};
  };
  const auto in_checking = [&](const Progress& progress) -> Progress {
    return {"checking", std::lerp(checking_start, kPublishingStart, progress.done)};
  };

  ABSL_ASSIGN_OR_RETURN(const EncodedModel candidate, train(read.data, in_training));
  const storage::Provenance provenance = ProvenanceOf(candidate.model, is_warm);
  for (const std::string& cause : provenance.left_out_stages) {
    Log(absl::LogSeverity::kWarning, "a stage of training failed and was left out",
        {{"course", lease.course_id}, {"job_id", lease.job_id}, {"error", cause}});
  }
  report(in_checking({}));
  // The active model has seen the answers that a fold holds out.
  if (kind == HoldoutKind::kFolds) options.start = {};
  ABSL_ASSIGN_OR_RETURN(
      const std::vector<Trial> trials,
      RunTrials(read.data, kind, candidate.model, options.seed,
                [&](const DataSet& data, double first, double last) {
                  return train(data, [&](const Progress& progress) {
                    return in_checking({progress.stage, std::lerp(first, last, progress.done)});
                  });
                }));
  const auto judge = [&] {
    if (!active || kind != HoldoutKind::kUnseen) return RunGate(candidate.model, trials);
    const Model served = AsServed(active->model, read.data);
    return RunGate(candidate.model, trials, &served);
  };
  GateResult gate_result = InIdleTime(judge).get();

  Diagnoses diagnoses(candidate.model, read);
  const auto diagnose = [&](int student) -> absl::StatusOr<std::vector<Proficiency>> {
    if (student % kStudentsPerReport == 0) {
      ABSL_RETURN_IF_ERROR(database.CheckCancellation());
      const double share = static_cast<double>(student) / read.data.students.size();
      report({"publishing", std::lerp(kPublishingStart, 1, share)});
    }
    return diagnoses.Next();
  };
  ABSL_RETURN_IF_ERROR(storage::PublishModel(database, lease, read, candidate.bytes, gate_result,
                                             diagnose, provenance)
                           .status());
  return gate_result;
}

}  // namespace cogd
