#include "storage/responses.h"

#include <utility>

#include <absl/strings/str_cat.h>

#include "storage/catalog.h"
#include "storage/course_row.h"

namespace cogd::storage {
namespace {

constexpr std::string_view kWithBatch = R"sql(
    WITH batch AS (
        SELECT * FROM unnest($2::text[], $3::text[], $4::float8[], $5::float8[], $6::timestamptz[],
                             $7::text[])
        WITH ORDINALITY AS t (student_id, exercise_id, score, max_score, occurred_at, event_id,
                              place)))sql";

// Batches that share event ids wait for each other; inserting in one order keeps that from
// becoming a deadlock. Returns the places of the rows that went in.
constexpr std::string_view kInsertNew = R"sql(
    , arrivals AS (SELECT nextval('response_arrivals') AS base)
    INSERT INTO responses (course_key, student_id, exercise_id, score, max_score, answered_at,
                           is_time_given, event_id, arrival)
    SELECT $1, student_id, exercise_id, score, max_score, coalesce(occurred_at, now()),
           occurred_at IS NOT NULL, event_id, base + place
    FROM batch, arrivals
    ORDER BY event_id COLLATE "C", place
    ON CONFLICT (course_key, event_id) WHERE event_id IS NOT NULL DO NOTHING
    RETURNING arrival - (SELECT base FROM arrivals))sql";

// LIMIT keeps this an index lookup for each row, whatever the table's statistics say.
constexpr std::string_view kFindStored = R"sql(
    SELECT place FROM batch, LATERAL (
        SELECT * FROM responses WHERE course_key = $1 AND event_id = batch.event_id LIMIT 1) stored
    WHERE (stored.student_id, stored.exercise_id, stored.score, stored.max_score)
          = (batch.student_id, batch.exercise_id, batch.score, batch.max_score)
      AND CASE WHEN is_time_given THEN answered_at END IS NOT DISTINCT FROM occurred_at)sql";

// The parameters of kWithBatch.
pqxx::params ToColumns(Transaction& transaction, int64_t course_key,
                       std::span<const Response> responses) {
  std::vector<std::string_view> student_ids;
  std::vector<std::string_view> exercise_ids;
  std::vector<double> scores;
  std::vector<double> max_scores;
  std::vector<std::optional<std::string>> times;
  std::vector<std::optional<std::string_view>> event_ids;
  for (const Response& response : responses) {
    student_ids.emplace_back(response.student_id);
    exercise_ids.emplace_back(response.exercise_id);
    scores.push_back(response.score);
    max_scores.push_back(response.max_score);
    times.emplace_back();
    if (response.occurred_at) {
      times.back() =
          absl::FormatTime("%E4Y-%m-%d %H:%M:%E6SZ", *response.occurred_at, absl::UTCTimeZone());
    }
    event_ids.emplace_back();
    if (!response.event_id.empty()) event_ids.back() = response.event_id;
  }
  return {transaction, course_key, student_ids, exercise_ids, scores, max_scores, times, event_ids};
}

// `students` gives rows of an id and its place.
std::string AttemptsSql(std::string_view students) {
  return absl::StrCat("SELECT", kCourseColumns, ", attempts.* FROM courses LEFT JOIN ", students,
                      R"sql( AS students (id, place) ON true
      CROSS JOIN LATERAL (
          SELECT coalesce(array_agg(exercise_id ORDER BY answered_at, arrival), '{}') exercise_ids,
                 coalesce(array_agg(score ORDER BY answered_at, arrival), '{}') scores,
                 coalesce(array_agg(max_score ORDER BY answered_at, arrival), '{}') max_scores
          FROM responses
          WHERE responses.course_key = courses.course_key AND student_id = students.id) attempts
      WHERE course_id = $1
      ORDER BY place)sql");
}

std::vector<Attempt> ToAttempts(pqxx::row_ref row) {
  std::vector<std::string> exercise_ids = ToVector<std::string>(row["exercise_ids"]);
  const std::vector<double> scores = ToVector<double>(row["scores"]);
  const std::vector<double> max_scores = ToVector<double>(row["max_scores"]);
  std::vector<Attempt> attempts;
  attempts.reserve(scores.size());
  for (size_t i = 0; i < scores.size(); ++i) {
    attempts.push_back({std::move(exercise_ids[i]), scores[i] / max_scores[i]});
  }
  return attempts;
}

}  // namespace

absl::StatusOr<Receipt> RecordResponses(Database& database, std::string_view course_id,
                                        std::span<const Response> responses) {
  return Transact<Writing>(database, [&](Transaction& transaction) -> absl::StatusOr<Receipt> {
    ABSL_ASSIGN_OR_RETURN(Course course, FindCourse(transaction, course_id));
    const pqxx::params batch = ToColumns(transaction, course.key, responses);
    Receipt receipt{.outcomes = std::vector(responses.size(), Outcome::kConflicting)};
    const auto mark = [&](const pqxx::result& places, Outcome outcome) {
      for (const pqxx::row_ref row : places) receipt.outcomes[row[0].as<size_t>() - 1] = outcome;
    };

    const pqxx::result inserted = transaction.exec(absl::StrCat(kWithBatch, kInsertNew), batch);
    if (std::cmp_less(inserted.size(), responses.size())) {
      mark(transaction.exec(absl::StrCat(kWithBatch, kFindStored), batch), Outcome::kDuplicate);
    }
    mark(inserted, Outcome::kAccepted);

    if (inserted.empty()) {
      // Read again: the insert may have waited for the very write that this batch repeats.
      ABSL_ASSIGN_OR_RETURN(course, FindCourse(transaction, course_id));
      receipt.watermark = course.watermark;
    } else {
      // Last, so that writers to one course overlap in all but their commits.
      receipt.watermark =
          AdvanceWatermark(transaction, course.key, {.new_responses = inserted.size()});
    }
    return receipt;
  });
}

absl::StatusOr<LiveAttempts> ReadAttempts(Database& database, std::string_view course_id,
                                          const std::vector<std::string>& student_ids) {
  const auto convert = [&](const pqxx::result& rows) -> absl::StatusOr<LiveAttempts> {
    LiveAttempts live;
    ABSL_ASSIGN_OR_RETURN(live.course, CourseOf(rows, course_id));
    for (int student = 0; student < std::ssize(student_ids); ++student) {
      live.by_student.push_back(ToAttempts(rows[student]));
    }
    return live;
  };
  // Postgres would plan again for every list, since it cannot know the list's length.
  if (student_ids.size() == 1) {
    static const std::string sql = AttemptsSql("(SELECT $2::text, 1)");
    return SelectPrepared<LiveAttempts>(database, "read_attempts", sql, convert, course_id,
                                        student_ids.front());
  }
  return Transact<Autocommit>(database, [&](Transaction& transaction) {
    return convert(Run(transaction, AttemptsSql("unnest($2::text[]) WITH ORDINALITY"), course_id,
                       student_ids));
  });
}

absl::StatusOr<std::vector<std::string>> ListStudents(Database& database, int64_t course_key,
                                                      std::string_view after_id, int limit) {
  // Hops through the index from one student to the next, rather than reading all their rows.
  return SelectAll(
      database, +[](pqxx::row_ref row) { return row[0].as<std::string>(); }, R"sql(
      WITH RECURSIVE students (id) AS (
          SELECT min(student_id) FROM responses WHERE course_key = $1 AND student_id > $2
          UNION ALL
          SELECT (SELECT min(student_id) FROM responses WHERE course_key = $1 AND student_id > id)
          FROM students WHERE id IS NOT NULL)
      SELECT id FROM students WHERE id IS NOT NULL LIMIT $3)sql",
      course_key, after_id, limit);
}

absl::StatusOr<TrainingData> ReadTrainingData(Database& database, std::string_view course_id) {
  TrainingData read;
  Catalog catalog;
  DataSetBuilder builder;
  ABSL_RETURN_IF_ERROR(
      Transact<ConsistentRead>(database, [&](Transaction& transaction) -> absl::Status {
        ABSL_ASSIGN_OR_RETURN(read.course, FindCourse(transaction, course_id));
        ABSL_ASSIGN_OR_RETURN(catalog, ReadCatalog(transaction, course_id));
        // COPY takes no parameters; the key is a number of our own.
        const std::string sql = absl::StrCat(
            "SELECT student_id, exercise_id, score, max_score FROM responses WHERE course_key = ",
            read.course.key, " ORDER BY student_id, answered_at, arrival");
        for (const auto& [student_id, exercise_id, score, max_score] :
             transaction.stream<std::string_view, std::string_view, double, double>(sql)) {
          builder.Add(student_id, exercise_id, score / max_score);
        }
        return absl::OkStatus();
      }));
  read.data = std::move(builder).Build(std::move(catalog.tree), catalog.labels);
  return read;
}

}  // namespace cogd::storage
