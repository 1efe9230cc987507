#include "storage/imports/catalog_changes.h"

#include <array>
#include <utility>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>

#include "storage/courses/catalog.h"
#include "storage/courses/embeddings.h"
#include "storage/imports/imports.h"
#include "storage/postgres/lookup.h"
#include "storage/postgres/sql.h"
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
                                                {"embedding", "null"},
                                                {"irt_parameters", "null"}});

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

std::string ChangesOf(std::string_view item_ids) {
  return RowsAmong("replaced_values", "item_id", item_ids, "course_key = $1 AND part = $2");
}

// Selects the changes that nobody stands behind, and that no later change rests on.
constexpr std::string_view kWhereDue = R"sql(
    replaced_values change
    WHERE course_key = $1 AND part = $2 AND sender_ids = '{}' AND place > (
        SELECT coalesce(max(place), 0) FROM replaced_values
        WHERE course_key = $1 AND part = $2 AND item_id = change.item_id AND sender_ids <> '{}'))sql";

// Puts back the due values of a course.
class Restorer {
 public:
  Restorer(Transaction& transaction, int64_t course_key, int64_t import_id)
      : transaction_(&transaction), course_key_(course_key), import_id_(import_id) {}

  const RestoredCounts& counts() const { return counts_; }

  void RestoreRecords() {
    using enum CatalogPart;
    RunOn(kRecord, "DELETE FROM exercises WHERE {items}");
    Forget(kRecord);
    for (const CatalogPart field :
         {kText, kUrl, kStatus, kChoices, kExpectedScore, kEmbedding, kParameters}) {
      RunOn(field, R"sql(
          UPDATE exercises SET {name} = (
              SELECT (jsonb_populate_record(NULL::exercises,
                                            jsonb_build_object('{name}', earlier))).{name}
              FROM {due} AND item_id = exercise_id ORDER BY place LIMIT 1)
          WHERE {items})sql");
      Forget(field);
    }
  }

  // Restores the labels and the other parts, or nothing if later writes do not fit them. Labels and
  // prerequisites whose concepts are missing stay due, since a later undo may bring those back.
  bool TryToRestore(bool with_tree, bool with_prerequisites) {
    using enum CatalogPart;
    transaction_->exec("SAVEPOINT structure");
    int64_t removed = RunOn(kLabels, "DELETE FROM labels WHERE {items}").affected_rows();
    if (with_prerequisites) removed += RunOn(kPrerequisites, kDeleteAll).affected_rows();
    bool fits = true;
    if (with_tree && !RunOn(kConcepts, "SELECT FROM {due}").empty()) {
      RunOn(kConcepts, kDeleteAll);
      RunOn(kConcepts, kInsertEarlier);
      fits = FitToTree(*transaction_, course_key_).value_or(1) == 0;
    }
    int64_t added = RunOn(kLabels, kInsertEarlier).affected_rows();
    if (with_prerequisites) added += RunOn(kPrerequisites, kInsertEarlier).affected_rows();
    if (!fits || (added > 0 && !FitToTree(*transaction_, course_key_).ok())) {
      transaction_->exec("ROLLBACK TO SAVEPOINT structure");
      return false;
    }
    counts_.has_changed |= removed + added > 0;
    if (with_tree) Forget(kConcepts);
    ForgetIfWhole(kLabels, "AND exercise_id = item_id");
    if (with_prerequisites) ForgetIfWhole(kPrerequisites, "");
    return true;
  }

 private:
  static constexpr std::string_view kDeleteAll =
      "DELETE FROM {name} WHERE course_key = $1 AND EXISTS (SELECT FROM {due})";
  static constexpr std::string_view kInsertEarlier = R"sql(
      INSERT INTO {name} SELECT restored.*
      FROM {firsts}, jsonb_populate_recordset(NULL::{name}, earlier) restored)sql";

  template <typename... Values>
  pqxx::result RunOn(CatalogPart part, std::string_view sql, const Values&... values) {
    const std::string_view name = SqlOf(part).name;
    const std::string expanded = absl::StrReplaceAll(
        sql, {{"{items}", RowsAmong(part == CatalogPart::kLabels ? "labels" : "exercises",
                                    "exercise_id", "ARRAY(SELECT item_id FROM {due})")},
              {"{firsts}",
               "(SELECT DISTINCT ON (item_id) item_id, earlier FROM {due} ORDER BY item_id, place) "
               "firsts"}});
    return Run(*transaction_,
               absl::StrReplaceAll(expanded, {{"{name}", name}, {"{due}", kWhereDue}}), course_key_,
               name, values...);
  }

  void Forget(CatalogPart part, std::string_view condition = "") {
    const auto [all, own] =
        RunOn(part,
              absl::StrCat("WITH restored AS (DELETE FROM {due} ", condition,
                           " RETURNING import_id) ",
                           "SELECT count(*), count(*) FILTER (WHERE import_id = $3) FROM restored"),
              import_id_)
            .one_row()
            .as<int64_t, int64_t>();
    counts_.all += all;
    counts_.own += own;
    counts_.has_changed |= all > 0;
  }

  void ForgetIfWhole(CatalogPart part, std::string_view item_condition) {
    Forget(part, absl::StrCat("AND item_id = ANY (ARRAY(SELECT item_id FROM {firsts} WHERE "
                              "jsonb_array_length(earlier) = (SELECT count(*) FROM {name} WHERE "
                              "course_key = $1 ",
                              item_condition, ")))"));
  }

  Transaction* transaction_;
  int64_t course_key_;
  int64_t import_id_;
  RestoredCounts counts_;
};

}  // namespace

absl::Status NoteWrite(Transaction& transaction, const Course& course, int64_t import_id,
                       CatalogPart part, const WrittenItems& items) {
  if (items.changed.empty() && items.unchanged.empty()) return absl::OkStatus();
  const std::string_view name = SqlOf(part).name;
  if (import_id == 0) {
    Run(transaction, "DELETE FROM replaced_values WHERE " + ChangesOf("$3::text[] || $4::text[]"),
        course.key, name, items.changed, items.unchanged);
    return absl::OkStatus();
  }
  ABSL_RETURN_IF_ERROR(ContinueImport(transaction, course, import_id).status());
  Run(transaction, R"sql(
      UPDATE replaced_values change SET sender_ids = sender_ids || $3::int
      WHERE $3 <> ALL (sender_ids)
        AND place = (SELECT max(place) FROM replaced_values
                     WHERE course_key = $1 AND part = $2 AND item_id = change.item_id)
        AND )sql" + ChangesOf("$4::text[]"),
      course.key, name, import_id, items.unchanged);
  Run(transaction,
      absl::StrCat(R"sql(
      INSERT INTO replaced_values (course_key, part, item_id, import_id, sender_ids, place, earlier)
      SELECT $1::bigint, $2::text, id, $3::int, ARRAY[$3::int],
             (SELECT coalesce(max(place), 0) + 1 FROM replaced_values
              WHERE course_key = $1 AND part = $2 AND item_id = id), )sql",
                   PresentValue(part), " FROM unnest($4::text[]) AS id"),
      course.key, name, import_id, items.changed);
  Run(transaction,
      "UPDATE imports SET change_count = change_count + $3 WHERE course_key = $1 AND import_id = "
      "$2",
      course.key, import_id, items.changed.size());
  return absl::OkStatus();
}

absl::StatusOr<RestoredCounts> TakeBackCatalogChanges(Transaction& transaction, int64_t course_key,
                                                      int64_t import_id) {
  RemoveSender(transaction, "replaced_values", course_key, import_id);
  Restorer restorer(transaction, course_key, import_id);
  restorer.RestoreRecords();
  for (const auto& [with_tree, with_prerequisites] :
       {std::pair(true, true), {false, true}, {false, false}}) {
    if (restorer.TryToRestore(with_tree, with_prerequisites)) break;
  }
  ABSL_RETURN_IF_ERROR(At("without the import", CheckOneEmbeddingLength(transaction, course_key)));
  return restorer.counts();
}

}  // namespace cogd::storage
