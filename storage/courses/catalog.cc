#include "storage/courses/catalog.h"

#include <algorithm>
#include <optional>
#include <utility>

#include <absl/strings/str_cat.h>

#include "storage/courses/consistent_read.h"
#include "storage/courses/course_row.h"
#include "storage/courses/embeddings.h"
#include "storage/imports/catalog_changes.h"
#include "storage/postgres/lookup.h"
#include "validation/checks.h"
#include "validation/errors.h"

namespace cogd::storage {
namespace {

constexpr std::string_view kSelectLabels =
    "SELECT exercise_id, concept_id, is_ruled_out, is_checked IS TRUE, "
    "coalesce(suggested_probability, 0) FROM labels WHERE ";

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

ConceptRecords ReadConceptRecords(Transaction& transaction, int64_t course_key,
                                  bool with_embeddings) {
  ConceptRecords records;
  for (const pqxx::row_ref row : Run(transaction, R"sql(
           SELECT concept_id, description, CASE WHEN $2 THEN embedding END FROM concepts
           WHERE course_key = $1 AND (description <> '' OR embedding IS NOT NULL))sql",
                                     course_key, with_embeddings)) {
    records[row[0].as<std::string>()] = {row[1].as<std::string>(),
                                         ToEmbedding(row[2].as<StoredEmbedding>())};
  }
  return records;
}

// Drops the records of the concepts that `tree` lacks.
ConceptRecords Changed(const ConceptRecords& before, const ConceptTree& tree,
                       const std::vector<ConceptChange>& changes) {
  ConceptRecords after;
  for (int node = 0; node < tree.node_count(); ++node) {
    const std::string& id = tree.concepts()[node].id;
    ConceptRecord record = RecordOf(before, id);
    if (!changes.empty()) {
      record = {changes[node].description.value_or(record.description),
                changes[node].embedding.value_or(record.embedding)};
    }
    if (record != ConceptRecord{}) after[id] = std::move(record);
  }
  return after;
}

void WriteTree(Transaction& transaction, int64_t course_key, const ConceptTree& tree,
               const ConceptRecords& records) {
  Run(transaction, "DELETE FROM concepts WHERE course_key = $1", course_key);
  auto rows = pqxx::stream_to::raw_table(
      transaction, "concepts",
      "course_key, concept_id, parent_id, display_name, place, description, embedding");
  for (int node = 0; node < tree.node_count(); ++node) {
    const auto& [id, parent_id, name] = tree.concepts()[node];
    const ConceptRecord& record = RecordOf(records, id);
    rows.write_values(course_key, id, parent_id.empty() ? std::nullopt : std::optional(parent_id),
                      name, node, record.description, ToStored(record.embedding));
  }
  rows.complete();
}

LabelsByExercise ToLabels(const pqxx::result& rows, const ConceptTree& tree) {
  LabelsByExercise labels;
  for (const pqxx::row_ref row : rows) {
    const auto [exercise_id, concept_id, is_ruled_out, is_checked, suggested_probability] =
        row.as<std::string, std::string_view, bool, bool, float>();
    const std::optional<int> leaf = tree.FindLeaf(concept_id);
    if (!leaf) throw std::runtime_error("a stored label is not on a leaf of the stored tree");
    Labels& own = labels[exercise_id];
    own.is_checked = is_checked;
    own.suggested_probability = suggested_probability;
    std::vector<int>& leaves = is_ruled_out ? own.ruled_out : own.given;
    leaves.insert(std::ranges::upper_bound(leaves, *leaf), *leaf);
  }
  return labels;
}

void WriteLabels(Transaction& transaction, int64_t course_key, const ConceptTree& tree,
                 const std::vector<std::string_view>& exercise_ids,
                 const LabelsByExercise& labels) {
  Run(transaction, "DELETE FROM labels WHERE " + RowsAmong("labels", "exercise_id", "$2::text[]"),
      course_key, exercise_ids);
  auto rows = pqxx::stream_to::raw_table(
      transaction, "labels",
      "course_key, exercise_id, concept_id, is_ruled_out, is_checked, suggested_probability");
  for (const std::string_view id : exercise_ids) {
    const Labels& own = labels.at(std::string(id));
    for (const std::vector<int>* leaves : {&own.given, &own.ruled_out}) {
      for (const int leaf : *leaves) {
        rows.write_values(course_key, id, tree.LeafId(leaf), leaves == &own.ruled_out,
                          own.is_checked, own.suggested_probability);
      }
    }
  }
  rows.complete();
}

// In the order of the stored tree, and without those whose concepts it lacks.
std::vector<Prerequisite> ReadPrerequisites(Transaction& transaction, int64_t course_key) {
  std::vector<Prerequisite> prerequisites;
  for (const pqxx::row_ref row : Run(transaction, R"sql(
           SELECT concept_id, prerequisite_id
           FROM prerequisites given,
           LATERAL (SELECT place FROM concepts
                    WHERE course_key = $1 AND concept_id = given.concept_id LIMIT 1) later,
           LATERAL (SELECT place FROM concepts
                    WHERE course_key = $1 AND concept_id = given.prerequisite_id LIMIT 1) earlier
           WHERE course_key = $1 ORDER BY later.place, earlier.place)sql",
                                     course_key)) {
    prerequisites.push_back({row[0].as<std::string>(), row[1].as<std::string>()});
  }
  return prerequisites;
}

void WritePrerequisites(Transaction& transaction, int64_t course_key,
                        const std::vector<Prerequisite>& prerequisites) {
  Run(transaction, "DELETE FROM prerequisites WHERE course_key = $1", course_key);
  auto rows = pqxx::stream_to::raw_table(transaction, "prerequisites",
                                         "course_key, concept_id, prerequisite_id");
  for (const auto& [later, earlier] : prerequisites) rows.write_values(course_key, later, earlier);
  rows.complete();
}

// For the parts that are one item.
absl::Status NoteWhole(Transaction& transaction, const Course& course, int64_t import_id,
                       CatalogPart part, bool is_changed) {
  WrittenItems items;
  items.Add("", is_changed);
  return NoteWrite(transaction, course, import_id, part, items);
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

absl::StatusOr<int64_t> FitToTree(Transaction& transaction, int64_t course_key) {
  const ConceptTree tree = ReadTree(transaction, course_key);
  const std::vector<Prerequisite> kept = ReadPrerequisites(transaction, course_key);
  const absl::Status status = Catching(absl::StatusCode::kFailedPrecondition, [&] {
                                return PrerequisiteGraph(tree, kept);
                              }).status();
  ABSL_RETURN_IF_ERROR(At("under the new tree", status));
  std::vector<std::string_view> leaf_ids;
  leaf_ids.reserve(tree.leaf_count());
  for (int leaf = 0; leaf < tree.leaf_count(); ++leaf) leaf_ids.emplace_back(tree.LeafId(leaf));
  return Run(transaction, "DELETE FROM labels WHERE course_key = $1 AND concept_id <> ALL ($2)",
             course_key, leaf_ids)
             .affected_rows() +
         Run(transaction, R"sql(
             DELETE FROM prerequisites
             WHERE course_key = $1 AND (concept_id <> ALL ($2) OR prerequisite_id <> ALL ($2)))sql",
             course_key, ColumnOf(tree.concepts(), &Concept::id))
             .affected_rows();
}

CourseContent ReadCourseContent(Transaction& transaction, const Course& course,
                                RecordDetail detail) {
  CourseContent content{.tree = ReadTree(transaction, course.key),
                        .revision = course.catalog_revision};
  content.labels = ToLabels(
      Run(transaction, absl::StrCat(kSelectLabels, "course_key = $1"), course.key), content.tree);
  content.records.exercises = ReadAllExercises(transaction, course.key, detail);
  content.records.prerequisites = ReadPrerequisites(transaction, course.key);
  if (detail == RecordDetail::kWhole) {
    content.records.concepts =
        ReadConceptRecords(transaction, course.key, /*with_embeddings=*/true);
  }
  return content;
}

absl::StatusOr<CourseContent> ReadCourseContent(Database& database, std::string_view course_id) {
  return ReadConsistently(database, course_id, [&](Transaction& transaction, const Course& course) {
    return absl::StatusOr<CourseContent>(
        ReadCourseContent(transaction, course, RecordDetail::kForServing));
  });
}

absl::StatusOr<DescribedTree> ReadConcepts(Database& database, std::string_view course_id,
                                           bool with_embeddings) {
  return ReadConsistently(
      database, course_id,
      [&](Transaction& transaction, const Course& course) -> absl::StatusOr<DescribedTree> {
        return DescribedTree{ReadTree(transaction, course.key),
                             ReadConceptRecords(transaction, course.key, with_embeddings)};
      });
}

absl::StatusOr<int64_t> ReplaceTree(Database& database, std::string_view course_id,
                                    const ConceptTree& tree,
                                    const std::vector<ConceptChange>& changes, int64_t import_id) {
  return Transact<Writing>(database, [&](Transaction& transaction) -> absl::StatusOr<int64_t> {
    ABSL_ASSIGN_OR_RETURN(const Course course, LockCourse(transaction, course_id));
    const ConceptRecords before =
        ReadConceptRecords(transaction, course.key, /*with_embeddings=*/true);
    const ConceptRecords after = Changed(before, tree, changes);
    const bool is_changed =
        after != before || ReadTree(transaction, course.key).concepts() != tree.concepts();
    ABSL_RETURN_IF_ERROR(
        NoteWhole(transaction, course, import_id, CatalogPart::kConcepts, is_changed));
    if (!is_changed) return course.watermark;
    ABSL_RETURN_IF_ERROR(CheckLabelsStayOnLeaves(transaction, course.key, tree));
    const size_t prerequisite_count = ReadPrerequisites(transaction, course.key).size();
    WriteTree(transaction, course.key, tree, after);
    if (ReadPrerequisites(transaction, course.key).size() < prerequisite_count) {
      ABSL_RETURN_IF_ERROR(
          NoteWhole(transaction, course, import_id, CatalogPart::kPrerequisites, true));
    }
    ABSL_RETURN_IF_ERROR(FitToTree(transaction, course.key).status());
    ABSL_RETURN_IF_ERROR(CheckOneEmbeddingLength(transaction, course.key));
    return AdvanceWatermark(transaction, course, {.to_catalog = true});
  });
}

absl::StatusOr<int64_t> ReplacePrerequisites(Database& database, std::string_view course_id,
                                             const std::vector<Prerequisite>& prerequisites,
                                             int64_t import_id) {
  const auto place_of = [](int place) { return absl::StrCat("prerequisites[", place, "]"); };
  return Transact<Writing>(database, [&](Transaction& transaction) -> absl::StatusOr<int64_t> {
    ABSL_ASSIGN_OR_RETURN(const Course course, LockCourse(transaction, course_id));
    ABSL_ASSIGN_OR_RETURN(
        const std::vector<Prerequisite> after,
        CheckPrerequisites(ReadTree(transaction, course.key), prerequisites, place_of));
    const bool is_changed = after != ReadPrerequisites(transaction, course.key);
    ABSL_RETURN_IF_ERROR(
        NoteWhole(transaction, course, import_id, CatalogPart::kPrerequisites, is_changed));
    if (!is_changed) return course.watermark;
    WritePrerequisites(transaction, course.key, after);
    return AdvanceWatermark(transaction, course, {.to_catalog = true});
  });
}

absl::StatusOr<int64_t> EditLabels(
    Database& database, std::string_view course_id, const std::vector<std::string>& exercise_ids,
    absl::FunctionRef<absl::Status(const ConceptTree&, LabelsByExercise&)> edit,
    int64_t import_id) {
  return Transact<Writing>(database, [&](Transaction& transaction) -> absl::StatusOr<int64_t> {
    ABSL_ASSIGN_OR_RETURN(const Course course, LockCourse(transaction, course_id));
    const ConceptTree tree = ReadTree(transaction, course.key);
    LabelsByExercise before =
        ToLabels(Run(transaction,
                     absl::StrCat(kSelectLabels, RowsAmong("labels", "exercise_id", "$2::text[]")),
                     course.key, exercise_ids),
                 tree);
    for (const std::string& id : exercise_ids) before.try_emplace(id);
    LabelsByExercise after = before;
    ABSL_RETURN_IF_ERROR(edit(tree, after));
    WrittenItems items;
    for (const auto& [id, labels] : after) items.Add(id, labels != before[id]);
    ABSL_RETURN_IF_ERROR(NoteWrite(transaction, course, import_id, CatalogPart::kLabels, items));
    if (items.changed.empty()) return course.watermark;
    WriteLabels(transaction, course.key, tree, items.changed, after);
    return AdvanceWatermark(transaction, course, {.to_catalog = true});
  });
}

}  // namespace cogd::storage
