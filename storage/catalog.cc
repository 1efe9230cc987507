#include "storage/catalog.h"

#include <algorithm>
#include <optional>
#include <utility>

#include <absl/strings/str_cat.h>

#include "storage/course_row.h"

namespace cogd::storage {
namespace {

constexpr std::string_view kSelectLabels =
    "SELECT exercise_id, concept_id, is_ruled_out FROM labels WHERE course_key = $1";

ConceptTree ReadTree(Transaction& transaction, int64_t course_key) {
  std::vector<Concept> concepts;
  for (const pqxx::row_ref row : Run(transaction, R"sql(
           SELECT concept_id, coalesce(parent_id, ''), display_name FROM concepts
           WHERE course_key = $1 ORDER BY place)sql",
                                     course_key)) {
    concepts.push_back(
        {row[0].as<std::string>(), row[1].as<std::string>(), row[2].as<std::string>()});
  }
  return ConceptTree(std::move(concepts));
}

void WriteTree(Transaction& transaction, int64_t course_key, const ConceptTree& tree) {
  Run(transaction, "DELETE FROM concepts WHERE course_key = $1", course_key);
  auto rows = pqxx::stream_to::raw_table(transaction, "concepts",
                                         "course_key, concept_id, parent_id, display_name, place");
  for (int node = 0; node < tree.node_count(); ++node) {
    const auto& [id, parent_id, name] = tree.concepts()[node];
    rows.write_values(course_key, id, parent_id.empty() ? std::nullopt : std::optional(parent_id),
                      name, node);
  }
  rows.complete();
}

LabelsByExercise ToLabels(const pqxx::result& rows, const ConceptTree& tree) {
  LabelsByExercise labels;
  for (const pqxx::row_ref row : rows) {
    const auto [exercise_id, concept_id, is_ruled_out] =
        row.as<std::string, std::string_view, bool>();
    const std::optional<int> leaf = tree.FindLeaf(concept_id);
    if (!leaf) throw std::runtime_error("a stored label is not on a leaf of the stored tree");
    Labels& own = labels[exercise_id];
    std::vector<int>& leaves = is_ruled_out ? own.ruled_out : own.given;
    leaves.insert(std::ranges::upper_bound(leaves, *leaf), *leaf);
  }
  return labels;
}

void WriteLabels(Transaction& transaction, int64_t course_key, const ConceptTree& tree,
                 const std::vector<std::string>& exercise_ids, const LabelsByExercise& labels) {
  Run(transaction, "DELETE FROM labels WHERE course_key = $1 AND exercise_id = ANY ($2)",
      course_key, exercise_ids);
  auto rows = pqxx::stream_to::raw_table(transaction, "labels",
                                         "course_key, exercise_id, concept_id, is_ruled_out");
  for (const auto& [id, own] : labels) {
    for (const int leaf : own.given) rows.write_values(course_key, id, tree.LeafId(leaf), false);
    for (const int leaf : own.ruled_out) rows.write_values(course_key, id, tree.LeafId(leaf), true);
  }
  rows.complete();
}

absl::Status CheckLabelsStayOnLeaves(Transaction& transaction, int64_t course_key,
                                     const ConceptTree& tree) {
  for (const pqxx::row_ref row : Run(transaction, R"sql(
           SELECT concept_id, min(exercise_id) FROM labels WHERE course_key = $1
           GROUP BY concept_id ORDER BY concept_id)sql",
                                     course_key)) {
    if (tree.FindLeaf(row[0].view())) continue;
    return absl::FailedPreconditionError(
        absl::StrCat("concept \"", row[0].view(), "\" has labels, as on exercise \"", row[1].view(),
                     "\", so it must stay a leaf of the tree; change those labels first"));
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Catalog> ReadCatalog(Transaction& transaction, std::string_view course_id) {
  ABSL_ASSIGN_OR_RETURN(const Course course, FindCourse(transaction, course_id));
  Catalog catalog{.tree = ReadTree(transaction, course.key), .revision = course.catalog_revision};
  catalog.labels = ToLabels(Run(transaction, kSelectLabels, course.key), catalog.tree);
  return catalog;
}

absl::StatusOr<Catalog> ReadCatalog(Database& database, std::string_view course_id) {
  return Transact<ConsistentRead>(
      database, [&](Transaction& transaction) { return ReadCatalog(transaction, course_id); });
}

absl::StatusOr<int64_t> ReplaceTree(Database& database, std::string_view course_id,
                                    const ConceptTree& tree) {
  return Transact<Writing>(database, [&](Transaction& transaction) -> absl::StatusOr<int64_t> {
    ABSL_ASSIGN_OR_RETURN(const Course course, LockCourse(transaction, course_id));
    if (ReadTree(transaction, course.key).concepts() == tree.concepts()) return course.watermark;
    ABSL_RETURN_IF_ERROR(CheckLabelsStayOnLeaves(transaction, course.key, tree));
    WriteTree(transaction, course.key, tree);
    return AdvanceWatermark(transaction, course.key, {.to_catalog = true});
  });
}

absl::StatusOr<int64_t> EditLabels(
    Database& database, std::string_view course_id, const std::vector<std::string>& exercise_ids,
    absl::FunctionRef<absl::Status(const ConceptTree&, LabelsByExercise&)> edit) {
  return Transact<Writing>(database, [&](Transaction& transaction) -> absl::StatusOr<int64_t> {
    ABSL_ASSIGN_OR_RETURN(const Course course, LockCourse(transaction, course_id));
    const ConceptTree tree = ReadTree(transaction, course.key);
    LabelsByExercise before =
        ToLabels(Run(transaction, absl::StrCat(kSelectLabels, " AND exercise_id = ANY ($2)"),
                     course.key, exercise_ids),
                 tree);
    for (const std::string& id : exercise_ids) before.try_emplace(id);
    LabelsByExercise after = before;
    ABSL_RETURN_IF_ERROR(edit(tree, after));
    if (after == before) return course.watermark;
    WriteLabels(transaction, course.key, tree, exercise_ids, after);
    return AdvanceWatermark(transaction, course.key, {.to_catalog = true});
  });
}

}  // namespace cogd::storage
