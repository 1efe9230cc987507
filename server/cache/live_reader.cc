#include "server/cache/live_reader.h"

#include <algorithm>
#include <chrono>
#include <exception>
#include <utility>

#include <absl/status/status_macros.h>
#include <absl/time/clock.h>

#include "model/course/cancellation.h"
#include "model/course/id_index.h"
#include "server/monitoring/log.h"
#include "storage/responses/responses.h"

namespace cogd {
namespace {

constexpr int kAnswersPerPage = 1000;
constexpr int kStudentsPerQuery = 50;
// Calls wait for at most this many responses to be read, and for at most this long.
constexpr int64_t kMaxAwaitedResponses = 100'000;
constexpr absl::Duration kMaxWait = absl::Seconds(2);
constexpr std::chrono::milliseconds kTurnWait(20);

}  // namespace

// One reading of the log, from the training on.
struct LiveReader::Pass {
  Pass(const std::shared_ptr<const CourseView>& view, storage::LogStart log_start)
      : live({view, &view->frozen_model()}, view->trained->attempt_policy),
        start(std::move(log_start)),
        after{start.watermark + 1},
        response_changes(start.response_changes) {}

  // It has all the writes up to this one.
  int64_t watermark() const { return after.watermark - 1; }
  bool Reflects(const storage::Course& course) const {
    return !is_outdated && watermark() >= course.watermark;
  }
  bool IsBehind(const storage::Course& course) const { return !has_stopped && !Reflects(course); }
  // Whether the students who were read with `course` can follow this from there.
  bool Continues(const storage::Course& course) const {
    return !is_outdated && start.course.watermark <= course.watermark &&
           !IsLogRewritten(start.course, course);
  }
  int64_t CountBytes() const { return live.CountBytes() + recent.CountBytes(); }

  void Take(const storage::LoggedAnswer& answer) {
    live.Take(answer.student_id, answer.response);
    // No student who follows this was read before its start.
    if (answer.place.watermark <= start.course.watermark) return;
    RecentAnswers::Answer kept{answer.response, answer.place};
    live.Recall(answer.student_id, {&kept.response, 1});
    recent.Add(answer.student_id, std::move(kept));
  }

  LiveCourse live;
  RecentAnswers recent;
  storage::LogStart start;
  storage::LogPlace after;
  int64_t response_changes;  // The course's, when the pass last reached the log's end.
  int64_t responses_read = 0;
  bool is_outdated = false;  // Something that it has read may have changed since.
  bool has_stopped = false;
};

LiveReader::LiveReader(storage::Course course, std::shared_ptr<const CourseView> view,
                       int64_t max_bytes)
    : course_(std::move(course)),
      view_(std::move(view)),
      view_bytes_(view_->CountBytes()),
      max_bytes_(max_bytes) {}

absl::Status LiveReader::CatchUp(storage::Database& database, const storage::Course& course) {
  while (ShouldWait(course)) {
    ABSL_RETURN_IF_ERROR(database.CheckCancellation());
    ABSL_RETURN_IF_ERROR(Advance(database, course));
  }
  return absl::OkStatus();
}

absl::Status LiveReader::ReadToEnd(storage::Database& database, const storage::Course& course) {
  while (!HasRead(course)) {
    ABSL_RETURN_IF_ERROR(database.CheckCancellation());
    ABSL_RETURN_IF_ERROR(Advance(database, course));
  }
  return absl::OkStatus();
}

bool LiveReader::HasRead(const storage::Course& course) const {
  const absl::MutexLock lock(mutex_);
  if (served_ == nullptr) return false;
  // After a failover, the course may never reach that watermark again.
  const storage::Course& started = served_->start.course;
  return !served_->IsBehind(course) || started.watermark >= course.watermark ||
         (started.postgres_run != course.postgres_run && !served_->is_outdated);
}

bool LiveReader::IsBehind(const storage::Course& course) const {
  const absl::MutexLock lock(mutex_);
  return served_ == nullptr || served_->IsBehind(course);
}

bool LiveReader::IsNear(const storage::Course& course) const {
  const absl::MutexLock lock(mutex_);
  return served_ && !served_->has_stopped && served_->Continues(course) &&
         course.response_changes - served_->response_changes < kAnswersPerPage;
}

bool LiveReader::ShouldWait(const storage::Course& course) {
  const absl::MutexLock lock(mutex_);
  if (served_ && !served_->IsBehind(course)) return false;
  if (const Pass* pass = next_ ? next_.get() : served_.get()) {
    int64_t work =
        std::min(course.response_changes - pass->response_changes, course.response_count);
    if (served_ && served_->is_outdated) work = std::max(work, served_->responses_read);
    if (work > kMaxAwaitedResponses) return false;
  }
  if (!wait_end_) wait_end_ = absl::Now() + kMaxWait;
  return absl::Now() < *wait_end_;
}

absl::Status LiveReader::Advance(storage::Database& database, const storage::Course& course) {
  const std::unique_lock turn(reading_, kTurnWait);
  if (!turn || !IsBehind(course)) return absl::OkStatus();
  const absl::StatusOr<std::shared_ptr<Pass>> pass = PassToAdvance(database);
  absl::Status status = pass.ok() ? ReadPage(database, **pass) : pass.status();
  const absl::MutexLock lock(mutex_);
  // An outage does not show that the reading is slow.
  if (absl::IsUnavailable(status)) wait_end_.reset();
  return status;
}

absl::StatusOr<std::shared_ptr<LiveReader::Pass>> LiveReader::PassToAdvance(
    storage::Database& database) {
  {
    const absl::MutexLock lock(mutex_);
    if (next_) return next_;
    if (served_ && !served_->is_outdated) return served_;
  }
  ABSL_ASSIGN_OR_RETURN(storage::LogStart start,
                        storage::ReadLogStart(database, course_, view_->model_version));
  auto pass = std::make_shared<Pass>(view_, std::move(start));
  const absl::MutexLock lock(mutex_);
  return next_ = std::move(pass);
}

// A cancelled call must not leave an answer half taken.
template <typename Work>
void LiveReader::Change(Pass& pass, const Work& work) {
  const CancellationScope uninterrupted([] { return false; });
  const absl::MutexLock lock(mutex_);
  try {
    work();
  } catch (const std::exception& error) {
    pass.has_stopped = true;
    Log(absl::LogSeverity::kError, "exercises stop learning until the next model",
        {{"course", course_.id}, {"error", error.what()}});
  }
}

// A pass that is outdated still goes on to the end, or a stream of regrades would never let one
// finish.
absl::Status LiveReader::ReadPage(storage::Database& database, Pass& pass) {
  ABSL_ASSIGN_OR_RETURN(const storage::LogPage page,
                        storage::ReadLog(database, pass.start, pass.after, kAnswersPerPage));
  Change(pass, [&] { pass.is_outdated |= IsLogRewritten(pass.start.course, page.course); });
  for (auto answer = page.answers.begin(); answer != page.answers.end() && !pass.has_stopped;
       ++answer) {
    if (!answer->is_trained && !pass.live.Knows(answer->student_id)) {
      ABSL_RETURN_IF_ERROR(IntroduceStudents(database, pass, {answer, page.answers.end()}));
    }
    Change(pass, [&] {
      if (!answer->is_trained) {
        pass.Take(*answer);
      } else if (answer->place.watermark > pass.start.course.watermark) {
        pass.is_outdated = true;  // Its student may have been introduced without it.
      }
      pass.after = answer->place;
      ++pass.responses_read;
    });
  }
  std::shared_ptr<Pass> replaced;  // It is freed after the lock is released.
  const absl::MutexLock lock(mutex_);
  const bool is_at_end = !pass.has_stopped && std::ssize(page.answers) < kAnswersPerPage;
  if (is_at_end) {
    pass.after = {page.course.watermark + 1};
    pass.response_changes = page.course.response_changes;
    if (!pass.is_outdated) wait_end_.reset();
  }
  if (!pass.has_stopped && pass.CountBytes() > max_bytes_) {
    pass.has_stopped = true;
    Log(absl::LogSeverity::kWarning,
        "exercises stop learning until the next model; train, or raise --live-cache-mb",
        {{"course", course_.id}});
  }
  if (next_ && (is_at_end || pass.has_stopped)) replaced = std::exchange(served_, std::move(next_));
  return absl::OkStatus();
}

absl::Status LiveReader::IntroduceStudents(storage::Database& database, Pass& pass,
                                           std::span<const storage::LoggedAnswer> upcoming) {
  IdIndex students;
  for (const storage::LoggedAnswer& each : upcoming) {
    if (!each.is_trained && !pass.live.Knows(each.student_id)) students.Add(each.student_id);
    if (students.size() == kStudentsPerQuery) break;
  }
  ABSL_ASSIGN_OR_RETURN(const storage::LiveResponses earlier,
                        storage::ReadResponsesAmong(database, course_.id, students.ids(),
                                                    pass.start.trained_arrivals));
  for (int student = 0; student < students.size(); ++student) {
    Change(pass, [&] {
      pass.is_outdated |= IsLogRewritten(pass.start.course, earlier.course);
      pass.live.Introduce(students.ids()[student], earlier.by_student[student]);
      pass.responses_read += std::ssize(earlier.by_student[student]);
    });
  }
  return absl::OkStatus();
}

LiveView LiveReader::Prepare(const storage::Course& course) {
  const absl::MutexLock lock(mutex_);
  if (served_ == nullptr) return {.view = view_, .is_catching_up = true};
  LiveView served{
      view_, served_->live.Current(), {served_, &served_->live}, !served_->Reflects(course)};
  if (!served.is_catching_up && served_->Continues(course))
    served.log = {served_, &served_->recent};
  return served;
}

void LiveReader::Recall(const LiveView& served, std::string_view student_id,
                        std::span<Response> attempts) const {
  const absl::MutexLock lock(mutex_);
  if (served.recalled) served.recalled->Recall(student_id, attempts);
}

std::optional<std::vector<RecentAnswers::Answer>> LiveReader::AnswersAfter(
    const LiveView& served, const std::string& student_id, int64_t watermark) const {
  const absl::MutexLock lock(mutex_);
  return served.log->After(student_id, watermark);
}

std::optional<storage::LiveFigures> LiveReader::Figures() const {
  const absl::MutexLock lock(mutex_);
  if (served_ == nullptr || served_->is_outdated) return std::nullopt;
  // A file that is imported again would test the model on what it was trained on.
  if (served_->start.has_undone_responses) return std::nullopt;
  const LiveAccuracy& accuracy = served_->live.accuracy();
  return storage::LiveFigures{served_->watermark(), accuracy.answers(), accuracy.log_loss(),
                              accuracy.constant_log_loss(), accuracy.calibration_error()};
}

int64_t LiveReader::CountBytes() const {
  const absl::MutexLock lock(mutex_);
  return view_bytes_ + (served_ ? served_->CountBytes() : 0) + (next_ ? next_->CountBytes() : 0);
}

}  // namespace cogd
