#include "server/worker/job.h"

#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <absl/status/status_macros.h>
#include <absl/strings/str_cat.h>

#include "encoder/course_encoding.h"
#include "launcher/source_places.h"
#include "model/checks/options.h"
#include "model/course/practice_or_exam.h"
#include "model/format/model_bytes.h"
#include "model/gate/notices.h"
#include "model/live/scale.h"
#include "model/parameters/earlier_term.h"
#include "model/parameters/reference.h"
#include "model/parameters/relabel.h"
#include "model/parameters/warm_start.h"
#include "server/cache/course_view.h"
#include "server/feed/served_students.h"
#include "server/monitoring/log.h"
#include "server/worker/diagnosis_stream.h"
#include "server/worker/idle_time.h"
#include "storage/courses/new_term.h"
#include "storage/training/models.h"
#include "validation/errors.h"

namespace cogd {
namespace {

constexpr double kPublishingStart = 0.9;  // As a share of a job's progress.
constexpr int kStudentsPerReport = 64;

// A damaged model is no obstacle to training a new one.
absl::StatusOr<std::optional<TrainedModel>> ReadActiveModel(storage::Database& database,
                                                            const storage::Course& course) {
  if (course.active_model_version == 0) return std::nullopt;
  absl::StatusOr<TrainedModel> active = LoadLastGood(database, course, course.active_model_version);
  if (absl::IsNotFound(active.status()) || absl::IsDataLoss(active.status())) return std::nullopt;
  return active;
}

// With the course's present tree, labels and records, as callers get it.
Model AsServed(const Model& model, const DataSet& data) {
  return Relabel(model, data.tree, data.AllLabels(), data.catalogue);
}

// Empty unless the course took over a model, and that model can still be of use.
absl::StatusOr<std::optional<EarlierTerm>> ReadEarlierTerm(storage::Database& database,
                                                           const storage::TrainingData& read) {
  const absl::StatusOr<storage::ModelSummary> first =
      storage::GetModel(database, read.course.key, storage::kTakenOverVersion);
  if (absl::IsNotFound(first.status())) return std::nullopt;
  ABSL_RETURN_IF_ERROR(first.status());
  if (first->source_course_id.empty() || first->attempt_policy != read.data.attempt_policy) {
    return std::nullopt;
  }
  const absl::StatusOr<TrainedModel> stored = LoadModel(database, read.course.key, first->version);
  if (absl::IsDataLoss(stored.status())) return std::nullopt;
  ABSL_RETURN_IF_ERROR(stored.status());
  return EarlierTerm{AsServed(stored->model, read.data), first->answer_count};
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
    absl::FunctionRef<absl::StatusOr<Model>(const DataSet&, double, double)> train) {
  std::vector<Holdout> holdouts =
      InIdleTime([&] { return MakeHoldouts(data, kind, candidate, seed); }).get();
  std::vector<Trial> trials;
  for (Holdout& holdout : holdouts) {
    const double share = 1 / static_cast<double>(holdouts.size());
    const double first = share * static_cast<double>(trials.size());
    Trial& trial = trials.emplace_back(std::move(holdout));
    if (kind == HoldoutKind::kNone) continue;
    ABSL_ASSIGN_OR_RETURN(const Model trained, train(trial.holdout.training, first, first + share));
    trial.model = InIdleTime([&] { return AsServed(trained, data); }).get();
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

// A trained model that has been put to the gate.
struct Candidate {
  Model model;
  bool is_warm;
  GateResult gate_result;
};

absl::StatusOr<Candidate> TrainAndJudge(storage::Database& database, const storage::Lease& lease,
                                        const storage::TrainingData& read,
                                        const TrainedModel* active, TrainerOptions options,
                                        absl::FunctionRef<void(Progress)> report) {
  ABSL_ASSIGN_OR_RETURN(const std::optional<EarlierTerm> earlier_term,
                        InIdleTime([&] { return ReadEarlierTerm(database, read); }).get());
  const bool may_build_on_active = lease.may_start_warm && active != nullptr &&
                                   active->version == read.course.active_model_version &&
                                   read.is_active_model_clean;
  const bool is_warm =
      may_build_on_active && CanStartFrom(active->model, read.data, options.encodings->encoder);
  Log(absl::LogSeverity::kInfo, is_warm ? "training starts warm" : "training starts cold",
      {{"course", lease.course_id}, {"job_id", lease.job_id}});
  const auto encode_start = [&] {
    return is_warm ? EncodeModel(active->model) : EncodeModel(RatesAlone(active->model));
  };
  const std::string start = may_build_on_active ? InIdleTime(encode_start).get() : "";
  options.start = start;
  const auto train = [&](const DataSet& data,
                         const auto& to_job_progress) -> absl::StatusOr<Model> {
    const auto keep_going = [&](const Progress& progress) {
      report(to_job_progress(progress));
      return database.CheckCancellation().ok();
    };
    const absl::StatusOr<std::string> bytes =
        InIdleTime([&] { return RunTrainer(data, {}, options, keep_going); }).get();
    ABSL_RETURN_IF_ERROR(database.CheckCancellation());
    ABSL_RETURN_IF_ERROR(bytes.status());
    const auto finish = [&] {
      Model model = DecodeModel(*bytes);
      if (earlier_term) PoolTerms(*earlier_term, data.CountResponses(), model);
      return model;
    };
    return InIdleTime([&] { return Catching(absl::StatusCode::kInternal, finish); }).get();
  };
  const HoldoutKind kind = ChooseHoldout(read.data, is_warm);
  const double checking_start = kPublishingStart * CandidateShare(read.data, kind);
  const auto in_training = [&](const Progress& progress) -> Progress {
    return {progress.stage, checking_start * progress.done};
  };
  const auto in_checking = [&](const Progress& progress) -> Progress {
    return {"checking", std::lerp(checking_start, kPublishingStart, progress.done)};
  };

  ABSL_ASSIGN_OR_RETURN(Model model, train(read.data, in_training));
  report(in_checking({}));
  options.only_predicts = true;
  // The active model has seen the answers that a fold holds out.
  if (kind == HoldoutKind::kFolds) options.start = {};
  ABSL_ASSIGN_OR_RETURN(
      const std::vector<Trial> trials,
      RunTrials(read.data, kind, model, options.seed,
                [&](const DataSet& data, double first, double last) {
                  return train(data, [&](const Progress& progress) {
                    return in_checking({progress.stage, std::lerp(first, last, progress.done)});
                  });
                }));
  const auto judge = [&] {
    if (active == nullptr || kind != HoldoutKind::kUnseen) return RunGate(model, trials);
    const Model served = AsServed(active->model, read.data);
    return RunGate(model, trials, &served);
  };
  GateResult gate_result = InIdleTime(judge).get();
  return Candidate{std::move(model), is_warm, std::move(gate_result)};
}

}  // namespace

absl::StatusOr<GateResult> TrainAndPublish(storage::Database& database, const storage::Lease& lease,
                                           const storage::TrainingData& read,
                                           TrainerOptions options,
                                           absl::FunctionRef<void(Progress)> report) {
  if (read.data.scores.entries.empty() && read.data.catalogue.exercises.empty()) {
    return absl::InvalidArgumentError("nothing to train on: every response is voided or erased");
  }
  ABSL_ASSIGN_OR_RETURN(const std::optional<TrainedModel> active,
                        InIdleTime([&] { return ReadActiveModel(database, read.course); }).get());
  const bool lacks_encoder = options.encodings->encoder == 0 && NeedsEncoder(read.data.catalogue);
  ABSL_ASSIGN_OR_RETURN(Candidate candidate,
                        TrainAndJudge(database, lease, read, active ? &*active : nullptr,
                                      std::move(options), report));
  storage::Provenance provenance = ProvenanceOf(candidate.model, candidate.is_warm);
  for (const std::string& cause : provenance.left_out_stages) {
    Log(absl::LogSeverity::kWarning, "a stage of training failed and was left out",
        {{"course", lease.course_id}, {"job_id", lease.job_id}, {"error", cause}});
  }
  provenance.has_new_scale = lease.sets_new_scale;
  provenance.earlier_version = active ? active->version : 0;

  std::string bytes;
  Model served;
  InIdleTime([&] {
    if (lease.sets_new_scale) {
      // A young term would otherwise have the scale of the one before.
      candidate.model.reference = OwnReference(candidate.model, IsPractice(read.data));
    } else if (active) {
      KeepScale(active->model, candidate.model, read.data, candidate.is_warm);
    }
    MeasureOptions(read.data, candidate.model);
    bytes = EncodeModel(candidate.model);
    served = AsServed(DecodeModel(bytes), read.data);
    provenance.notices = NoticesOn(served, read.data);
  }).get();
  if (active && active->model.record.cold_start.encoder != 0 && lacks_encoder) {
    provenance.notices.emplace_back(
        "the earlier model had a sentence encoder, and this one's worker was started without "
        "--encoder");
  }
  if (!active && read.course.active_model_version != 0) {
    provenance.notices.emplace_back(
        "no earlier model could be read, so this one has a scale of its own");
  }

  ModelCache outgoing_model(/*max_bytes=*/0);
  std::optional<storage::Handover> handover;
  std::optional<storage::Inheritance> found;
  const bool has_passed = candidate.gate_result.rejection.empty();
  if (has_passed && candidate.is_warm && !lease.sets_new_scale) {
    ABSL_ASSIGN_OR_RETURN(found, storage::FindInheritance(database, read.course));
  }
  const storage::Inheritance* inheritance = found ? &*found : nullptr;
  if (has_passed) {
    const auto prepare = [&] {
      return PrepareHandover(database, outgoing_model, lease.course_id, &read, inheritance);
    };
    ABSL_ASSIGN_OR_RETURN(handover, InIdleTime(prepare).get());
  }
  DiagnosisStream diagnoses(served, read, handover ? &*handover : nullptr, !lease.sets_new_scale,
                            inheritance);
  const auto diagnose = [&](int student) -> absl::StatusOr<std::vector<Proficiency>> {
    if (student % kStudentsPerReport == 0) {
      ABSL_RETURN_IF_ERROR(database.CheckCancellation());
      const double share = static_cast<double>(student) / read.data.students.size();
      report({"publishing", std::lerp(kPublishingStart, 1, share)});
    }
    return diagnoses.Next();
  };
  ABSL_RETURN_IF_ERROR(storage::PublishModel(database, lease, read, bytes, candidate.gate_result,
                                             diagnose, provenance, diagnoses.movement(),
                                             handover ? &*handover : nullptr, inheritance)
                           .status());
  return candidate.gate_result;
}

}  // namespace cogd
