#include <optional>
#include <string>
#include <vector>

#include <absl/strings/numbers.h>

#include "cogd/v1/student.pb.h"
#include "model/course/cancellation.h"
#include "server/rpc/services/handlers.h"
#include "server/rpc/services/page.h"
#include "server/rpc/services/query_input.h"
#include "storage/courses/groups.h"
#include "storage/students/names.h"
#include "storage/students/ranking.h"
#include "validation/search.h"

namespace cogd {
namespace {

using storage::RankingQuery;

constexpr absl::Duration kMaxWaitForStandings = absl::Seconds(2);

// The number is the length of the key, or -1 if there is none.
Cursor RankCursor(const storage::RankedStudent& last) {
  const auto& [key, student_id] = last.rank;
  return {key ? std::ssize(*key) : -1, key.value_or("") + student_id};
}

absl::StatusOr<std::optional<storage::Rank>> RankAt(const Cursor& cursor,
                                                    RankingQuery::Order order) {
  if (cursor.id.empty()) return std::nullopt;
  if (cursor.number < 0) return storage::Rank{.student_id = cursor.id};
  const std::string key = cursor.id.substr(0, cursor.number);
  const std::string student_id = cursor.id.substr(key.size());
  if (order == RankingQuery::Order::kName && CheckId("student_id", student_id).ok()) {
    return storage::Rank{key, student_id};
  }
  if (int64_t figure = 0; absl::SimpleAtoi(key, &figure) && !student_id.empty()) {
    return storage::Rank{absl::StrCat(figure), student_id};
  }
  return BadField("page_token", "is not from this list; send the last reply's next_page_token");
}

absl::StatusOr<RankingQuery> ToRankingQuery(const v1::ListStudentsRequest& request,
                                            const Page& page, const ConceptTree& tree) {
  if (!v1::ListStudentsRequest::Order_IsValid(request.order())) {
    return BadField("order", "is not one that cogd knows");
  }
  RankingQuery query{.order = static_cast<RankingQuery::Order>(request.order()),
                     .is_descending = request.descending(),
                     .limit = page.fetch_limit()};
  ABSL_ASSIGN_OR_RETURN(query.patterns, SearchPatterns(request.query()));
  ABSL_ASSIGN_OR_RETURN(query.after, RankAt(page.after(), query.order));
  if (request.concept_id().empty()) return query;
  if (query.order != RankingQuery::Order::kProficiency) {
    return BadField("concept_id", "needs ORDER_PROFICIENCY");
  }
  ABSL_ASSIGN_OR_RETURN(query.node, NodeNamed(tree, request.concept_id()));
  return query;
}

absl::StatusOr<std::vector<storage::Standing>> StandingsOf(Call& call,
                                                           const storage::Course& course,
                                                           const std::vector<std::string>& ids,
                                                           AsOf at) {
  ABSL_ASSIGN_OR_RETURN(QueryInput input, ScanGroup(call, course, ids));
  std::vector<storage::Standing> standings;
  for (size_t place = 0; place < ids.size(); ++place) {
    ThrowIfCancelled();
    const StudentTurn stored = input.Take(place);
    standings.push_back(storage::Standing::Of(ids[place], *stored->At(at), stored->attempts(), at));
  }
  return standings;
}

void DescribeRanked(const storage::RankedStudent& ranked, v1::ListedStudent& message) {
  const storage::Standing& standing = ranked.standing;
  message.set_student_id(standing.student_id);
  message.set_display_name(ranked.name);
  message.set_answer_count(static_cast<int>(standing.answer_count.value_or(0)));
  message.set_mastered_count(static_cast<int>(standing.mastered_count.value_or(0)));
  if (const auto units = standing.proficiency) {
    message.set_proficiency(static_cast<double>(*units) / storage::Standing::kUnitsPerProficiency);
  }
  if (const AsOf last = standing.last_answer_time) {
    *message.mutable_last_answer_time() = ToTimestamp(absl::FromUnixMicros(*last));
  }
}

absl::Status Handle(Call& call, const v1::ListStudentsRequest& request,
                    v1::ListStudentsResponse& reply) {
  ABSL_RETURN_IF_ERROR(CheckIdIfAny("group_id", request.group_id()));
  ABSL_ASSIGN_OR_RETURN(const AsOf at, AsOfTime(request));
  ABSL_ASSIGN_OR_RETURN(const Page page, Page::Of(request));
  ABSL_ASSIGN_OR_RETURN(const storage::Course course, call.FindCourse());
  ABSL_ASSIGN_OR_RETURN(const auto view, ViewWithModel(call, course, 0));
  ABSL_ASSIGN_OR_RETURN(RankingQuery query, ToRankingQuery(request, page, view->catalog.tree));
  std::optional<std::vector<std::string>> ids = call.scope().student_ids;
  if (!request.group_id().empty()) {
    ABSL_ASSIGN_OR_RETURN(storage::Roster roster,
                          storage::ReadRoster(call.database(), course.key, request.group_id()));
    ids = std::move(roster.student_ids);
  } else if (at) {
    return BadField("as_of_time", "needs a group_id");
  }
  if (ids) {
    ABSL_ASSIGN_OR_RETURN(query.among, StandingsOf(call, course, *ids, at));
  } else {
    const absl::Duration patience = query.after ? absl::ZeroDuration() : kMaxWaitForStandings;
    ABSL_ASSIGN_OR_RETURN(const FeedLag lag, AwaitFeed(call, course, patience));
    if (lag.is_waiting) return absl::OkStatus();
    reply.set_catching_up(lag.is_behind);
  }
  ABSL_ASSIGN_OR_RETURN(std::vector<storage::RankedStudent> students,
                        storage::RankStudents(call.database(), course.key, query));
  reply.set_next_page_token(page.Cut(students, RankCursor));
  for (const storage::RankedStudent& each : students) DescribeRanked(each, *reply.add_students());
  return absl::OkStatus();
}

absl::Status Handle(Call& call, const v1::BatchGetStudentNamesRequest& request,
                    v1::BatchGetStudentNamesResponse& reply) {
  const auto& ids = request.student_ids();
  ABSL_RETURN_IF_ERROR(CheckIds("student_ids", ids));
  ABSL_ASSIGN_OR_RETURN(const storage::Course course, call.FindCourse());
  ABSL_ASSIGN_OR_RETURN(
      const storage::StudentNames names,
      storage::ReadStudentNames(call.database(), course.key, {ids.begin(), ids.end()}));
  for (const auto& [id, name] : names) {
    v1::StudentName& message = *reply.add_names();
    message.set_student_id(id);
    message.set_display_name(name);
  }
  return absl::OkStatus();
}

absl::Status Handle(Call& call, const v1::UpdateStudentNamesRequest& request,
                    v1::UpdateStudentNamesResponse& /*reply*/) {
  storage::StudentNames names;
  for (int i = 0; i < request.names_size(); ++i) {
    const v1::StudentName& each = request.names(i);
    ABSL_RETURN_IF_ERROR(At("names", i, CheckStudentName(each.student_id(), each.display_name())));
    names[each.student_id()] = each.display_name();
  }
  return storage::WriteStudentNames(call.database(), request.course_id(), names);
}

}  // namespace

std::vector<Method> StudentMethods() {
  return {MethodFor<v1::ListStudentsRequest>(Handle),
          MethodFor<v1::BatchGetStudentNamesRequest>(Handle),
          MethodFor<v1::UpdateStudentNamesRequest>(Handle)};
}

}  // namespace cogd
