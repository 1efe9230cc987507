#include "storage/admin/history.h"

#include <string>

#include <absl/strings/str_cat.h>

#include "storage/postgres/sql.h"

namespace cogd::storage {
namespace {

constexpr int64_t kSequenceLock = 0x636F6773;  // "cogs"

// The margin keeps others from passing the new value between the check and the change.
void RaiseSequence(Transaction& transaction, const std::string& name, int64_t highest_stored) {
  const auto is_behind = [&] {
    return Run(transaction, "SELECT coalesce(pg_sequence_last_value($1), 0) < $2", name,
               highest_stored)
        .one_field()
        .as<bool>();
  };
  if (!is_behind()) return;
  Run(transaction, "SELECT pg_advisory_xact_lock($1)", kSequenceLock);
  if (!is_behind()) return;
  Run(transaction, R"sql(
      SELECT setval(seqrelid, ($2 / seqincrement + 1000) * seqincrement) FROM pg_sequence
      WHERE seqrelid = $1::regclass)sql",
      name, highest_stored);
}

}  // namespace

void NoteRun(Transaction& transaction, int64_t course_key) {
  Run(transaction, R"sql(
      UPDATE courses
      SET written_run = postgres_run(), written_history = history,
          (watermark, lost_watermarks) = (
              SELECT next, lost_watermarks + int8multirange(int8range(watermark, next, '(]'))
              FROM greatest(watermark, CASE WHEN written_history <> history
                                            THEN unix_micros(clock_timestamp()) END) AS next)
      FROM postgres_history() AS history WHERE course_key = $1)sql",
      course_key);
}

absl::Status CheckWatermark(Transaction& transaction, const Course& course, int64_t watermark) {
  const bool is_lost =
      Run(transaction, "SELECT $2::bigint <@ lost_watermarks FROM courses WHERE course_key = $1",
          course.key, watermark)
          .one_field()
          .as<bool>();
  if (watermark <= course.watermark && !is_lost) return absl::OkStatus();
  return absl::FailedPreconditionError(absl::StrCat(
      is_lost ? absl::StrCat("the course has lost its write of watermark ", watermark)
              : absl::StrCat("the course's watermark is ", course.watermark, ", which is below ",
                             watermark),
      "; after a failover or a restore, or if the course was created anew, make a new copy from "
      "watermark 0"));
}

void CatchUpArrivals(Transaction& transaction, int64_t course_key) {
  // Arrivals are less than one step of the sequence above their stamp. Only those of stamp 0 are
  // not, and the last entry of the index has the highest of them.
  const auto highest = Run(transaction, R"sql(
      SELECT coalesce(max(greatest(stamp, arrival)) >> 20 << 20, 0) FROM (
          (SELECT stamp, arrival FROM responses WHERE course_key = $1
           ORDER BY stamp DESC, arrival DESC LIMIT 1)
          UNION ALL
          (SELECT stamp, arrival FROM erased_responses WHERE course_key = $1
           ORDER BY stamp DESC, arrival DESC LIMIT 1)) AS last)sql",
                           course_key)
                           .one_field()
                           .as<int64_t>();
  RaiseSequence(transaction, "response_arrivals", highest);
}

void CatchUpIdentity(Transaction& transaction, std::string_view table, std::string_view column) {
  const auto [name, highest] =
      Run(transaction,
          absl::StrCat("SELECT pg_get_serial_sequence($1, $2), coalesce(max(", column,
                       "), 0) FROM ", table),
          table, column)
          .one_row()
          .as<std::string, int64_t>();
  RaiseSequence(transaction, name, highest);
}

}  // namespace cogd::storage
