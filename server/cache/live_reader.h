#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <absl/base/thread_annotations.h>
#include <absl/status/status.h>
#include <absl/synchronization/mutex.h>
#include <absl/time/time.h>

#include "model/live/live_course.h"
#include "server/cache/course_view.h"
#include "server/cache/recent_answers.h"
#include "storage/responses/answer_log.h"
#include "storage/training/live_figures.h"

namespace cogd {

// A view with what its exercises have learnt since the training. With only `view`, they are frozen.
struct LiveView {
  std::shared_ptr<const CourseView> view;
  std::shared_ptr<const LiveModel> live;       // Null if they have learnt nothing.
  std::shared_ptr<const LiveCourse> recalled;  // What the prepared attempts point into.
  bool is_catching_up = false;
  // Null unless the course's row was read during this reading of the log, which has reached it and
  // has met no correction. Only its reader may look into it.
  std::shared_ptr<const RecentAnswers> log;

  // The view must have a model.
  const Model& model() const { return live ? live->model : view->frozen_model(); }
  const CurveTable& curves() const { return live ? live->curves : view->curves; }
};

// Feeds a view's model the answers after its training, in the order of the log. If answers that it
// has taken are corrected, it starts again, so its state depends only on what is stored.
// Thread-safe.
class LiveReader {
 public:
  // `view` must have a model. Once the state takes more than `max_bytes`, it stops reading.
  LiveReader(storage::Course course, std::shared_ptr<const CourseView> view, int64_t max_bytes);

  // Reads up to the course's watermark, unless that is too much work for a call to wait for.
  absl::Status CatchUp(storage::Database& database, const storage::Course& course);
  // Reads until HasRead, however long that takes.
  absl::Status ReadToEnd(storage::Database& database, const storage::Course& course);
  // Whether it has read what it can up to the course's watermark, even if later corrections have
  // made that inexact.
  bool HasRead(const storage::Course& course) const;
  // Whether there is more to read up to the course's watermark.
  bool IsBehind(const storage::Course& course) const;
  // Whether one page of new answers is all that it lacks.
  bool IsNear(const storage::Course& course) const;
  // Reads one page if it is behind, unless another thread keeps reading.
  absl::Status Advance(storage::Database& database, const storage::Course& course);

  LiveView Prepare(const storage::Course& course);
  // Prepares a student's stored attempts to be read with a result of Prepare, which must outlive
  // their use.
  void Recall(const LiveView& served, std::string_view student_id,
              std::span<Response> attempts) const;
  // As in RecentAnswers, for a result that has a log. They are prepared already.
  std::optional<std::vector<RecentAnswers::Answer>> AnswersAfter(const LiveView& served,
                                                                 const std::string& student_id,
                                                                 int64_t watermark) const;
  // Empty while the state is being made again.
  std::optional<storage::LiveFigures> Figures() const;
  // With the view, which this keeps in memory.
  int64_t CountBytes() const;

  // As it was when this was made.
  const storage::Course& course() const { return course_; }
  const CourseView& view() const { return *view_; }

 private:
  struct Pass;

  bool ShouldWait(const storage::Course& course);
  absl::StatusOr<std::shared_ptr<Pass>> PassToAdvance(storage::Database& database);
  absl::Status ReadPage(storage::Database& database, Pass& pass);
  absl::Status IntroduceStudents(storage::Database& database, Pass& pass,
                                 std::span<const storage::LoggedAnswer> upcoming);
  template <typename Work>
  void Change(Pass& pass, const Work& work);

  const storage::Course course_;
  const std::shared_ptr<const CourseView> view_;
  const int64_t view_bytes_;
  const int64_t max_bytes_;
  // One thread reads at a time. It changes a pass only while it also has `mutex_`, which is never
  // held during a query.
  std::timed_mutex reading_;
  mutable absl::Mutex mutex_;
  std::shared_ptr<Pass> served_ ABSL_GUARDED_BY(mutex_);
  std::shared_ptr<Pass> next_ ABSL_GUARDED_BY(mutex_);  // It is served once it has caught up.
  // Set while calls find it behind. After that time they no longer wait.
  std::optional<absl::Time> wait_end_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace cogd
