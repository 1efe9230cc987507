#include "server/rpc/messages/history_messages.h"

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

#include "model/student/fading.h"
#include "model/student/history.h"
#include "server/rpc/messages/proficiency_messages.h"
#include "server/rpc/messages/response_messages.h"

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

absl::Status DescribeHistory(Evidence evidence, const v1::GetProficiencyHistoryRequest& request,
                             v1::GetProficiencyHistoryResponse& reply) {
  const ConceptTree& tree = evidence.model->tree;
  HistoryOptions options{.attempt_policy = evidence.settings().attempt_policy,
                         .mastery_threshold = evidence.settings().mastery_threshold};
  if (request.max_points() != 0) options.max_points = request.max_points();
  ABSL_RETURN_IF_ERROR(CheckRange("max_points", options.max_points, 1, kMaxHistoryPoints));
  ABSL_ASSIGN_OR_RETURN(options.end,
                        ToAsOf("end_time", request.has_end_time(), request.end_time()));
  ABSL_ASSIGN_OR_RETURN(std::vector<int> nodes, ToNodes(request.concept_ids(), tree));
  if (nodes.empty()) {
    nodes.resize(tree.node_count());
    std::iota(nodes.begin(), nodes.end(), 0);
  }

  std::vector<Response> attempts = std::move(evidence.stored.by_student.front());
  KeepUntil(attempts, options.end);
  reply.set_unknown_student(attempts.empty());
  options.max_points =
      PointsWithinLimits(options.max_points, std::ssize(nodes), std::ssize(attempts));
  for (const HistoryPoint& point : TraceHistory(*evidence.model, std::move(attempts), options)) {
    v1::HistoryPoint& message = *reply.add_points();
    message.set_response_count(point.attempts);
    if (point.time) *message.mutable_as_of_time() = ToProto(ResponseTime::Given(*point.time));
    for (const int node : nodes) {
      Describe(tree, node, point.diagnosis[node], point.readiness[node], *message.add_concepts());
    }
  }
  evidence.SetVersions(reply);
  return absl::OkStatus();
}

absl::Status DescribeMastered(Evidence evidence, const v1::GetMasteredConceptsRequest& request,
                              v1::GetMasteredConceptsResponse& reply) {
  ABSL_ASSIGN_OR_RETURN(const AsOf at, AsOfTime(request));
  const Model& model = *evidence.model;
  const double threshold = evidence.settings().mastery_threshold;
  const std::vector<Observation> observations = Observe(
      model, std::move(evidence.stored.by_student.front()), evidence.settings().attempt_policy, at);
  reply.set_unknown_student(observations.empty());
  const Standing diagnosis(evidence, observations, at);
  std::vector<MasteredConcept> mastered = FindMastered(model, observations, threshold, at);
  std::ranges::stable_sort(
      mastered, {}, [&](const MasteredConcept& each) { return diagnosis[each.node].expected; });
  for (const auto& [node, fade_time] : mastered) {
    v1::MasteredConcept& message = *reply.add_concepts();
    diagnosis.Describe(node, *message.mutable_proficiency());
    message.set_faded(diagnosis[node].expected < threshold);
    if (!fade_time) continue;
    // A Timestamp cannot hold a time after the year 9999.
    const absl::StatusOr<ResponseTime> time =
        ToResponseTime("fade_time", absl::FromUnixMicros(*fade_time));
    if (time.ok()) *message.mutable_fade_time() = ToProto(*time);
  }
  evidence.SetVersions(reply);
  return absl::OkStatus();
}

}  // namespace cogd
