#include "cli/tables/header_search.h"

#include <algorithm>
#include <functional>
#include <optional>
#include <set>
#include <span>
#include <utility>
#include <vector>

#include <absl/status/status_macros.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include "cli/tables/missing_values.h"
#include "validation/errors.h"

namespace cogd {
namespace {

constexpr size_t kMaxHeaderRow = 20;
constexpr size_t kSpaceReading =
    3;  // Of a text file. Only matrices and R's tables are read with it.

using Rows = std::vector<Row>;
// Says whether a row is the header of those after it. It gets the rows from that one on.
using Test = std::function<std::optional<Header>(std::span<const Row>)>;

// Leaves out blank cells at the rows' ends, so that a row's size is its width.
absl::StatusOr<Rows> FirstRows(const TableFile& file, const Reading& reading) {
  Rows rows;
  const auto source = reading.start();
  for (Row row; rows.size() <= kMaxHeaderRow; rows.push_back(std::exchange(row, {}))) {
    const absl::StatusOr<bool> has_row = source->Next(row);
    // A fault further down is met again when the rows are read.
    if (rows.empty()) {
      ABSL_RETURN_IF_ERROR(
          At(file.Place(reading, std::max<int64_t>(row.line, 1)), has_row.status()));
    }
    if (!has_row.value_or(false)) break;
    while (!row.cells.empty() && row.cells.back().empty()) row.cells.pop_back();
  }
  return rows;
}

std::vector<std::string_view> Missing(const Columns& columns, const Cells& cells) {
  std::vector<std::string_view> missing = columns.required;
  std::erase_if(missing, [&](auto column) {
    return columns.values.contains(column) || !columns.PlacesOf(column, cells).empty();
  });
  return missing;
}

const Cells* NextFilled(std::span<const Row> rows) {
  const auto next =
      std::ranges::find_if(rows.subspan(1), [](const Row& row) { return !row.cells.empty(); });
  return next == rows.end() ? nullptr : &next->cells;
}

bool IsValue(std::string_view cell) {
  return IsMissing(cell) || Matches(cell, R"(-?\d*[.,]?\d*(e[+-]\d+)?|```|true|false)");
}

bool MayNameIds(std::string_view heading) {
  return Matches(heading, R"((.*[ _.-])?(id|no|nr|number|name)\.?|#|x|index|row|)"
                          R"((student|user|learner|pupil|person|subject|examinee|candidate|)"
                          R"(respondent|item|exercise|question|problem)s?(id|name)?)");
}

// As pandas and R's write.csv have it. A title in the second column has no id under its blank.
std::optional<Header> WithUnnamedIds(std::span<const Row> rows) {
  const Cells& cells = rows[0].cells;
  if (cells.size() < 2 || !cells[0].empty() || cells[1].empty()) return std::nullopt;
  const Cells* next = NextFilled(rows);
  const bool is_title = cells.size() == 2
                            ? next == nullptr || next->size() > 2 || next->front().empty()
                            : cells[2].empty();
  if (is_title) return std::nullopt;
  return Header{.rows_before = 1, .row = rows[0], .ids = RowIds::kUnnamedFirstColumn};
}

// As R's write.table has it: the header is one cell short.
std::optional<Header> WithUnheadedIds(std::span<const Row> rows) {
  const Cells& cells = rows[0].cells;
  const auto is_one_longer = [&](const Row& row) {
    return row.cells.empty() || (row.cells.size() == cells.size() + 1 &&
                                 std::all_of(row.cells.begin() + 1, row.cells.end(), IsValue));
  };
  if (cells.size() < 2 || NextFilled(rows) == nullptr || std::ranges::all_of(cells, IsValue) ||
      std::ranges::any_of(cells, MayNameIds) ||
      !std::ranges::all_of(rows.subspan(1), is_one_longer)) {
    return std::nullopt;
  }
  Header header{.rows_before = 1, .row = rows[0], .ids = RowIds::kUnnamedFirstColumn};
  header.row.cells.emplace(header.row.cells.begin());
  return header;
}

// Numbers that serve as ids often rise, as scores seldom do.
bool Rises(const Cells& cells) {
  int64_t last = -1;
  for (const std::string& cell : cells) {
    int64_t number = 0;
    if (!absl::SimpleAtoi(cell, &number) || number <= last) return false;
    last = number;
  }
  return last > 1;
}

std::optional<Header> WithoutIds(std::span<const Row> rows, const Columns& columns) {
  const Cells& cells = rows[0].cells;
  const bool is_told = columns.has_no_ids || columns.has_no_header;
  if (cells.size() < 2) return std::nullopt;
  size_t width = cells.size();
  Cells first_column;
  for (const Row& row : rows.subspan(1)) {
    if (!is_told && !std::ranges::all_of(row.cells, IsValue)) return std::nullopt;
    width = std::max(width, row.cells.size());
    if (!row.cells.empty()) first_column.push_back(row.cells[0]);
  }
  if (!is_told && first_column.size() > 2 && Rises(first_column)) return std::nullopt;
  Header header{.rows_before = 1, .row = rows[0], .ids = RowIds::kNone};
  if (!columns.has_no_header && (!std::ranges::all_of(cells, IsValue) || Rises(cells))) {
    const bool has_ids = !is_told && std::ranges::any_of(cells, MayNameIds);
    const bool is_over_rows = width == cells.size() && NextFilled(rows) != nullptr;
    return !has_ids && is_over_rows ? std::optional(header) : std::nullopt;
  }
  header.rows_before = 0;
  header.is_made_up = true;
  header.row.cells.clear();
  for (size_t place = 1; place <= width; ++place) {
    header.row.cells.push_back(columns.matrix_letter + std::to_string(place));
  }
  return header;
}

// The columns of a file without a header are known by their numbers.
std::optional<Header> WithNumbers(std::span<const Row> rows, const Columns& columns) {
  Header header{.row = {.line = rows[0].line}, .is_made_up = true};
  Cells& numbers = header.row.cells;
  for (const Row& row : rows) {
    while (numbers.size() < row.cells.size()) numbers.push_back(std::to_string(numbers.size() + 1));
  }
  return Missing(columns, numbers).empty() ? std::optional(header) : std::nullopt;
}

// R's write.table starts each row with its number, and gives that column no heading. Among commas,
// a row with a decimal comma would look the same.
bool HasRowNumbers(const TableFile& file, const Header& header) {
  if (file.is_workbook || header.reading == 0 || header.is_made_up ||
      header.ids != RowIds::kNamedColumn) {
    return false;
  }
  const auto source = file.readings[header.reading].start();
  Row row;
  for (size_t passed = 0; passed < header.rows_before; ++passed) source->Next(row).IgnoreError();
  const size_t width = row.cells.size() + 1;
  std::set<int64_t> numbers;
  bool fills_last = false;
  while (numbers.size() < kMaxHeaderRow && source->Next(row).value_or(false)) {
    if (row.cells == Cells{""}) continue;
    int64_t number = 0;
    if (row.cells.size() != width || !absl::SimpleAtoi(row.cells[0], &number) ||
        !numbers.insert(number).second) {
      return false;
    }
    fills_last = fills_last || !row.cells.back().empty();
  }
  return fills_last;
}

// As the data sets of knowledge tracing have it: a count, then as many exercises, then their
// scores.
bool HasThreeLineSequences(const Rows& rows) {
  if (rows.size() < 3) return false;
  for (size_t first = 0; first + 2 < rows.size(); first += 3) {
    const size_t count = rows[first + 1].cells.size();
    if (rows[first].cells != Cells{std::to_string(count)} ||
        rows[first + 2].cells.size() != count) {
      return false;
    }
  }
  return true;
}

class Search {
 public:
  Search(const TableFile& file, const Columns& columns, std::vector<Rows> starts)
      : file_(&file), columns_(&columns), starts_(std::move(starts)) {}

  absl::StatusOr<Header> Run() const {
    std::vector<Header> found = FindNamed();
    if (found.empty() && HasThreeLineSequences(starts_[0])) {
      return At(file_->name,
                absl::InvalidArgumentError(
                    "this has three lines for each student: a count, the exercises and the scores; "
                    "convert it to a table with a row for each response"));
    }
    if (found.empty() && columns_->matrix_letter != 0) found = FindUnnamed();
    if (found.empty() && !columns_->allows_unnamed_ids.empty()) {
      found = FindAll(WithUnnamedIds, false, false);
      std::erase_if(found, [&](const Header& each) {
        return std::ranges::all_of(columns_->allows_unnamed_ids, [&](std::string_view column) {
          return columns_->PlacesOf(column, each.row.cells).empty();
        });
      });
    }
    if (found.empty()) return Failure();
    if (file_->is_workbook && found.size() > 1) {
      return absl::InvalidArgumentError(absl::StrCat(
          file_->readings[found[0].reading].name, " and ", file_->readings[found[1].reading].name,
          " both have the columns; choose one with --sheet"));
    }
    // Of several separators, the first to give the headings is right, or else the most fruitful.
    Header header = *std::ranges::min_element(found, {}, [](const Header& each) {
      const bool has_names = each.ids != RowIds::kNone && !each.is_made_up;
      return std::pair(each.reading == kSpaceReading,
                       has_names ? each.row.line : -std::ssize(each.row.cells));
    });
    if (HasRowNumbers(*file_, header)) header.row.cells.emplace(header.row.cells.begin());
    return header;
  }

 private:
  // The headers that have all required columns.
  std::vector<Header> FindNamed() const {
    if (columns_->has_no_ids) return {};
    if (columns_->has_no_header) {
      return FindAll([&](auto rows) { return WithNumbers(rows, *columns_); }, true, true);
    }
    const auto with_names = [&](std::span<const Row> rows) -> std::optional<Header> {
      if (!Missing(*columns_, rows[0].cells).empty()) return std::nullopt;
      return Header{.rows_before = 1, .row = rows[0]};
    };
    std::vector<Header> found = FindAll(with_names, true, false);
    std::erase_if(found, [&](const Header& each) {
      return !file_->is_workbook && each.reading == kSpaceReading && !HasRowNumbers(*file_, each);
    });
    return found;
  }

  // The headers of a matrix whose ids have no heading, or which has none.
  std::vector<Header> FindUnnamed() const {
    const auto without_ids = [&](auto rows) { return WithoutIds(rows, *columns_); };
    if (columns_->has_no_ids || columns_->has_no_header) return FindAll(without_ids, true, true);
    if (!file_->other_kind.empty() || !Advice().empty()) return {};
    std::vector<Header> found = FindAll(WithUnnamedIds, false, false);
    if (found.empty()) found = FindAll(WithUnheadedIds, true, true);
    // A user who names the column of ids expects it to be there.
    if (found.empty() && !columns_->aliases.contains(columns_->required[0]) &&
        columns_->known.empty()) {
      found = FindAll(without_ids, true, true);
    }
    return found;
  }

  // The first header of each reading.
  std::vector<Header> FindAll(const Test& test, bool with_spaces, bool only_first_row) const {
    std::vector<Header> found;
    for (size_t reading = 0; reading < starts_.size(); ++reading) {
      if (!file_->is_workbook && reading == kSpaceReading && !with_spaces) continue;
      const std::span<const Row> rows = starts_[reading];
      for (size_t place = 0; place < std::min(rows.size(), kMaxHeaderRow); ++place) {
        if (std::optional<Header> header = test(rows.subspan(place))) {
          header->reading = reading;
          header->rows_before += place;
          found.push_back(*std::move(header));
          break;
        }
        // Without a heading to go by, only a title may be passed over.
        if (only_first_row && rows[place].cells.size() > 1) break;
      }
    }
    return found;
  }

  std::string Advice() const {
    for (const Rows& rows : columns_->advice ? starts_ : std::vector<Rows>()) {
      for (const Row& row : rows) {
        if (std::string advice = columns_->advice(row.cells); !advice.empty()) return advice;
      }
    }
    return "";
  }

  absl::Status Failure() const {
    for (const std::string& cause : {file_->other_kind, Advice()}) {
      if (!cause.empty()) return At(file_->name, absl::InvalidArgumentError(cause));
    }
    std::vector<std::string_view> fewest = Missing(*columns_, {});
    if (fewest.empty()) fewest = columns_->required;
    std::string place = file_->Place(file_->readings[0], 1);
    for (size_t reading = 0; reading < starts_.size(); ++reading) {
      if (!file_->is_workbook && reading == kSpaceReading) continue;
      for (const Row& row : starts_[reading]) {
        std::vector<std::string_view> missing = Missing(*columns_, row.cells);
        if (missing.empty() || missing.size() >= fewest.size()) continue;
        fewest = std::move(missing);
        place = file_->Place(file_->readings[reading], row.line);
      }
    }
    return At(place, absl::InvalidArgumentError(absl::StrCat(
                         "there is no column ", absl::StrJoin(fewest, " or "),
                         "; the header must name ", absl::StrJoin(columns_->required, ", "),
                         ", or give the file's own name as in --column ", fewest.front(), "=NAME",
                         columns_->matrix_letter != 0 ? "; if the rows have no ids, give --no-ids"
                                                      : columns_->remedies)));
  }

  const TableFile* file_;
  const Columns* columns_;
  std::vector<Rows> starts_;  // By reading.
};

}  // namespace

absl::StatusOr<Header> FindHeader(const TableFile& file, const Columns& columns) {
  std::vector<Rows> starts;
  for (const Reading& reading : file.readings) {
    absl::StatusOr<Rows> rows = FirstRows(file, reading);
    if (!rows.ok() && file.other_kind.empty()) return rows.status();
    starts.push_back(std::move(rows).value_or(Rows()));
  }
  return Search(file, columns, std::move(starts)).Run();
}

absl::StatusOr<Header> GuessHeader(const TableFile& file) {
  if (!file.other_kind.empty()) return At(file.name, absl::InvalidArgumentError(file.other_kind));
  const auto filled = [](const Row& row) {
    return std::ranges::count_if(row.cells, std::not_fn(&std::string::empty));
  };
  Header best;
  for (size_t reading = 0; reading < (file.is_workbook ? 1 : kSpaceReading); ++reading) {
    ABSL_ASSIGN_OR_RETURN(const Rows rows, FirstRows(file, file.readings[reading]));
    if (rows.empty()) continue;
    const auto most = filled(std::ranges::max(rows, {}, filled));
    const auto first =
        std::ranges::find_if(rows, [&](const Row& row) { return 2 * filled(row) > most; });
    if (first == rows.end() || filled(*first) <= filled(best.row)) continue;
    best = {.reading = reading,
            .rows_before = static_cast<size_t>(first - rows.begin()) + 1,
            .row = *first};
  }
  if (best.row.cells.empty()) return At(file.name, absl::InvalidArgumentError("this has no rows"));
  return best;
}

}  // namespace cogd
