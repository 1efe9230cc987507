#include "cli/files/account.h"

#include <algorithm>
#include <ranges>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include "cli/output/table_writer.h"

namespace cogd {

void Account::Note(std::string_view file, std::string_view text) {
  notes_.push_back(absl::StrCat(file, ": ", text));
}

void Account::Warn(std::string_view file, std::string_view text) {
  warnings_.push_back(absl::StrCat(file, file.empty() ? "" : ": ", text));
}

void Account::AddColumns(const TableReader& reader) {
  const Cells& headings = reader.headings();
  std::vector<std::string> mapped;
  for (const TableReader::Found& found : reader.found()) {
    std::vector<std::string> sources;
    for (const size_t place : found.places) {
      if (headings[place].empty()) sources.emplace_back("the first column");
      if (!headings[place].empty() && headings[place] != found.column)
        sources.push_back(Quoted(headings[place]));
    }
    if (found.places.empty()) {
      sources.push_back(found.is_constant ? "always " + Quoted(found.made) : "the row's number");
    }
    if (!sources.empty())
      mapped.push_back(absl::StrCat(found.column, " is ", absl::StrJoin(sources, " and ")));
  }
  if (!mapped.empty()) Note(reader.name(), absl::StrJoin(mapped, ", "));

  const auto [ignored, is_new] = ignored_.try_emplace(reader.name());
  for (size_t place = 0; place < headings.size(); ++place) {
    if (reader.IsUsed(place)) {
      ignored->second.erase(place);
    } else if (is_new) {
      ignored->second[place] =
          headings[place].empty() ? absl::StrCat("column ", place + 1) : headings[place];
    }
  }
}

std::vector<std::string> Account::Notes() const {
  std::vector<std::string> notes = notes_;
  for (const auto& [file, by_place] : ignored_) {
    if (by_place.empty()) continue;
    const auto headings = std::views::values(by_place);
    notes.push_back(
        absl::StrCat(file, ": ignored ", Counted(std::ssize(by_place), "column"), ": ",
                     SomeOf(Cells(headings.begin(), headings.end()), kMaxShownColumns)));
  }
  return notes;
}

void Account::Print(std::ostream& out) const {
  for (const std::string& note : Notes()) out << Printable(note) << '\n';
  for (const std::string& warning : warnings_) out << "warning: " << Printable(warning) << '\n';
}

std::string SomeOf(std::span<const std::string> texts, size_t most) {
  const auto quote = [](std::string* out, const std::string& text) { *out += Quoted(text); };
  const std::string shown = absl::StrJoin(texts.first(std::min(most, texts.size())), ", ", quote);
  return texts.size() <= most ? shown : absl::StrCat(shown, " and ", texts.size() - most, " more");
}

std::string Counted(int64_t count, std::string_view noun) {
  return absl::StrCat(count, " ", noun, count == 1 ? "" : "s");
}

}  // namespace cogd
