#include "model/course/prerequisites.h"

#include <algorithm>
#include <cstdint>
#include <format>
#include <optional>

#include "model/course/sorting.h"

namespace cogd {
namespace {

// A node has two events, its start and its end. A concept ends after it starts, it starts after its
// prerequisites end, and it lies between the start and the end of its chapter.
struct Wait {
  int event;
  int place = -1;  // Of the prerequisite that asks for it, if one does.
};
using Waits = std::vector<std::vector<Wait>>;  // By event: what must come before it.

int StartOf(int node) { return 2 * node; }
int EndOf(int node) { return 2 * node + 1; }

Waits WaitsOf(const ConceptTree& tree) {
  Waits waits(StartOf(tree.node_count()));
  for (int node = 0; node < tree.node_count(); ++node) {
    waits[EndOf(node)].push_back({StartOf(node)});
    const std::vector<int>& path = tree.PathTo(node);
    if (path.size() < 2) continue;
    waits[StartOf(node)].push_back({StartOf(path.end()[-2])});
    waits[EndOf(path.end()[-2])].push_back({EndOf(node)});
  }
  return waits;
}

// The places of the prerequisites on one cycle, or nothing.
std::vector<int> FindCycle(const Waits& waits) {
  enum class Visit : uint8_t { kNotYet, kOpen, kDone };
  struct Step {
    int event;
    size_t followed = 0;  // How many of its waits.
  };
  std::vector<Visit> visits(waits.size());
  std::vector<Step> path;
  for (int root = 0; root < std::ssize(waits); ++root) {
    for (path.push_back({root}); !path.empty();) {
      Step& step = path.back();
      if (visits[step.event] == Visit::kDone || step.followed == waits[step.event].size()) {
        visits[step.event] = Visit::kDone;
        path.pop_back();
        continue;
      }
      visits[step.event] = Visit::kOpen;
      const int next = waits[step.event][step.followed++].event;
      if (visits[next] != Visit::kOpen) {
        path.push_back({next});
        continue;
      }
      std::vector<int> places;
      for (auto on = std::ranges::find(path, next, &Step::event); on != path.end(); ++on) {
        places.push_back(waits[on->event][on->followed - 1].place);
      }
      std::erase(places, -1);
      return places;
    }
  }
  return {};
}

[[noreturn]] void RefuseCycle(std::vector<int> places, std::span<const Prerequisite> listed) {
  // It starts at the one that was listed last, which closed it.
  std::ranges::rotate(places, std::ranges::max_element(places));
  std::string text = "the prerequisites form a cycle: ";
  for (size_t i = 0; i < places.size(); ++i) {
    const auto& [later, earlier] = listed[places[i]];
    const std::string& next = listed[places[(i + 1) % places.size()]].concept_id;
    text += std::format(R"({}"{}" needs "{}")", i > 0 ? ", " : "", later, earlier);
    if (next != earlier) text += std::format(R"( (which overlaps "{}" in the tree))", next);
  }
  throw InvalidPrerequisite(places.front(), text);
}

}  // namespace

PrerequisiteGraph::PrerequisiteGraph(const ConceptTree& tree,
                                     std::span<const Prerequisite> prerequisites) {
  if (prerequisites.empty()) return;
  if (prerequisites.size() > kMaxPrerequisites) {
    throw InvalidPrerequisite(
        kMaxPrerequisites,
        std::format("a course may have at most {} prerequisites", kMaxPrerequisites));
  }
  given_.resize(tree.node_count());
  Waits waits = WaitsOf(tree);
  for (int place = 0; place < std::ssize(prerequisites); ++place) {
    const auto node_of = [&](const char* field, const std::string& id) {
      if (const std::optional<int> node = tree.FindNode(id)) return *node;
      throw InvalidPrerequisite(place,
                                std::format(R"({} "{}" is not in the concept tree)", field, id));
    };
    const int later = node_of("concept_id", prerequisites[place].concept_id);
    const int earlier = node_of("prerequisite_id", prerequisites[place].prerequisite_id);
    given_[later].push_back(earlier);
    waits[StartOf(later)].push_back({EndOf(earlier), place});
  }
  if (const std::vector<int> cycle = FindCycle(waits); !cycle.empty()) {
    RefuseCycle(cycle, prerequisites);
  }
  std::ranges::for_each(given_, SortWithoutRepeats<int>);
}

std::vector<int> PrerequisiteGraph::LeavesNeededBy(const ConceptTree& tree, int node) const {
  std::vector<int> leaves;
  for (const int above : tree.PathTo(node)) {
    for (const int needed : GivenFor(above)) {
      leaves.insert(leaves.end(), tree.LeavesUnder(needed).begin(), tree.LeavesUnder(needed).end());
    }
  }
  SortWithoutRepeats(leaves);
  return leaves;
}

std::vector<Prerequisite> PrerequisiteGraph::List(const ConceptTree& tree) const {
  std::vector<Prerequisite> listed;
  for (int node = 0; node < tree.node_count(); ++node) {
    for (const int needed : GivenFor(node)) {
      listed.push_back({tree.concepts()[node].id, tree.concepts()[needed].id});
    }
  }
  return listed;
}

}  // namespace cogd
