#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "cli/files/account.h"
#include "cli/files/course_files.h"
#include "cli/files/scores.h"
#include "cli/files/sheet_columns.h"
#include "cli/tables/table_reader.h"

namespace cogd {

// The rows of a sheet that are no students.
struct SheetSurvey {
  std::set<int64_t> lines;
  AnswerKey key;
};

// Reads the sheet through and rewinds it. A row of full scores goes into `columns`. Unless the
// sheet is a platform's, a column that totals the others is an error. `platform` may be null.
absl::StatusOr<SheetSurvey> SurveySheet(TableReader& sheet, const CourseFiles& files,
                                        const Platform* platform,
                                        std::vector<ExerciseColumn>& columns, Account& account);

}  // namespace cogd
