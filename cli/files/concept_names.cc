#include "cli/files/concept_names.h"

#include <algorithm>
#include <span>

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include "cli/files/cells.h"

namespace cogd {
namespace {

std::string Folded(std::string_view name) {
  return absl::AsciiStrToLower(absl::StripAsciiWhitespace(name));
}

// Keeps the nodes that pass the test, unless none does.
template <typename Test>
void Prefer(std::vector<int>& nodes, const Test& test) {
  if (std::ranges::any_of(nodes, test)) std::erase_if(nodes, [&](int node) { return !test(node); });
}

}  // namespace

ConceptNames::ConceptNames(const ConceptTree& tree) : tree_(&tree) {
  for (int node = 0; node < tree.node_count(); ++node) {
    const std::string name = Folded(tree.concepts()[node].name);
    if (!name.empty()) nodes_by_name_[name].push_back(node);
  }
}

bool ConceptNames::Knows(std::string_view id_or_name) const {
  return tree_->FindNode(id_or_name) || nodes_by_name_.contains(Folded(id_or_name));
}

absl::StatusOr<int> ConceptNames::FindNode(std::string_view id_or_name) const {
  if (const std::optional<int> node = tree_->FindNode(id_or_name)) return *node;
  const auto named = nodes_by_name_.find(Folded(id_or_name));
  if (named == nodes_by_name_.end()) {
    return BadCell("concept", id_or_name,
                   "is unknown; correct it, add it to the concepts, or give --add-concepts");
  }

  const std::vector<Concept>& concepts = tree_->concepts();
  std::vector<int> nodes = named->second;
  Prefer(nodes, [&](int node) { return tree_->FindLeaf(concepts[node].id).has_value(); });
  Prefer(nodes, [&](int node) { return concepts[node].name == id_or_name; });
  if (nodes.size() == 1) return nodes.front();

  constexpr size_t kMaxShownIds = 5;
  const auto quote_id = [&](std::string* out, int node) {
    absl::StrAppend(out, "\"", concepts[node].id, "\"");
  };
  return absl::InvalidArgumentError(absl::StrCat(
      nodes.size(), " concepts are named \"", id_or_name, "\"; write an id instead, such as ",
      absl::StrJoin(std::span(nodes).first(std::min(nodes.size(), kMaxShownIds)), " or ",
                    quote_id)));
}

}  // namespace cogd
