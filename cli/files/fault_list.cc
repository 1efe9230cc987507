#include "cli/files/fault_list.h"

#include <cstdint>
#include <string>

#include <absl/strings/cord.h>
#include <absl/strings/str_cat.h>

#include "cli/output/table_writer.h"
#include "validation/errors.h"

namespace cogd {

absl::Status ForEachListingFaults(CsvReader& rows, absl::FunctionRef<void(AddFault)> take_row) {
  constexpr int64_t kMaxListed = 1000;
  absl::Status first;
  std::string lines;
  int64_t count = 0;
  const auto list = [&](const absl::Status& fault) {
    if (fault.ok()) return;
    first.Update(fault);
    if (++count <= kMaxListed) absl::StrAppend(&lines, Printable(fault.message()), "\n");
  };
  const auto add_fault = [&](const absl::Status& fault) {
    if (!fault.ok()) list(At(rows.Place(), fault));
  };
  absl::StatusOr<bool> has_row;
  while ((has_row = rows.Next()).value_or(false)) {
    const absl::Status width = rows.CheckWidth();
    add_fault(width);
    if (width.ok()) take_row(add_fault);
  }
  list(has_row.status());
  if (count <= 1) return first;
  absl::Status all = absl::InvalidArgumentError(
      absl::StrCat(rows.name(), " has ", count, " faults",
                   count > kMaxListed ? absl::StrCat(" (", kMaxListed, " are listed)") : "",
                   ", so none of it was used; correct them and try again"));
  all.SetPayload(kFaultListPayload, absl::Cord(lines));
  return all;
}

}  // namespace cogd
