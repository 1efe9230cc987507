#include "server/feed/follower.h"

#include <algorithm>
#include <memory>
#include <utility>
#include <vector>

#include <absl/log/log.h>
#include <absl/status/status_macros.h>
#include <absl/strings/match.h>
#include <absl/time/clock.h>

#include "model/checks/exercise_flags.h"
#include "model/course/cancellation.h"
#include "server/feed/mastery_changes.h"
#include "server/feed/served_students.h"
#include "storage/responses/responses.h"

namespace cogd {
namespace {

constexpr absl::Duration kLookInterval = absl::Milliseconds(250);
constexpr absl::Duration kLongestRest = absl::Seconds(2);
constexpr int kRestPerWork = 4;
constexpr int kStudentsPerTurn = 200;
constexpr absl::Duration kTurnTime = absl::Milliseconds(500);
// How long a course waits after its follower has died, or has failed on it.
constexpr absl::Duration kTurnLease = absl::Seconds(5);
constexpr absl::Duration kMaxReleaseTime = absl::Seconds(1);

// Lets operators tell the follower's session from those of calls, unless the URL names them all.
std::string WithSessionName(const std::string& url) {
  const bool is_uri = url.starts_with("postgresql://") || url.starts_with("postgres://");
  const char* separator = absl::StrContains(url, '?') ? "&" : "?";
  if (url.ends_with('?') || url.ends_with('&')) separator = "";
  return url + (is_uri ? separator : " ") + "fallback_application_name=cogd-follower";
}

// Where ability stands still, answers to a new exercise count as it is known now, and so one
// student's answer moves all who gave one before.
bool MovesOthers(const Student& student, std::span<const Response> attempts) {
  const auto counts_as_now = [](const Response& each) { return each.then.curve == nullptr; };
  return student.model().dynamics.IsStill() && std::ranges::any_of(attempts, counts_as_now);
}

void FindNewFlags(const CourseView& view, const storage::Turn& turn, storage::Findings& findings) {
  storage::ExerciseFlags& flags = findings.flags.emplace();
  if (!view.model || view.model_version == 0) return;
  for (const std::string& id : view.exercise_ids) {
    for (const ExerciseFlag flag : FlagsOf(*view.model, view.model->FindExercise(id))) {
      const int number = static_cast<int>(flag) + 1;  // As in check.proto.
      flags.emplace(id, number);
      if (turn.flags && turn.flags->contains({id, number})) continue;
      findings.events.push_back({.kind = storage::Event::Kind::kExerciseFlagged,
                                 .occurred_at = absl::FromUnixMicros(turn.now),
                                 .exercise_id = id,
                                 .flag = number});
    }
  }
}

}  // namespace

Follower::Follower(const std::string& database_url, ModelCache& models, LiveCourses& live)
    : pool_(WithSessionName(database_url), /*max_connections=*/1),
      database_(pool_.With([this] {
        return is_stopping_ ? absl::CancelledError("the server is stopping") : absl::OkStatus();
      })),
      models_(&models),
      live_(&live),
      thread_(&Follower::Run, this) {}

Follower::~Follower() {
  stopped_at_ = absl::Now();
  is_stopping_ = true;
  Hurry();
  thread_.join();
}

void Follower::Hurry() {
  const absl::MutexLock lock(mutex_);
  is_hurried_ = true;
}

void Follower::Run() {
  for (absl::Duration rest = kLookInterval;;) {
    {
      const absl::MutexLock lock(mutex_);
      mutex_.AwaitWithTimeout(absl::Condition(&is_hurried_), std::min(rest, kLongestRest));
      is_hurried_ = false;
    }
    if (is_stopping_) return;
    const absl::Time start = absl::Now();
    const absl::StatusOr<bool> has_more = TakeTurns();
    rest = kRestPerWork * (absl::Now() - start);
    if (!has_more.value_or(false)) rest = std::max(rest, kLookInterval);
    if (!has_more.ok() && !is_stopping_) {
      LOG_EVERY_N_SEC(WARNING, 30)
          << "masteries cannot be recorded: " << has_more.status().message();
    }
  }
}

absl::StatusOr<bool> Follower::TakeTurns() {
  ABSL_ASSIGN_OR_RETURN(const std::vector<std::string> ids,
                        storage::ListCoursesToFollow(database_));
  absl::Status failure;
  bool has_more = false;
  for (const std::string& id : ids) {
    ABSL_RETURN_IF_ERROR(database_.CheckCancellation());
    const absl::StatusOr<bool> was_full = TakeTurn(id);
    if (absl::IsUnavailable(was_full.status())) return was_full;
    if (!absl::IsNotFound(was_full.status())) failure.Update(was_full.status());
    has_more = has_more || was_full.value_or(false);
  }
  ABSL_RETURN_IF_ERROR(failure);
  return has_more;
}

absl::StatusOr<bool> Follower::TakeTurn(const std::string& course_id) {
  // A turn that is under way when the server stops is handed back, so that others need not wait.
  storage::Database patient = pool_.With([this] {
    const bool is_late = is_stopping_ && absl::Now() > stopped_at_ + kMaxReleaseTime;
    return is_late ? database_.CheckCancellation() : absl::OkStatus();
  });
  ABSL_ASSIGN_OR_RETURN(const std::optional<storage::Turn> turn,
                        storage::StartTurn(patient, course_id, kStudentsPerTurn, kTurnLease));
  if (!turn) return false;
  absl::StatusOr<storage::Findings> findings = Examine(*turn);
  if (is_stopping_) findings = storage::Findings();
  ABSL_RETURN_IF_ERROR(findings.status());
  ABSL_RETURN_IF_ERROR(storage::EndTurn(patient, *turn, *findings));
  const size_t done = findings->student_ids.size();
  return done > 0 && (turn->is_full || done < turn->students.size());
}

absl::StatusOr<storage::Findings> Follower::Examine(const storage::Turn& turn) try {
  const CancellationScope scope([this] { return is_stopping_.load(); });
  storage::Findings findings;
  if (turn.students.empty() && !turn.flags) return findings;
  std::vector<std::string> ids;
  ids.reserve(turn.students.size());
  for (const storage::StaleStudent& each : turn.students) ids.push_back(each.id);
  ABSL_ASSIGN_OR_RETURN(storage::LiveResponses stored,
                        storage::ReadLiveResponses(database_, turn.course.id, ids));
  // The next turn sees the new model, and so knows the cause of what it finds.
  if (stored.course.active_model_version != turn.course.active_model_version) return findings;
  ABSL_ASSIGN_OR_RETURN(const ModelCache::View view, models_->Get(database_, stored.course, 0));
  findings.model_version = view->model_version;
  if (turn.flags) FindNewFlags(*view, turn, findings);
  storage::SeeStudent see_student;
  bool is_exact = true;
  if (!ids.empty() && CanJudgeStudents(*view)) {
    const std::shared_ptr<LiveReader> reader = live_->ReaderOf(stored.course, view);
    ABSL_RETURN_IF_ERROR(reader->CatchUp(database_, stored.course));
    // The students wait for a later turn, while the reader goes on in the background.
    if (!reader->HasRead(stored.course)) return findings;
    is_exact = !reader->IsBehind(stored.course);
    see_student = ServedStudents(reader, stored.course);
  }
  const absl::Time end = absl::Now() + kTurnTime;
  for (size_t place = 0; place < ids.size() && (place == 0 || absl::Now() < end); ++place) {
    if (!is_exact && turn.students[place].staleness == storage::Staleness::kOthers) break;
    std::optional<Student> student;
    if (see_student) {
      student = see_student(ids[place], stored.by_student[place], stored.recorded[place]);
      findings.moves_others |= turn.students[place].staleness == storage::Staleness::kResponses &&
                               MovesOthers(*student, stored.by_student[place]);
    }
    findings.standings.push_back(
        student ? storage::Standing::Of(ids[place], *student, stored.by_student[place], {})
                : storage::Standing{ids[place]});
    FindMasteryChanges(turn.students[place], student ? &*student : nullptr, turn.now, findings);
  }
  return findings;
} catch (const Cancelled&) {
  return absl::CancelledError("the server is stopping");
} catch (const std::exception& error) {
  return absl::InternalError(error.what());
}

}  // namespace cogd
