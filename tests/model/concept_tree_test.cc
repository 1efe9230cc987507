#include "model/course/concept_tree.h"

#include <string>
#include <utility>
#include <vector>

#include <gmock/gmock.h>

namespace cogd {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

// The leaves are add (0), halves (1), thirds (2) and logic (3).
ConceptTree UnevenTree() {
  return ConceptTree({{"add", "number"},
                      {"number", ""},
                      {"fractions", "number"},
                      {"halves", "fractions"},
                      {"thirds", "fractions"},
                      {"logic", ""}});
}

std::pair<int, std::string> FaultOf(std::vector<Concept> concepts) {
  try {
    const ConceptTree tree(std::move(concepts));
  } catch (const InvalidTree& fault) {
    return {fault.node(), fault.what()};
  }
  return {-1, "valid"};
}

TEST(ConceptTree, ChildMayComeBeforeItsParent) {
  const ConceptTree tree = UnevenTree();
  EXPECT_EQ(tree.leaf_count(), 4);
  EXPECT_EQ(tree.depth(), 3);
  EXPECT_THAT(tree.LeavesUnder(1), ElementsAre(0, 1, 2));
  EXPECT_THAT(tree.PathTo(4), ElementsAre(1, 2, 4));
}

TEST(ConceptTree, ChapterIsNotALeaf) {
  EXPECT_EQ(UnevenTree().FindLeaf("thirds"), 2);
  EXPECT_EQ(UnevenTree().FindLeaf("fractions"), std::nullopt);
  EXPECT_EQ(UnevenTree().FindLeaf("absent"), std::nullopt);
}

TEST(ConceptTree, ShallowLeafIsItsOwnGroupAtDeeperLevels) {
  using Groups = std::vector<std::vector<int>>;
  EXPECT_EQ(UnevenTree().GroupsAt(0), (Groups{{0, 1, 2}, {3}}));
  EXPECT_EQ(UnevenTree().GroupsAt(1), (Groups{{0}, {1, 2}, {3}}));
  EXPECT_EQ(UnevenTree().GroupsAt(2), (Groups{{0}, {1}, {2}, {3}}));
}

TEST(ConceptTree, FaultNamesItsCauseAndItsConcept) {
  EXPECT_THAT(FaultOf({{"a", ""}, {"a", ""}}),
              ::testing::Pair(1, HasSubstr(R"("a" is listed twice)")));
  EXPECT_THAT(FaultOf({{"a", ""}, {"b", "c"}}),
              ::testing::Pair(1, HasSubstr(R"(unknown parent "c")")));
  EXPECT_THAT(FaultOf({{"a", "a"}}), ::testing::Pair(0, HasSubstr(R"(cycle: "a" -> "a")")));
  EXPECT_THAT(FaultOf({{"tail", "b"}, {"b", "c"}, {"c", "b"}}),
              ::testing::Pair(1, HasSubstr(R"(cycle: "b" -> "c" -> "b")")));
}

TEST(ConceptTree, DepthIsLimited) {
  std::vector<Concept> chain = {{"0", ""}};
  for (int level = 1; level < ConceptTree::kMaxDepth; ++level) {
    chain.push_back({std::to_string(level), std::to_string(level - 1)});
  }
  EXPECT_EQ(FaultOf(chain).second, "valid");
  chain.push_back({"deep", chain.back().id});
  EXPECT_THAT(FaultOf(chain), ::testing::Pair(ConceptTree::kMaxDepth, HasSubstr("levels deep")));
}

}  // namespace
}  // namespace cogd
