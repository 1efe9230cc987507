#include <algorithm>
#include <bit>
#include <random>
#include <string>
#include <vector>

#include <gmock/gmock.h>

#include "model/selection/blueprint.h"
#include "model/selection/selection.h"
#include "tests/model/random_model.h"

namespace cogd {
namespace {

using ::testing::ElementsAre;
using ::testing::StrEq;
using ::testing::ThrowsMessage;
using ::testing::UnorderedElementsAre;

class Constrained : public ::testing::Test {
 protected:
  std::vector<std::string> Ids() const {
    std::vector<std::string> ids;
    for (const Pick& pick : SelectNext(model, request, history).picks)
      ids.push_back(pick.exercise_id);
    return ids;
  }

  void ExpectUnmet(const std::string& message) const {
    EXPECT_THAT([this] { Ids(); }, ThrowsMessage<UnmetConstraints>(StrEq(message)));
  }

  std::mt19937 random{1};
  Model model = RandomModel(random);  // Node 0 is a chapter over the nodes 2 to 4.
  SelectionRequest request{.count = 100};
  Constraints& constraints = request.constraints;
  std::vector<Response> history;
};

TEST_F(Constrained, PoolLosesTheAnsweredAndTheExcluded) {
  constraints.pool = {"e1", "e2", "e3", "e4", "e4", "new"};
  constraints.excluded = {"e2", "other"};
  history = {{"e3", 1}};
  request.test = {{"e1", 0}};
  EXPECT_THAT(Ids(), UnorderedElementsAre("e4", "new"));
  EXPECT_EQ(SelectNext(model, request, history).shortage,
            "5 in the pool; 2 selected; 2 answered; 1 excluded");

  constraints.allows_repeats = true;
  const Pick repeat = SelectNext(model, request, history).picks.at(2);
  EXPECT_EQ(repeat.exercise_id, "e3");
  EXPECT_EQ(repeat.expected_gain, 0);
}

TEST_F(Constrained, EmptyPoolNamesWhatBarsItsExercises) {
  constraints = {.pool = ExerciseIds{"e0", "e1", "e2"},
                 .quotas = {{.node = 7, .max = 0}, {.node = 2, .max = 1}},
                 .enemy_sets = {{"e1", "e2", "e6"}}};
  request.test = {{"e6", 1}};
  const Selection selection = SelectNext(model, request, history);
  EXPECT_EQ(selection.stop_reason, StopReason::kEmptyPool);
  EXPECT_EQ(selection.shortage, "3 in the pool; 3 barred by quotas[1] (\"k0\"), enemy_sets[0]");
}

TEST_F(Constrained, ExerciseThatWouldSpoilAMinimumIsPassedOver) {
  model.exercises[0].curve = {{{0, 1.0}}, 3, 0};
  constraints.pool = {"e0", "e6", "e1"};
  request.count = 1;
  request.nodes = {2};
  EXPECT_THAT(Ids(), ElementsAre("e0"));
  constraints.quotas = {{2, 1}, {3, 1}};
  constraints.enemy_sets = {{"e0", "e1"}};
  request.count = 3;
  EXPECT_THAT(Ids(), UnorderedElementsAre("e6", "e1"));
}

TEST_F(Constrained, MinimumsThatCannotBeMetAreNamed) {
  constraints.quotas = {{3, 1}, {2, 6}};
  ExpectUnmet("quotas[1] (\"k0\") needs 6 more, but the pool has 5 left for it");

  constraints.quotas = {{2, 2}, {3, 2}};
  request.stopping.max_length = 3;
  ExpectUnmet(
      "found no way to meet the minimum of quotas[0] (\"k0\"), quotas[1] (\"k1\") with the 3 more "
      "that max_length allows");

  request.stopping = {};
  constraints.quotas = {{2, 3}, {0, 0, 2}};
  ExpectUnmet(
      "found no way to meet the minimum of quotas[0] (\"k0\") within the limit of quotas[1] "
      "(\"c0\")");
}

// A random blueprint over ten exercises, with each limit as a set of bits.
class SmallBlueprint {
 public:
  static constexpr int kSize = 10;

  explicit SmallBlueprint(unsigned seed) : random_(seed), model_(RandomModel(random_)) {
    request_.constraints = {.draw_from_best = 1 + Below(3), .seed = seed};
    ExerciseIds& pool = request_.constraints.pool.emplace();
    for (int exercise = 0; exercise < kSize; ++exercise) {
      pool.emplace_back(model_.exercise_ids.ids()[exercise]);
      if (Below(2) == 0) model_.exercises[exercise].labels.given = {Below(3), 3 + Below(3)};
    }
    for (int quotas = 1 + Below(4); quotas > 0; --quotas) AddQuota();
    for (int sets = Below(4); sets > 0; --sets) {
      Limit& limit = limits_.emplace_back(0, 0, 1);
      ExerciseIds& ids = request_.constraints.enemy_sets.emplace_back();
      for (const int exercise : {Below(kSize), Below(kSize), Below(kSize)}) {
        limit.members |= 1U << exercise;
        ids.emplace_back(model_.exercise_ids.ids()[exercise]);
      }
    }
    request_.count = 1 + Below(3);
    request_.stopping.max_length = 1 + Below(6);
  }

  bool IsMetBy(unsigned test) const {
    return std::popcount(test) <= request_.stopping.max_length &&
           std::ranges::all_of(limits_, [&](const Limit& limit) {
             const int count = std::popcount(test & limit.members);
             return count >= limit.min && count <= limit.max;
           });
  }

  unsigned GiveTest() {
    unsigned test = 0;
    for (std::vector<Pick> picks; !(picks = SelectNext(model_, request_).picks).empty();) {
      for (const Pick& pick : picks) {
        request_.test.push_back({pick.exercise_id, static_cast<double>(Below(2))});
        test |= 1U << (pick.exercise - model_.exercises.data());
      }
    }
    return test;
  }

 private:
  struct Limit {
    unsigned members;
    int min;
    int max;
  };

  int Below(int bound) { return static_cast<int>(random_() % bound); }

  void AddQuota() {
    const int min = Below(3);
    const Quota quota{Below(8), min, min + Below(3)};
    request_.constraints.quotas.push_back(quota);
    Limit& limit = limits_.emplace_back(0, quota.min, quota.max);
    for (int exercise = 0; exercise < kSize; ++exercise) {
      for (const int leaf : model_.exercises[exercise].labels.given) {
        if (std::ranges::count(model_.tree.LeavesUnder(quota.node), leaf) == 0) continue;
        limit.members |= 1U << exercise;
      }
    }
  }

  std::mt19937 random_;
  Model model_;
  SelectionRequest request_;
  std::vector<Limit> limits_;
};

TEST(Blueprint, IsMetWheneverTryingEveryTestShowsThatItCanBe) {
  int possible = 0;
  for (unsigned seed = 0; seed < 1000; ++seed) {
    SCOPED_TRACE(seed);
    SmallBlueprint blueprint(seed);
    unsigned test = 0;
    while (test < 1U << SmallBlueprint::kSize && !blueprint.IsMetBy(test)) ++test;
    if (test == 1U << SmallBlueprint::kSize) {
      EXPECT_THROW(blueprint.GiveTest(), UnmetConstraints);
    } else {
      EXPECT_TRUE(blueprint.IsMetBy(blueprint.GiveTest()));
      ++possible;
    }
  }
  EXPECT_NEAR(possible, 500, 300);
}

}  // namespace
}  // namespace cogd
