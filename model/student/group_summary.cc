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

AsOf LastGivenTime(std::span<const Response> answers, AsOf at) {
  for (const Response& answer : std::views::reverse(answers)) {
    const AsOf time = answer.time.IfGiven();
    if (time && (!at || time <= at)) return time;
  }
  return {};
}

void AddMember(const Model& model, const std::vector<Response>& attempts,
               const GroupOptions& options, GroupSummary& summary) {
  const ConceptTree& tree = model.tree;
  AsOf start = options.start;
  if (!start || (options.at && options.at < start)) start = options.at;
  Student member(model, attempts, {options.attempt_policy, options.mastery_threshold}, start);
  // Without a time of its own, the summary is as of the last answer, which may be before the start.
  const AsOf end = options.at ? options.at : LastGivenTime(attempts, {});
  std::vector<Proficiency> before = member.Diagnose(end ? std::min(start, end) : start);
  for (const Response& attempt : attempts) {
    const int64_t time = attempt.time.unix_micros;
    if (start && time > start && (!options.at || time <= options.at)) member.Take(attempt);
  }
  const std::vector<Proficiency> now = start == options.at ? before : member.Diagnose(options.at);
  const auto is_new = [&](const Observation& each) { return each.time.unix_micros > start; };
  if (!options.at && std::ranges::none_of(member.observations(), is_new)) before = now;
  const std::vector<Readiness> readiness = AssessReadiness(member, now, options.at);
  const std::vector<Proficiency> at_last_answer =
      options.at && !model.dynamics.IsStill() ? member.Diagnose() : now;

  for (int node = 0; node < tree.node_count(); ++node) {
    GroupSummary::Topic& topic = summary.topics[node];
    topic.norm.Add(now[node]);
    topic.at_last_answers.Add(at_last_answer[node]);
    if (now[node].answers > 0) topic.change += now[node].expected - before[node].expected;
    topic.mastered += readiness[node].is_mastered() ? 1 : 0;
    topic.blocked += readiness[node].state == Readiness::State::kBlocked ? 1 : 0;
  }
  GroupSummary::Member student{.answers = static_cast<int>(member.observations().size()),
                               .needs = NeedsOf(tree, now, readiness),
                               .last_answer = LastGivenTime(attempts, options.at)};
  for (const int node : tree.leaf_nodes()) {
    student.proficiency += now[node].expected / tree.leaf_count();
    student.change += (now[node].expected - before[node].expected) / tree.leaf_count();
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
    topic.change /= static_cast<double>(std::max<int64_t>(topic.norm.students, 1));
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
