#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "cogd/v1/diagnosis.pb.h"
#include "messages/response_messages.h"
#include "model/course/cancellation.h"
#include "queries/explanation.h"
#include "queries/history.h"
#include "queries/predictions.h"
#include "queries/proficiency.h"
#include "queries/selection.h"
#include "server/rpc/services/handlers.h"
#include "server/rpc/services/page.h"
#include "server/rpc/services/query_input.h"
#include "storage/courses/exposures.h"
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
  ABSL_ASSIGN_OR_RETURN(QueryInput input,
                        ReadQueryInput(call, students.ids(), request.model_version()));
  const ConceptTree& tree = input.model().tree;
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
    const StudentTurn stored = input.Take(student);
    DescribeStudent({stored->At(at), at}, id, message, nodes);
  }
  input.SetVersions(reply);
  return absl::OkStatus();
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
  ABSL_ASSIGN_OR_RETURN(QueryInput input, ScanQueryInput(call, ids));
  for (size_t i = 0; i < ids.size(); ++i) {
    ThrowIfCancelled();
    const StudentTurn stored = input.Take(i);
    DescribeStudent({stored->At(at), at}, ids[i], *reply.add_students());
  }
  input.SetVersions(reply);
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

  ABSL_ASSIGN_OR_RETURN(
      std::vector<storage::Snapshot> snapshots,
      storage::ListSnapshots(database, course.key, filter, {last_version, last_student},
                             page.fetch_limit(), call.scope().student_ids));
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

// For a request about one student's stored attempts. `describe` is its function in queries/.
template <typename Request, typename Reply, typename Describer>
absl::Status AboutStudent(Call& call, const Request& request, Reply& reply,
                          const Describer& describe) {
  ABSL_RETURN_IF_ERROR(CheckId("student_id", request.student_id()));
  ABSL_ASSIGN_OR_RETURN(const QueryInput input, ReadQueryInput(call, {request.student_id()}));
  input.SetVersions(reply);
  return describe(*input.students.front(), request, reply);
}

absl::Status Handle(Call& call, const v1::GetProficiencyHistoryRequest& request,
                    v1::GetProficiencyHistoryResponse& reply) {
  return AboutStudent(call, request, reply, DescribeHistory);
}

absl::Status Handle(Call& call, const v1::GetMasteredConceptsRequest& request,
                    v1::GetMasteredConceptsResponse& reply) {
  return AboutStudent(call, request, reply, DescribeMastered);
}

absl::Status Handle(Call& call, const v1::ExplainProficiencyRequest& request,
                    v1::ExplainProficiencyResponse& reply) {
  return AboutStudent(call, request, reply, DescribeExplanation);
}

absl::Status Handle(Call& call, const v1::PredictScoresRequest& request,
                    v1::PredictScoresResponse& reply) {
  ABSL_ASSIGN_OR_RETURN(const PairsByStudent pairs, GroupPairs(request));
  ABSL_ASSIGN_OR_RETURN(QueryInput input,
                        ReadQueryInput(call, pairs.students.ids(), request.model_version()));
  input.SetVersions(reply);
  std::vector<int64_t> attempt_counts;
  attempt_counts.reserve(input.students.size());
  for (const StudentTurn& each : input.students)
    attempt_counts.push_back(std::ssize(each->attempts()));
  ABSL_RETURN_IF_ERROR(StartPredictions(pairs, attempt_counts, reply));
  for (int student = 0; student < pairs.students.size(); ++student) {
    ThrowIfCancelled();
    DescribePredictions(*input.Take(student), pairs, student, reply);
  }
  return absl::OkStatus();
}

absl::Status Handle(Call& call, const QueryInput& input, const v1::DiagnoseRequest& request,
                    v1::DiagnoseResponse& reply) {
  ABSL_ASSIGN_OR_RETURN(const SentAnswers sent,
                        ReadAnswers(call, request.student_id(), request.answers(), input));
  input.SetVersions(reply);
  return DescribeDiagnosis(*input.students.front(), sent, request, reply);
}

absl::Status Handle(Call& call, const v1::DiagnoseRequest& request, v1::DiagnoseResponse& reply) {
  ABSL_ASSIGN_OR_RETURN(const QueryInput input,
                        ReadTestInput(call, request.student_id(), request.model_version()));
  return Handle(call, input, request, reply);
}

// Returns nothing if the call would wait for the database or compute for long.
std::optional<absl::Status> DiagnoseQuickly(Call& call, const v1::DiagnoseRequest& request,
                                            v1::DiagnoseResponse& reply) {
  if (!request.student_id().empty() || request.answers_size() > kMaxQuickAnswers) return {};
  const std::optional<QueryInput> input = PeekTestInput(call, request.model_version());
  if (!input || input->model().tree.node_count() > kMaxQuickConcepts) return {};
  return Handle(call, *input, request, reply);
}

// Selects again whenever another call has just taken the last room of a selected exercise.
absl::Status SelectWithinCap(Call& call, const QueryInput& input, const SentAnswers& sent,
                             const v1::SelectNextExercisesRequest& request,
                             v1::SelectNextExercisesResponse& reply) {
  const bool starts_test = request.answers().empty();
  while (true) {
    ThrowIfCancelled();
    ABSL_ASSIGN_OR_RETURN(const std::vector<std::string> overexposed,
                          storage::ReadOverexposed(call.database(), input.course, starts_test));
    reply.Clear();
    input.SetVersions(reply);
    ABSL_RETURN_IF_ERROR(DescribeNextExercises(input.served(), input.curves(),
                                               *input.students.front(), sent, request, reply,
                                               overexposed));
    std::vector<std::string> ids;
    for (const v1::SelectedExercise& each : reply.exercises()) ids.push_back(each.exercise_id());
    // A test that finds no room counts too, or the caps would never rise again.
    if (ids.empty() && !starts_test) return absl::OkStatus();
    absl::Status status = storage::CountExposures(call.database(), input.course, starts_test, ids);
    if (!absl::IsAborted(status)) return status;
  }
}

absl::Status Handle(Call& call, const v1::SelectNextExercisesRequest& request,
                    v1::SelectNextExercisesResponse& reply) {
  ABSL_ASSIGN_OR_RETURN(const QueryInput input,
                        ReadTestInput(call, request.student_id(), request.model_version()));
  ABSL_ASSIGN_OR_RETURN(SentAnswers sent,
                        ReadAnswers(call, request.student_id(), request.answers(), input));
  if (input.course.settings.max_exposure > 0 && IsTest(request)) {
    return SelectWithinCap(call, input, sent, request, reply);
  }
  input.SetVersions(reply);
  return DescribeNextExercises(input.served(), input.curves(), *input.students.front(),
                               std::move(sent), request, reply);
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
