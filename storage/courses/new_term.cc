#include "storage/courses/new_term.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/substitute.h>

#include "storage/courses/course_row.h"

namespace cogd::storage {

absl::Status StartFromCourse(Transaction& transaction, const Course& course,
                             std::string_view source_id) {
  ABSL_ASSIGN_OR_RETURN(const Course source, HoldCourse(transaction, source_id));
  // The two courses may be on different nodes, so no statement can see both at one instant.
  for (const auto& [table, columns] :
       {std::pair("concepts", "concept_id, parent_id, display_name, place, description, embedding"),
        {"prerequisites", "concept_id, prerequisite_id"},
        {"labels", "exercise_id, concept_id, is_ruled_out, is_checked, suggested_probability"},
        {"exercises",
         "exercise_id, is_retired, choices, expected_score, exercise_text, url, embedding, "
         "irt_parameters"}}) {
    Run(transaction,
        absl::Substitute(
            "INSERT INTO $0 (course_key, $1) SELECT $$1, $1 FROM $0 WHERE course_key = $$2", table,
            columns),
        course.key, source.key);
  }
  const pqxx::result model = Run(transaction, R"sql(
      INSERT INTO models (course_key, model_version, source_course_id, watermark, job_id,
                          last_arrival, erasure_count, has_snapshots, student_count, exercise_count,
                          labelled_exercise_count, answer_count, concept_ids, model_bytes,
                          held_out_answers, log_loss, irt_log_loss, doubt, left_out_stages,
                          attempt_policy, notices, has_erased_student)
      SELECT $1, $3, $4, $5, 0, -1, 0, false, student_count, exercise_count,
             labelled_exercise_count, answer_count, concept_ids, model_bytes, held_out_answers,
             log_loss, irt_log_loss, doubt, left_out_stages, attempt_policy, notices,
             has_erased_student
      FROM models WHERE course_key = $2 AND model_version = $6
      RETURNING attempt_policy, has_erased_student)sql",
                                 course.key, source.key, kTakenOverVersion, source.id,
                                 course.watermark, source.active_model_version);
  ABSL_ASSIGN_OR_RETURN(const Course later, FindCourse(transaction, source.key, source_id));
  if (later.catalog_revision != source.catalog_revision ||
      later.active_model_version != source.active_model_version) {
    return absl::AbortedError("the source changed meanwhile");
  }
  if (!model.empty() && model[0][1].as<bool>()) {
    return absl::FailedPreconditionError(
        absl::StrCat("the active model of course \"", source_id,
                     "\" rests on a student who has been erased; train that course first"));
  }
  // Training is due at once unless the model is as good for this course as a new one would be.
  const bool is_model_current =
      !model.empty() && model[0][0].as<int>() == static_cast<int>(course.settings.attempt_policy);
  Run(transaction, R"sql(
      UPDATE courses SET catalog_revision = $2, claimed_catalog_revision = $3,
                         last_model_version = $4, active_model_version = $4
      WHERE course_key = $1)sql",
      course.key, source.catalog_revision > 0 ? 1 : 0, is_model_current ? 1 : 0,
      model.empty() ? 0 : kTakenOverVersion);
  return absl::OkStatus();
}

}  // namespace cogd::storage
