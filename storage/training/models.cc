#include "storage/training/models.h"

#include <utility>

#include <absl/strings/str_cat.h>
#include <absl/time/clock.h>

#include "storage/admin/history.h"
#include "storage/courses/course_row.h"
#include "storage/feed/events.h"
#include "storage/postgres/locks.h"
#include "storage/responses/erasure.h"
#include "validation/errors.h"

namespace cogd::storage {
namespace {

constexpr std::string_view kSelectModels = R"sql(
    SELECT model_version, job_id, watermark, student_count, exercise_count, labelled_exercise_count,
           answer_count, unix_micros(created_at) AS created_at, rejection, has_snapshots,
           held_out_answers, log_loss, irt_log_loss, active_log_loss, is_warm, doubt,
           left_out_stages, attempt_policy, has_new_scale, notices, earlier_model_version,
           mean_change, max_change, gained_masteries, lost_masteries, source_course_id
    FROM models WHERE course_key = $1 )sql";

GateResult ToGateResult(pqxx::row_ref row) {
  GateResult gate_result{.rejection = row["rejection"].as<std::string>()};
  if (const auto answers = row["held_out_answers"].as<int64_t>(); answers > 0) {
    gate_result.quality = {answers, row["log_loss"].as<double>(), row["irt_log_loss"].as<double>(),
                           row["active_log_loss"].as<std::optional<double>>()};
  }
  return gate_result;
}

absl::Status NoSuchModel(int64_t version) {
  return absl::NotFoundError(absl::StrCat("the course has no model ", version));
}

absl::Status EmptiedModel(int64_t version) {
  return WithReason("MODEL_ERASED",
                    absl::FailedPreconditionError(absl::StrCat(
                        "model ", version,
                        " was trained on a student who has been erased, so its parameters were "
                        "deleted; use a later model")));
}

ModelSummary ToSummary(pqxx::row_ref row) {
  return {.version = row["model_version"].as<int64_t>(),
          .job_id = row["job_id"].as<int64_t>(),
          .watermark = row["watermark"].as<int64_t>(),
          .student_count = row["student_count"].as<int64_t>(),
          .exercise_count = row["exercise_count"].as<int64_t>(),
          .labelled_exercise_count = row["labelled_exercise_count"].as<int64_t>(),
          .answer_count = row["answer_count"].as<int64_t>(),
          .created_at = ToTime(row["created_at"]),
          .gate_result = ToGateResult(row),
          .has_snapshots = row["has_snapshots"].as<bool>(),
          .provenance = {row["is_warm"].as<bool>(), row["doubt"].as<std::optional<double>>(),
                         ToVector<std::string>(row["left_out_stages"]),
                         row["has_new_scale"].as<bool>(), ToVector<std::string>(row["notices"]),
                         row["earlier_model_version"].as<int64_t>()},
          .attempt_policy = static_cast<AttemptPolicy>(row["attempt_policy"].as<int>()),
          .movement = {.mean_change = row["mean_change"].as<double>(),
                       .max_change = row["max_change"].as<double>(),
                       .gained = row["gained_masteries"].as<int64_t>(),
                       .lost = row["lost_masteries"].as<int64_t>()},
          .source_course_id = std::string(row["source_course_id"].view())};
}

std::string ToBytes(pqxx::row_ref row) {
  const auto bytes = row[0].as<pqxx::bytes>();
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

template <typename Value>
absl::StatusOr<Value> OnlyModel(absl::StatusOr<std::vector<Value>> found, int64_t version) {
  ABSL_RETURN_IF_ERROR(found.status());
  if (found->empty()) return NoSuchModel(version);
  return std::move(found->front());
}

// This has its own transaction, so that the course is not locked while the snapshots are written.
absl::StatusOr<int64_t> TakeVersion(Database& database, const Lease& lease) {
  return Transact<Autocommit>(database, [&](Transaction& transaction) -> absl::StatusOr<int64_t> {
    ABSL_RETURN_IF_ERROR(CheckLease(transaction, lease));
    const pqxx::result taken = Run(transaction, R"sql(
        UPDATE courses SET last_model_version = last_model_version + 1 WHERE course_key = $1
        RETURNING last_model_version)sql",
                                   lease.course_key);
    if (taken.empty()) return absl::AbortedError("the job's course was deleted");
    return taken.one_field().as<int64_t>();
  });
}

void InsertModel(Transaction& transaction, const Lease& lease, int64_t version,
                 const TrainingData& trained_on, std::string_view model_bytes,
                 const GateResult& gate_result, const Provenance& provenance) {
  const DataSet& data = trained_on.data;
  const Quality quality = gate_result.quality.value_or(Quality{});
  std::vector<std::string_view> concept_ids;
  for (const Concept& each : data.tree.concepts()) concept_ids.emplace_back(each.id);
  const pqxx::result scale =
      Run(transaction, R"sql(
      SELECT coalesce(max(scale_version), $3) FROM models
      WHERE course_key = $1 AND model_version = $2)sql",
          lease.course_key, provenance.has_new_scale ? 0 : trained_on.course.active_model_version,
          version);
  Run(transaction, R"sql(
      INSERT INTO models (course_key, model_version, job_id, watermark, student_count,
                          exercise_count, labelled_exercise_count, answer_count, concept_ids,
                          model_bytes, response_changes, rejection, has_snapshots, held_out_answers,
                          log_loss, irt_log_loss, active_log_loss, last_arrival, erasure_count,
                          is_warm, doubt, left_out_stages, attempt_policy, has_new_scale, notices,
                          snapshot_basis, scale_version)
      VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $12 = '', $13, $14, $15, $16,
              $17, $18, $19, $20, $21, $22, $23, $24, $25, $26))sql",
      lease.course_key, version, lease.job_id, trained_on.course.watermark, data.students.size(),
      data.exercises.size(), data.CountLabelled(), data.CountResponses(), concept_ids,
      pqxx::binary_cast(model_bytes), trained_on.course.response_changes, gate_result.rejection,
      quality.answers, quality.log_loss, quality.irt_log_loss, quality.active_log_loss,
      trained_on.last_arrival, trained_on.course.erasure_count, provenance.is_warm,
      provenance.doubt, provenance.left_out_stages,
      static_cast<int>(trained_on.course.settings.attempt_policy), provenance.has_new_scale,
      provenance.notices, SnapshotBasis(trained_on.course), scale[0][0].view());
}

void WriteMovement(Transaction& transaction, int64_t course_key, int64_t version,
                   int64_t earlier_version, const Movement& movement) {
  Run(transaction, R"sql(
      UPDATE models SET earlier_model_version = $3, mean_change = $4, max_change = $5,
                        gained_masteries = $6, lost_masteries = $7
      WHERE course_key = $1 AND model_version = $2)sql",
      course_key, version, earlier_version, movement.mean_change, movement.max_change,
      movement.gained, movement.lost);
}

void SetActive(Transaction& transaction, const Course& course, int64_t version, bool pin) {
  Run(transaction, R"sql(
      UPDATE courses
      SET active_model_version = $2, is_model_pinned = $3, activation_count = activation_count + 1
      WHERE course_key = $1)sql",
      course.key, version, pin);
  if (version == course.active_model_version) return;
  const Event activation{Event::Kind::kModelActivated, absl::Now()};
  AppendEvents(transaction, course.key, version, {&activation, 1});
}

}  // namespace

absl::StatusOr<int64_t> PublishModel(Database& database, const Lease& lease,
                                     const TrainingData& trained_on, std::string_view model_bytes,
                                     const GateResult& gate_result, DiagnoseStudent diagnose,
                                     const Provenance& provenance, const Movement& movement,
                                     Handover* handover, const Inheritance* inheritance) {
  ABSL_ASSIGN_OR_RETURN(const int64_t version, TakeVersion(database, lease));
  const bool has_passed = gate_result.rejection.empty();
  return Transact<Writing>(database, [&](Transaction& transaction) -> absl::StatusOr<int64_t> {
    PinCourse(transaction, lease.course_key);
    InsertModel(transaction, lease, version, trained_on, model_bytes, gate_result, provenance);
    if (has_passed) {
      ABSL_RETURN_IF_ERROR(WriteSnapshots(transaction, lease.course_key, version,
                                          trained_on.data.students, diagnose));
      WriteMovement(transaction, lease.course_key, version, provenance.earlier_version, movement);
      if (handover != nullptr) {
        ABSL_RETURN_IF_ERROR(handover->CatchUp());
        handover->Write(transaction, version);
      }
    }
    // These come last, because their locks keep out erasures, other workers and writers until the
    // commit.
    if (inheritance != nullptr) {
      LockAlone(transaction, lease.course_key, CourseLock::kSnapshots);
      ABSL_RETURN_IF_ERROR(InheritSnapshots(transaction, lease.course_key, version, *inheritance));
    }
    ABSL_RETURN_IF_ERROR(CatchUpWithErasures(transaction, trained_on, version));
    ABSL_RETURN_IF_ERROR(EndJob(transaction, lease, version, gate_result.rejection));
    LockFeed(transaction, lease.course_key);
    ABSL_ASSIGN_OR_RETURN(const Course course, LockCourse(transaction, lease.course_id));
    if (!CheckWatermark(transaction, course, trained_on.course.watermark).ok()) {
      return absl::AbortedError("the database has lost writes that the model was trained on");
    }
    if (has_passed && handover != nullptr) {
      ABSL_RETURN_IF_ERROR(handover->Finish(transaction, course, version));
    }
    if (has_passed && !course.is_model_pinned) SetActive(transaction, course, version, false);
    return version;
  });
}

absl::StatusOr<Course> ActivateModel(Database& database, std::string_view course_id,
                                     int64_t version, bool pin, Handover* handover,
                                     const ExpectedActivation& expected) {
  return Transact<Writing>(database, [&](Transaction& transaction) -> absl::StatusOr<Course> {
    ABSL_ASSIGN_OR_RETURN(Course course, HoldCourse(transaction, course_id));
    if (handover != nullptr) {
      LockAlone(transaction, course.key, CourseLock::kSnapshots);
      handover->Write(transaction, version);
    }
    LockFeed(transaction, course.key);
    ABSL_ASSIGN_OR_RETURN(course, LockCourse(transaction, course_id));
    if (expected.version.value_or(course.active_model_version) != course.active_model_version ||
        expected.is_pinned.value_or(course.is_model_pinned) != course.is_model_pinned) {
      return absl::AbortedError(absl::StrCat(
          "model ", course.active_model_version, " is now active and ",
          course.is_model_pinned ? "pinned" : "not pinned", ", so nothing was changed"));
    }
    const int64_t chosen = version != 0 ? version : course.active_model_version;
    const pqxx::result found = Run(transaction, R"sql(
        SELECT model_bytes = '' FROM models WHERE course_key = $1 AND model_version = $2)sql",
                                   course.key, chosen);
    if (found.empty()) return NoSuchModel(chosen);
    if (found[0][0].as<bool>()) return EmptiedModel(chosen);
    if (handover != nullptr) {
      ABSL_RETURN_IF_ERROR(handover->Finish(transaction, course, chosen));
    }
    SetActive(transaction, course, chosen, pin);
    return FindCourse(transaction, course.key, course_id);
  });
}

absl::StatusOr<ModelSummary> GetModel(Database& database, int64_t course_key, int64_t version) {
  return OnlyModel(
      SelectAll(database, ToSummary, absl::StrCat(kSelectModels, "AND model_version = $2"),
                course_key, version),
      version);
}

absl::StatusOr<std::vector<ModelSummary>> ListModels(Database& database, int64_t course_key,
                                                     int64_t before_version, int limit,
                                                     bool with_rejected) {
  return SelectAll(database, ToSummary, absl::StrCat(kSelectModels, R"sql(
          AND model_version < $2
          AND ($4 OR rejection = ''
               OR model_version = (SELECT active_model_version FROM courses WHERE course_key = $1))
          ORDER BY model_version DESC LIMIT $3)sql"),
                   course_key, before_version, limit, with_rejected);
}

absl::StatusOr<std::string> ReadModelBytes(Database& database, int64_t course_key,
                                           int64_t version) {
  absl::StatusOr<std::string> bytes = OnlyModel(
      SelectAll(database, ToBytes,
                "SELECT model_bytes FROM models WHERE course_key = $1 AND model_version = $2",
                course_key, version),
      version);
  if (bytes.ok() && bytes->empty()) return EmptiedModel(version);
  return bytes;
}

absl::Status NoteModelUse(Database& database, int64_t course_key, int64_t version) {
  return Transact<Autocommit>(database, [&](Transaction& transaction) {
    // A live call must not wait for an erasure that has the row.
    Run(transaction, R"sql(
        UPDATE models SET used_at = now()
        WHERE course_key = $1 AND model_version = (
            SELECT model_version FROM models WHERE course_key = $1 AND model_version = $2
            FOR NO KEY UPDATE SKIP LOCKED))sql",
        course_key, version);
    return absl::OkStatus();
  });
}

}  // namespace cogd::storage
