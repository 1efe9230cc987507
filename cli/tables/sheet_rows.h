#pragma once

#include <cstddef>
#include <deque>
#include <memory>
#include <optional>
#include <string>

#include "cli/tables/row_source.h"
#include "cli/tables/workbook.h"
#include "cli/tables/xml_part.h"

namespace cogd {

// Reads a worksheet a few rows at a time. A formula gives the value that was last calculated.
class SheetRows : public RowSource {
 public:
  SheetRows(std::shared_ptr<const Workbook> book, std::string part_name);

  absl::StatusOr<bool> Next(Row& row) override;

 private:
  void Start(const XmlElement& element);
  void End(std::string_view name);
  std::string TakeCell();

  std::shared_ptr<const Workbook> book_;
  std::string part_name_;
  std::optional<XmlPart> part_;
  bool has_more_ = true;
  absl::Status fault_;
  std::deque<Row> ready_;

  // The row and the cell that are being parsed.
  Row row_;
  size_t row_bytes_ = 0;
  size_t column_ = 0;
  std::string type_;
  size_t style_ = 0;
  bool has_formula_ = false;
  CellText text_;
};

}  // namespace cogd
