#pragma once

#include <absl/status/statusor.h>

#include "cli/files/course_files.h"
#include "cli/tables/table_reader.h"
#include "model/course/irt_parameters.h"

// The columns of an exercises file that give a bank: a, b, g and b1, b2 and so on, as mirt names
// them.
namespace cogd {

// Has the reader use those columns, if the file has them. It then has the column "a".
absl::Status FindParameterColumns(const CourseFiles& files, TableReader& file);

// Empty for a row without any.
absl::StatusOr<IrtParameters> ParseParameters(const TableReader& row);

}  // namespace cogd
