#include "server/worker/job.h"

#include <sched.h>

#include <algorithm>
#include <cmath>
#include <future>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <absl/status/status_macros.h>

#include "model/format/model_bytes.h"
#include "model/student/diagnosis.h"
#include "storage/models.h"
#include "validation/errors.h"

namespace cogd {
namespace {

constexpr double kPublishingStart = 0.9;  // As a share of a job's progress.
constexpr int kStudentsPerBlock = 64;

// Runs `work`, and any process that it starts, at idle priority, so that calls come first. The work
// gets a thread of its own, because a thread cannot get its priority back, and the caller's thread
// may hold locks in Postgres.
template <typename Work>
auto WithIdleTime(const Work& work) {
  return std::async(std::launch::async,
                    [&work] {
                      const sched_param no_priority{};
                      sched_setscheduler(0, SCHED_IDLE, &no_priority);
                      return work();
                    })
      .get();
}

std::vector<std::vector<Proficiency>> DiagnoseBlock(const Model& model,
                                                    const storage::TrainingData& read, int first) {
  std::vector<std::vector<Proficiency>> block(
      std::min(kStudentsPerBlock, read.data.students.size() - first));
  for (int place = 0; place < std::ssize(block); ++place) {
    block[place] = Diagnose(model, Observe(model, read.data.responses[first + place]),
                            read.course.settings.mastery_threshold);
  }
  return block;
}

absl::StatusOr<Model> Decode(const std::string& bytes) {
  return Catching(absl::StatusCode::kInternal, [&] { return DecodeModel(bytes); });
}

// The share of the training time that goes to the candidate. The rest goes to the holdout model.
double CandidateShare(const DataSet& data) {
  const auto own = static_cast<double>(data.CountResponses());
  if (own == 0) return 1;
  return own / (own + static_cast<double>(HoldoutTrainingSize(data)));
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
  const auto train = [&](const DataSet& data, const auto& to_job_progress) {
    const auto keep_going = [&](const Progress& progress) {
      report(to_job_progress(progress));
      return database.CheckCancellation().ok();
    };
    absl::StatusOr<std::string> bytes =
        WithIdleTime([&] { return RunTrainer(data, {}, options, keep_going); });
    if (const absl::Status cancellation = database.CheckCancellation(); !cancellation.ok())
      bytes = cancellation;
    return bytes;
  };
  const double checking_start = kPublishingStart * CandidateShare(read.data);
  const auto in_training = [&](const Progress& progress) -> Progress {
    return {progress.stage, checking_start * progress.done};
  };
  const auto in_checking = [&](const Progress& progress) -> Progress {
    return {"checking", std::lerp(checking_start, kPublishingStart, progress.done)};
  };

  ABSL_ASSIGN_OR_RETURN(const std::string bytes, train(read.data, in_training));
  ABSL_ASSIGN_OR_RETURN(const Model model, Decode(bytes));
  report(in_checking({}));
  const Holdout holdout = WithIdleTime([&] { return MakeHoldout(read.data, model, options.seed); });
  std::optional<Model> holdout_model;
  if (HoldoutTrainingSize(read.data) > 0) {
    ABSL_ASSIGN_OR_RETURN(const std::string holdout_bytes, train(holdout.training, in_checking));
    ABSL_ASSIGN_OR_RETURN(holdout_model, Decode(holdout_bytes));
  }
  GateResult gate_result = WithIdleTime([&] { return RunGate(model, holdout_model, holdout); });

  std::vector<std::vector<Proficiency>> block;
  const auto diagnose = [&](int student) -> absl::StatusOr<std::vector<Proficiency>> {
    if (student % kStudentsPerBlock == 0) {
      ABSL_RETURN_IF_ERROR(database.CheckCancellation());
      const double share = static_cast<double>(student) / read.data.students.size();
      report({"publishing", std::lerp(kPublishingStart, 1, share)});
      block = WithIdleTime([&] { return DiagnoseBlock(model, read, student); });
    }
    return std::move(block[student % kStudentsPerBlock]);
  };
  ABSL_RETURN_IF_ERROR(
      storage::PublishModel(database, lease, read, bytes, gate_result, diagnose).status());
  return gate_result;
}

}  // namespace cogd
