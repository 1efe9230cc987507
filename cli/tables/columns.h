#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "cli/tables/row_source.h"

namespace cogd {

// Maps cogd's name for a column to the name that a file uses.
using ColumnAliases = std::multimap<std::string, std::string, std::less<>>;

// The columns that a file lacks, each with the value that all rows have.
using ColumnValues = std::map<std::string, std::string, std::less<>>;

// One way in which a platform names one of cogd's columns.
struct KnownHeadings {
  std::string_view column;
  std::vector<std::string_view> patterns;  // Each must match a heading. Several make a key.
};

// The columns that a file is read for. The names must outlive its reader.
struct Columns {
  std::vector<std::string_view> required;
  std::vector<std::string_view> optional;
  ColumnAliases aliases;
  // Whether it is an error that an optional column has an alias, but is not in the file.
  bool requires_aliased = true;
  std::string_view repeatable;       // The file may have this column several times.
  std::vector<std::string> ignored;  // Names, in which * stands for any text.
  std::vector<KnownHeadings> known;  // The first that fits a column is taken.
  std::string_view passed_over;      // The pattern of headings that `known` must not match.

  // In a list with one of these columns, the one required column may be first and unnamed, as R
  // writes it.
  std::vector<std::string_view> allows_unnamed_ids;
  // In a matrix, the one required column has the rows' ids. It may be first and unnamed, or absent.
  // Without a header, the other columns are named with this letter and a number from 1.
  char matrix_letter = 0;
  bool has_no_ids = false;
  // Then `aliases` may name columns by their numbers, from 1.
  bool has_no_header = false;

  // Says how to read a file that lacks the columns but has this row, or returns nothing.
  std::function<std::string(const Cells&)> advice;
  std::string_view remedies;  // For a missing column, besides --column.
  ColumnValues values;

  // Finds a column by its aliases, or else by the known headings, or else by its own name.
  std::vector<size_t> PlacesOf(std::string_view column, const Cells& header) const;
  bool Ignores(std::string_view heading) const;
};

// Whether the whole text matches a regular expression, in any letter case.
bool Matches(std::string_view text, std::string_view pattern);

// The regular expression for a name in which * stands for any text. Each * is a group.
std::string PatternOf(std::string_view name);
// Whether one of the names, in which * stands for any text, fits the heading.
bool IsAmong(std::string_view heading, const std::vector<std::string>& names);

// In quotes for a message, and cut short if it is long.
std::string Quoted(std::string_view text);

}  // namespace cogd
