#pragma once

#include <functional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include <absl/status/statusor.h>

namespace cogd {

// Splits the cells of one file that list several concepts, as in "1~~2", "1;2" or "[1, 2]".
class ConceptLists {
 public:
  using IsKnown = std::function<bool(std::string_view)>;

  // `cells` are all of the file's. If `takes_unknown`, any text may be a new concept.
  ConceptLists(std::vector<std::string> separators, std::set<std::string, std::less<>> cells,
               IsKnown is_known, bool takes_unknown);

  // Without separators, it splits only where that is beyond doubt, and returns an error in doubt.
  absl::StatusOr<std::vector<std::string>> Split(std::string_view cell) const;

 private:
  std::vector<std::string> separators_;
  std::set<std::string, std::less<>> cells_;
  IsKnown is_known_;
  bool takes_unknown_;
};

// Splits at each of the separators, which may be "none". Blank parts are dropped.
std::vector<std::string> SplitAt(const std::vector<std::string>& separators, std::string_view cell);

}  // namespace cogd
