#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cli/tables/row_source.h"
#include "cli/tables/workbook.h"
#include "cli/tables/xml_part.h"

namespace cogd {

// Reads a worksheet a few rows at a time. A formula gives the value that was last calculated.
class SheetRows : public RowSource {
 public:
  SheetRows(std::shared_ptr<const Workbook> book, std::string part_name);

  absl::StatusOr<bool> Next(Row& row) override;
  // Values beyond this width then follow without gaps, so that a stray one costs no more far away.
  void ExpectWidth(size_t width) override { width_ = width; }

 private:
  struct Value {
    size_t column;  // From 1.
    std::string own_text;
    const std::string* shared_text = nullptr;

    const std::string& text() const { return shared_text != nullptr ? *shared_text : own_text; }
  };

  // Only the cells that have a value. A block of XML may hold hundreds of rows.
  struct SparseRow {
    std::vector<Value> values;
    int64_t line = 0;
  };

  void Start(const XmlElement& element);
  void End(std::string_view name);
  Value TakeValue();
  absl::Status Spread(const SparseRow& sparse, Cells& cells);

  std::shared_ptr<const Workbook> book_;
  std::string part_name_;
  std::optional<XmlPart> part_;
  bool has_more_ = true;
  absl::Status fault_;
  std::deque<SparseRow> ready_;
  size_t width_ = std::numeric_limits<size_t>::max();

  // What the limits count.
  int64_t row_count_ = 0;
  int64_t parsed_cells_ = 0;
  int64_t spread_cells_ = 0;
  int64_t text_bytes_ = 0;

  // The row and the cell that are being parsed.
  SparseRow row_;
  size_t row_bytes_ = 0;
  size_t column_ = 0;
  std::string type_;
  size_t style_ = 0;
  bool has_formula_ = false;
  CellText text_;
};

}  // namespace cogd
