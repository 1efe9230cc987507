#include "cli/files/prerequisite_file.h"

#include <set>
#include <string>
#include <utility>

#include <absl/status/status_macros.h>
#include <absl/strings/str_cat.h>

#include "cli/files/cells.h"
#include "cli/files/concept_lists.h"
#include "cli/files/concept_names.h"
#include "cli/tables/table_reader.h"
#include "validation/checks.h"

namespace cogd {

absl::StatusOr<std::vector<Prerequisite>> ReadPrerequisites(const CourseFiles& files,
                                                            const ConceptTree& tree) {
  ABSL_ASSIGN_OR_RETURN(
      TableReader row,
      TableReader::Open(files.prerequisites, {{"concept_id", "prerequisite_id"}, {}, files.aliases},
                        files.options));
  if (tree.node_count() == 0) {
    return absl::InvalidArgumentError(
        absl::StrCat(row.name(), ": the course has no concepts; give them with --concepts"));
  }
  std::set<std::string, std::less<>> cells;
  ABSL_RETURN_IF_ERROR(row.ForEach([&] {
    cells.emplace(row["prerequisite_id"]);
    return absl::OkStatus();
  }));
  ABSL_RETURN_IF_ERROR(row.Rewind());
  const ConceptNames names(tree);
  const auto is_known = [&](std::string_view text) { return names.Knows(text); };
  const ConceptLists lists(files.concept_separators, std::move(cells), is_known,
                           /*takes_unknown=*/false);
  const auto find_node = [&](std::string_view column,
                             std::string_view text) -> absl::StatusOr<int> {
    if (is_known(text)) return names.FindNode(text);
    return BadCell(column, text, "is unknown; correct it, or add it to the concepts");
  };
  std::set<std::pair<int, int>> seen;
  std::vector<Prerequisite> prerequisites;
  std::vector<int64_t> lines;
  ABSL_RETURN_IF_ERROR(row.ForEach([&]() -> absl::Status {
    const std::string_view cell = row["prerequisite_id"];
    if (IsMissing(cell) && !is_known(cell)) return absl::OkStatus();
    ABSL_ASSIGN_OR_RETURN(const int later, find_node("concept_id", row["concept_id"]));
    ABSL_ASSIGN_OR_RETURN(const std::vector<std::string> texts, lists.Split(cell));
    for (const std::string& text : texts) {
      ABSL_ASSIGN_OR_RETURN(const int earlier, find_node("prerequisite_id", text));
      if (!seen.emplace(later, earlier).second) continue;
      prerequisites.push_back({tree.concepts()[later].id, tree.concepts()[earlier].id});
      lines.push_back(row.line());
    }
    return CheckCount("prerequisites", std::ssize(seen), PrerequisiteGraph::kMaxPrerequisites);
  }));
  return CheckPrerequisites(tree, prerequisites,
                            [&](int place) { return row.Place(lines[place]); });
}

}  // namespace cogd
