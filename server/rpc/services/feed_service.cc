#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>

#include "cogd/v1/feed.pb.h"
#include "messages/response_messages.h"
#include "server/rpc/services/handlers.h"
#include "server/rpc/services/page.h"
#include "storage/courses/groups.h"
#include "storage/feed/following.h"

namespace cogd {
namespace {

constexpr absl::Duration kMaxWaitForReviews = absl::Seconds(5);
constexpr absl::Duration kMaxWaitForEvents = absl::Seconds(30);
constexpr int kDefaultEventCount = 100;
// It keeps spreadsheets and scripts from taking a cursor for a number, which they would round.
constexpr std::string_view kEventCursorPrefix = "c";

v1::Review ReviewMessage(const storage::RecordedMastery& mastery) {
  const auto timestamp = [](int64_t micros) { return ToTimestamp(absl::FromUnixMicros(micros)); };
  v1::Review review;
  review.set_student_id(mastery.student_id);
  review.set_concept_id(mastery.concept_id);
  *review.mutable_mastery_time() = timestamp(mastery.gained_at);
  if (mastery.due_at) *review.mutable_due_time() = timestamp(*mastery.due_at);
  if (mastery.earliest_due_at) {
    *review.mutable_earliest_due_time() = timestamp(*mastery.earliest_due_at);
  }
  if (mastery.latest_due_at) *review.mutable_latest_due_time() = timestamp(*mastery.latest_due_at);
  return review;
}

Cursor ReviewCursor(const storage::RecordedMastery& last) {
  return {last.due_at.value_or(0),
          absl::StrCat(last.student_id.size(), " ", last.student_id, last.concept_id)};
}

absl::StatusOr<storage::RecordedMastery> ReviewAt(const Cursor& cursor) {
  if (cursor.id.empty()) return storage::RecordedMastery();
  const auto [digits, ids] =
      std::pair<std::string, std::string>(absl::StrSplit(cursor.id, absl::MaxSplits(' ', 1)));
  size_t length = 0;
  if (!absl::SimpleAtoi(digits, &length) || length > ids.size() ||
      !CheckId("student_id", ids.substr(0, length)).ok() ||
      !ToResponseTime("due_time", absl::FromUnixMicros(cursor.number)).ok()) {
    return BadField("page_token", "is not from this list; send the last reply's next_page_token");
  }
  return storage::RecordedMastery{.student_id = ids.substr(0, length),
                                  .concept_id = ids.substr(length),
                                  .due_at = cursor.number};
}

absl::Status Handle(Call& call, const v1::ListDueReviewsRequest& request,
                    v1::ListDueReviewsResponse& reply) {
  ABSL_RETURN_IF_ERROR(CheckIdIfAny("student_id", request.student_id()));
  ABSL_RETURN_IF_ERROR(CheckIdIfAny("group_id", request.group_id()));
  if (!request.student_id().empty() && !request.group_id().empty()) {
    return BadField("group_id", "cannot be given together with student_id");
  }
  ABSL_ASSIGN_OR_RETURN(const Page page, Page::Of(request));
  storage::ReviewQuery query{.limit = page.fetch_limit()};
  ABSL_ASSIGN_OR_RETURN(query.due_by,
                        ToAsOf("due_time", request.has_due_time(), request.due_time()));
  ABSL_ASSIGN_OR_RETURN(query.after, ReviewAt(page.after()));
  ABSL_ASSIGN_OR_RETURN(const storage::Course course, call.FindCourse());
  ABSL_ASSIGN_OR_RETURN(const FeedLag lag, AwaitFeed(call, course, kMaxWaitForReviews));
  if (lag.is_waiting) return absl::OkStatus();
  reply.set_catching_up(lag.is_behind);

  query.student_ids = call.scope().student_ids;
  if (!request.student_id().empty()) query.student_ids = {request.student_id()};
  if (!request.group_id().empty()) {
    ABSL_ASSIGN_OR_RETURN(storage::Roster roster,
                          storage::ReadRoster(call.database(), course.key, request.group_id()));
    query.student_ids = std::move(roster.student_ids);
  }
  ABSL_ASSIGN_OR_RETURN(std::vector<storage::RecordedMastery> due,
                        storage::ListDueReviews(call.database(), course.key, query));
  reply.set_next_page_token(page.Cut(due, ReviewCursor));
  for (const storage::RecordedMastery& each : due) *reply.add_reviews() = ReviewMessage(each);
  reply.set_model_version(lag.progress.model_version);
  reply.set_watermark(lag.progress.watermark);
  return absl::OkStatus();
}

v1::Event EventMessage(const storage::ListedEvent& listed) {
  const storage::Event& event = listed.event;
  v1::Event message;
  message.set_cursor(absl::StrCat(kEventCursorPrefix, listed.number));
  message.set_kind(static_cast<v1::Event::Kind>(event.kind));
  *message.mutable_occurred_at() = ToTimestamp(event.occurred_at);
  *message.mutable_create_time() = ToTimestamp(listed.created_at);
  message.set_student_id(event.student_id);
  message.set_concept_id(event.concept_id);
  message.set_cause(static_cast<v1::Event::Cause>(event.cause));
  message.set_model_version(listed.model_version);
  message.set_exercise_id(event.exercise_id);
  message.set_flag(static_cast<v1::ExerciseFlag>(event.flag));
  return message;
}

// The cursor `now` is left to the caller.
absl::StatusOr<storage::EventQuery> ToEventQuery(const v1::ListEventsRequest& request) {
  if (request.max_events() < 0) return BadField("max_events", "is negative");
  const int count = request.max_events() == 0 ? kDefaultEventCount : request.max_events();
  storage::EventQuery query{.kinds = {request.kinds().begin(), request.kinds().end()},
                            .limit = std::min(count, kMaxBatchIds)};
  for (int i = 0; i < request.kinds_size(); ++i) {
    if (query.kinds[i] == v1::Event::KIND_UNSPECIFIED || !v1::Event::Kind_IsValid(query.kinds[i])) {
      return BadField(absl::StrCat("kinds[", i, "]"), "is not a kind of event");
    }
  }
  std::string_view cursor = request.cursor();
  if (cursor.empty() || cursor == "now") return query;
  int64_t number = 0;
  if (!absl::ConsumePrefix(&cursor, kEventCursorPrefix) || !absl::SimpleAtoi(cursor, &number) ||
      number < 0) {
    return BadField("cursor", "is not a cursor; send the last reply's next_cursor, or now");
  }
  query.after = number;
  return query;
}

absl::Status Handle(Call& call, const v1::ListEventsRequest& request,
                    v1::ListEventsResponse& reply) {
  ABSL_ASSIGN_OR_RETURN(storage::EventQuery query, ToEventQuery(request));
  absl::Duration wait =
      absl::Seconds(request.wait().seconds()) + absl::Nanoseconds(request.wait().nanos());
  if (wait < absl::ZeroDuration()) return BadField("wait", "is negative");
  wait = std::min(wait, kMaxWaitForEvents);
  if (const std::optional<int64_t> end = call.awaited(); end || request.cursor() == "now") {
    ABSL_ASSIGN_OR_RETURN(const int64_t last,
                          storage::LastEventNumber(call.database(), call.course_id()));
    query.after = end.value_or(last);
    if (query.after == last && call.WaitFor(last, wait)) return absl::OkStatus();
  }

  ABSL_ASSIGN_OR_RETURN(const storage::Course course, call.FindCourse());
  // This comes first, so that a reply which is not catching up has the events of every earlier
  // write.
  ABSL_ASSIGN_OR_RETURN(const storage::FeedProgress progress,
                        storage::ReadFeedProgress(call.database(), course.key));
  ABSL_ASSIGN_OR_RETURN(storage::EventList list,
                        storage::ListEvents(call.database(), course.key, query));
  std::erase_if(list.events, [&](const storage::ListedEvent& each) {
    return each.event.kind != storage::Event::Kind::kModelActivated &&
           !call.scope().Covers(each.event.student_id);
  });
  if (list.events.empty() && !list.has_more && call.WaitFor(list.end, wait)) {
    return absl::OkStatus();
  }
  for (const storage::ListedEvent& each : list.events) *reply.add_events() = EventMessage(each);
  reply.set_next_cursor(absl::StrCat(kEventCursorPrefix, list.end));
  reply.set_catching_up(list.has_more || !progress.HasReached(course.watermark));
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<FeedLag> AwaitFeed(Call& call, const storage::Course& course, absl::Duration limit) {
  FeedLag lag;
  ABSL_ASSIGN_OR_RETURN(lag.progress, storage::ReadFeedProgress(call.database(), course.key));
  const int64_t wanted = call.awaited().value_or(course.watermark);
  lag.is_behind = !lag.progress.HasReached(wanted);
  lag.is_waiting = lag.is_behind && call.WaitFor(wanted, limit);
  if (lag.is_waiting) call.backend().follower->Hurry();
  return lag;
}

std::vector<Method> FeedMethods() {
  return {MethodFor<v1::ListDueReviewsRequest>(Handle), MethodFor<v1::ListEventsRequest>(Handle)};
}

}  // namespace cogd
