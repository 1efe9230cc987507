#include "cli/files/label_file.h"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include <absl/status/status_macros.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include "cli/files/cells.h"
#include "cli/files/concept_names.h"
#include "cli/files/csv_reader.h"
#include "cli/files/fault_list.h"
#include "validation/checks.h"
#include "validation/errors.h"

namespace cogd {
namespace {

void Insert(int leaf, std::vector<int>& leaves) {
  if (!std::ranges::binary_search(leaves, leaf)) {
    leaves.insert(std::ranges::upper_bound(leaves, leaf), leaf);
  }
}

void AddListRow(const CsvReader& row, const ConceptNames& names, LabelFile& file,
                AddFault add_fault) {
  const std::string_view given = row["concept_id"];
  const std::string_view ruled_out = row["ruled_out_concept_id"];
  // A blank cell means that the row is not labelled yet, unless the row was exported with a label
  // that someone has since deleted.
  if (given.empty() && ruled_out.empty() && !absl::EqualsIgnoreCase(row["source"], "given")) {
    return;
  }
  add_fault(CheckId("exercise_id", row["exercise_id"]));
  Labels& labels = file.labels[std::string(row["exercise_id"])];
  const auto add = [&](std::string_view cell, std::vector<int>& leaves,
                       const std::vector<int>& opposite) {
    if (cell.empty()) return;
    const absl::StatusOr<int> leaf = names.FindLeaf(cell);
    if (!leaf.ok()) {
      add_fault(leaf.status());
    } else if (std::ranges::binary_search(opposite, *leaf)) {
      add_fault(absl::InvalidArgumentError(
          absl::StrCat("concept \"", file.tree.LeafId(*leaf), "\" is both given and ruled out")));
    } else {
      Insert(*leaf, leaves);
    }
  };
  add(given, labels.given, labels.ruled_out);
  add(ruled_out, labels.ruled_out, labels.given);
}

absl::Status ReadList(const CourseFiles& files, LabelFile& file) {
  ABSL_ASSIGN_OR_RETURN(
      CsvReader row, CsvReader::Open(files.labels, {.required = {"exercise_id", "concept_id"},
                                                    .optional = {"ruled_out_concept_id", "source"},
                                                    .aliases = files.aliases}));
  file.has_ruled_out = row.Has("ruled_out_concept_id");
  const ConceptNames names(file.tree);
  return ForEachListingFaults(row,
                              [&](AddFault add_fault) { AddListRow(row, names, file, add_fault); });
}

// `leaves` has the leaf of each of the matrix's columns.
void AddMatrixRow(const CsvReader& row, const std::vector<int>& leaves, LabelFile& file,
                  AddFault add_fault) {
  add_fault(CheckId("exercise_id", row["exercise_id"]));
  for (size_t column = 0; column < leaves.size(); ++column) {
    const std::string place = absl::StrCat("column \"", row.MatrixName(column), "\"");
    if (IsMissing(row.MatrixCell(column))) continue;
    const auto mark = ParseNumber(place, row.MatrixCell(column));
    if (!mark.ok()) {
      add_fault(mark.status());
    } else if (*mark == 1) {
      Insert(leaves[column], file.labels[std::string(row["exercise_id"])].given);
    } else if (*mark != 0) {
      add_fault(BadCell(place, row.MatrixCell(column), "is neither 0 nor 1"));
    }
  }
}

// Like other headers, a concept's id may be in any letter case, unless that is ambiguous.
absl::StatusOr<int> LeafForColumn(const ConceptTree& tree, const std::string& name) {
  if (tree.FindNode(name)) return LeafForLabel(tree, name);
  const auto is_alike = [&](const Concept& node) { return absl::EqualsIgnoreCase(node.id, name); };
  if (std::ranges::count_if(tree.concepts(), is_alike) == 1) {
    return LeafForLabel(tree, std::ranges::find_if(tree.concepts(), is_alike)->id);
  }
  return absl::InvalidArgumentError(absl::StrCat(
      "concept \"", name, "\" is unknown; add it to the concepts, or use --ignore-column"));
}

absl::Status ReadMatrix(const CourseFiles& files, LabelFile& file) {
  ABSL_ASSIGN_OR_RETURN(CsvReader row,
                        CsvReader::Open(files.labels, {.required = {"exercise_id"},
                                                       .aliases = files.aliases,
                                                       .is_matrix = true,
                                                       .ignored = files.ignored_columns}));
  std::vector<Concept> concepts(row.matrix_width());
  for (size_t column = 0; column < concepts.size(); ++column) {
    concepts[column].id = row.MatrixName(column);
  }
  if (file.tree.node_count() == 0) {
    ABSL_ASSIGN_OR_RETURN(file.tree, BuildTree(concepts, [&](int) { return row.Place(); }));
  }
  std::vector<int> leaves;
  for (const Concept& column : concepts) {
    const absl::StatusOr<int> leaf = LeafForColumn(file.tree, column.id);
    ABSL_RETURN_IF_ERROR(At(row.Place(), leaf.status()));
    leaves.push_back(*leaf);
  }
  return ForEachListingFaults(
      row, [&](AddFault add_fault) { AddMatrixRow(row, leaves, file, add_fault); });
}

}  // namespace

absl::StatusOr<LabelFile> ReadLabels(const CourseFiles& files, ConceptTree tree) {
  LabelFile file{.tree = std::move(tree)};
  if (!files.labels.empty()) {
    ABSL_RETURN_IF_ERROR((files.has_q_matrix ? ReadMatrix : ReadList)(files, file));
  }
  return file;
}

}  // namespace cogd
