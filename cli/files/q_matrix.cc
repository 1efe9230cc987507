#include <algorithm>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <absl/status/status_macros.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include "cli/files/cells.h"
#include "cli/files/fault_list.h"
#include "cli/files/label_file.h"
#include "validation/checks.h"
#include "validation/errors.h"

namespace cogd {
namespace {

// Like other headings, a concept's id may be in any letter case, unless that is ambiguous.
std::string IdOfColumn(const ConceptTree& tree, const std::string& heading) {
  const auto is_alike = [&](const Concept& node) {
    return absl::EqualsIgnoreCase(node.id, heading);
  };
  if (tree.FindNode(heading) || std::ranges::count_if(tree.concepts(), is_alike) != 1)
    return heading;
  return std::ranges::find_if(tree.concepts(), is_alike)->id;
}

// Returns the leaf of each column.
absl::StatusOr<std::vector<int>> ReadHeadings(TableReader& matrix, bool takes_unknown,
                                              ConceptTree& tree) {
  std::vector<Concept> concepts;
  std::set<std::string_view> headings;
  for (const size_t place : matrix.other_places()) {
    const std::string& heading = matrix.headings()[place];
    ABSL_RETURN_IF_ERROR(matrix.Use(place));
    if (!headings.insert(heading).second)
      return absl::InvalidArgumentError("two columns are named " + heading);
    concepts.push_back({IdOfColumn(tree, heading)});
  }
  if (concepts.empty()) return absl::InvalidArgumentError("there is no column besides the ids");
  if (takes_unknown) {
    ABSL_RETURN_IF_ERROR(AddConcepts(concepts, "the header", tree));
  }
  std::vector<int> leaves;
  for (const Concept& column : concepts) {
    if (!tree.FindNode(column.id)) {
      return BadCell(
          "concept", column.id,
          "is unknown; add it to the concepts, or use --add-concepts or --ignore-column");
    }
    ABSL_ASSIGN_OR_RETURN(leaves.emplace_back(), LeafForLabel(tree, column.id));
  }
  return leaves;
}

std::vector<int> ReadMarks(const TableReader& row, const std::vector<int>& leaves,
                           FaultList& faults) {
  std::vector<int> marked;
  for (size_t column = 0; column < leaves.size(); ++column) {
    const size_t place = row.other_places()[column];
    const std::string_view cell = row.CellAt(place);
    if (cell == "0" || IsMissing(cell)) continue;
    const std::string name = "column " + Quoted(row.headings()[place]);
    const auto mark = ParseNumber(name, cell);
    if (!mark.ok()) {
      faults.Add(row.line(), mark.status());
    } else if (*mark == 1) {
      InsertLeaf(leaves[column], marked);
    } else if (*mark != 0) {
      faults.Add(row.line(), BadCell(name, cell, "is neither 0 nor 1"));
    }
  }
  return marked;
}

// R numbers rows from 1, and pandas from 0.
bool AreRowNumbers(const std::vector<std::string>& ids) {
  const size_t first = !ids.empty() && ids[0] == "0" ? 0 : 1;
  for (size_t row = 0; row < ids.size(); ++row) {
    if (ids[row] != std::to_string(first + row)) return false;
  }
  return true;
}

// Rows that have no ids, or only their numbers, stand for a sheet's exercises in their order.
absl::Status NameRows(const TableReader& matrix, const ResponseFile* responses,
                      std::vector<std::string>& ids, Account& account) {
  const RowIds kind = matrix.header().ids;
  if (kind == RowIds::kNamedColumn || !AreRowNumbers(ids)) return absl::OkStatus();
  if (responses == nullptr || !responses->is_sheet()) {
    if (kind != RowIds::kNone) return absl::OkStatus();
    return absl::InvalidArgumentError(
        "there is no column exercise_id; name it as in --column exercise_id=NAME, or give the "
        "matrix "
        "together with --wide-responses, whose exercises its rows then are");
  }
  const std::vector<ExerciseColumn>& columns = responses->columns();
  const std::set<std::string_view> numbers(ids.begin(), ids.end());
  const auto is_number = [&](const ExerciseColumn& column) { return numbers.contains(column.id); };
  if (kind != RowIds::kNone && std::ranges::any_of(columns, is_number)) return absl::OkStatus();
  if (ids.size() != columns.size()) {
    return absl::InvalidArgumentError(absl::StrCat(
        "the rows have no exercise ids, and there are ", ids.size(), " of them for the ",
        columns.size(), " exercises of ", responses->rows().name(), "; add a column exercise_id"));
  }
  std::ranges::transform(columns, ids.begin(), &ExerciseColumn::id);
  account.Note(matrix.name(), "the rows stand for the exercises of " + responses->rows().name() +
                                  ", in their order");
  return absl::OkStatus();
}

}  // namespace

absl::Status ReadQMatrix(TableReader& rows, const ResponseFile* responses, bool takes_unknown,
                         LabelFile& file, Account& account) {
  const absl::StatusOr<std::vector<int>> leaves = ReadHeadings(rows, takes_unknown, file.tree);
  ABSL_RETURN_IF_ERROR(At(rows.Place(), leaves.status()));
  FaultList faults;
  std::vector<std::string> ids;
  std::vector<std::vector<int>> marks;
  ABSL_RETURN_IF_ERROR(ForEachListingFaults(rows, faults, [&] {
    marks.push_back(ReadMarks(rows, *leaves, faults));
    return CheckId("exercise_id", ids.emplace_back(rows["exercise_id"]));
  }));
  ABSL_RETURN_IF_ERROR(faults.All(rows));
  ABSL_RETURN_IF_ERROR(At(rows.name(), NameRows(rows, responses, ids, account)));
  for (size_t row = 0; row < ids.size(); ++row) {
    for (const int leaf : marks[row]) InsertLeaf(leaf, file.labels[ids[row]].given);
  }
  return absl::OkStatus();
}

}  // namespace cogd
