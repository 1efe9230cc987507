#include <algorithm>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <absl/container/flat_hash_set.h>
#include <absl/status/status_macros.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include "cli/files/cells.h"
#include "cli/files/concept_lists.h"
#include "cli/files/concept_names.h"
#include "cli/files/fault_list.h"
#include "cli/files/label_file.h"
#include "validation/checks.h"

namespace cogd {
namespace {

// What one cell says about an exercise.
struct LabelCell {
  std::string exercise_id;
  std::string text;
  bool rules_out = false;
  // The row was exported with a label, so a blank means that someone has deleted it. In other rows,
  // it means that the exercise is not labelled yet.
  bool was_given = false;
  std::string concept_name;
  int64_t line = 0;
  std::vector<std::string> concepts;
};

// A log repeats an exercise's labels in every row, so each is kept once.
absl::StatusOr<std::vector<LabelCell>> ReadCells(TableReader& row, bool are_ids_cut,
                                                 FaultList& faults) {
  std::vector<LabelCell> cells;
  absl::flat_hash_set<std::string> seen;
  const auto add = [&](std::string_view text, bool rules_out, bool was_given) {
    if (text.empty() && !was_given) return;
    const std::string_view id = row["exercise_id"];
    if (!seen.insert(absl::StrCat(rules_out ? "-" : "+", id.size(), ":", id, text)).second) return;
    faults.Add(row.line(),
               CheckId("exercise_id", are_ids_cut && id.size() > kMaxIdBytes ? "long" : id));
    cells.push_back({std::string(id), std::string(text), rules_out, was_given,
                     std::string(row["name"]), row.line()});
  };
  ABSL_RETURN_IF_ERROR(ForEachListingFaults(row, faults, [&] {
    const bool was_given = absl::EqualsIgnoreCase(row["source"], "given");
    for (const size_t place : row.PlacesOf("concept_id")) add(row.CellAt(place), false, was_given);
    add(row["ruled_out_concept_id"], true, false);
    return absl::OkStatus();
  }));
  return cells;
}

// Fills in the cells' concepts, and returns those to add to the tree.
std::vector<Concept> SplitCells(std::vector<std::string> separators, const ConceptTree& tree,
                                bool takes_unknown, std::vector<LabelCell>& cells,
                                FaultList& faults) {
  const ConceptNames names(tree);
  std::set<std::string, std::less<>> texts;
  for (const LabelCell& cell : cells) texts.insert(cell.text);
  const ConceptLists lists(
      std::move(separators), std::move(texts),
      [&](std::string_view text) { return names.Knows(text); }, takes_unknown);
  IdIndex ids;
  std::vector<Concept> unknown;
  for (LabelCell& cell : cells) {
    absl::StatusOr<std::vector<std::string>> concepts = lists.Split(cell.text);
    faults.Add(cell.line, concepts.status());
    if (concepts.ok()) cell.concepts = *std::move(concepts);
    for (const std::string& id : cell.concepts) {
      if (!takes_unknown || names.Knows(id)) continue;
      faults.Add(cell.line, CheckId("concept_id", id));
      const int place = ids.Add(id);
      if (place == std::ssize(unknown)) unknown.push_back({id});
      if (cell.concepts.size() == 1 && !IsMissing(cell.concept_name))
        unknown[place].name = cell.concept_name;
    }
  }
  return unknown;
}

absl::Status AddLabel(const ConceptTree& tree, int leaf, bool rules_out, Labels& labels) {
  if (std::ranges::binary_search(rules_out ? labels.given : labels.ruled_out, leaf)) {
    return absl::InvalidArgumentError(
        absl::StrCat("concept \"", tree.LeafId(leaf), "\" is both given and ruled out"));
  }
  InsertLeaf(leaf, rules_out ? labels.ruled_out : labels.given);
  return absl::OkStatus();
}

void AddLabels(const std::vector<LabelCell>& cells, LabelFile& file, FaultList& faults) {
  const ConceptTree& tree = file.tree;
  const ConceptNames names(tree);
  std::vector<std::pair<const LabelCell*, int>> chapters;
  for (const LabelCell& cell : cells) {
    if (cell.concepts.empty() && !cell.was_given) continue;
    Labels& labels = file.labels[cell.exercise_id];
    for (const std::string& text : cell.concepts) {
      const absl::StatusOr<int> node = names.FindNode(text);
      if (!node.ok()) {
        faults.Add(cell.line, node.status());
      } else if (const std::optional<int> leaf = tree.FindLeaf(tree.concepts()[*node].id)) {
        faults.Add(cell.line, AddLabel(tree, *leaf, cell.rules_out, labels));
      } else {
        chapters.emplace_back(&cell, *node);
      }
    }
  }
  // Some exports list a leaf with all of its chapters, which adds nothing.
  for (const auto& [cell, chapter] : chapters) {
    const std::vector<int>& given = file.labels[cell->exercise_id].given;
    if (cell->rules_out ||
        std::ranges::find_first_of(given, tree.LeavesUnder(chapter)) == given.end()) {
      faults.Add(cell->line, LeafForLabel(tree, tree.concepts()[chapter].id).status());
    }
  }
}

}  // namespace

absl::Status ReadLabelList(const CourseFiles& files, TableReader& rows, bool takes_unknown,
                           LabelFile& file) {
  const Platform* platform = PlatformNamed(files.platform);
  const bool is_platforms =
      platform != nullptr && (files.labels.empty() || files.labels == files.responses);
  file.has_ruled_out = rows.Has("ruled_out_concept_id");
  FaultList faults;
  ABSL_ASSIGN_OR_RETURN(std::vector<LabelCell> cells, ReadCells(rows, platform != nullptr, faults));
  // The rows of a platform's log that are bad are listed as responses.
  if (is_platforms) {
    faults = {};
    std::erase_if(cells, [&](const LabelCell& cell) {
      return cell.exercise_id.empty() || cell.text == platform->no_concept;
    });
  }
  const std::vector<Concept> unknown =
      SplitCells(is_platforms && files.concept_separators.empty() ? platform->concept_separators
                                                                  : files.concept_separators,
                 file.tree, takes_unknown, cells, faults);
  if (takes_unknown) {
    ABSL_RETURN_IF_ERROR(faults.All(rows));
    ABSL_RETURN_IF_ERROR(AddConcepts(unknown, rows.name(), file.tree));
  }
  AddLabels(cells, file, faults);
  return faults.All(rows);
}

}  // namespace cogd
