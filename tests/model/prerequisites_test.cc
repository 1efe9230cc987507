#include "model/course/prerequisites.h"

#include <memory>
#include <random>
#include <string>
#include <vector>

#include <gmock/gmock.h>

#include "model/parameters/dynamics.h"
#include "model/student/readiness.h"
#include "tests/model/practice_log.h"
#include "tests/model/random_model.h"

namespace cogd {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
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
  Model model{.tree = SmallTree()};
  model.prerequisites = PrerequisiteGraph(
      model.tree,
      std::vector<Prerequisite>{{"subtract", "add"}, {"times", "sums"}, {"area", "times"}});
  std::vector<Proficiency> diagnosis(5, {.expected = 0.3, .answers = 4});
  const auto states = [&] {
    std::vector<Readiness::State> all;
    for (const Readiness& each : AssessReadiness(Student(model), diagnosis))
      all.push_back(each.state);
    return all;
  };
  EXPECT_THAT(states(), ElementsAre(kReady, kReady, kBlocked, kBlocked, kBlocked));
  EXPECT_THAT(AssessReadiness(Student(model), diagnosis)[3].blockers, ElementsAre(0));
  diagnosis[1].expected = diagnosis[4].expected = 0.8;
  EXPECT_THAT(states(), ElementsAre(kReady, kMastered, kReady, kBlocked, kMastered));
  diagnosis[2].expected = 0.9;
  EXPECT_THAT(states(), ElementsAre(kMastered, kMastered, kMastered, kReady, kMastered));
  // An easy concept is not mastered by a student of whom nothing is known.
  diagnosis[3] = {.expected = 0.95, .mastery_probability = 0.99};
  EXPECT_EQ(states()[3], kReady);
}

TEST(Readiness, MasteryOutlastsADipButNotAPause) {
  Model model = LearningModel();
  Rates& rates = model.dynamics.rates;
  for (const RateField<double>& field : kRateFields<>) rates.*field.member = field.start;
  rates.drift_per_pause = rates.lasting_per_pause = rates.fresh_decay_per_pause = 0;
  std::vector<Response> answers;
  AddSitting(answers, 0, 12, 1);
  const std::vector<Observation> observations = Observe(model, answers, AttemptPolicy::kAll);
  const int64_t end = answers.back().time.unix_micros;
  const double peak = Student(model, observations).Diagnose()[0].expected;
  const auto assess = [&](double threshold, int64_t at) {
    const Student student(model, observations, {.mastery_threshold = threshold});
    const std::vector<Proficiency> diagnosis = student.Diagnose(at);
    EXPECT_LT(diagnosis[0].expected, threshold);
    EXPECT_GT(diagnosis[0].expected, threshold - 0.02);
    return AssessReadiness(student, diagnosis, at)[0];
  };
  EXPECT_EQ(assess(peak - 1e-4, end + kDayMicros / 4).state, kMastered);
  EXPECT_EQ(assess(peak - 1e-4, end + kDayMicros).state, kReady);
  EXPECT_EQ(assess(peak + 0.01, end).state, kReady);
  EXPECT_THAT(assess(peak + 0.01, end).blockers, IsEmpty());
}

}  // namespace
}  // namespace cogd
