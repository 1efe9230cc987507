#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "cogd/v1/diagnosis.pb.h"
#include "model/course/cancellation.h"
#include "model/course/merge_attempts.h"
#include "model/selection/blueprint.h"
#include "model/student/diagnosis.h"
#include "server/rpc/messages/evidence.h"
#include "server/rpc/messages/explanation_messages.h"
#include "server/rpc/messages/history_messages.h"
#include "server/rpc/messages/prediction_messages.h"
#include "server/rpc/messages/proficiency_messages.h"
#include "server/rpc/messages/response_messages.h"
#include "server/rpc/messages/selection_messages.h"
#include "server/rpc/services/handlers.h"
#include "server/rpc/services/page.h"
#include "storage/courses/groups.h"
#include "storage/responses/responses.h"
#include "storage/training/models.h"
#include "storage/training/snapshots.h"

namespace cogd {
namespace {

constexpr int kMaxBatchEntries = 100'000;  // Students times concepts.
// Within these limits, a diagnosis usually takes less than a millisecond.
constexpr int kMaxQuickAnswers = 100;
constexpr int kMaxQuickConcepts = 200;

int StudentsWithin(int entries, int concept_count) {
  return std::min(kMaxBatchIds, entries / std::max(concept_count, 1));
}

absl::Status Handle(Call& call, const v1::BatchGetProficiencyRequest& request,
                    v1::BatchGetProficiencyResponse& reply) {
  ABSL_RETURN_IF_ERROR(CheckIds("student_ids", request.student_ids()));
  ABSL_ASSIGN_OR_RETURN(const AsOf at, AsOfTime(request));
  // A student who is named again is not read again.
  IdIndex students;
  for (const std::string& id : request.student_ids()) students.Add(id);
  ABSL_ASSIGN_OR_RETURN(Evidence evidence, Gather(call, students.ids()));
  const ConceptTree& tree = evidence.model->tree;
  ABSL_RETURN_IF_ERROR(CheckCount("student_ids", request.student_ids_size(),
                                  StudentsWithin(kMaxBatchEntries, tree.node_count())));
  ABSL_ASSIGN_OR_RETURN(const std::vector<int> nodes, ToNodes(request.concept_ids(), tree));
  std::vector<int> first_places;  // By student.
  for (const std::string& id : request.student_ids()) {
    ThrowIfCancelled();
    const int student = students.Add(id);
    v1::StudentProficiency& message = *reply.add_students();
    if (student < std::ssize(first_places)) {
      message = reply.students(first_places[student]);
      continue;
    }
    first_places.push_back(reply.students_size() - 1);
    DescribeStudent(evidence, id, std::move(evidence.stored.by_student[student]), at, message,
                    nodes);
  }
  evidence.SetVersions(reply);
  return absl::OkStatus();
}

// Those of a group, or without one, all who have a response.
absl::StatusOr<std::vector<std::string>> StudentsOnPage(Call& call, int64_t course_key,
                                                        const std::string& group_id,
                                                        const Page& page) {
  if (group_id.empty()) {
    return storage::ListStudents(call.database(), course_key, page.after().id, page.fetch_limit());
  }
  ABSL_RETURN_IF_ERROR(CheckId("group_id", group_id));
  ABSL_ASSIGN_OR_RETURN(const storage::Roster roster,
                        storage::ReadRoster(call.database(), course_key, group_id));
  return page.Fetch(roster.student_ids);
}

absl::Status Handle(Call& call, const v1::ListProficiencyRequest& request,
                    v1::ListProficiencyResponse& reply) {
  ABSL_ASSIGN_OR_RETURN(const AsOf at, AsOfTime(request));
  ABSL_ASSIGN_OR_RETURN(const storage::Course course, call.FindCourse());
  ABSL_ASSIGN_OR_RETURN(const auto view, call.ViewOf(course));
  ABSL_ASSIGN_OR_RETURN(
      const Page page,
      Page::Of(request, StudentsWithin(kMaxPageEntries, view->catalog.tree.node_count())));
  ABSL_ASSIGN_OR_RETURN(std::vector<std::string> ids,
                        StudentsOnPage(call, course.key, request.group_id(), page));
  reply.set_next_page_token(
      page.Cut(ids, [](const std::string& last) { return Cursor{.id = last}; }));
  ABSL_ASSIGN_OR_RETURN(Evidence evidence, Gather(call, ids));
  for (size_t i = 0; i < ids.size(); ++i) {
    ThrowIfCancelled();
    DescribeStudent(evidence, ids[i], std::move(evidence.stored.by_student[i]), at,
                    *reply.add_students());
  }
  evidence.SetVersions(reply);
  return absl::OkStatus();
}

absl::Status Handle(Call& call, const v1::ListProficiencySnapshotsRequest& request,
                    v1::ListProficiencySnapshotsResponse& reply) {
  storage::Database& database = call.database();
  storage::SnapshotKey filter{request.model_version(), request.student_id()};
  ABSL_RETURN_IF_ERROR(CheckIdIfAny("student_id", filter.student_id));
  ABSL_ASSIGN_OR_RETURN(const storage::Course course, call.FindCourse());
  if (course.active_model_version == 0) return NoModelError(call.database(), course);
  ABSL_ASSIGN_OR_RETURN(const int concept_count, storage::MaxSnapshotSize(database, course.key));
  ABSL_ASSIGN_OR_RETURN(const Page page,
                        Page::Of(request, StudentsWithin(kMaxPageEntries, concept_count)));
  const auto& [last_version, last_student] = page.after();
  if (filter.model_version != 0) {
    ABSL_RETURN_IF_ERROR(storage::GetModel(database, course.key, filter.model_version).status());
  } else if (filter.student_id.empty()) {
    // Later pages stay with the first one's model, even if another has been published since.
    filter.model_version = last_version != 0 ? last_version : course.active_model_version;
  }

  ABSL_ASSIGN_OR_RETURN(std::vector<storage::Snapshot> snapshots,
                        storage::ListSnapshots(database, course.key, filter,
                                               {last_version, last_student}, page.fetch_limit()));
  reply.set_next_page_token(page.Cut(snapshots, [](const storage::Snapshot& last) {
    return Cursor{last.key.model_version, last.key.student_id};
  }));
  for (const storage::Snapshot& snapshot : snapshots) {
    v1::ProficiencySnapshot& message = *reply.add_snapshots();
    message.set_student_id(snapshot.key.student_id);
    message.set_model_version(snapshot.key.model_version);
    message.set_watermark(snapshot.watermark);
    *message.mutable_create_time() = ToTimestamp(snapshot.created_at);
    for (size_t node = 0; node < snapshot.concept_ids.size(); ++node) {
      Describe(snapshot.concept_ids[node], snapshot.proficiencies[node], *message.add_concepts());
    }
  }
  return absl::OkStatus();
}

absl::Status Handle(Call& call, const v1::GetProficiencyHistoryRequest& request,
                    v1::GetProficiencyHistoryResponse& reply) {
  ABSL_RETURN_IF_ERROR(CheckId("student_id", request.student_id()));
  ABSL_ASSIGN_OR_RETURN(Evidence evidence, Gather(call, {request.student_id()}));
  return DescribeHistory(std::move(evidence), request, reply);
}

absl::Status Handle(Call& call, const v1::GetMasteredConceptsRequest& request,
                    v1::GetMasteredConceptsResponse& reply) {
  ABSL_RETURN_IF_ERROR(CheckId("student_id", request.student_id()));
  ABSL_ASSIGN_OR_RETURN(Evidence evidence, Gather(call, {request.student_id()}));
  return DescribeMastered(std::move(evidence), request, reply);
}

absl::Status Handle(Call& call, const v1::ExplainProficiencyRequest& request,
                    v1::ExplainProficiencyResponse& reply) {
  ABSL_RETURN_IF_ERROR(CheckId("student_id", request.student_id()));
  ABSL_ASSIGN_OR_RETURN(Evidence evidence, Gather(call, {request.student_id()}));
  return DescribeExplanation(std::move(evidence), request, reply);
}

absl::Status Handle(Call& call, const v1::PredictScoresRequest& request,
                    v1::PredictScoresResponse& reply) {
  ABSL_ASSIGN_OR_RETURN(const PairsByStudent pairs, GroupPairs(request));
  ABSL_ASSIGN_OR_RETURN(const Evidence evidence, Gather(call, pairs.students.ids()));
  return DescribePredictions(evidence, pairs, reply);
}

absl::Status Handle(Call& call, Evidence evidence, const v1::DiagnoseRequest& request,
                    v1::DiagnoseResponse& reply) {
  ABSL_ASSIGN_OR_RETURN(const SentAnswers sent,
                        ReadAnswers(call, request.student_id(), request.answers(), evidence));
  ABSL_ASSIGN_OR_RETURN(const AsOf at, AsOfTime(request));
  std::vector<Response> attempts =
      MergeAttempts(std::move(evidence.stored.by_student.front()), sent.attempts,
                    evidence.settings().attempt_policy, at, sent.have_event_ids);
  DescribeStudent(evidence, request.student_id(), std::move(attempts), at,
                  *reply.mutable_student());
  evidence.SetVersions(reply);
  return absl::OkStatus();
}

absl::Status Handle(Call& call, const v1::DiagnoseRequest& request, v1::DiagnoseResponse& reply) {
  ABSL_ASSIGN_OR_RETURN(Evidence evidence,
                        GatherForTest(call, request.student_id(), request.model_version()));
  return Handle(call, std::move(evidence), request, reply);
}

// Returns nothing if the call would wait for the database or compute for long.
std::optional<absl::Status> DiagnoseQuickly(Call& call, const v1::DiagnoseRequest& request,
                                            v1::DiagnoseResponse& reply) {
  if (!request.student_id().empty() || request.answers_size() > kMaxQuickAnswers) return {};
  std::optional<Evidence> evidence = GatherFromMemory(call, request.model_version());
  if (!evidence || evidence->model->tree.node_count() > kMaxQuickConcepts) return {};
  return Handle(call, *std::move(evidence), request, reply);
}

absl::Status Handle(Call& call, const v1::SelectNextExercisesRequest& request,
                    v1::SelectNextExercisesResponse& reply) {
  ABSL_ASSIGN_OR_RETURN(Evidence evidence,
                        GatherForTest(call, request.student_id(), request.model_version()));
  const ConceptTree& tree = evidence.model->tree;
  ABSL_ASSIGN_OR_RETURN(SelectionRequest wanted, ToSelectionRequest(request, tree));
  ABSL_ASSIGN_OR_RETURN(SentAnswers sent,
                        ReadAnswers(call, request.student_id(), request.answers(), evidence));
  wanted.test = std::move(sent.attempts);
  wanted.has_event_ids = sent.have_event_ids;
  wanted.history = std::move(evidence.stored.by_student.front());
  wanted.mastery_threshold = evidence.settings().mastery_threshold;
  wanted.attempt_policy = evidence.settings().attempt_policy;
  if (!request.constraints().has_new_exercise_share()) {
    wanted.constraints.new_exercise_share = evidence.settings().new_exercise_share;
  }
  try {
    DescribeSelection(SelectNext(*evidence.model, evidence.view->curves, wanted), tree, reply);
  } catch (const UnmetConstraints& unmet) {
    return WithReason("UNMET_CONSTRAINTS",
                      absl::FailedPreconditionError(absl::StrCat("constraints: ", unmet.what())));
  }
  evidence.SetVersions(reply);
  return absl::OkStatus();
}

}  // namespace

std::vector<Method> DiagnosisMethods() {
  Method diagnose = MethodFor<v1::DiagnoseRequest>(Handle);
  diagnose.handle_quickly = WithoutTypes(DiagnoseQuickly);
  return {MethodFor<v1::BatchGetProficiencyRequest>(Handle),
          MethodFor<v1::ListProficiencyRequest>(Handle),
          MethodFor<v1::ListProficiencySnapshotsRequest>(Handle),
          MethodFor<v1::GetProficiencyHistoryRequest>(Handle),
          MethodFor<v1::GetMasteredConceptsRequest>(Handle),
          MethodFor<v1::ExplainProficiencyRequest>(Handle),
          MethodFor<v1::PredictScoresRequest>(Handle),
          MethodFor<v1::SelectNextExercisesRequest>(Handle),
          diagnose};
}

}  // namespace cogd
