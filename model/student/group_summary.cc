#include "model/student/group_summary.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>
#include <utility>

#include "model/course/cancellation.h"

namespace cogd {
namespace {

constexpr size_t kMaxNeeds = 3;
constexpr size_t kMaxSmallGroup = 6;
// A class drawn at random from its course lags at about one concept in a hundred.
constexpr double kErrorsForLag = 2.33;
constexpr double kMinLag = 0.02;

bool Lags(const Norm& group, const Norm& course) {
  if (group.students == 0 || course.students < 2) return false;
  const double error = course.Deviation() / std::sqrt(static_cast<double>(group.students));
  return course.mean - group.mean > std::max(kErrorsForLag * error, kMinLag);
}

std::vector<GroupSummary::Need> NeedsOf(const ConceptTree& tree,
                                        std::span<const Proficiency> diagnosis,
                                        std::span<const Readiness> readiness) {
  std::vector<int> nodes = tree.leaf_nodes();
  std::erase_if(nodes, [&](int node) {
    return diagnosis[node].answers == 0 || readiness[node].is_mastered() ||
           diagnosis[node].mastery_probability > 1 - kSureMastery;
  });
  std::ranges::stable_sort(nodes, {}, [&](int node) {
    return std::pair(readiness[node].state, diagnosis[node].expected);
  });
  std::vector<GroupSummary::Need> needs(std::min(nodes.size(), kMaxNeeds));
  for (size_t i = 0; i < needs.size(); ++i) {
    needs[i] = {nodes[i], diagnosis[nodes[i]], readiness[nodes[i]]};
  }
  return needs;
}

AsOf LastGivenTime(std::span<const Response> answers) {
  for (const Response& answer : std::views::reverse(answers)) {
    if (answer.time.is_given) return answer.time.IfGiven();
  }
  return {};
}

// What a change is measured from.
struct Baseline {
  std::vector<Proficiency> diagnosis;  // Empty if the student has no change.
  bool is_own_start = false;
};

// Gives `member` all of the attempts, which end at the time of the summary.
Baseline TakeAttempts(Student& member, std::span<const Response> attempts,
                      const GroupOptions& options) {
  // Without a time of its own, the summary is as of the last answer, which may be before the start.
  const AsOf end = options.at ? options.at : LastGivenTime(attempts);
  const auto take_while = [&](const auto& goes_on) {
    for (; !attempts.empty() && goes_on(); attempts = attempts.subspan(1))
      member.Take(attempts.front());
  };
  const auto take_rest = [&] { take_while([] { return true; }); };
  if (!options.start) {
    take_rest();
    return {};
  }
  const int64_t start = *options.start;
  const auto is_new = [&] { return std::ssize(member.observations()) < kOwnStartAnswers; };
  take_while([&] { return attempts.front().time.unix_micros <= start; });
  Baseline baseline{.is_own_start = is_new()};
  take_while(is_new);
  baseline.diagnosis =
      member.Diagnose(baseline.is_own_start ? AsOf() : std::min(start, end.value_or(start)));
  take_rest();
  const auto is_later = [&](const Observation& each) { return each.time.unix_micros > start; };
  if (baseline.is_own_start && std::ssize(member.observations()) <= kOwnStartAnswers) {
    baseline.diagnosis.clear();
  } else if (!options.at && std::ranges::none_of(member.observations(), is_later)) {
    baseline.diagnosis = member.Diagnose();
  }
  return baseline;
}

void AddMember(const Model& model, std::span<const Response> attempts, const GroupOptions& options,
               GroupSummary& summary) {
  const ConceptTree& tree = model.tree;
  while (options.at && !attempts.empty() && attempts.back().time.unix_micros > *options.at) {
    attempts = attempts.first(attempts.size() - 1);
  }
  StudentOptions own{options.attempt_policy, options.mastery_threshold};
  if (!options.recorded.empty()) own.recorded = options.recorded[summary.students.size()];
  Student member(model, std::span<const Response>(), own);
  const Baseline before = TakeAttempts(member, attempts, options);
  const bool has_change = !before.diagnosis.empty();
  const std::vector<Proficiency> now = member.Diagnose(options.at);
  const std::vector<Readiness> readiness = AssessReadiness(member, now, options.at);
  const std::vector<Proficiency> at_last_answer =
      options.at && !model.dynamics.IsStill() ? member.Diagnose() : now;

  for (int node = 0; node < tree.node_count(); ++node) {
    GroupSummary::Topic& topic = summary.topics[node];
    topic.norm.Add(now[node]);
    topic.at_last_answers.Add(at_last_answer[node]);
    if (has_change && now[node].answers > 0) {
      topic.change += now[node].expected - before.diagnosis[node].expected;
      ++topic.changed;
    }
    topic.mastered += readiness[node].is_mastered() ? 1 : 0;
    topic.blocked += readiness[node].state == Readiness::State::kBlocked ? 1 : 0;
  }
  GroupSummary::Member student{.answers = static_cast<int>(member.observations().size()),
                               .is_new = before.is_own_start,
                               .needs = NeedsOf(tree, now, readiness),
                               .last_answer = LastGivenTime(attempts)};
  for (const int node : tree.leaf_nodes()) {
    student.proficiency += now[node].expected / tree.leaf_count();
    if (has_change) {
      student.change = student.change.value_or(0) +
                       (now[node].expected - before.diagnosis[node].expected) / tree.leaf_count();
    }
    student.mastered += readiness[node].is_mastered() ? 1 : 0;
  }
  summary.students.push_back(std::move(student));
}

// Takes the commonest need of those who are in no small group yet, again and again. Nobody is put
// to a concept that they are not ready for.
std::vector<GroupSummary::SmallGroup> FormSmallGroups(
    std::span<const GroupSummary::Member> students) {
  std::map<int, std::vector<std::pair<double, int>>> in_need;  // By node: proficiency and student.
  for (int student = 0; student < std::ssize(students); ++student) {
    for (const auto& [node, proficiency, readiness] : students[student].needs) {
      if (readiness.state != Readiness::State::kReady) continue;
      in_need[node].emplace_back(proficiency.expected, student);
    }
  }
  std::vector<GroupSummary::SmallGroup> groups;
  std::vector<bool> is_placed(students.size());
  while (!in_need.empty()) {
    auto& [node, members] =
        *std::ranges::max_element(in_need, {}, [](const auto& each) { return each.second.size(); });
    if (members.size() < 2) break;
    std::ranges::sort(members);
    const size_t first = groups.size();
    const size_t count = (members.size() + kMaxSmallGroup - 1) / kMaxSmallGroup;
    groups.resize(first + count, {node});
    for (size_t rank = 0; rank < members.size(); ++rank) {
      groups[first + rank * count / members.size()].students.push_back(members[rank].second);
      is_placed[members[rank].second] = true;
    }
    for (auto& [other, waiting] : in_need) {
      std::erase_if(waiting, [&](const auto& each) -> bool { return is_placed[each.second]; });
    }
  }
  return groups;
}

}  // namespace

GroupSummary SummariseGroup(const Model& model, std::span<const std::vector<Response>> attempts,
                            std::span<const Norm> course_norms, const GroupOptions& options) {
  const ConceptTree& tree = model.tree;
  GroupSummary summary{.topics = std::vector<GroupSummary::Topic>(tree.node_count())};
  for (const std::vector<Response>& own : attempts) {
    ThrowIfCancelled();
    AddMember(model, own, options, summary);
  }
  for (int node = 0; node < tree.node_count(); ++node) {
    GroupSummary::Topic& topic = summary.topics[node];
    topic.change /= std::max(topic.changed, 1);
    topic.lags = Lags(topic.at_last_answers, course_norms[node]);
  }
  summary.lagging_nodes = tree.leaf_nodes();
  std::erase_if(summary.lagging_nodes, [&](int node) { return !summary.topics[node].lags; });
  std::ranges::stable_sort(summary.lagging_nodes, {}, [&](int node) {
    return summary.topics[node].at_last_answers.mean - course_norms[node].mean;
  });
  summary.small_groups = FormSmallGroups(summary.students);
  return summary;
}

}  // namespace cogd
