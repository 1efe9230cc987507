#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <utility>

#include "model/student/stored_student.h"
#include "server/cache/live_reader.h"
#include "storage/responses/responses.h"

namespace cogd {

// What a call reads its students with.
struct StudentBasis {
  const storage::Course& course;
  const LiveView& served;
  // The active model's, whose log is in `served`. It may be null if the call names a model or no
  // student.
  const LiveReader* reader;
  int64_t pinned_version;
};

// A student who was read from Postgres, and who then follows the course's log in memory. A
// correction, an erasure, new labels or a new model end that reading of the log, and so the student
// is then read again. Whoever uses one must hold `turn`.
class KeptStudent {
 public:
  using Key = std::pair<int64_t, std::string>;  // The pinned version and the id.

  // Takes the student at `place` out of `read`.
  KeptStudent(std::string id, const StudentBasis& basis, storage::LiveResponses& read,
              size_t place);

  // Brings the student up to the watermark of the basis, which must not be below watermark().
  // Returns false, and spoils the student, if that takes a new reading.
  bool Follow(const StudentBasis& basis);
  // After this, Follow always fails.
  void Spoil() { log_.reset(); }
  bool is_spoilt() const { return log_.expired(); }

  // It points into the last basis, so use it only while that exists.
  const StoredStudent& stored() const { return stored_; }
  // These two never change, and need no turn.
  const std::string& course_id() const { return course_id_; }
  const Key& key() const { return key_; }
  int64_t watermark() const { return watermark_; }
  // An estimate of the memory that it holds.
  int64_t CountBytes() const;

  std::timed_mutex turn;

 private:
  const std::string& id() const { return key_.second; }
  bool WasReadWith(const StudentBasis& basis) const;
  bool TakeNewAnswers(const StudentBasis& basis);
  void RecallAll(const StudentBasis& basis);
  void NoteCurves(const StudentBasis& basis, std::span<const Response> attempts);

  std::string course_id_;
  Key key_;
  std::weak_ptr<const RecentAnswers> log_;
  std::weak_ptr<const CourseView> view_;
  int64_t activation_count_;
  int64_t watermark_;
  storage::ReadingEnd end_;
  StoredStudent stored_;
  // Set if other students' answers may change what some attempt means. The work on the attempts
  // then holds only for this revision of the live model.
  std::optional<int64_t> only_revision_;
};

}  // namespace cogd
