#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include <absl/functional/function_ref.h>
#include <absl/status/statusor.h>

#include "cli/files/account.h"
#include "cli/files/course_files.h"
#include "cli/files/platforms.h"
#include "cli/files/scores.h"
#include "cli/files/sheet_columns.h"
#include "cli/files/unused_columns.h"
#include "cli/tables/table_reader.h"
#include "validation/response_event.h"

namespace cogd {

// A response, with what its row says about its place among the student's attempts.
struct FileResponse {
  ResponseEvent event;
  std::optional<double> order;
};

// Reads responses one by one: the rows of a list, or the filled cells of a sheet.
class ResponseFile {
 public:
  // `files` must outlive this.
  static absl::StatusOr<ResponseFile> Open(const CourseFiles& files, Account& account);

  // If the status is an error, the response has only its exercise. The taker adds the place.
  using Take = absl::FunctionRef<absl::Status(const FileResponse&, const absl::Status&)>;
  // An error means that the file cannot be used.
  absl::Status ForEach(Take take, Account& account);

  const TableReader& rows() const { return rows_; }
  bool is_sheet() const { return !columns_.empty(); }
  const std::vector<ExerciseColumn>& columns() const { return columns_; }
  const UnusedColumns& unused() const { return unused_; }
  // The one that --from names, or else the one whose export the file looks like. It may be null.
  const Platform* platform() const { return platform_; }
  // Whether the exercises are known only by their numbers, which every quiz uses again.
  bool numbers_exercises() const;
  // By column, the first id that is read as 12 but written as 12.0.
  const std::map<std::string_view, std::string>& respelled_ids() const { return respelled_ids_; }
  // By id, if the file was read with a column student_name.
  const std::map<std::string, std::string>& student_names() const { return student_names_; }

 private:
  ResponseFile(const CourseFiles& files, TableReader rows, const Platform* platform,
               std::vector<ExerciseColumn> columns, std::set<int64_t> skipped_lines,
               ScoreReader scores);

  bool IsLeftOut() const;
  absl::Status TakeRow(Take take);
  void Report(Account& account) const;
  absl::Status ReadRowFacts();
  absl::Status CheckSpelling(std::string_view column);
  absl::Status ReadOrder();
  absl::Status TakeScore(std::string_view cell, std::string_view exercise_id,
                         const ExerciseColumn* column, const absl::Status& row_status, Take take);
  absl::StatusOr<bool> ReadScore(std::string_view cell, std::string_view exercise_id,
                                 const ExerciseColumn* column);

  const CourseFiles* files_;
  TableReader rows_;
  const Platform* platform_;
  std::vector<ExerciseColumn> columns_;
  std::set<int64_t> skipped_lines_;
  ScoreReader scores_;
  std::optional<size_t> finish_place_;  // A row without a time there is no finished attempt.
  UnusedColumns unused_;
  FileResponse response_;
  std::map<std::string_view, std::string> respelled_ids_;
  std::map<std::string, std::string> student_names_;
  int64_t unanswered_ = 0;
  int64_t left_out_ = 0;
  int64_t penalties_ = 0;
};

// The columns to read from a platform's export.
Columns WithHeadingsOf(const Platform* platform, Columns columns);

// Sets the id that a course knows an exercise by. One from a platform is cut short if it is long.
void SetExerciseId(const CourseFiles& files, std::string_view in_file, std::string& id);

}  // namespace cogd
