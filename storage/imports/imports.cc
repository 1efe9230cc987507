#include "storage/imports/imports.h"

#include <string>

#include <absl/strings/str_cat.h>

#include "storage/courses/course_row.h"
#include "storage/imports/undo.h"
#include "validation/answer_identity.h"
#include "validation/errors.h"

namespace cogd::storage {
namespace {

constexpr std::string_view kAmbiguousOverlap = "AMBIGUOUS_OVERLAP";
// A date alone is a midnight, and every zone is a whole number of quarter hours from UTC.
constexpr int64_t kQuarterHourMicros = int64_t{900} * 1'000'000;

// A longer export of a log repeats all of the earlier one. If this import repeats only some undated
// responses of another, it returns the error that says so. Times are dates if they are all at one
// time of day, apart from summer time.
absl::Status CheckOverlap(Transaction& transaction, const Course& course, int64_t import_id) {
  const pqxx::result repeats = Run(transaction, R"sql(
      SELECT range_agg(each) FROM import_repeats, unnest(arrivals) AS each
      WHERE course_key = $1 AND import_id = $2 HAVING bool_or(has_undated))sql",
                                   course.key, import_id);
  if (repeats.empty()) return absl::OkStatus();
  const pqxx::result partly = Run(transaction, R"sql(
      SELECT import_id, count(*) FILTER (WHERE is_repeated), count(*)
      FROM (SELECT import_id, is_time_given, arrival <@ $3::int8multirange AS is_repeated,
                   CASE WHEN is_time_given THEN unix_micros(answered_at) % (96 * $4::bigint) ELSE 0
                   END AS time_of_day
            FROM responses
            WHERE course_key = $1 AND import_id <> $2 AND is_derived_id(event_id)) earlier
      GROUP BY import_id, is_time_given
      HAVING bool_or(is_repeated) AND NOT bool_and(is_repeated) AND bool_and(time_of_day % $4 = 0)
         AND (max(time_of_day) - min(time_of_day)) / $4 IN (0, 4, 92)
      LIMIT 1)sql",
                                  course.key, import_id, repeats[0][0].view(), kQuarterHourMicros);
  if (partly.empty()) return absl::OkStatus();
  return WithReason(
      kAmbiguousOverlap,
      absl::FailedPreconditionError(absl::StrCat(
          "nothing was imported: ", partly[0][1].view(), " of the ", partly[0][2].view(),
          " responses of import ", partly[0][0].view(),
          " are in this one too, and have no event id or time of day that tells a copy from a "
          "further attempt; if this import corrects that one, undo that one first; otherwise "
          "import again with --overlap copies or --overlap attempts")));
}

// Another score at the moment of a stored answer that the import lacks is likely a regrade.
absl::Status CheckPossibleRegrades(Transaction& transaction, const Course& course,
                                   int64_t import_id) {
  const auto count = Run(transaction, R"sql(
      SELECT count(DISTINCT arrival) FROM import_repeats, unnest(possible_regrades) AS arrival
      WHERE course_key = $1 AND import_id = $2 AND NOT arrival <@ (
          SELECT coalesce(range_agg(each), '{}') FROM import_repeats, unnest(arrivals) AS each
          WHERE course_key = $1 AND import_id = $2))sql",
                         course.key, import_id)
                         .one_field()
                         .as<int64_t>();
  if (count == 0) return absl::OkStatus();
  return WithReason(
      kAmbiguousOverlap,
      absl::FailedPreconditionError(absl::StrCat(
          "nothing was imported: this import has another score for ", count,
          " of the stored responses, with the same student, exercise and time; after a regrade, "
          "undo "
          "the earlier import first; if they are further attempts, give --overlap attempts")));
}

Import ToImport(pqxx::row_ref row) {
  ImportState state = ImportState::kUnfinished;
  if (!row["finished_at"].is_null()) state = ImportState::kFinished;
  if (!row["undone_at"].is_null()) state = ImportState::kUndone;
  return {row["import_id"].as<int64_t>(), state, row["source"].as<std::string>(),
          ToTime(row["created_at"]), row["accepted_count"].as<int64_t>()};
}

}  // namespace

bool MayBeUndated(const ResponseEvent& event) {
  return IsDerivedId(event.event_id) &&
         event.response.time.IfGiven().value_or(0) % kQuarterHourMicros == 0;
}

absl::StatusOr<int64_t> CreateImport(Database& database, std::string_view course_id,
                                     const ImportPlan& plan) {
  return Transact<Writing>(database, [&](Transaction& transaction) -> absl::StatusOr<int64_t> {
    ABSL_ASSIGN_OR_RETURN(const Course course, LockCourse(transaction, course_id));
    return Run(transaction, R"sql(
        INSERT INTO imports (course_key, import_id, source, overlap)
        SELECT $1, coalesce(max(import_id), 0) + 1, $2, $3 FROM imports WHERE course_key = $1
        RETURNING import_id)sql",
               course.key, plan.source, static_cast<int>(plan.overlap))
        .one_field()
        .as<int64_t>();
  });
}

absl::StatusOr<Overlap> ContinueImport(Transaction& transaction, const Course& course,
                                       int64_t import_id) {
  const pqxx::result rows = Run(transaction, R"sql(
      SELECT undone_at IS NOT NULL, overlap FROM imports
      WHERE course_key = $1 AND import_id = $2::bigint)sql",
                                course.key, import_id);
  if (rows.empty()) {
    return absl::NotFoundError(absl::StrCat("course \"", course.id, "\" has no import ", import_id,
                                            "; see `cogd imports list`"));
  }
  if (rows[0][0].as<bool>()) {
    return absl::FailedPreconditionError(absl::StrCat("import ", import_id, " has been undone"));
  }
  return static_cast<Overlap>(rows[0][1].as<int>());
}

absl::Status FinishImport(Database& database, std::string_view course_id, int64_t import_id,
                          int64_t accepted_count) {
  absl::Status ambiguity;
  ABSL_RETURN_IF_ERROR(Transact<Writing>(database, [&](Transaction& transaction) -> absl::Status {
    ABSL_ASSIGN_OR_RETURN(const Course course, HoldCourse(transaction, course_id));
    ABSL_ASSIGN_OR_RETURN(const Overlap overlap, ContinueImport(transaction, course, import_id));
    // Under the policy `first`, a further attempt would count no more than a copy.
    if (overlap == Overlap::kUnknown && course.settings.attempt_policy != AttemptPolicy::kFirst) {
      ambiguity = CheckOverlap(transaction, course, import_id);
    }
    if (overlap != Overlap::kAttempts)
      ambiguity.Update(CheckPossibleRegrades(transaction, course, import_id));
    if (!ambiguity.ok()) return absl::OkStatus();
    Run(transaction, R"sql(
        UPDATE imports SET finished_at = now(), accepted_count = $3
        WHERE course_key = $1 AND import_id = $2)sql",
        course.key, import_id, accepted_count);
    return absl::OkStatus();
  }));
  if (!ambiguity.ok()) {
    ABSL_RETURN_IF_ERROR(UndoImport(database, course_id, import_id).status());
  }
  return ambiguity;
}

void RemoveSender(Transaction& transaction, std::string_view table, int64_t course_key,
                  int64_t import_id) {
  Run(transaction, absl::StrCat("UPDATE ", table, R"sql(
      SET sender_ids = array_remove(sender_ids, $2::int)
      WHERE course_key = $1 AND $2 = ANY (sender_ids))sql"),
      course_key, import_id);
}

void ClearSources(Transaction& transaction, int64_t course_key, std::string_view student_id,
                  const std::vector<int>& own_imports) {
  Run(transaction, R"sql(
      UPDATE imports SET source = ''
      WHERE course_key = $1 AND (import_id = ANY ($3) OR source ~* concat(
          '(^|[^a-z0-9])', regexp_replace($2, '[][\\^$.|?*+(){}]', '\\\&', 'g'), '($|[^a-z0-9])')))sql",
      course_key, student_id, own_imports);
}

absl::StatusOr<std::vector<Import>> ListImports(Database& database, int64_t course_key,
                                                int64_t before_id, int limit) {
  return SelectAll(database, ToImport, R"sql(
      SELECT import_id, source, unix_micros(created_at) AS created_at, finished_at, undone_at,
             accepted_count
      FROM imports WHERE course_key = $1 AND import_id < $2::bigint
      ORDER BY import_id DESC LIMIT $3)sql",
                   course_key, before_id, limit);
}

absl::StatusOr<std::vector<std::string>> FindUnanswered(
    Database& database, int64_t course_key, const std::vector<std::string>& exercise_ids) {
  return SelectAll(
      database, +[](pqxx::row_ref row) { return row[0].as<std::string>(); }, R"sql(
      SELECT unnest($2::text[]) COLLATE "C"
      EXCEPT SELECT exercise_id FROM exercises WHERE course_key = $1
      EXCEPT SELECT exercise_id FROM responses WHERE course_key = $1 AND exercise_id = ANY ($2)
      ORDER BY 1)sql",
      course_key, exercise_ids);
}

}  // namespace cogd::storage
