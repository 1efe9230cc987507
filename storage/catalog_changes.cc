#include "storage/catalog_changes.h"

#include <array>
#include <initializer_list>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>

#include "storage/catalog.h"
#include "storage/embeddings.h"
#include "storage/imports.h"
#include "storage/sql.h"
#include "validation/errors.h"

namespace cogd::storage {
namespace {

struct PartSql {
  std::string_view name;   // A table, or a column of exercises. Databases hold these names.
  std::string_view blank;  // For a column, its value in a new record, as JSON.
};

// In the order of CatalogPart.
constexpr auto kParts = std::to_array<PartSql>({{"concepts"},
                                                {"prerequisites"},
                                                {"labels"},
                                                {"record"},
                                                {"exercise_text", R"("")"},
                                                {"url", R"("")"},
                                                {"is_retired", "false"},
                                                {"choices", "0"},
                                                {"expected_score", "null"},
                                                {"embedding", "null"}});

const PartSql& SqlOf(CatalogPart part) { return kParts.at(static_cast<size_t>(part)); }

// Gives the present value of the item `id`.
std::string PresentValue(CatalogPart part) {
  const auto [name, blank] = SqlOf(part);
  if (part == CatalogPart::kRecord) return "'[]'";
  if (!blank.empty()) {
    return absl::StrCat("coalesce((SELECT to_jsonb(", name,
                        ") FROM exercises WHERE course_key = $1 AND exercise_id = id), '", blank,
                        "')");
  }
  return absl::StrCat("(SELECT coalesce(jsonb_agg(present), '[]') FROM ", name,
                      " present WHERE course_key = $1",
                      part == CatalogPart::kLabels ? " AND exercise_id = id)" : ")");
}

// Selects the changes that nobody stands behind, and that no later change rests on.
constexpr std::string_view kWhereDue = R"sql(
    replaced_values change
    WHERE course_key = $1 AND part = $2 AND sender_ids = '{}' AND place > (
        SELECT coalesce(max(place), 0) FROM replaced_values
        WHERE course_key = $1 AND part = $2 AND item_id = change.item_id AND sender_ids <> '{}'))sql";

std::vector<std::string_view> RestoringSql(CatalogPart part) {
  constexpr std::string_view kInsertEarlier = R"sql(
      INSERT INTO {name} SELECT restored.*
      FROM (SELECT DISTINCT ON (item_id) earlier FROM {due} ORDER BY item_id, place) first,
           jsonb_populate_recordset(NULL::{name}, earlier) restored)sql";
  switch (part) {
    case CatalogPart::kConcepts:
    case CatalogPart::kPrerequisites:
      return {"DELETE FROM {name} WHERE course_key = $1 AND EXISTS (SELECT FROM {due})",
              kInsertEarlier};
    case CatalogPart::kLabels:
      return {"DELETE FROM labels WHERE {items}", kInsertEarlier};
    case CatalogPart::kRecord:
      return {"DELETE FROM exercises WHERE {items}"};
    default:
      return {R"sql(
          UPDATE exercises SET {name} = (
              SELECT (jsonb_populate_record(NULL::exercises,
                                            jsonb_build_object('{name}', earlier))).{name}
              FROM {due} AND item_id = exercise_id ORDER BY place LIMIT 1)
          WHERE {items})sql"};
  }
}

// Returns whether anything was due.
bool Restore(Transaction& transaction, int64_t course_key, int64_t import_id, CatalogPart part,
             RestoredCounts& counts) {
  const std::string_view name = SqlOf(part).name;
  const std::string items = absl::StrCat(
      "course_key = $1 AND exercise_id = ANY (ARRAY(SELECT item_id FROM ", kWhereDue, "))");
  for (const std::string_view sql : RestoringSql(part)) {
    Run(transaction,
        absl::StrReplaceAll(sql, {{"{name}", name}, {"{due}", kWhereDue}, {"{items}", items}}),
        course_key, name);
  }
  const auto [all, own] =
      Run(transaction,
          absl::StrCat("WITH restored AS (DELETE FROM ", kWhereDue, " RETURNING import_id) ",
                       "SELECT count(*), count(*) FILTER (WHERE import_id = $3) FROM restored"),
          course_key, name, import_id)
          .one_row()
          .as<int64_t, int64_t>();
  counts.all += all;
  counts.own += own;
  return all > 0;
}

// Restores the parts only if the rest of the catalogue still fits them.
bool TryToRestore(Transaction& transaction, int64_t course_key, int64_t import_id,
                  std::initializer_list<CatalogPart> parts, RestoredCounts& counts) {
  transaction.exec("SAVEPOINT structure");
  RestoredCounts tried = counts;
  bool has_earlier_tree = false;
  for (const CatalogPart part : parts) {
    const bool was_due = Restore(transaction, course_key, import_id, part, tried);
    has_earlier_tree |= was_due && part == CatalogPart::kConcepts;
  }
  const absl::StatusOr<int64_t> dropped = tried.all > 0 ? FitToTree(transaction, course_key) : 0;
  if (!dropped.ok() || (has_earlier_tree && *dropped > 0)) {
    transaction.exec("ROLLBACK TO SAVEPOINT structure");
    return false;
  }
  counts = tried;
  return true;
}

}  // namespace

absl::Status NoteWrite(Transaction& transaction, const Course& course, int64_t import_id,
                       CatalogPart part, const WrittenItems& items) {
  if (items.changed.empty() && items.unchanged.empty()) return absl::OkStatus();
  const std::string_view name = SqlOf(part).name;
  if (import_id == 0) {
    Run(transaction, R"sql(
        DELETE FROM replaced_values
        WHERE course_key = $1 AND part = $2 AND item_id = ANY ($3::text[] || $4::text[]))sql",
        course.key, name, items.changed, items.unchanged);
    return absl::OkStatus();
  }
  ABSL_RETURN_IF_ERROR(ContinueImport(transaction, course, import_id).status());
  Run(transaction, R"sql(
      UPDATE replaced_values change SET sender_ids = sender_ids || $3::int
      WHERE course_key = $1 AND part = $2 AND item_id = ANY ($4) AND $3 <> ALL (sender_ids)
        AND place = (SELECT max(place) FROM replaced_values
                     WHERE course_key = $1 AND part = $2 AND item_id = change.item_id))sql",
      course.key, name, import_id, items.unchanged);
  Run(transaction,
      absl::StrCat(R"sql(
      WITH noted AS (
          INSERT INTO replaced_values (course_key, part, item_id, import_id, sender_ids, place, earlier)
          SELECT $1::bigint, $2::text, id, $3::int, ARRAY[$3::int],
                 (SELECT coalesce(max(place), 0) + 1 FROM replaced_values
                  WHERE course_key = $1 AND part = $2 AND item_id = id), )sql",
                   PresentValue(part), R"sql(
          FROM unnest($4::text[]) AS id)
      UPDATE imports SET change_count = change_count + cardinality($4::text[])
      WHERE course_key = $1 AND import_id = $3)sql"),
      course.key, name, import_id, items.changed);
  return absl::OkStatus();
}

absl::StatusOr<RestoredCounts> TakeBackCatalogChanges(Transaction& transaction, int64_t course_key,
                                                      int64_t import_id) {
  using enum CatalogPart;
  Run(transaction, R"sql(
      UPDATE replaced_values SET sender_ids = array_remove(sender_ids, $2::int)
      WHERE course_key = $1 AND $2 = ANY (sender_ids))sql",
      course_key, import_id);
  RestoredCounts counts;
  for (const CatalogPart part :
       {kLabels, kRecord, kText, kUrl, kStatus, kChoices, kExpectedScore, kEmbedding}) {
    Restore(transaction, course_key, import_id, part, counts);
  }
  if (!TryToRestore(transaction, course_key, import_id, {kConcepts, kPrerequisites}, counts) &&
      !TryToRestore(transaction, course_key, import_id, {kPrerequisites}, counts)) {
    ABSL_RETURN_IF_ERROR(FitToTree(transaction, course_key).status());
  }
  ABSL_RETURN_IF_ERROR(At("without the import", CheckOneEmbeddingLength(transaction, course_key)));
  return counts;
}

}  // namespace cogd::storage
