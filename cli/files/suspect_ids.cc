#include "cli/files/suspect_ids.h"

#include <algorithm>
#include <cstdlib>
#include <iterator>
#include <memory>

#include <absl/container/flat_hash_map.h>
#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <utf8proc.h>

#include "cli/files/account.h"
#include "cli/tables/columns.h"

namespace cogd {
namespace {

std::string Folded(const std::string& id) {
  if (std::ranges::all_of(id, absl::ascii_isascii)) {
    return absl::AsciiStrToLower(absl::StripAsciiWhitespace(id));
  }
  const std::unique_ptr<utf8proc_uint8_t, void (*)(void*)> folded(
      utf8proc_NFKC_Casefold(reinterpret_cast<const utf8proc_uint8_t*>(id.c_str())), std::free);
  if (folded == nullptr) return id;
  return std::string(absl::StripAsciiWhitespace(reinterpret_cast<const char*>(folded.get())));
}

}  // namespace

std::vector<std::string> SuspectIds(std::string_view noun, std::span<const std::string> ids) {
  absl::flat_hash_map<std::string, const std::string*> firsts;
  std::vector<std::string> alike;
  std::vector<std::string> rounded;
  for (const std::string& id : ids) {
    const auto [first, is_new] = firsts.try_emplace(Folded(id), &id);
    if (!is_new) alike.insert(alike.end(), {*first->second, id});
    if (absl::StrContains(id, '+') && Matches(id, R"(\d([.,]\d+)?e\+\d+)")) rounded.push_back(id);
  }
  // A spreadsheet turns every digit after the 15th into 0.
  std::vector<std::string> long_ids;
  std::ranges::copy_if(ids, std::back_inserter(long_ids), [](const std::string& id) {
    return id.size() > 15 && std::ranges::all_of(id, absl::ascii_isdigit);
  });
  if (std::ranges::all_of(long_ids, [](const std::string& id) {
        return id.find_first_not_of('0', 15) == std::string::npos;
      })) {
    rounded.insert(rounded.end(), long_ids.begin(), long_ids.end());
  }
  std::vector<std::string> warnings;
  if (!alike.empty()) {
    warnings.push_back(absl::StrCat("these ", noun,
                                    " ids differ only in case, spaces or Unicode form, and stay "
                                    "distinct: ",
                                    SomeOf(alike, 6)));
  }
  if (!rounded.empty()) {
    warnings.push_back(absl::StrCat("a spreadsheet seems to have rounded these ", noun,
                                    " ids: ", SomeOf(rounded)));
  }
  return warnings;
}

bool NamesSummary(std::string_view id) {
  return Matches(id, R"(((class|group|overall|grand|item|question|column)[ _]?)?)"
                     R"((averages?|avg|mean|median|totals?|sum|std\.?[ _]?dev|standard deviation|)"
                     R"(minimum|maximum|(%|percent|n|number) ?correct)([ _](score|mark|grade))?)"
                     R"(\.?:?( ?\(.*\))?)");
}

}  // namespace cogd
