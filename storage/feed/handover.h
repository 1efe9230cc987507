#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <absl/status/statusor.h>

#include "storage/courses/courses.h"
#include "storage/feed/carried_masteries.h"
#include "storage/postgres/database.h"
#include "storage/training/inheritance.h"
#include "storage/training/training_data.h"

namespace cogd::storage {

// Gives a student as replies see them. It uses no connection, and the result lasts while it does.
using SeeStudent = std::function<Student(std::string_view student_id, std::span<Response> attempts,
                                         std::span<const MasteryRecord> recorded)>;

// Carries the masteries that a course's active model finds over to the model that takes its place.
// Most of the work is done beforehand. Only the students who answer at the last moment are judged
// while the course is locked, so writers hardly wait and no mastery is missed.
class Handover {
 public:
  // Gives the way to see students under the course's active model, as of its watermark or later.
  using Outgoing = std::function<absl::StatusOr<SeeStudent>(const Course&)>;

  // A course without a trained model has nothing to hand over. Without `read`, this reads and
  // judges every student. With it, the caller judges each of its students that this Wants, and
  // gives the result to Take. With an `inheritance` too, that leaves out those whose masteries are
  // still what the outgoing model was handed.
  static absl::StatusOr<Handover> Prepare(const Database& database, std::string_view course_id,
                                          Outgoing outgoing, const TrainingData* read = nullptr,
                                          const Inheritance* inheritance = nullptr);

  // By student of `read`, once: the masteries that the outgoing model honours.
  std::vector<std::vector<MasteryRecord>> ReleaseRecorded() { return std::move(recorded_); }
  bool Wants(const std::string& student_id) const {
    return !wanted_ || std::ranges::binary_search(*wanted_, student_id);
  }
  // A student whom the handover has judged itself keeps that result.
  void Take(const std::string& student_id, CarriedMasteries carried);

  // Under the outgoing model. Empty if there is none.
  const SeeStudent& see_student() const { return see_student_; }

  // Judges the students whose responses have changed since. It takes a connection.
  absl::Status CatchUp();

  // The transaction that activates the model calls Write, locks the course, and calls Finish. It
  // must have CourseLock::kSnapshots alone by then, and for a stored model before Write. A model
  // on another scale is handed nothing.
  void Write(Transaction& transaction, int64_t model_version);
  // ABORTED if another model has become active meanwhile.
  absl::Status Finish(Transaction& transaction, const Course& locked, int64_t model_version);

 private:
  using ByStudent = std::map<std::string, CarriedMasteries>;

  Handover(Database database, Course course, Outgoing outgoing)
      : database_(std::move(database)),
        course_(std::move(course)),
        outgoing_(std::move(outgoing)) {}

  absl::Status JudgeAll();
  absl::Status FindWanted(const Inheritance& inheritance);
  absl::Status ReadRecorded(const DataSet& data);
  absl::Status CheckUnchanged(const Course& now) const;
  // Returns how many students had changed.
  absl::StatusOr<int64_t> JudgeChanged();
  // Without a transaction, it holds no connection while it computes.
  absl::Status Judge(const std::vector<std::string>& student_ids, ByStudent& found,
                     Transaction* transaction = nullptr);

  Database database_;
  Course course_;  // `by_student_` reflects every write up to its watermark.
  Outgoing outgoing_;
  SeeStudent see_student_;
  int64_t first_erasure_count_ = course_.erasure_count;
  std::optional<std::vector<std::string>> wanted_;  // In ascending order. Empty for all.
  ByStudent by_student_;
  std::vector<std::vector<MasteryRecord>> recorded_;
};

}  // namespace cogd::storage
