#include "cli/commands/import.h"

#include <algorithm>
#include <iostream>
#include <string>
#include <utility>
#include <vector>

#include <absl/status/status_macros.h>
#include <absl/strings/str_cat.h>

#include "cli/output/progress_bar.h"

namespace cogd {
namespace {

absl::Status PrintTally(const CourseInput& input, const ImportOptions& import,
                        const ImportTally& tally, Format format) {
  ColumnNames columns = {"concepts",  "labelled_exercises", "accepted",
                         "duplicate", "conflicting",        "rejected"};
  std::vector<Cell> row = {
      input.has_new_tree ? input.given.tree.node_count() : 0,
      std::ranges::count_if(input.given.labels,
                            [](const auto& each) { return !each.second.given.empty(); }),
      tally.accepted,
      tally.duplicate,
      tally.conflicting,
      tally.rejected};
  if (const auto& exercises = input.records.catalogue.exercises; !exercises.empty()) {
    columns.emplace_back("exercise_records");
    row.emplace_back(std::ssize(exercises));
  }
  if (!import.files.prerequisites.empty()) {
    columns.emplace_back("prerequisites");
    row.emplace_back(std::ssize(input.records.catalogue.prerequisites));
  }
  TableWriter table(std::cout, format, std::move(columns));
  table.Add(row);
  return table.Finish();
}

absl::StatusOr<ImportOutcome> ImportWithProgressBar(const Client& client,
                                                    const std::string& course_id,
                                                    const ImportOptions& import,
                                                    CourseInput& input) {
  ProgressBar bar;
  return RunImport(client, course_id, import, input,
                   [&](std::string_view stage, double done) { bar.Show(stage, done); });
}

}  // namespace

absl::Status Import(const ClientOptions& options, const ImportOptions& import) {
  const CourseFiles& files = import.files;
  if (files.responses.empty() && files.labels.empty() && files.concepts.empty() &&
      files.exercises.empty() && files.prerequisites.empty()) {
    return absl::InvalidArgumentError(
        "nothing to import: give --responses, --labels, --concepts, --exercises or "
        "--prerequisites");
  }
  const Client client(options.server);
  const std::string& course_id = options.course_id;
  ABSL_ASSIGN_OR_RETURN(CourseInput input, ReadImport(client, course_id, files));
  ABSL_ASSIGN_OR_RETURN(const ImportOutcome outcome,
                        ImportWithProgressBar(client, course_id, import, input));

  const std::optional<CheckedResponses>& responses = input.responses;
  if (responses) std::cerr << responses->faults().Lines(responses->file().rows());
  input.account.Print(std::cerr);
  std::cerr << (import.is_dry_run
                    ? "This was a dry run, so nothing is stored."
                    : Printable(absl::StrCat("This is import ", outcome.import_id, "; ",
                                             UndoCommand(course_id, outcome.import_id),
                                             " takes it back.")))
            << '\n';
  ABSL_RETURN_IF_ERROR(PrintTally(input, import, outcome.tally, options.format));
  if (!responses) return absl::OkStatus();
  if (!import.is_dry_run) {
    ABSL_RETURN_IF_ERROR(client.NoteLeftOut(course_id));
  }
  const int64_t not_stored = outcome.tally.conflicting + outcome.tally.rejected;
  if (not_stored == 0) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat(
      not_stored, responses->file().is_sheet() ? " of the cells" : " of the rows",
      " could not be stored", responses->faults().ListedRemark(),
      import.is_dry_run
          ? ""
          : "; all others are, so undo this import, correct the file and import it again"));
}

}  // namespace cogd
