#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <absl/functional/function_ref.h>
#include <absl/status/statusor.h>

#include "cli/tables/columns.h"
#include "cli/tables/header_search.h"
#include "cli/tables/table_file.h"

namespace cogd {

// Reads named columns of a text file or a workbook, row by row, as spreadsheets and people write
// it: with empty rows, a title above the header, and any bytes in the columns that are not used.
class TableReader {
 public:
  // One of the columns that the file is read for, and where the file has it.
  struct Found {
    std::string_view column;
    std::vector<size_t> places;
    std::string made;  // The row's number, the joined cells of a key, or the value of all rows.
    bool is_constant = false;
    bool is_id = false;  // Its cells are read with IdIn().
  };

  // Reads up to the header.
  static absl::StatusOr<TableReader> Open(TableFile file, const Columns& columns);
  static absl::StatusOr<TableReader> Open(const std::string& path, const Columns& columns,
                                          const FileOptions& options = {});

  // Moves to the next row; false at the end. An error means that the rest cannot be read.
  absl::StatusOr<bool> Next();
  // Calls `take_row` on each row that is left, and adds the place to the first error.
  absl::Status ForEach(absl::FunctionRef<absl::Status()> take_row);
  // Goes back to the header.
  absl::Status Rewind();

  // Returns an error if the row has cells beyond the header, since its other cells may have
  // shifted.
  absl::Status CheckWidth() const;
  // Empty if the file or the row lacks the column. The cells of a key are joined with slashes.
  std::string_view operator[](std::string_view column) const;
  // An id as the file spells it.
  std::string_view AsWritten(std::string_view column) const;
  bool Has(std::string_view column) const { return Find(column) != nullptr; }
  std::span<const size_t> PlacesOf(std::string_view column) const;
  std::string_view CellAt(size_t place) const {
    return place < row_.cells.size() ? row_.cells[place] : std::string_view();
  }
  const Cells& cells() const { return row_.cells; }

  const Header& header() const { return header_; }
  const Cells& headings() const { return header_.row.cells; }
  const std::vector<Found>& found() const { return found_; }
  // The columns that have a name, and are neither found nor ignored: those of a matrix.
  const std::vector<size_t>& other_places() const { return other_places_; }
  // From now on, the column must be UTF-8 and does not count as ignored.
  absl::Status Use(size_t place);
  bool IsUsed(size_t place) const;
  // Reads a column that its heading does not give away. `column` must outlive this.
  absl::Status UseAs(std::string_view column, size_t place);

  const TableFile& file() const { return file_; }
  const std::string& name() const { return file_.readings[header_.reading].name; }
  int64_t line() const { return row_.line; }
  // As in "answers.csv line 14".
  std::string Place(int64_t line) const;
  std::string Place() const { return Place(row_.line); }

 private:
  TableReader(TableFile file, Header header);

  absl::Status MapColumns(const Columns& columns);
  absl::Status MapColumn(std::string_view column, const Columns& columns);
  const Found* Find(std::string_view column) const;
  std::string_view CellOf(const Found& found) const {
    return found.places.size() == 1 ? CellAt(found.places[0]) : found.made;
  }
  bool IsFiller() const;
  void MakeCells();

  TableFile file_;
  Header header_;
  bool is_matrix_ = false;
  size_t width_ = 0;  // With any unnamed columns at the end.
  std::vector<Found> found_;
  std::vector<size_t> other_places_;
  std::vector<size_t> used_places_;
  std::unique_ptr<RowSource> source_;
  Row row_;
  int64_t row_count_ = 0;
};

}  // namespace cogd
