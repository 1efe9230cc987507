#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <absl/container/flat_hash_map.h>
#include <absl/status/statusor.h>

#include "model/course/concept_tree.h"

namespace cogd {

// Finds the leaf that a person means in a label sheet, by its id or else by its name.
class ConceptNames {
 public:
  // `tree` must outlive this.
  explicit ConceptNames(const ConceptTree& tree);

  // A name may be in any letter case, unless that makes it ambiguous.
  absl::StatusOr<int> FindLeaf(std::string_view id_or_name) const;

 private:
  const ConceptTree* tree_;
  absl::flat_hash_map<std::string, std::vector<int>> nodes_by_name_;
};

}  // namespace cogd
