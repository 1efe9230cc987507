#include "cli/files/input_files.h"

#include <cmath>
#include <optional>
#include <utility>

#include <absl/status/status_macros.h>

#include "cli/files/cells.h"
#include "cli/files/csv_reader.h"
#include "cli/files/label_file.h"
#include "cli/files/record_files.h"
#include "cli/files/response_file.h"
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
      CsvReader row,
      CsvReader::Open(
          path, {{"student_id", "concept_id", "proficiency"}, {"occurred_at"}, files.aliases}));
  TimeParser times(files.date_order);
  TrueProficiency truth;
  ABSL_RETURN_IF_ERROR(row.ForEach([&]() -> absl::Status {
    ABSL_RETURN_IF_ERROR(CheckId("student_id", row["student_id"]));
    ABSL_ASSIGN_OR_RETURN(const int leaf, LeafForLabel(tree, row["concept_id"]));
    ABSL_ASSIGN_OR_RETURN(const auto value, ParseNumber("proficiency", row["proficiency"]));
    if (!value || std::isnan(*value) || *value < 0 || *value > 1) {
      return BadField("proficiency", "must be from 0 to 1");
    }
    ABSL_ASSIGN_OR_RETURN(const auto time, times.Parse("occurred_at", row["occurred_at"]));
    if (time && true_times == TrueTimes::kRefused) {
      return BadField("occurred_at", "gives a true proficiency a time, which needs --forward");
    }
    truth[std::string(row["student_id"])].push_back(
        {leaf, *value, time ? AsOf(absl::ToUnixMicros(*time)) : std::nullopt});
    return absl::OkStatus();
  }));
  return truth;
}

}  // namespace

absl::StatusOr<std::vector<Pair>> ReadPairs(const std::string& path, const ColumnAliases& aliases,
                                            DateOrder date_order) {
  // An alias of occurred_at may be meant only for the responses of the same command.
  const CsvReader::Columns columns{.required = {"student_id", "exercise_id"},
                                   .optional = {"occurred_at"},
                                   .aliases = aliases,
                                   .requires_aliased = false};
  ABSL_ASSIGN_OR_RETURN(CsvReader row, CsvReader::Open(path, columns));
  TimeParser times(date_order);
  std::vector<Pair> pairs;
  ABSL_RETURN_IF_ERROR(row.ForEach([&]() -> absl::Status {
    ABSL_ASSIGN_OR_RETURN(const ResponseTime time,
                          times.ParseResponseTime("occurred_at", row["occurred_at"]));
    pairs.push_back(
        {std::string(row["student_id"]), std::string(row["exercise_id"]), time.IfGiven()});
    ABSL_RETURN_IF_ERROR(CheckId("student_id", pairs.back().student_id));
    return CheckId("exercise_id", pairs.back().exercise_id);
  }));
  return pairs;
}

absl::StatusOr<std::vector<std::string>> ReadPool(const std::string& path,
                                                  const ColumnAliases& aliases) {
  ABSL_ASSIGN_OR_RETURN(CsvReader row, CsvReader::Open(path, {{"exercise_id"}, {}, aliases}));
  std::vector<std::string> ids;
  ABSL_RETURN_IF_ERROR(
      row.ForEach([&] { return CheckId("exercise_id", ids.emplace_back(row["exercise_id"])); }));
  return ids;
}

absl::StatusOr<std::vector<std::vector<std::string>>> ReadEnemySets(const std::string& path,
                                                                    const ColumnAliases& aliases) {
  ABSL_ASSIGN_OR_RETURN(CsvReader row,
                        CsvReader::Open(path, {{"set_id", "exercise_id"}, {}, aliases}));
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
  ABSL_ASSIGN_OR_RETURN(RecordFiles records, ReadRecords(files));
  ABSL_ASSIGN_OR_RETURN(LabelFile given, ReadLabels(files, std::move(records.tree)));
  KnownCourse course{.labels = std::move(given.labels)};
  if (!true_proficiency_path.empty()) {
    ABSL_ASSIGN_OR_RETURN(
        course.true_proficiency,
        ReadTrueProficiency(true_proficiency_path, given.tree, files, true_times));
  }
  ABSL_ASSIGN_OR_RETURN(course.data, ReadDataSet(files, given.tree, course.labels));
  course.data.catalogue = std::move(records.catalogue);
  return course;
}

}  // namespace cogd
