#pragma once

#include <cstdint>
#include <filesystem>
#include <limits>
#include <ostream>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include <absl/functional/function_ref.h>
#include <absl/status/status.h>

#include "cli/output/workbook_writer.h"

namespace cogd {

// A sheet is CSV that also comes back unchanged from a spreadsheet.
enum class Format : uint8_t { kTable, kCsv, kSheet, kJson, kXlsx };

inline constexpr double kNoValue =
    std::numeric_limits<double>::quiet_NaN();  // Empty, or null in JSON.

// A number that keeps all its digits, as a user's own must.
struct Exact {
  double value;
};

using Cell = std::variant<std::string_view, double, int64_t, Exact>;
using ColumnNames = std::vector<std::string_view>;

// Writes rows as they come, with six significant digits. It writes nothing before the first row,
// so a command that fails at once leaves its output empty.
class TableWriter {
 public:
  // `out` and the names must outlive this.
  TableWriter(std::ostream& out, Format format, ColumnNames columns);
  // Rows then have a cell for each of the `details` too, which is written only if `shows_details`.
  TableWriter(std::ostream& out, Format format, ColumnNames columns, const ColumnNames& details,
              bool shows_details);

  // Throws std::length_error at a row that a workbook cannot hold, which ends the command there.
  void Add(const std::vector<Cell>& cells);
  absl::Status Finish();

 private:
  void AddCsv(std::span<const Cell> row);
  void AddJson(std::span<const Cell> row);
  void AddXlsx(std::span<const Cell> row);
  void AddAligned(std::span<const Cell> row);
  void AddHeader();
  void FlushAligned();

  std::ostream* out_;
  Format format_;
  ColumnNames columns_;
  bool has_rows_ = false;
  std::string line_;  // Kept for its capacity.
  // A table's rows wait in blocks, to learn how wide the columns must be.
  std::vector<std::vector<std::string>> waiting_;
  std::vector<size_t> widths_;
  WorkbookWriter workbook_;
};

absl::Status WriteFile(const std::filesystem::path& path,
                       absl::FunctionRef<absl::Status(std::ostream&)> write);
absl::Status WriteCsvFile(const std::filesystem::path& path, ColumnNames columns,
                          absl::FunctionRef<void(TableWriter&)> add_rows);

// Also its parents.
absl::Status CreateFolder(const std::filesystem::path& path);

// Escapes control characters, which would break a line or command the terminal.
std::string Printable(std::string_view text);

}  // namespace cogd
