#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/course/irt_parameters.h"
#include "model/course/prerequisites.h"

namespace cogd {

// What a platform says about an exercise, apart from its labels. Every field is optional.
struct ExerciseRecord {
  std::string text;
  std::string url;
  bool is_retired = false;  // A retired exercise is never selected, and its answers still count.
  int choices = 0;          // How many options there are to guess among, or 0.
  std::optional<double> expected_score;  // The author's guess at the share of right answers.
  std::vector<float> embedding;
  IrtParameters parameters;  // They make the exercise an anchor.

  double GuessChance() const { return choices > 0 ? 1.0 / choices : 0; }
  bool operator==(const ExerciseRecord&) const = default;
};

// What a platform says about a concept, apart from its name and its place in the tree.
struct ConceptRecord {
  std::string description;
  std::vector<float> embedding;

  bool operator==(const ConceptRecord&) const = default;
};

using ConceptRecords = std::map<std::string, ConceptRecord, std::less<>>;  // By id.

// The record is empty if the concept has none.
inline const ConceptRecord& RecordOf(const ConceptRecords& records, std::string_view concept_id) {
  static const ConceptRecord none;
  const auto found = records.find(concept_id);
  return found == records.end() ? none : found->second;
}

// A course's records, by id, and its prerequisites. All of its embeddings have one length.
struct Catalogue {
  std::map<std::string, ExerciseRecord, std::less<>> exercises;
  ConceptRecords concepts;
  std::vector<Prerequisite> prerequisites;  // They fit the course's tree, and are in its order.

  bool operator==(const Catalogue&) const = default;
};

}  // namespace cogd
