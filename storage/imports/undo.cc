#include "storage/imports/undo.h"

#include <string>
#include <vector>

#include <absl/strings/str_cat.h>

#include "storage/courses/course_row.h"
#include "storage/feed/carried_rows.h"
#include "storage/feed/following.h"
#include "storage/imports/catalog_changes.h"
#include "storage/imports/imports.h"
#include "storage/responses/erasure.h"
#include "storage/responses/response_versions.h"
#include "storage/training/snapshots.h"

namespace cogd::storage {
namespace {

// A response that other imports sent too stays until the last of them is undone.
constexpr std::string_view kHasNoOtherSender = R"sql(
    import_id = ANY (ARRAY(
        SELECT import_id FROM imports
        WHERE course_key = $1 AND (import_id = $2::bigint OR undone_at IS NOT NULL)))
    AND NOT arrival <@ (
        SELECT coalesce(range_agg(each), '{}') FROM import_repeats, unnest(arrivals) AS each
        WHERE course_key = $1))sql";

// Returns how many were deleted.
absl::StatusOr<int64_t> TakeBackResponses(Transaction& transaction, int64_t course_key,
                                          int64_t import_id, int64_t stamp, Change& change) {
  Run(transaction, "DELETE FROM import_repeats WHERE course_key = $1 AND import_id = $2",
      course_key, import_id);
  const DeletedResponses deleted =
      DeleteResponses(transaction, course_key, kHasNoOtherSender, absl::StrCat(import_id), stamp,
                      Resending::kAllowed);
  change.changed_responses += deleted.scored;
  change.to_response_count -= deleted.scored;
  // As after an erasure, no training starts warm from a model that has seen these responses.
  change.is_erasure = deleted.all > 0;
  Run(transaction, R"sql(
      UPDATE models SET has_undone_responses = true
      WHERE course_key = $1 AND last_arrival >= $2)sql",
      course_key, deleted.first_arrival);
  const pqxx::result gone = Run(transaction, R"sql(
      SELECT ARRAY(
          SELECT id FROM unnest($2::text[]) AS id
          WHERE (SELECT true FROM responses WHERE course_key = $1 AND student_id = id
                 ORDER BY answered_at LIMIT 1) IS NULL))sql",
                                course_key, deleted.student_ids);
  const std::vector<std::string> gone_ids = ToVector<std::string>(gone[0][0]);
  DeleteSnapshots(transaction, course_key, gone_ids);
  DeleteCarried(transaction, course_key, gone_ids);
  MarkStale(transaction, course_key, deleted.student_ids);
  ABSL_RETURN_IF_ERROR(WriteRows(transaction, course_key, stamp,
                                 TakeBackVersions(transaction, course_key, import_id), change));
  return deleted.all;
}

}  // namespace

absl::StatusOr<Undoing> UndoImport(Database& database, std::string_view course_id,
                                   int64_t import_id) {
  return Transact<Writing>(database, [&](Transaction& transaction) -> absl::StatusOr<Undoing> {
    ABSL_ASSIGN_OR_RETURN(Course course, HoldCourse(transaction, course_id));
    StartErasing(transaction, course.key);
    Undoing undoing{0, CatalogUndoing::kUnchanged, course.watermark};
    const absl::Status state = ContinueImport(transaction, course, import_id).status();
    if (absl::IsFailedPrecondition(state)) return undoing;
    ABSL_RETURN_IF_ERROR(state);
    const int64_t stamp = NewStamp(transaction, course);
    Change change{.stamp = stamp};
    ABSL_ASSIGN_OR_RETURN(undoing.response_count,
                          TakeBackResponses(transaction, course.key, import_id, stamp, change));
    ABSL_ASSIGN_OR_RETURN(course, LockCourse(transaction, course_id));
    const auto change_count = Run(transaction, R"sql(
        UPDATE imports SET undone_at = now() WHERE course_key = $1 AND import_id = $2
        RETURNING change_count)sql",
                                  course.key, import_id)
                                  .one_field()
                                  .as<int64_t>();
    ABSL_ASSIGN_OR_RETURN(const RestoredCounts restored,
                          TakeBackCatalogChanges(transaction, course.key, import_id));
    change.to_catalog = restored.has_changed;
    if (restored.own < change_count) {
      undoing.catalog = CatalogUndoing::kKept;
    } else if (restored.all > 0) {
      undoing.catalog = CatalogUndoing::kRestored;
    }
    const bool has_changed = change.changed_responses > 0 || change.is_erasure || change.to_catalog;
    undoing.watermark =
        has_changed ? AdvanceWatermark(transaction, course, change) : course.watermark;
    return undoing;
  });
}

}  // namespace cogd::storage
