#include "server/rpc/services/exercise_search.h"

#include <algorithm>
#include <array>
#include <deque>
#include <ranges>
#include <string>
#include <utility>
#include <vector>

#include <absl/container/flat_hash_set.h>
#include <absl/strings/ascii.h>
#include <re2/re2.h>

#include "queries/exercise_checks.h"
#include "server/rpc/services/query_input.h"
#include "validation/search.h"

namespace cogd {
namespace {

using Search = v1::SearchExercisesRequest;

bool IsInState(const IndexedExercise& exercise, Search::Filter filter) {
  switch (filter) {
    case Search::FILTER_LABELLED:
      return exercise.is_labelled;
    case Search::FILTER_UNLABELLED:
      return !exercise.is_labelled;
    case Search::FILTER_UNSURE:
      return exercise.is_unsure;
    case Search::FILTER_SUSPECT:
      return exercise.is_suspect;
    case Search::FILTER_FLAGGED:
      return !exercise.flags.empty();
    case Search::FILTER_RETIRED:
      return exercise.is_retired;
    default:
      return true;
  }
}

// What a request asks of an exercise.
class Conditions {
 public:
  explicit Conditions(const Search& request)
      : request_(&request), whole_query_(absl::StripAsciiWhitespace(request.query())) {}

  absl::Status Prepare(Call& call, int64_t course_key, const ConceptTree& tree) {
    if (!Search::Filter_IsValid(request_->filter())) {
      return BadField("filter", "is not one that cogd knows");
    }
    if (!request_->concept_id().empty()) {
      ABSL_ASSIGN_OR_RETURN(const int node, NodeNamed(tree, request_->concept_id()));
      for (const int leaf_node : tree.leaf_nodes()) {
        is_wanted_leaf_.push_back(std::ranges::count(tree.PathTo(leaf_node), node) > 0);
      }
    }
    ABSL_ASSIGN_OR_RETURN(const auto patterns, SearchPatterns(request_->query()));
    if (patterns.empty()) return absl::OkStatus();
    for (const std::string& pattern : patterns) words_.emplace_back(pattern);
    ABSL_ASSIGN_OR_RETURN(const auto found,
                          storage::SearchTexts(call.database(), course_key, patterns));
    with_words_.insert(found.begin(), found.end());
    return absl::OkStatus();
  }

  bool AreMetBy(const IndexedExercise& exercise) const {
    const auto is_wanted = [&](int leaf) -> bool { return is_wanted_leaf_[leaf]; };
    const auto is_in_id = [&](const RE2& word) { return RE2::PartialMatch(exercise.id, word); };
    return IsInState(exercise, request_->filter()) &&
           (request_->flag() == v1::EXERCISE_FLAG_UNSPECIFIED ||
            std::ranges::count(exercise.flags, request_->flag(), FlagMessage) > 0) &&
           (is_wanted_leaf_.empty() || std::ranges::any_of(exercise.leaves, is_wanted)) &&
           (words_.empty() || with_words_.contains(exercise.id) ||
            std::ranges::all_of(words_, is_in_id));
  }

  // The lowest comes first, whatever its id.
  int64_t TierOf(const IndexedExercise& exercise) const {
    if (exercise.id == whole_query_) return 0;
    const bool is_urgent = request_->filter() == Search::FILTER_FLAGGED &&
                           exercise.flags.front() == ExerciseFlag::kWrongKey;
    return is_urgent ? 1 : 2;
  }

 private:
  const Search* request_;
  std::string_view whole_query_;
  std::vector<bool> is_wanted_leaf_;
  std::deque<RE2> words_;
  absl::flat_hash_set<std::string> with_words_;  // Of the exercises that have a record.
};

}  // namespace

absl::Status SearchExercises(Call& call, const Search& request,
                             v1::SearchExercisesResponse& reply) {
  ABSL_ASSIGN_OR_RETURN(const Page page, Page::Of(request));
  ABSL_ASSIGN_OR_RETURN(const storage::Course course, call.FindCourse());
  ABSL_RETURN_IF_ERROR(ViewWithModel(call, course, 0).status());
  ABSL_ASSIGN_OR_RETURN(const LiveView served, ReadLiveView(call, course));
  const Model& model = served.model();
  Conditions conditions(request);
  ABSL_RETURN_IF_ERROR(conditions.Prepare(call, course.key, model.tree));

  // Only their answers have made these known.
  const std::vector<IndexedExercise>& index = served.view->ExerciseIndex();
  std::vector<IndexedExercise> newer;
  for (const std::string& id : model.exercise_ids.ids() | std::views::drop(index.size())) {
    newer.push_back(IndexedExercise::Of(id, model));
  }
  std::ranges::sort(newer, std::less());

  using Match = std::pair<int64_t, const IndexedExercise*>;
  const auto is_before = [](const Match& one, const Match& other) {
    return one.first != other.first ? one.first < other.first : *one.second < *other.second;
  };
  const IndexedExercise last{NaturalKey(page.after().id), page.after().id};
  std::vector<Match> matches;
  for (const std::vector<IndexedExercise>* sorted : {&index, &std::as_const(newer)}) {
    std::array<int, 3> taken{};  // By tier. No more than a page of each can be needed.
    for (const IndexedExercise& exercise : *sorted) {
      if (!conditions.AreMetBy(exercise)) continue;
      reply.set_total_count(reply.total_count() + 1);
      const Match match(conditions.TierOf(exercise), &exercise);
      if (taken.at(match.first) == page.fetch_limit()) continue;
      if (!last.id.empty() && !is_before({page.after().number, &last}, match)) continue;
      ++taken.at(match.first);
      matches.push_back(match);
    }
  }
  std::ranges::sort(matches, is_before);
  reply.set_next_page_token(
      page.Cut(matches, [](const Match& each) { return Cursor{each.first, each.second->id}; }));
  for (const Match& each : matches) reply.add_exercise_ids(each.second->id);
  return absl::OkStatus();
}

}  // namespace cogd
