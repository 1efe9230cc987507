#pragma once

#include <span>
#include <string_view>
#include <vector>

namespace cogd {

struct NearDuplicate {
  int text;
  int other;         // An earlier text.
  float similarity;  // The share of the two texts' runs of letters that both have, up to 1.
};

// Each text that nearly repeats an earlier one, once, in order. Case, spacing, punctuation and HTML
// do not count. Texts with different numbers or operators are different exercises, and an empty
// text repeats nothing. The cost is linear in the length of the texts.
std::vector<NearDuplicate> FindNearDuplicates(std::span<const std::string_view> texts);

}  // namespace cogd
