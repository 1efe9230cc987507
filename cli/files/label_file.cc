#include "cli/files/label_file.h"

#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <absl/status/status_macros.h>
#include <absl/strings/str_cat.h>

#include "validation/checks.h"

namespace cogd {
namespace {

// Empty if there are no labels to read.
absl::StatusOr<std::optional<TableReader>> OpenLabels(const CourseFiles& files,
                                                      const ResponseFile* responses) {
  const Platform* platform = PlatformNamed(files.platform);
  Columns columns{.required = {"exercise_id", "concept_id"},
                  .optional = {"ruled_out_concept_id", "source"},
                  .aliases = files.aliases,
                  .repeatable = "concept_id",
                  .has_no_header = files.has_no_header && files.labels == files.responses};
  if (files.has_q_matrix) {
    columns = {.required = {"exercise_id"},
               .aliases = files.aliases,
               .ignored = files.ignored_columns,
               .matrix_letter = 'k',
               .has_no_ids = files.has_no_ids && !files.has_wide_responses,
               .has_no_header = files.has_no_header && files.responses.empty()};
  }
  if (platform == nullptr || responses == nullptr ||
      (!files.labels.empty() && files.labels != files.responses)) {
    if (files.labels.empty()) return std::nullopt;
    return TableReader::Open(files.labels, columns, files.options);
  }
  columns = WithHeadingsOf(platform, std::move(columns));
  columns.optional = {"name"};
  columns.requires_aliased = false;
  columns.ignored = files.ignored_columns;
  const bool has_labels = files.aliases.contains("concept_id") ||
                          !columns.PlacesOf("concept_id", responses->rows().headings()).empty();
  if (platform->is_sheet() || !has_labels) return std::nullopt;
  return TableReader::Open(responses->rows().file(), columns);
}

// A file that is written by hand may have the prefix already.
void AddPrefix(const CourseFiles& files, bool is_from_responses, LabelsByExercise& labels) {
  std::string id;
  for (auto& [in_file, own] : std::exchange(labels, {})) {
    SetExerciseId(files, in_file, id);
    const bool has_it = !is_from_responses && !files.exercise_prefix.empty() &&
                        in_file.starts_with(files.exercise_prefix);
    labels[has_it ? in_file : id] = std::move(own);
  }
}

}  // namespace

absl::StatusOr<LabelFile> ReadLabels(const CourseFiles& files, ConceptTree tree,
                                     const ResponseFile* responses, Account& account) {
  const int known_count = tree.node_count();
  LabelFile file{.tree = std::move(tree)};
  ABSL_ASSIGN_OR_RETURN(std::optional<TableReader> rows, OpenLabels(files, responses));
  if (!rows) return file;
  file.name = rows->name();
  const bool takes_unknown =
      known_count == 0 || files.adds_concepts || (files.labels.empty() && files.concepts.empty());
  ABSL_RETURN_IF_ERROR(files.has_q_matrix
                           ? ReadQMatrix(*rows, responses, takes_unknown, file, account)
                           : ReadLabelList(files, *rows, takes_unknown, file));
  AddPrefix(files, files.labels.empty() || files.labels == files.responses, file.labels);
  account.AddColumns(*rows);
  const int added = file.tree.node_count() - known_count;
  account.Note(
      file.name,
      absl::StrCat("read the labels of ", Counted(std::ssize(file.labels), "exercise"),
                   added > 0 ? ", and took " + Counted(added, "concept") + " from them" : ""));
  return file;
}

absl::Status AddConcepts(const std::vector<Concept>& concepts, const std::string& place,
                         ConceptTree& tree) {
  std::vector<Concept> all = tree.concepts();
  std::ranges::copy_if(concepts, std::back_inserter(all),
                       [&](const Concept& each) { return !tree.FindNode(each.id); });
  if (std::ssize(all) == tree.node_count()) return absl::OkStatus();
  ABSL_ASSIGN_OR_RETURN(tree, BuildTree(std::move(all), [&](int) { return place; }));
  return absl::OkStatus();
}

void InsertLeaf(int leaf, std::vector<int>& leaves) {
  if (!std::ranges::binary_search(leaves, leaf)) {
    leaves.insert(std::ranges::upper_bound(leaves, leaf), leaf);
  }
}

}  // namespace cogd
