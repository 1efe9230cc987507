#include "storage/feed/events.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>

#include "storage/admin/history.h"
#include "storage/cluster/all_courses.h"
#include "storage/courses/consistent_read.h"
#include "storage/courses/course_row.h"
#include "storage/postgres/locks.h"
#include "storage/postgres/sql.h"
#include "validation/errors.h"

namespace cogd::storage {
namespace {

// A list of rare kinds reads no more than this many events at once.
constexpr int kMaxEventsRead = 20'000;

// Returns the number before the first of `count` new ones. In a new course, and where events may
// have been lost, the numbers jump to the clock's microseconds, which no earlier cursor has
// reached.
int64_t TakeEventNumbers(Transaction& transaction, int64_t course_key, int64_t count) {
  const History history = ReadHistory(transaction, course_key);
  return Run(transaction,
             absl::StrReplaceAll(
                 R"sql(
      UPDATE feeds
      SET written_history = $3, last_event = {start} + $2,
          lost_events = lost_events + int8multirange(int8range(last_event, {start}, '(]'))
      WHERE course_key = $1 RETURNING last_event - $2)sql",
                 {{"{start}",
                   "greatest(last_event, CASE WHEN written_history <> $3 THEN $4::bigint END)"}}),
             course_key, count, history.name, history.now)
      .one_field()
      .as<int64_t>();
}

ListedEvent ToListedEvent(pqxx::row_ref row) {
  const auto text = [&](const char* column) { return std::string(row[column].view()); };
  return {.number = row["event_number"].as<int64_t>(),
          .event = {.kind = static_cast<Event::Kind>(row["kind"].as<int>()),
                    .occurred_at = ToTime(row["occurred_at"]),
                    .cause = static_cast<Event::Cause>(row["cause"].as<int>()),
                    .student_id = text("student_id"),
                    .concept_id = text("concept_id"),
                    .exercise_id = text("exercise_id"),
                    .flag = row["flag"].as<int>()},
          .model_version = row["model_version"].as<int64_t>(),
          .created_at = ToTime(row["created_at"])};
}

absl::Status ExpiredCursor(std::string_view cause) {
  return WithReason("CURSOR_EXPIRED",
                    absl::FailedPreconditionError(absl::StrCat(
                        cause, "; read the present state afresh, and go on from the cursor now")));
}

}  // namespace

void LockFeed(Transaction& transaction, int64_t course_key) {
  Run(transaction, R"sql(
      INSERT INTO feeds (course_key) VALUES ($1)
      ON CONFLICT (course_key) DO UPDATE SET turn = feeds.turn WHERE false)sql",
      course_key);
}

void AppendEvents(Transaction& transaction, int64_t course_key, int64_t model_version,
                  std::span<const Event> events) {
  if (events.empty()) return;
  const int64_t start = TakeEventNumbers(transaction, course_key, std::ssize(events));
  Run(transaction, R"sql(
      INSERT INTO events (course_key, event_number, model_version, kind, cause, flag, occurred_at,
                          student_id, concept_id, exercise_id)
      SELECT $1, $2 + place, $3, kind, cause, flag, occurred_at, nullif(student_id, ''),
             nullif(concept_id, ''), nullif(exercise_id, '')
      FROM unnest($4::integer[], $5::integer[], $6::integer[], $7::timestamptz[], $8::text[],
                  $9::text[], $10::text[]) WITH ORDINALITY
           AS given (kind, cause, flag, occurred_at, student_id, concept_id, exercise_id, place))sql",
      course_key, start, model_version,
      ColumnOf(events, [](const Event& each) { return static_cast<int>(each.kind); }),
      ColumnOf(events, [](const Event& each) { return static_cast<int>(each.cause); }),
      ColumnOf(events, &Event::flag),
      ColumnOf(events,
               [](const Event& each) { return ToSqlTime(absl::ToUnixMicros(each.occurred_at)); }),
      ColumnOf(events, &Event::student_id), ColumnOf(events, &Event::concept_id),
      ColumnOf(events, &Event::exercise_id));
}

absl::StatusOr<EventList> ListEvents(Database& database, int64_t course_key,
                                     const EventQuery& query) {
  return ReadConsistently(
      database, course_key, [&](Transaction& transaction) -> absl::StatusOr<EventList> {
        const auto [last, last_expired, is_lost] = Run(transaction, R"sql(
            SELECT coalesce(max(last_event), 0), coalesce(max(last_expired_event), 0),
                   coalesce(bool_or($2::bigint <@ lost_events), false)
            FROM feeds WHERE course_key = $1)sql",
                                                       course_key, query.after)
                                                       .one_row()
                                                       .as<int64_t, int64_t, bool>();
        const int64_t after = query.after.value_or(last_expired);
        if (is_lost || after > last) {
          return ExpiredCursor(
              "the cursor is from another course, or its event was lost in a failover or a "
              "restore");
        }
        if (after < last_expired) {
          return ExpiredCursor(absl::StrCat("events after the cursor are more than ", kEventDays,
                                            " days old, and have been deleted"));
        }
        EventList list{.end = last, .has_more = false};
        if (after == last) return list;
        const int most_read = query.kinds.empty() ? query.limit : kMaxEventsRead;
        list.end = Run(transaction, R"sql(
            SELECT coalesce((SELECT event_number FROM events
                             WHERE course_key = $1 AND event_number > $2
                             ORDER BY event_number OFFSET $3 LIMIT 1), $4))sql",
                       course_key, after, most_read - 1, last)
                       .one_field()
                       .as<int64_t>();
        for (const pqxx::row_ref row : Run(transaction, R"sql(
            SELECT event_number, kind, cause, flag, unix_micros(occurred_at) AS occurred_at,
                   unix_micros(created_at) AS created_at, model_version, student_id, concept_id,
                   exercise_id
            FROM events
            WHERE course_key = $1 AND event_number > $2 AND event_number <= $3
              AND ($4::integer[] = '{}' OR kind = ANY ($4))
            ORDER BY event_number LIMIT $5)sql",
                                           course_key, after, list.end, query.kinds, query.limit)) {
          list.events.push_back(ToListedEvent(row));
        }
        if (std::ssize(list.events) == query.limit) list.end = list.events.back().number;
        list.has_more = list.end < last;
        return list;
      });
}

absl::StatusOr<int64_t> LastEventNumber(Database& database, std::string_view course_id) {
  static const std::string sql = R"sql(
      SELECT coalesce(last_event, 0) FROM courses LEFT JOIN feeds USING (course_key)
      WHERE course_key = $1 AND course_id = $2)sql";
  const auto convert = [&](const pqxx::result& rows) -> absl::StatusOr<int64_t> {
    if (rows.empty()) return NoCourseError(course_id);
    return rows.one_field().as<int64_t>();
  };
  return WithKey(database, course_id, [&](int64_t key) {
    return RunPrepared<int64_t>(database, "last_event", sql, convert, key, course_id);
  });
}

absl::Status DeleteExpiredEvents(Database& database) {
  ABSL_ASSIGN_OR_RETURN(const std::vector<std::string> course_ids,
                        SelectOfAllCourses(
                            database, +[](pqxx::row_ref row) { return row[0].as<std::string>(); },
                            R"sql(
      SELECT course_id FROM courses
      WHERE course_key {wanted} AND (
          SELECT created_at FROM events WHERE course_key = courses.course_key AND course_key {wanted}
          ORDER BY event_number LIMIT 1) < now() - make_interval(days => $1))sql",
                            kEventDays));
  for (const std::string& id : course_ids) {
    ABSL_RETURN_IF_ERROR(Transact<Writing>(database, [&](Transaction& transaction) -> absl::Status {
      // The course's deletion and erasures delete events too, in another order.
      const absl::StatusOr<Course> course = HoldCourse(transaction, id);
      if (!course.ok()) return absl::OkStatus();
      const int64_t key = course->key;
      LockShared(transaction, key, CourseLock::kStoredRows);
      Run(transaction, R"sql(
          WITH expired AS (
              DELETE FROM events WHERE course_key = $1 AND event_number < coalesce(
                  (SELECT event_number FROM events
                   WHERE course_key = $1 AND created_at >= now() - make_interval(days => $2)
                   ORDER BY event_number LIMIT 1),
                  (SELECT last_event + 1 FROM feeds WHERE course_key = $1))
              RETURNING event_number)
          UPDATE feeds
          SET last_expired_event = greatest(last_expired_event,
                                            (SELECT max(event_number) FROM expired))
          WHERE course_key = $1)sql",
          key, kEventDays);
      return absl::OkStatus();
    }));
  }
  return absl::OkStatus();
}

}  // namespace cogd::storage
