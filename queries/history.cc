#include "queries/history.h"

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

#include "messages/fields.h"
#include "messages/response_messages.h"
#include "model/student/history.h"
#include "queries/proficiency.h"

namespace cogd {
namespace {

// A limit on points times responses, because each point may be a whole diagnosis.
constexpr int64_t kMaxHistoryWork = 500'000;

int PointsWithinLimits(int wanted, int64_t concept_count, int64_t response_count) {
  const int64_t affordable = std::min(kMaxPageEntries / std::max<int64_t>(concept_count, 1),
                                      kMaxHistoryWork / std::max<int64_t>(response_count, 1));
  return static_cast<int>(std::min<int64_t>(wanted, std::max<int64_t>(affordable, 2)));
}

}  // namespace

absl::Status DescribeHistory(const StoredStudent& stored,
                             const v1::GetProficiencyHistoryRequest& request,
                             v1::GetProficiencyHistoryResponse& reply) {
  const ConceptTree& tree = stored.model().tree;
  HistoryOptions options{.attempt_policy = stored.options().attempt_policy,
                         .mastery_threshold = stored.options().mastery_threshold,
                         .recorded = stored.options().recorded};
  if (request.max_points() != 0) options.max_points = request.max_points();
  ABSL_RETURN_IF_ERROR(CheckRange("max_points", options.max_points, 1, kMaxHistoryPoints));
  ABSL_ASSIGN_OR_RETURN(options.end,
                        ToAsOf("end_time", request.has_end_time(), request.end_time()));
  ABSL_ASSIGN_OR_RETURN(std::vector<int> nodes, ToNodes(request.concept_ids(), tree));
  if (nodes.empty()) {
    nodes.resize(tree.node_count());
    std::iota(nodes.begin(), nodes.end(), 0);
  }

  std::vector<Response> attempts = stored.attempts();
  KeepUntil(attempts, options.end);
  reply.set_unknown_student(attempts.empty());
  options.max_points =
      PointsWithinLimits(options.max_points, std::ssize(nodes), std::ssize(attempts));
  for (const HistoryPoint& point : TraceHistory(stored.model(), std::move(attempts), options)) {
    v1::HistoryPoint& message = *reply.add_points();
    message.set_response_count(point.attempts);
    if (point.time) *message.mutable_as_of_time() = ToProto(ResponseTime::Given(*point.time));
    for (const int node : nodes) {
      Describe(tree, node, point.diagnosis[node], point.readiness[node], *message.add_concepts());
    }
  }
  return absl::OkStatus();
}

absl::Status DescribeMastered(const StoredStudent& stored,
                              const v1::GetMasteredConceptsRequest& request,
                              v1::GetMasteredConceptsResponse& reply) {
  ABSL_ASSIGN_OR_RETURN(const AsOf at, AsOfTime(request));
  StudentDiagnosis diagnosis(stored.At(at), at);
  const std::vector<Proficiency>& by_node = diagnosis.by_node();
  reply.set_unknown_student(diagnosis.student().answer_count() == 0);
  std::vector<MasteredConcept> mastered = diagnosis.student().Mastered(at);
  std::ranges::stable_sort(
      mastered, {}, [&](const MasteredConcept& each) { return by_node[each.node].expected; });
  const bool has_times = std::ranges::any_of(
      stored.attempts(), [](const Response& each) { return each.time.is_given; });
  for (const MasteredConcept& each : mastered) {
    v1::MasteredConcept& message = *reply.add_concepts();
    diagnosis.Describe(each.node, *message.mutable_proficiency());
    message.set_faded(!each.is_mastered);
    using Message = v1::MasteredConcept;
    for (const auto& [time, field] :
         {std::pair(has_times ? each.since : AsOf(), &Message::mutable_mastery_time),
          {each.fade_time, &Message::mutable_fade_time},
          {each.earliest_fade_time, &Message::mutable_earliest_fade_time},
          {each.latest_fade_time, &Message::mutable_latest_fade_time}}) {
      // A Timestamp cannot hold a time after the year 9999.
      if (time && ToResponseTime("time", absl::FromUnixMicros(*time)).ok()) {
        *(message.*field)() = ToProto(ResponseTime::Given(*time));
      }
    }
  }
  return absl::OkStatus();
}

}  // namespace cogd
