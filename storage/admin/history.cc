#include "storage/admin/history.h"

#include <string>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>

#include "storage/postgres/sql.h"

namespace cogd::storage {
namespace {

constexpr int64_t kSequenceLock = 0x636F6773;  // "cogs"

}  // namespace

History ReadHistory(Transaction& transaction, int64_t course_key) {
  return std::make_from_tuple<History>(Run(transaction, R"sql(
      SELECT postgres_run(), postgres_history(), unix_micros(clock_timestamp()) FROM courses
      WHERE course_key = $1)sql",
                                           course_key)
                                           .one_row()
                                           .as<int64_t, std::string, int64_t>());
}

void NoteRun(Transaction& transaction, int64_t course_key) {
  const History history = ReadHistory(transaction, course_key);
  Run(transaction,
      absl::StrReplaceAll(
          R"sql(
      UPDATE courses
      SET written_run = $2, written_history = $3, watermark = {next},
          lost_watermarks = lost_watermarks + int8multirange(int8range(watermark, {next}, '(]'))
      WHERE course_key = $1)sql",
          {{"{next}", "greatest(watermark, CASE WHEN written_history <> $3 THEN $4::bigint END)"}}),
      course_key, history.run, history.name, history.now);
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

int64_t TakeNumberAbove(Transaction& transaction, std::string_view sequence,
                        int64_t highest_stored) {
  const auto take = [&] {
    return Run(transaction, "SELECT nextval($1)", sequence).one_field().as<int64_t>();
  };
  if (const int64_t number = take(); number > highest_stored) return number;
  Run(transaction, "SELECT pg_advisory_xact_lock($1)", kSequenceLock);
  if (const int64_t number = take(); number > highest_stored) return number;
  // The margin keeps others from passing the new value between the check and the change.
  Run(transaction, R"sql(
      SELECT setval(seqrelid, ($2 / seqincrement + 1000) * seqincrement) FROM pg_sequence
      WHERE seqrelid = $1::regclass)sql",
      sequence, highest_stored);
  return take();
}

}  // namespace cogd::storage
