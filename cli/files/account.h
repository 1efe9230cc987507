#pragma once

#include <map>
#include <ostream>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cli/tables/table_reader.h"

namespace cogd {

// What a command made of its files, for a person to check.
class Account {
 public:
  // These two take the name of a file, and a sentence about it. A warning may be about none.
  void Note(std::string_view file, std::string_view text);
  void Warn(std::string_view file, std::string_view text);
  // A column counts as ignored if none of its file's readers uses it.
  void AddColumns(const TableReader& reader);

  // With those on ignored columns.
  std::vector<std::string> Notes() const;
  const std::vector<std::string>& warnings() const { return warnings_; }
  void Print(std::ostream& out) const;

 private:
  std::vector<std::string> notes_;
  std::vector<std::string> warnings_;
  std::map<std::string, std::map<size_t, std::string>> ignored_;  // By file and place.
};

inline constexpr size_t kMaxShownColumns = 30;

// As in `"a", "b", "c" and 4 more`.
std::string SomeOf(std::span<const std::string> texts, size_t most = 5);
// As in "1 row" and "2 rows".
std::string Counted(int64_t count, std::string_view noun);

}  // namespace cogd
