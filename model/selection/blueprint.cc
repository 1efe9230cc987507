#include "model/selection/blueprint.h"

#include <algorithm>
#include <format>

#include "model/course/cancellation.h"

namespace cogd {
namespace {

// Meeting overlapping quotas is NP-hard, so a search may look at only so many kinds.
constexpr int64_t kMaxWork = 10'000'000;
// Trying one more kind may take this many times the work of the first search.
constexpr int64_t kWorkPerTry = 8;
constexpr int kMaxNames = 8;

}  // namespace

template <typename Test>
int Blueprint::CountLimits(int kind, const Test& test) const {
  int count = 0;
  for (; kind != 0; kind = kinds_[kind].parent) count += test(kinds_[kind].limit) ? 1 : 0;
  return count;
}

Blueprint::Blueprint(Bank& bank, const Constraints& constraints, std::span<const int> test)
    : tree_(&bank.tree()), quotas_(constraints.quotas), kind_of_(bank.size()) {
  for (const Quota& quota : quotas_) limits_.push_back({quota.min, quota.max});
  if (!quotas_.empty()) SortByQuotas(bank);
  for (const ExerciseIds& enemies : constraints.enemy_sets) {
    const int limit = static_cast<int>(limits_.size());
    limits_.push_back({0, 1});
    for (const std::string_view id : enemies) {
      const int exercise = bank.Add(id);
      kind_of_.resize(bank.size());
      kind_of_[exercise] = Refine(kind_of_[exercise], limit);
    }
  }
  for (const int exercise : test) Use(kind_of_[exercise], 1);
}

int Blueprint::Refine(int kind, int limit) {
  if (kinds_[kind].limit == limit) return kind;
  const auto [found, is_new] = refinements_.try_emplace({kind, limit}, kinds_.size());
  if (is_new) kinds_.push_back({kind, limit});
  return found->second;
}

void Blueprint::SortByQuotas(const Bank& bank) {
  std::vector<std::vector<int>> quotas_of_leaf(tree_->leaf_count());
  std::vector<int> kind_of_leaf(tree_->leaf_count());
  for (int quota = 0; quota < std::ssize(quotas_); ++quota) {
    ThrowIfCancelled();
    for (const int leaf : tree_->LeavesUnder(quotas_[quota].node)) {
      quotas_of_leaf[leaf].push_back(quota);
      kind_of_leaf[leaf] = Refine(kind_of_leaf[leaf], quota);
    }
  }
  std::vector<int> quotas;
  for (int exercise = 0; exercise < bank.size(); ++exercise) {
    int& kind = kind_of_[exercise];
    if (bank[exercise].labels.given.size() <= 1) {
      bank.ForEachLeaf(exercise, [&](int leaf) { kind = kind_of_leaf[leaf]; });
      continue;
    }
    quotas.clear();
    ThrowIfCancelled();
    bank.ForEachLeaf(exercise, [&](int leaf) {
      quotas.insert(quotas.end(), quotas_of_leaf[leaf].begin(), quotas_of_leaf[leaf].end());
    });
    std::ranges::sort(quotas);
    for (const int quota : quotas) kind = Refine(kind, quota);
  }
}

bool Blueprint::Fits(int kind) const {
  return CountLimits(kind, [this](int limit) { return limits_[limit].room <= 0; }) == 0;
}

int Blueprint::Coverage(int kind) const {
  return CountLimits(kind, [this](int limit) { return limits_[limit].need > 0; });
}

void Blueprint::Use(int kind, int count) {
  kinds_[kind].stock -= count;
  for (; kind != 0; kind = kinds_[kind].parent) {
    limits_[kinds_[kind].limit].need -= count;
    limits_[kinds_[kind].limit].room -= count;
  }
}

bool Blueprint::HasUnmetMinimum() const {
  return std::ranges::any_of(std::span(limits_).first(quotas_.size()),
                             [](const Limit& limit) { return limit.need > 0; });
}

void Blueprint::Start(std::span<const int> candidates, int slots) {
  slots_ = slots;
  if (!HasUnmetMinimum()) return;
  for (Kind& kind : kinds_) kind.stock = 0;
  for (const int exercise : candidates) ++kinds_[kind_of_[exercise]].stock;
  for (int kind = 0; kind < std::ssize(kinds_); ++kind) {
    if (kinds_[kind].stock > 0 && Coverage(kind) > 0) useful_kinds_.push_back(kind);
  }
  work_left_ = kMaxWork;
  std::optional<Plan> plan = Search(slots, work_left_);
  if (!plan) throw UnmetConstraints(ExplainFailure());
  plan_ = *std::move(plan);
  work_per_search_ = kWorkPerTry * (kMaxWork - work_left_);
}

bool Blueprint::Admits(int exercise) {
  ThrowIfCancelled();
  const int kind = kind_of_[exercise];
  if (!Fits(kind)) return false;
  if (plan_.empty()) return true;
  if (Coverage(kind) == 0) return false;
  if (!plans_after_.contains(kind)) plans_after_[kind] = PlanAfter(kind);
  return plans_after_[kind].has_value();
}

void Blueprint::Take(int exercise) {
  const int kind = kind_of_[exercise];
  Use(kind, 1);
  --slots_;
  plan_ = HasUnmetMinimum() ? plans_after_[kind].value_or(Plan()) : Plan();
  plans_after_.clear();
}

std::optional<Blueprint::Plan> Blueprint::PlanAfter(int kind) {
  std::optional<Plan> plan;
  if (const auto planned = std::ranges::find(plan_, kind); planned != plan_.end()) {
    plan = plan_;
    plan->erase(plan->begin() + (planned - plan_.begin()));
    return plan;
  }
  int64_t work = std::min(work_per_search_, work_left_);
  work_left_ -= work;
  Use(kind, 1);
  plan = Search(slots_ - 1, work);
  Use(kind, -1);
  work_left_ += work;
  return plan;
}

// The search is depth first. Each step takes one exercise of a kind or, when it backtracks, gives
// up that kind.
std::optional<Blueprint::Plan> Blueprint::Search(int slots, int64_t& work) {
  struct Step {
    int kind;
    int shelved = 0;  // The kind's stock, once it is given up.
  };
  std::vector<Step> path;
  Plan plan;
  const auto retreat = [&] {
    const auto [kind, shelved] = path.back();
    path.pop_back();
    kinds_[kind].stock += shelved;
    if (shelved == 0) Use(kind, -1);
  };
  while (HasUnmetMinimum() && work > 0) {
    ThrowIfCancelled();
    work -= std::ssize(useful_kinds_) + std::ssize(limits_);
    if (const std::optional<int> kind = NextKind(slots - static_cast<int>(plan.size()))) {
      Use(*kind, 1);
      path.push_back({*kind});
      plan.push_back(*kind);
      continue;
    }
    while (!path.empty() && path.back().shelved > 0) retreat();
    if (path.empty()) break;
    retreat();
    path.push_back({plan.back(), std::exchange(kinds_[plan.back()].stock, 0)});
    plan.pop_back();
  }
  const bool is_found = !HasUnmetMinimum();
  while (!path.empty()) retreat();
  return is_found ? std::optional(std::move(plan)) : std::nullopt;
}

// For each limit, at most how many more of its exercises can be taken.
std::vector<int> Blueprint::Supplies() const {
  std::vector<int> supplies(limits_.size());
  for (const int kind : useful_kinds_) {
    ThrowIfCancelled();
    int usable = kinds_[kind].stock;
    for (int at = kind; at != 0; at = kinds_[at].parent) {
      usable = std::clamp(limits_[kinds_[at].limit].room, 0, usable);
    }
    for (int at = kind; at != 0; at = kinds_[at].parent) supplies[kinds_[at].limit] += usable;
  }
  return supplies;
}

// Chooses the quota with the least to spare, and then its kind that counts towards the most
// minimums.
std::optional<int> Blueprint::NextKind(int slots) const {
  const std::vector<int> supplies = Supplies();
  int tightest = 0;
  int least_spare = kUnlimited;
  int64_t total_need = 0;
  for (int quota = 0; quota < std::ssize(quotas_); ++quota) {
    const int need = limits_[quota].need;
    if (need <= 0) continue;
    if (need > std::min(slots, supplies[quota])) return std::nullopt;
    total_need += need;
    if (supplies[quota] - need >= least_spare) continue;
    least_spare = supplies[quota] - need;
    tightest = quota;
  }
  std::optional<int> best;
  int best_coverage = 0;
  int64_t widest_coverage = 0;
  for (const int kind : useful_kinds_) {
    if (kinds_[kind].stock == 0 || !Fits(kind)) continue;
    const int coverage = Coverage(kind);
    widest_coverage = std::max<int64_t>(widest_coverage, coverage);
    if (coverage > best_coverage &&
        CountLimits(kind, [&](int limit) { return limit == tightest; }) > 0) {
      best = kind;
      best_coverage = coverage;
    }
  }
  return widest_coverage * slots >= total_need ? best : std::nullopt;
}

std::string Blueprint::Name(int limit) const {
  if (limit >= std::ssize(quotas_)) {
    return std::format("enemy_sets[{}]", limit - std::ssize(quotas_));
  }
  return std::format("quotas[{}] (\"{}\")", limit, tree_->concepts()[quotas_[limit].node].id);
}

std::string Blueprint::Names(const std::vector<bool>& is_named) const {
  std::string names;
  int count = 0;
  for (int limit = 0; limit < std::ssize(is_named); ++limit) {
    if (is_named[limit] && ++count <= kMaxNames) names += (count > 1 ? ", " : "") + Name(limit);
  }
  return count > kMaxNames ? std::format("{} and {} more", names, count - kMaxNames) : names;
}

std::string Blueprint::Barring(std::span<const int> exercises) const {
  std::vector<bool> bars(limits_.size());
  for (const int exercise : exercises) {
    ThrowIfCancelled();
    for (int at = kind_of_[exercise]; at != 0; at = kinds_[at].parent) {
      bars[kinds_[at].limit] = limits_[kinds_[at].limit].room <= 0;
    }
  }
  return Names(bars);
}

std::string Blueprint::ExplainFailure() {
  std::vector<int> stocks(limits_.size());
  for (const int kind : useful_kinds_) {
    for (int at = kind; at != 0; at = kinds_[at].parent) {
      stocks[kinds_[at].limit] += kinds_[kind].stock;
    }
  }
  std::vector<bool> is_unmet(limits_.size());
  std::vector<bool> is_tight(limits_.size());
  for (int limit = 0; limit < std::ssize(limits_); ++limit) {
    const auto [need, room] = limits_[limit];
    if (need > stocks[limit]) {
      return std::format("{} needs {} more, but the pool has {} left for it", Name(limit), need,
                         stocks[limit]);
    }
    is_unmet[limit] = need > 0;
    is_tight[limit] = stocks[limit] > std::max(room, 0);
  }
  const std::string failure = "found no way to meet the minimum of " + Names(is_unmet);
  if (int64_t work = kMaxWork; Search(kUnlimited, work)) {
    return std::format("{} with the {} more that max_length allows", failure, slots_);
  }
  const std::string tight = Names(is_tight);
  return tight.empty() ? failure : failure + " within the limit of " + tight;
}

}  // namespace cogd
