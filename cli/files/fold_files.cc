#include "cli/files/fold_files.h"

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <fstream>
#include <string_view>
#include <vector>

#include <absl/status/status_macros.h>
#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>

#include "cli/files/output_files.h"
#include "cli/tables/missing_values.h"

namespace cogd {
namespace {

absl::Status WriteTrainingResponses(const std::filesystem::path& path, const DataSet& data) {
  const bool has_times = std::ranges::any_of(data.responses, [](const auto& row) {
    return std::ranges::any_of(row, [](const auto& each) { return each.time.is_given; });
  });
  return WriteTimedRows(path, ResponseColumns(), has_times, [&](AddTimedRow add) {
    for (int student = 0; student < data.students.size(); ++student) {
      for (const Response& response : data.ResponsesOf(student)) {
        add({data.students.ids()[student], response.exercise, response.Fraction()},
            response.time.IfGiven());
      }
    }
  });
}

}  // namespace

absl::StatusOr<IdIndex> ReadTestStudents(const std::string& path, const IdIndex& known) {
  std::ifstream file(path == "-" ? "/dev/stdin" : path);
  IdIndex students;
  int64_t number = 0;
  for (std::string line; std::getline(file, line);) {
    ++number;
    const std::string_view text =
        absl::StripAsciiWhitespace(absl::StripPrefix(line, "\xEF\xBB\xBF"));
    if (text.empty()) continue;
    const std::string_view id = known.Find(text) ? text : IdIn(text);
    if (!known.Find(id)) {
      return absl::InvalidArgumentError(
          absl::StrCat(path, " line ", number, ": the student \"", text,
                       "\" has no responses; write one student id on each line, with no header"));
    }
    students.Add(id);
  }
  if (!file.eof()) return absl::ErrnoToStatus(errno, "cannot read " + path);
  if (students.size() == 0) return absl::InvalidArgumentError(path + " lists no students");
  if (students.size() == known.size()) {
    return absl::InvalidArgumentError(path + " lists every student, which leaves none to train on");
  }
  return students;
}

absl::Status WriteFold(const std::filesystem::path& folder, const Fold& fold,
                       const LabelsByExercise& true_labels) {
  const ConceptTree& tree = fold.training.tree;
  const Catalogue& catalogue = fold.training.catalogue;
  const bool has_times =
      std::ranges::any_of(fold.held_out, [](const Pair& pair) { return pair.at.has_value(); });
  const auto add_held_out = [&](AddTimedRow add) {
    for (size_t place = 0; place < fold.held_out.size(); ++place) {
      const Pair& pair = fold.held_out[place];
      add({pair.student_id, pair.exercise_id, fold.held_out_scores[place]}, pair.at);
    }
  };
  const auto add_pairs = [&](AddTimedRow add) {
    for (const Pair& pair : fold.held_out) add({pair.student_id, pair.exercise_id}, pair.at);
  };
  ABSL_RETURN_IF_ERROR(CreateFolder(folder / "truth"));
  ABSL_RETURN_IF_ERROR(WriteConcepts(folder / "concepts.csv", tree, catalogue));
  if (!catalogue.exercises.empty()) {
    ABSL_RETURN_IF_ERROR(WriteExercises(folder / "exercises.csv", catalogue));
  }
  ABSL_RETURN_IF_ERROR(WriteLabels(folder / "labels.csv", tree, fold.labels));
  ABSL_RETURN_IF_ERROR(WriteTrainingResponses(folder / "responses.csv", fold.training));
  ABSL_RETURN_IF_ERROR(WriteTimedRows(folder / "pairs.csv", PairColumns(), has_times, add_pairs));
  ABSL_RETURN_IF_ERROR(WriteLabels(folder / "truth/labels.csv", tree, true_labels));
  return WriteTimedRows(folder / "truth/responses.csv", ResponseColumns(), has_times, add_held_out);
}

}  // namespace cogd
