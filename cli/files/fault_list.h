#pragma once

#include <absl/functional/function_ref.h>
#include <absl/status/status.h>

#include "cli/files/csv_reader.h"

namespace cogd {

// Takes what is wrong with one cell of the current row. An OK status is ignored.
using AddFault = absl::FunctionRef<void(const absl::Status&)>;

// Calls `take_row` on each row that is left, and reads on after a fault, so that a person can
// correct the whole file at once. A single fault is returned with its place. With more, the error
// counts them, and has the first 1,000 as lines in its kFaultListPayload.
absl::Status ForEachListingFaults(CsvReader& rows, absl::FunctionRef<void(AddFault)> take_row);

}  // namespace cogd
