#include "cli/commands/feed.h"

#include <algorithm>
#include <iostream>

#include <absl/status/status_macros.h>
#include <absl/time/clock.h>

#include "cli/client/client.h"
#include "cli/commands/cells.h"
#include "cli/output/result_columns.h"
#include "cogd/v1/feed.grpc.pb.h"
#include "validation/checks.h"

namespace cogd {
namespace {

void AddEvent(TableWriter& table, const v1::Event& event) {
  const std::string cause =
      event.cause() == 0 ? "" : EnumText(v1::Event::Cause_Name(event.cause()), "CAUSE_");
  const std::string flag =
      event.flag() == 0 ? "" : EnumText(v1::ExerciseFlag_Name(event.flag()), "EXERCISE_FLAG_");
  table.Add({EnumText(v1::Event::Kind_Name(event.kind()), "KIND_"),
             WholeSecondsText(true, event.occurred_at()), CellUnlessEmpty(event.student_id()),
             CellUnlessEmpty(event.concept_id()), CellUnlessEmpty(cause),
             CellUnlessEmpty(event.exercise_id()), CellUnlessEmpty(flag), event.model_version(),
             event.cursor()});
}

}  // namespace

absl::Status PrintDueReviews(const ClientOptions& options, const ReviewChoice& choice) {
  ABSL_RETURN_IF_ERROR(CheckIdIfAny("--student", choice.student_id));
  ABSL_RETURN_IF_ERROR(CheckIdIfAny("--group", choice.group_id));
  v1::ListDueReviewsRequest request;
  request.set_course_id(options.course_id);
  request.set_student_id(choice.student_id);
  request.set_group_id(choice.group_id);
  if (choice.due_by) SetTime(*choice.due_by, *request.mutable_due_time());
  TableWriter table(std::cout, options.format,
                    {"student_id", "concept_id", "due_time", "earliest_due_time", "latest_due_time",
                     "mastery_time"},
                    {"model_version", "watermark"}, options.with_details);
  bool is_behind = false;
  const auto add_reviews = [&](const v1::ListDueReviewsResponse& page) {
    is_behind = is_behind || page.catching_up();
    for (const v1::Review& each : page.reviews()) {
      table.Add(
          {each.student_id(), each.concept_id(), WholeSecondsText(true, each.due_time()),
           CellUnlessEmpty(
               WholeSecondsText(each.has_earliest_due_time(), each.earliest_due_time())),
           CellUnlessEmpty(WholeSecondsText(each.has_latest_due_time(), each.latest_due_time())),
           WholeSecondsText(true, each.mastery_time()), page.model_version(), page.watermark()});
    }
  };
  ABSL_RETURN_IF_ERROR(
      Client(options.server)
          .ForEachPageOf(&v1::FeedService::Stub::ListDueReviews, request, add_reviews));
  if (is_behind) {
    std::cerr << "note: the server is still recording masteries, so the list may be out of date\n";
  }
  return table.Finish();
}

absl::Status PrintEvents(const ClientOptions& options, const EventChoice& choice) {
  ABSL_RETURN_IF_ERROR(CheckIdIfAny("--cursor", choice.cursor));
  v1::ListEventsRequest request;
  request.set_course_id(options.course_id);
  request.set_cursor(choice.cursor);
  request.set_max_events(kMaxBatchIds);
  for (const std::string& word : choice.kinds) {
    v1::Event::Kind kind = v1::Event::KIND_UNSPECIFIED;
    if (!v1::Event::Kind_Parse("KIND_" + absl::AsciiStrToUpper(word), &kind) || kind == 0) {
      return absl::InvalidArgumentError(
          "--kind: \"" + Printable(word) +
          "\" is not mastery_gained, mastery_lost, review_due, review_withdrawn, "
          "model_activated or exercise_flagged");
    }
    if (std::ranges::count(request.kinds(), kind) == 0) request.add_kinds(kind);
  }
  const Client client(options.server);
  TableWriter table(std::cout, options.format,
                    {"kind", "occurred_at", "student_id", "concept_id", "cause", "exercise_id",
                     "flag", "model_version", "cursor"});
  // The server cuts a long wait short, so it takes several calls.
  absl::Time wait_end = absl::Now() + choice.wait;
  for (bool has_more = true; has_more || absl::Now() < wait_end;) {
    const absl::Duration wait =
        std::clamp(wait_end - absl::Now(), absl::ZeroDuration(), options.server.timeout / 2);
    *request.mutable_wait() =
        google::protobuf::util::TimeUtil::MicrosecondsToDuration(absl::ToInt64Microseconds(wait));
    ABSL_ASSIGN_OR_RETURN(const auto reply,
                          client.Call(&v1::FeedService::Stub::ListEvents, request));
    for (const v1::Event& event : reply.events()) AddEvent(table, event);
    if (!reply.events().empty()) wait_end = absl::InfinitePast();
    has_more = reply.catching_up() && reply.next_cursor() != request.cursor();
    request.set_cursor(reply.next_cursor());
  }
  ABSL_RETURN_IF_ERROR(table.Finish());
  std::cerr << "Next time, use --cursor " << request.cursor() << '\n';
  return absl::OkStatus();
}

}  // namespace cogd
