#include "cli/files/input_files.h"

#include <cmath>
#include <optional>
#include <utility>

#include <absl/status/status_macros.h>

#include "cli/files/cells.h"
#include "cli/files/course_input.h"
#include "cli/files/response_data.h"
#include "cli/files/time_parser.h"
#include "validation/checks.h"
#include "validation/errors.h"

namespace cogd {
namespace {

absl::StatusOr<TrueProficiency> ReadTrueProficiency(const std::string& path,
                                                    const ConceptTree& tree,
                                                    const CourseFiles& files,
                                                    TrueTimes true_times) {
  ABSL_ASSIGN_OR_RETURN(
      TableReader row,
      TableReader::Open(
          path, {{"student_id", "concept_id", "proficiency"}, {"occurred_at"}, files.aliases},
          files.options));
  TrueProficiency truth;
  ABSL_RETURN_IF_ERROR(row.ForEach([&]() -> absl::Status {
    ABSL_RETURN_IF_ERROR(CheckId("student_id", row["student_id"]));
    ABSL_ASSIGN_OR_RETURN(const int leaf, LeafForLabel(tree, row["concept_id"]));
    ABSL_ASSIGN_OR_RETURN(const auto value, ParseNumber("proficiency", row["proficiency"]));
    if (!value || std::isnan(*value) || *value < 0 || *value > 1) {
      return BadField("proficiency", "must be from 0 to 1");
    }
    ABSL_ASSIGN_OR_RETURN(const ResponseTime time,
                          ParseTime("occurred_at", row["occurred_at"], files.times));
    if (time.is_given && true_times == TrueTimes::kRefused) {
      return BadField("occurred_at", "gives a true proficiency a time, which needs --forward");
    }
    truth[std::string(row["student_id"])].push_back({leaf, *value, time.IfGiven()});
    return absl::OkStatus();
  }));
  return truth;
}

}  // namespace

absl::StatusOr<std::vector<Pair>> ReadPairs(const std::string& path, const CourseFiles& files) {
  // An alias of occurred_at may be meant only for the responses of the same command.
  const Columns columns{.required = {"student_id", "exercise_id"},
                        .optional = {"occurred_at"},
                        .aliases = files.aliases,
                        .requires_aliased = false};
  ABSL_ASSIGN_OR_RETURN(TableReader row, TableReader::Open(path, columns, files.options));
  std::vector<Pair> pairs;
  ABSL_RETURN_IF_ERROR(row.ForEach([&]() -> absl::Status {
    ABSL_ASSIGN_OR_RETURN(const ResponseTime time,
                          ParseTime("occurred_at", row["occurred_at"], files.times));
    pairs.push_back(
        {std::string(row["student_id"]), std::string(row["exercise_id"]), time.IfGiven()});
    ABSL_RETURN_IF_ERROR(CheckId("student_id", pairs.back().student_id));
    return CheckId("exercise_id", pairs.back().exercise_id);
  }));
  return pairs;
}

absl::StatusOr<std::vector<std::string>> ReadPool(const std::string& path,
                                                  const CourseFiles& files) {
  ABSL_ASSIGN_OR_RETURN(
      TableReader row,
      TableReader::Open(path, {{"exercise_id"}, {}, files.aliases}, files.options));
  std::vector<std::string> ids;
  ABSL_RETURN_IF_ERROR(
      row.ForEach([&] { return CheckId("exercise_id", ids.emplace_back(row["exercise_id"])); }));
  return ids;
}

absl::StatusOr<std::vector<std::vector<std::string>>> ReadEnemySets(const std::string& path,
                                                                    const CourseFiles& files) {
  ABSL_ASSIGN_OR_RETURN(
      TableReader row,
      TableReader::Open(path, {{"set_id", "exercise_id"}, {}, files.aliases}, files.options));
  IdIndex names;
  std::vector<std::vector<std::string>> sets;
  ABSL_RETURN_IF_ERROR(row.ForEach([&]() -> absl::Status {
    ABSL_RETURN_IF_ERROR(CheckId("set_id", row["set_id"]));
    const int set = names.Add(row["set_id"]);
    sets.resize(names.size());
    return CheckId("exercise_id", sets[set].emplace_back(row["exercise_id"]));
  }));
  return sets;
}

absl::StatusOr<KnownCourse> ReadKnownCourse(const CourseFiles& files,
                                            const std::string& true_proficiency_path,
                                            TrueTimes true_times) {
  ABSL_ASSIGN_OR_RETURN(CourseInput input, ReadCourseInput(files, [] { return ConceptTree(); }));
  if (input.given.tree.node_count() == 0) input.AddOnlyConcept(files.responses);
  KnownCourse course;
  const ConceptTree& tree = input.given.tree;
  if (!true_proficiency_path.empty()) {
    ABSL_ASSIGN_OR_RETURN(course.true_proficiency,
                          ReadTrueProficiency(true_proficiency_path, tree, files, true_times));
  }
  DataSetBuilder builder;
  if (std::optional<CheckedResponses>& responses = input.responses) {
    const TableReader& rows = responses->file().rows();
    ABSL_RETURN_IF_ERROR(responses->faults().First(rows));
    if (responses->count() == 0 && files.exercises.empty()) {
      return absl::InvalidArgumentError("nothing to train on: " + rows.name() +
                                        " has no responses");
    }
    ABSL_ASSIGN_OR_RETURN(builder, GatherResponses(*responses));
    responses->ReportRepeats(input.account);
  }
  input.WarnOfUnmatchedLabels(input.ExercisesWithOnlyLabels());
  if (files.attempt_policy != AttemptPolicy::kAll) {
    course.all_attempts = DataSetBuilder(builder).Build(tree, {}, AttemptPolicy::kAll);
  }
  course.data = std::move(builder).Build(tree, input.given.labels, files.attempt_policy);
  course.data.catalogue = std::move(input.records.catalogue);
  course.labels = std::move(input.given.labels);
  course.account = std::move(input.account);
  return course;
}

}  // namespace cogd
