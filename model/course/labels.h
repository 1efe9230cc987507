#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

namespace cogd {

// What people have said about one exercise, as ascending leaf numbers.
struct Labels {
  std::vector<int> given;
  std::vector<int> ruled_out;
  bool is_checked = false;  // Then the given ones are no suspects.
  // If the given ones are what a model had suggested, its probability for that. Otherwise 0.
  float suggested_probability = 0;

  bool operator==(const Labels&) const = default;
};

// The known part of the Q-matrix, by exercise id.
using LabelsByExercise = std::map<std::string, Labels, std::less<>>;

}  // namespace cogd
