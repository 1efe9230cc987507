#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "model/selection/bank.h"
#include "model/selection/request.h"

namespace cogd {

// Its message names the constraints that cannot be met.
class UnmetConstraints : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Keeps a test within its quotas and enemy sets. It admits an exercise only if it has found a way
// to meet every minimum after it, so a test that could start can also end.
//
// Quotas and enemy sets are both *limits*; an enemy set has a maximum of one. Exercises under the
// same limits are of one *kind*, and the search is over kinds.
class Blueprint {
 public:
  // Adds the enemies to `bank`, which must have the test's and the pool's exercises already.
  Blueprint(Bank& bank, const Constraints& constraints, std::span<const int> test);

  bool HasUnmetMinimum() const;

  // Looks for a way to meet the minimums with at most `slots` of the `candidates`, and throws
  // UnmetConstraints if it finds none. Call it before the two methods below.
  void Start(std::span<const int> candidates, int slots);
  // While a minimum is unmet, only exercises that count towards one are admitted.
  bool Admits(int exercise);
  void Take(int exercise);

  // The names of the limits that are full and bar any of these exercises.
  std::string Barring(std::span<const int> exercises) const;

 private:
  struct Limit {
    int need;  // How many more exercises it asks for.
    int room;  // How many more it allows.
  };
  // Its limits are `limit` and those of `parent`. Kind 0 has none.
  struct Kind {
    int parent = 0;
    int limit = -1;
    int stock = 0;  // Candidates not yet taken.
  };
  using Plan = std::vector<int>;  // A kind for each exercise.

  int Refine(int kind, int limit);
  void SortByQuotas(const Bank& bank);
  template <typename Test>
  int CountLimits(int kind, const Test& test) const;
  bool Fits(int kind) const;
  int Coverage(int kind) const;
  void Use(int kind, int count);

  // Gives up when `work` runs out.
  std::optional<Plan> Search(int slots, int64_t& work);
  // Returns the kind to try next, or nothing at a dead end.
  std::optional<int> NextKind(int slots) const;
  std::vector<int> Supplies() const;
  std::optional<Plan> PlanAfter(int kind);

  std::string Name(int limit) const;
  std::string Names(const std::vector<bool>& is_named) const;
  std::string ExplainFailure();

  const ConceptTree* tree_;
  std::span<const Quota> quotas_;
  std::vector<Limit> limits_;  // The quotas, then the enemy sets.
  std::vector<Kind> kinds_ = {{}};
  std::map<std::pair<int, int>, int> refinements_;
  std::vector<int> kind_of_;  // By exercise.

  std::vector<int> useful_kinds_;  // Those that count towards a minimum.
  int slots_ = 0;
  Plan plan_;
  std::map<int, std::optional<Plan>> plans_after_;  // By the kind that would be taken next.
  int64_t work_per_search_ = 0;
  int64_t work_left_ = 0;
};

}  // namespace cogd
