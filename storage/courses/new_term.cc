#include "storage/courses/new_term.h"

#include <absl/strings/str_cat.h>

#include "storage/courses/course_row.h"

namespace cogd::storage {

absl::Status StartFromCourse(Transaction& transaction, const Course& course,
                             std::string_view source_id) {
  ABSL_ASSIGN_OR_RETURN(const Course source, HoldCourse(transaction, source_id));
  // One statement sees one instant of the source, without keeping its writers waiting. Training is
  // due at once unless the model is as good for this course as a new one would be.
  const pqxx::result has_erased_student =
      Run(transaction, R"sql(
      WITH new_concepts AS (
          INSERT INTO concepts (course_key, concept_id, parent_id, display_name, place, description,
                                embedding)
          SELECT $1, concept_id, parent_id, display_name, place, description, embedding
          FROM concepts WHERE course_key = $2),
      new_prerequisites AS (
          INSERT INTO prerequisites (course_key, concept_id, prerequisite_id)
          SELECT $1, concept_id, prerequisite_id FROM prerequisites WHERE course_key = $2),
      new_labels AS (
          INSERT INTO labels (course_key, exercise_id, concept_id, is_ruled_out, is_checked,
                              suggested_probability)
          SELECT $1, exercise_id, concept_id, is_ruled_out, is_checked, suggested_probability
          FROM labels WHERE course_key = $2),
      new_exercises AS (
          INSERT INTO exercises (course_key, exercise_id, is_retired, choices, expected_score,
                                 exercise_text, url, embedding, irt_parameters)
          SELECT $1, exercise_id, is_retired, choices, expected_score, exercise_text, url, embedding,
                 irt_parameters
          FROM exercises WHERE course_key = $2),
      new_model AS (
          INSERT INTO models (course_key, model_version, source_course_id, watermark, job_id,
                              last_arrival, erasure_count, has_snapshots, student_count,
                              exercise_count, labelled_exercise_count, answer_count, concept_ids,
                              model_bytes, held_out_answers, log_loss, irt_log_loss, doubt,
                              left_out_stages, attempt_policy, notices, has_erased_student)
          SELECT $1, $3, $4, $5, 0, -1, 0, false, student_count, exercise_count,
                 labelled_exercise_count, answer_count, concept_ids, model_bytes, held_out_answers,
                 log_loss, irt_log_loss, doubt, left_out_stages, attempt_policy, notices,
                 has_erased_student
          FROM models
          WHERE course_key = $2
            AND model_version = (SELECT active_model_version FROM courses WHERE course_key = $2)
          RETURNING model_version, attempt_policy, has_erased_student)
      UPDATE courses
      SET catalog_revision = (SELECT least(catalog_revision, 1) FROM courses WHERE course_key = $2),
          claimed_catalog_revision = (SELECT count(*) FROM new_model
                                      WHERE attempt_policy = courses.attempt_policy),
          (last_model_version, active_model_version) = (
              SELECT coalesce(max(model_version), 0), coalesce(max(model_version), 0) FROM new_model)
      WHERE course_key = $1
      RETURNING EXISTS (SELECT FROM new_model WHERE has_erased_student))sql",
          course.key, source.key, kTakenOverVersion, source.id, course.watermark);
  if (!has_erased_student.one_field().as<bool>()) return absl::OkStatus();
  return absl::FailedPreconditionError(
      absl::StrCat("the active model of course \"", source_id,
                   "\" rests on a student who has been erased; train that course first"));
}

}  // namespace cogd::storage
