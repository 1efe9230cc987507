#include "storage/imports.h"

#include <optional>

#include <absl/strings/str_cat.h>

#include "storage/course_row.h"
#include "storage/deletion.h"

namespace cogd::storage {
namespace {

struct ImportRow {
  bool is_undone;
  std::vector<std::string> copied_tables;
  int64_t revision_before;
  std::optional<int64_t> revision_after;
};

absl::StatusOr<ImportRow> FindImport(Transaction& transaction, const Course& course,
                                     int64_t import_id) {
  const pqxx::result rows = Run(transaction, R"sql(
      SELECT undone_at IS NOT NULL, copied_tables, revision_before, revision_after FROM imports
      WHERE course_key = $1 AND import_id = $2::bigint)sql",
                                course.key, import_id);
  if (rows.empty()) {
    return absl::NotFoundError(absl::StrCat("course \"", course.id, "\" has no import ", import_id,
                                            "; see `cogd imports list`"));
  }
  return ImportRow{rows[0][0].as<bool>(), ToVector<std::string>(rows[0][1]),
                   rows[0][2].as<int64_t>(), rows[0][3].as<std::optional<int64_t>>()};
}

// A copy is of use only while the catalog is as its import left it, so a course keeps at most one.
void DropUselessCopies(Transaction& transaction, const Course& course) {
  Run(transaction, R"sql(
      DELETE FROM replaced_rows WHERE course_key = $1 AND import_id = ANY (ARRAY(
          SELECT import_id FROM imports
          WHERE course_key = $1
            AND (undone_at IS NOT NULL OR revision_after < $2 OR revision_after = revision_before))))sql",
      course.key, course.catalog_revision);
}

absl::Status EndCatalogChanges(Transaction& transaction, const Course& course, int64_t import_id) {
  ABSL_ASSIGN_OR_RETURN(const ImportRow row, FindImport(transaction, course, import_id));
  if (row.is_undone) {
    return absl::FailedPreconditionError(absl::StrCat("import ", import_id, " has been undone"));
  }
  if (row.revision_after) return absl::OkStatus();
  Run(transaction,
      "UPDATE imports SET revision_after = $3 WHERE course_key = $1 AND import_id = $2", course.key,
      import_id, course.catalog_revision);
  DropUselessCopies(transaction, course);
  return absl::OkStatus();
}

CatalogUndoing RestoreCatalog(Transaction& transaction, const Course& course, int64_t import_id,
                              const ImportRow& row) {
  const int64_t after = row.revision_after.value_or(course.catalog_revision);
  if (row.is_undone || row.copied_tables.empty() || after == row.revision_before) {
    return CatalogUndoing::kUnchanged;
  }
  if (after != course.catalog_revision) return CatalogUndoing::kKept;
  for (const std::string& table : row.copied_tables) {
    const std::string name = transaction.quote_name(table);
    Run(transaction, absl::StrCat("DELETE FROM ", name, " WHERE course_key = $1"), course.key);
    Run(transaction,
        absl::StrCat("INSERT INTO ", name,
                     " SELECT earlier.* FROM replaced_rows, jsonb_populate_record(NULL::", name,
                     R"sql(, row_values) earlier
            WHERE replaced_rows.course_key = $1 AND import_id = $2 AND table_name = $3)sql"),
        course.key, import_id, table);
  }
  return CatalogUndoing::kRestored;
}

Import ToImport(pqxx::row_ref row) {
  ImportState state = ImportState::kUnfinished;
  if (!row["finished_at"].is_null()) state = ImportState::kFinished;
  if (!row["undone_at"].is_null()) state = ImportState::kUndone;
  return {row["import_id"].as<int64_t>(), state, row["source"].as<std::string>(),
          ToTime(row["created_at"]), row["accepted_count"].as<int64_t>()};
}

}  // namespace

absl::StatusOr<int64_t> CreateImport(Database& database, std::string_view course_id,
                                     const ImportPlan& plan) {
  std::vector<std::string> tables;
  if (plan.changes_labels) tables = {"concepts", "labels", "prerequisites"};
  if (plan.changes_records) tables.emplace_back("exercises");
  return Transact<Writing>(database, [&](Transaction& transaction) -> absl::StatusOr<int64_t> {
    ABSL_ASSIGN_OR_RETURN(const Course course, LockCourse(transaction, course_id));
    // Undoing an import that was interrupted earlier must not take back this one's changes.
    Run(transaction,
        "UPDATE imports SET revision_after = $2 WHERE course_key = $1 AND revision_after IS NULL",
        course.key, course.catalog_revision);
    const auto id = Run(transaction, R"sql(
        INSERT INTO imports (course_key, import_id, source, copied_tables, revision_before)
        SELECT $1, coalesce(max(import_id), 0) + 1, $2, $3, $4 FROM imports WHERE course_key = $1
        RETURNING import_id)sql",
                        course.key, plan.source, tables, course.catalog_revision)
                        .one_field()
                        .as<int64_t>();
    for (const std::string& table : tables) {
      Run(transaction,
          absl::StrCat(
              "INSERT INTO replaced_rows SELECT $1::bigint, $2, $3, to_jsonb(earlier) FROM ", table,
              " earlier WHERE course_key = $1"),
          course.key, id, table);
    }
    return id;
  });
}

absl::Status ContinueImport(Database& database, std::string_view course_id, int64_t import_id) {
  return Transact<Autocommit>(database, [&](Transaction& transaction) -> absl::Status {
    ABSL_ASSIGN_OR_RETURN(const Course course, FindCourse(transaction, course_id));
    return EndCatalogChanges(transaction, course, import_id);
  });
}

absl::Status FinishImport(Database& database, std::string_view course_id, int64_t import_id,
                          int64_t accepted_count) {
  return Transact<Writing>(database, [&](Transaction& transaction) -> absl::Status {
    ABSL_ASSIGN_OR_RETURN(const Course course, LockCourse(transaction, course_id));
    ABSL_RETURN_IF_ERROR(EndCatalogChanges(transaction, course, import_id));
    Run(transaction, R"sql(
        UPDATE imports SET finished_at = now(), accepted_count = $3
        WHERE course_key = $1 AND import_id = $2)sql",
        course.key, import_id, accepted_count);
    return absl::OkStatus();
  });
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

absl::StatusOr<Undoing> UndoImport(Database& database, std::string_view course_id,
                                   int64_t import_id) {
  return Transact<Writing>(database, [&](Transaction& transaction) -> absl::StatusOr<Undoing> {
    ABSL_ASSIGN_OR_RETURN(Course course, HoldCourse(transaction, course_id));
    ABSL_RETURN_IF_ERROR(FindImport(transaction, course, import_id).status());
    StartErasing(transaction, course.key);
    const int64_t stamp = NewStamp(transaction);
    const auto [all, scored] =
        DeleteResponses(transaction, course.key, "import_id", absl::StrCat(import_id), stamp);
    ABSL_ASSIGN_OR_RETURN(course, LockCourse(transaction, course_id));
    ABSL_ASSIGN_OR_RETURN(const ImportRow row, FindImport(transaction, course, import_id));
    Undoing undoing{all, RestoreCatalog(transaction, course, import_id, row), course.watermark};
    Run(transaction, R"sql(
        UPDATE imports SET undone_at = coalesce(undone_at, now())
        WHERE course_key = $1 AND import_id = $2)sql",
        course.key, import_id);
    DropUselessCopies(transaction, course);
    const bool is_restored = undoing.catalog == CatalogUndoing::kRestored;
    if (all > 0 || is_restored) {
      // As after an erasure, no training starts warm from a model that has seen these responses.
      undoing.watermark = AdvanceWatermark(transaction, course.key,
                                           {.changed_responses = scored,
                                            .to_response_count = -scored,
                                            .to_catalog = is_restored,
                                            .is_erasure = all > 0,
                                            .stamp = stamp});
    }
    return undoing;
  });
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
