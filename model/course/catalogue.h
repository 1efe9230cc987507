#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace cogd {

// What a platform says about an exercise, apart from its labels. Every field is optional.
struct ExerciseRecord {
  std::string text;
  std::string url;
  bool is_retired = false;  // A retired exercise is never selected, and its answers still count.
  int choices = 0;          // How many options there are to guess among, or 0.
  std::optional<double> expected_score;  // The author's guess at the share of right answers.
  std::vector<float> embedding;

  double GuessChance() const { return choices > 0 ? 1.0 / choices : 0; }
  bool operator==(const ExerciseRecord&) const = default;
};

// What a platform says about a concept, apart from its name and its place in the tree.
struct ConceptRecord {
  std::string description;
  std::vector<float> embedding;

  bool operator==(const ConceptRecord&) const = default;
};

// A course's records, by id. All of its embeddings have one length.
struct Catalogue {
  std::map<std::string, ExerciseRecord, std::less<>> exercises;
  std::map<std::string, ConceptRecord, std::less<>> concepts;

  bool operator==(const Catalogue&) const = default;
};

}  // namespace cogd
