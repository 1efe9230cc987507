#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <absl/container/flat_hash_map.h>
#include <absl/status/statusor.h>

#include "model/course/concept_tree.h"

namespace cogd {

// Finds the concept that a person means in a label sheet, by its id or else by its name.
class ConceptNames {
 public:
  // `tree` must outlive this.
  explicit ConceptNames(const ConceptTree& tree);

  bool Knows(std::string_view id_or_name) const;
  // A name may be in any letter case, unless that makes it ambiguous. Leaves come before chapters.
  absl::StatusOr<int> FindNode(std::string_view id_or_name) const;

 private:
  const ConceptTree* tree_;
  absl::flat_hash_map<std::string, std::vector<int>> nodes_by_name_;
};

}  // namespace cogd
