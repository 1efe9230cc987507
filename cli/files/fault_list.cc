#include "cli/files/fault_list.h"

#include <iterator>

#include <absl/status/status_macros.h>
#include <absl/strings/cord.h>
#include <absl/strings/str_cat.h>

#include "cli/output/table_writer.h"
#include "validation/errors.h"

namespace cogd {

void FaultList::Add(int64_t line, const absl::Status& fault) {
  if (fault.ok()) return;
  ++count_;
  by_line_.emplace(line, fault);
  if (count_ > kMaxListed) by_line_.erase(std::prev(by_line_.end()));
}

absl::Status FaultList::First(const TableReader& file) const {
  if (by_line_.empty()) return absl::OkStatus();
  return At(file.Place(by_line_.begin()->first), by_line_.begin()->second);
}

std::string FaultList::Lines(const TableReader& file) const {
  std::string lines;
  for (const auto& [line, fault] : by_line_) {
    absl::StrAppend(&lines, Printable(At(file.Place(line), fault).message()), "\n");
  }
  return lines;
}

absl::Status FaultList::All(const TableReader& file) const {
  if (count_ <= 1) return First(file);
  absl::Status all = absl::InvalidArgumentError(
      absl::StrCat(file.name(), " has ", count_, " faults", ListedRemark(),
                   ", so none of it was used; correct them and try again"));
  all.SetPayload(kFaultListPayload, absl::Cord(Lines(file)));
  return all;
}

std::string FaultList::ListedRemark() const {
  return count_ > kMaxListed ? absl::StrCat(" (", kMaxListed, " are listed)") : "";
}

absl::Status ForEachListingFaults(TableReader& rows, FaultList& faults,
                                  absl::FunctionRef<absl::Status()> take_row) {
  while (true) {
    ABSL_ASSIGN_OR_RETURN(const bool has_row, rows.Next());
    if (!has_row) return absl::OkStatus();
    const absl::Status width = rows.CheckWidth();
    faults.Add(rows.line(), width.ok() ? take_row() : width);
  }
}

}  // namespace cogd
