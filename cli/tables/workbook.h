#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <absl/status/statusor.h>

#include "cli/tables/disk_file.h"
#include "cli/tables/number_format.h"

namespace cogd {

// What the sheets of an .xlsx file share.
struct Workbook {
  struct Sheet {
    std::string name;
    std::string part;
  };

  DiskFile file;
  std::vector<Sheet> sheets;  // Without the hidden ones.
  std::vector<std::string> texts;
  std::vector<NumberFormat> formats;  // By style.
  bool counts_from_1904 = false;
  // A program that cannot calculate sets this, and may store 0 as the value of each formula.
  bool asks_for_calculation = false;
};

absl::StatusOr<Workbook> ReadWorkbook(DiskFile file);

// Gathers the text of a cell or of a shared string, which may come in runs of different fonts.
class CellText {
 public:
  void Start(std::string_view element);
  void End(std::string_view element);
  void Add(std::string_view text);
  // As a text file would give it: without outer spaces, or the apostrophe that guards it.
  std::string Take();

 private:
  std::string text_;
  bool is_in_text_ = false;
  bool is_in_pronunciation_ = false;
};

}  // namespace cogd
