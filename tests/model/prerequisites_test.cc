#include "model/course/prerequisites.h"

#include <memory>
#include <random>
#include <string>
#include <vector>

#include <gmock/gmock.h>

#include "model/parameters/dynamics.h"
#include "model/parameters/prior_model.h"
#include "model/parameters/relabel.h"
#include "model/student/readiness.h"

namespace cogd {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using enum Readiness::State;

const ConceptTree& SmallTree() {
  static const ConceptTree tree(
      {{"sums"}, {"add", "sums"}, {"subtract", "sums"}, {"times"}, {"area"}});
  return tree;
}

std::string RefusalOf(const std::vector<Prerequisite>& prerequisites) try {
  return PrerequisiteGraph(SmallTree(), prerequisites).List(SmallTree()).empty() ? "none" : "";
} catch (const InvalidPrerequisite& error) {
  return std::to_string(error.place()) + ": " + error.what();
}

TEST(PrerequisiteGraph, CycleIsNamedFromTheOneThatClosesIt) {
  EXPECT_EQ(RefusalOf({{"times", "add"}, {"area", "times"}, {"subtract", "add"}, {"add", "area"}}),
            R"(3: the prerequisites form a cycle: "add" needs "area", "area" needs "times", )"
            R"("times" needs "add")");
  EXPECT_THAT(RefusalOf({{"add", "add"}}), HasSubstr(R"(cycle: "add" needs "add")"));
  EXPECT_THAT(RefusalOf({{"add", "sums"}}), HasSubstr(R"("sums" (which overlaps "add")"));
  EXPECT_THAT(RefusalOf({{"sums", "add"}}), HasSubstr("cycle"));
  EXPECT_EQ(RefusalOf({{"times", "add"}, {"area", "volume"}}),
            R"(1: prerequisite_id "volume" is not in the concept tree)");
}

TEST(PrerequisiteGraph, RefusesExactlyWhenALeafNeedsItself) {
  const ConceptTree& tree = SmallTree();
  std::mt19937 random(1);
  int refused = 0;
  for (int trial = 0; trial < 500; ++trial) {
    std::vector<Prerequisite> prerequisites;
    Eigen::Matrix4i needs = Eigen::Matrix4i::Zero();
    for (int left = 1 + trial % 3; left > 0; --left) {
      const int later = static_cast<int>(random() % 5);
      const int earlier = static_cast<int>(random() % 5);
      prerequisites.push_back({tree.concepts()[later].id, tree.concepts()[earlier].id});
      needs(tree.LeavesUnder(later), tree.LeavesUnder(earlier)).setOnes();
    }
    const bool has_cycle = !(needs * needs * needs * needs).isZero();
    ASSERT_EQ(!RefusalOf(prerequisites).empty(), has_cycle) << trial;
    refused += has_cycle ? 1 : 0;
  }
  EXPECT_THAT(refused, ::testing::AllOf(::testing::Gt(100), ::testing::Lt(400)));
}

TEST(PrerequisiteGraph, LongChainNeedsNoDeepStack) {
  std::vector<Concept> concepts;
  std::vector<Prerequisite> chain;
  for (int node = 0; node < ConceptTree::kMaxConcepts; ++node) {
    concepts.push_back({std::to_string(node)});
    if (node > 0) chain.push_back({std::to_string(node - 1), std::to_string(node)});
  }
  const ConceptTree tree(concepts);
  EXPECT_EQ(PrerequisiteGraph(tree, chain).List(tree), chain);
}

TEST(Readiness, FollowsPrerequisitesOfLeavesAndChapters) {
  const ConceptTree& tree = SmallTree();
  LabelsByExercise labels;
  for (int exercise = 0; exercise < 40; ++exercise) {
    labels[tree.LeafId(exercise % 4) + std::to_string(exercise / 4)] = {{exercise % 4}};
  }
  Model model =
      Relabel(PriorModel(tree), tree, labels,
              {.prerequisites = {{"subtract", "add"}, {"times", "sums"}, {"area", "times"}}});
  // One concept then says nothing of another.
  for (FactorVector& loadings : model.population.loadings) loadings.setZero();
  for (Population::Part& part : model.population.parts) part = {.variance = 3};
  Student student(model);
  const auto master = [&](const std::string& leaf) {
    for (int i = 0; i < 10; ++i) student.Take(Response{leaf + std::to_string(i), 1});
  };
  const auto states = [&] {
    std::vector<Readiness::State> all;
    for (const Readiness& each : AssessReadiness(student, student.Diagnose()))
      all.push_back(each.state);
    return all;
  };
  EXPECT_THAT(states(), ElementsAre(kReady, kReady, kBlocked, kBlocked, kBlocked));
  EXPECT_THAT(AssessReadiness(student, student.Diagnose())[3].blockers, ElementsAre(0));
  master("add");
  master("area");
  EXPECT_THAT(states(), ElementsAre(kReady, kMastered, kReady, kBlocked, kMastered));
  master("subtract");
  EXPECT_THAT(states(), ElementsAre(kMastered, kMastered, kMastered, kReady, kMastered));
  // An easy concept is not mastered by a student of whom nothing is known.
  model.typical.difficulty.setConstant(-8);
  student = Student(model);
  EXPECT_EQ(states()[1], kReady);
}

}  // namespace
}  // namespace cogd
