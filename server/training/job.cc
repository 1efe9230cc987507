#include "server/training/job.h"

#include <sched.h>

#include <algorithm>
#include <cmath>
#include <future>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <absl/status/status_macros.h>

#include "model/diagnosis.h"
#include "model/model_bytes.h"
#include "server/errors.h"
#include "storage/models.h"

namespace cogd {
namespace {

constexpr double kPublishingStart = 0.9;  // As a share of a job's progress.
constexpr int kStudentsPerBlock = 64;

// Runs `work`, and any process that it starts, on the time that calls leave over. It takes a thread
// of its own, because a thread cannot get its priority back; and one that holds locks in Postgres
// must not be starved.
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
    block[place] = Diagnose(model, Observe(model, read.data.scores.Row(first + place)),
                            read.course.settings.mastery_threshold);
  }
  return block;
}

absl::StatusOr<Model> Decode(const std::string& bytes) {
  return Catching(absl::StatusCode::kInternal, [&] { return DecodeModel(bytes); });
}

// The share of the work that is the candidate's, and not its twin's.
double CandidateShare(const DataSet& data, const Trial& trial) {
  const auto own = static_cast<double>(data.scores.entries.size());
  const auto twins = static_cast<double>(trial.training.scores.entries.size());
  return trial.IsWorthTraining() ? own / (own + twins) : 1;
}

}  // namespace

absl::StatusOr<Verdict> TrainAndPublish(storage::Database& database, const storage::Lease& lease,
                                        const storage::TrainingData& read, TrainerOptions options,
                                        absl::FunctionRef<void(storage::JobProgress)> report) {
  if (read.data.scores.entries.empty()) {
    return absl::InvalidArgumentError("nothing to train on: every response is voided or erased");
  }
  options.seed = read.course.settings.seed;
  const auto train = [&](const DataSet& data, const auto& to_job_progress) {
    const auto keep_going = [&](const storage::JobProgress& progress) {
      report(to_job_progress(progress));
      return database.CheckPatience().ok();
    };
    absl::StatusOr<std::string> bytes =
        WithIdleTime([&] { return RunTrainer(data, {}, options, keep_going); });
    if (const absl::Status patience = database.CheckPatience(); !patience.ok()) bytes = patience;
    return bytes;
  };
  const Trial trial = WithIdleTime([&] { return MakeTrial(read.data, options.seed); });
  const double checking_start = kPublishingStart * CandidateShare(read.data, trial);
  const auto in_training = [&](const storage::JobProgress& progress) -> storage::JobProgress {
    return {progress.stage, checking_start * progress.done};
  };
  const auto in_checking = [&](const storage::JobProgress& progress) -> storage::JobProgress {
    return {"checking", std::lerp(checking_start, kPublishingStart, progress.done)};
  };

  ABSL_ASSIGN_OR_RETURN(const std::string bytes, train(read.data, in_training));
  ABSL_ASSIGN_OR_RETURN(const Model model, Decode(bytes));
  report(in_checking({}));
  std::optional<Model> twin;
  if (trial.IsWorthTraining()) {
    ABSL_ASSIGN_OR_RETURN(const std::string twin_bytes, train(trial.training, in_checking));
    ABSL_ASSIGN_OR_RETURN(twin, Decode(twin_bytes));
  }
  Verdict verdict = WithIdleTime([&] { return Judge(model, twin, trial); });

  std::vector<std::vector<Proficiency>> block;
  const auto diagnose = [&](int student) -> absl::StatusOr<std::vector<Proficiency>> {
    if (student % kStudentsPerBlock == 0) {
      ABSL_RETURN_IF_ERROR(database.CheckPatience());
      const double share = static_cast<double>(student) / read.data.students.size();
      report({"publishing", std::lerp(kPublishingStart, 1, share)});
      block = WithIdleTime([&] { return DiagnoseBlock(model, read, student); });
    }
    return std::move(block[student % kStudentsPerBlock]);
  };
  ABSL_RETURN_IF_ERROR(
      storage::PublishModel(database, lease, read, bytes, verdict, diagnose).status());
  return verdict;
}

}  // namespace cogd
