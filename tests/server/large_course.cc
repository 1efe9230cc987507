#include "tests/server/large_course.h"

#include <algorithm>
#include <numeric>
#include <random>
#include <stdexcept>

#include <absl/strings/str_cat.h>
#include <grpcpp/generic/generic_stub.h>

#include "cogd/v1/diagnosis.pb.h"
#include "cogd/v1/exercise.pb.h"
#include "cogd/v1/group.pb.h"
#include "cogd/v1/response.pb.h"
#include "model/format/model_bytes.h"
#include "storage/courses/catalog.h"
#include "storage/courses/groups.h"
#include "storage/responses/recorder.h"
#include "storage/training/job_queue.h"
#include "storage/training/jobs.h"
#include "storage/training/models.h"
#include "tests/support/status_matchers.h"
#include "validation/checks.h"
#include "validation/records.h"

namespace cogd {
namespace {

constexpr int kStudentCount = 100;
constexpr int kNeighbourCount = 10;

std::string ExerciseId(uint64_t number) { return absl::StrCat("e", number); }

// Each exercise is inferred to test two concepts, and has neighbours among the next hundred.
Model LargeModel(int leaf_count, int exercise_count) {
  std::mt19937 random(1);
  const auto draw = [&](int count) { return static_cast<int>(random() % count); };
  std::vector<Concept> concepts(leaf_count);
  for (int leaf = 0; leaf < leaf_count; ++leaf) concepts[leaf].id = absl::StrCat("k", leaf);
  Model model{.tree = ConceptTree(concepts)};
  model.population = Population::Prior(model.tree);
  model.typical = {Eigen::VectorXd::Ones(leaf_count + 1), Eigen::VectorXd::Zero(leaf_count + 1)};
  model.unknown_exercise.curve = model.typical.Curve({{leaf_count, 1.0}});
  for (int number = 0; number < exercise_count; ++number) {
    const int leaf = draw(leaf_count);
    const Relevance relevance = {{leaf, 0.7},
                                 {(leaf + 1 + draw(leaf_count - 1)) % leaf_count, 0.3}};
    model.exercise_ids.Add(ExerciseId(number));
    model.exercises.push_back({.curve = {relevance, 1, draw(400) / 100.0 - 2},
                               .inferred = relevance,
                               .response_count = 100});
    std::vector<Entry> links(kNeighbourCount);
    for (Entry& link : links) {
      link = {(number + 1 + draw(100)) % exercise_count, 1.0F / kNeighbourCount};
    }
    model.neighbours.AddRow(links);
  }
  return model;
}

template <typename Request>
Request RequestFor(const std::string& course_id) {
  Request request;
  request.set_course_id(course_id);
  return request;
}

}  // namespace

RawRequest::RawRequest(const std::string& method, const std::string& content)
    : path("/cogd.v1." + method) {
  const grpc::Slice slice(content);
  bytes = grpc::ByteBuffer(&slice, 1);
}

grpc::Status RawRequest::Send(const std::shared_ptr<grpc::Channel>& channel,
                              grpc::ClientContext& context) const {
  grpc::CompletionQueue queue;
  const auto call = grpc::GenericStub(channel).PrepareUnaryCall(&context, path, bytes, &queue);
  grpc::ByteBuffer reply;
  grpc::Status status;
  call->StartCall();
  call->Finish(&reply, &status, nullptr);
  void* tag = nullptr;
  bool is_ok = false;
  queue.Next(&tag, &is_ok);
  return status;
}

RawRequest EmptyRows(const std::string& course_id) {
  v1::RecordResponsesRequest one_row;
  one_row.add_responses();
  // Joining serialised messages joins their lists.
  std::string rows = one_row.SerializeAsString();
  while (rows.size() < 16'000'000) rows += rows;
  rows.resize(16'000'000);
  return {"ResponseService/RecordResponses",
          RequestFor<v1::RecordResponsesRequest>(course_id).SerializeAsString() + rows};
}

RawRequest LongTexts(const std::string& course_id) {
  auto request = RequestFor<v1::UpdateExercisesRequest>(course_id);
  for (int number = 0; number < 500; ++number) {
    v1::ExerciseUpdate& update = *request.add_updates();
    update.set_exercise_id(ExerciseId(number));
    update.mutable_record()->set_text(std::string(kMaxTextBytes, 'x'));
  }
  return {"ExerciseService/UpdateExercises", request.SerializeAsString()};
}

void LargeCourse::Store(const std::string& database_url) const {
  storage::Database database(database_url);
  const Model model = LargeModel(concepts, exercises);
  Must(storage::CreateCourse(
      database, id, {.retrain_automatically = false, .attempt_policy = AttemptPolicy::kAll}));
  Must(storage::ReplaceTree(database, id, model.tree));
  Must(storage::EditLabels(database, id, {"wide"}, [&](const auto&, LabelsByExercise& labels) {
    std::vector<int>& leaves = labels["wide"].given;
    leaves.resize(concepts / 2);
    std::iota(leaves.begin(), leaves.end(), 0);
    return absl::OkStatus();
  }));
  std::mt19937 random(1);
  for (int student = 0; student < kStudentCount; ++student) {
    std::vector<ResponseEvent> events(answers_per_student, {std::to_string(student)});
    for (int64_t second = 0; ResponseEvent& event : events) {
      event.response = {ExerciseId(random() % exercises), static_cast<double>(random() % 2), 1,
                        ResponseTime::Given(1'000'000 * ++second)};
    }
    Must(storage::Recorder().Record(database, id, events));
  }
  storage::GroupChange everyone;
  for (int student = 0; student < kStudentCount; ++student) {
    everyone.added_ids.push_back(std::to_string(student));
  }
  Must(storage::UpdateGroup(database, id, "all", everyone));
  std::vector<Prerequisite> prerequisites;
  for (int leaf = 1; leaf < concepts; ++leaf) {
    for (int earlier = std::max(leaf - 2, 0); earlier < leaf; ++earlier) {
      prerequisites.push_back({model.tree.LeafId(leaf), model.tree.LeafId(earlier)});
    }
  }
  Must(storage::ReplacePrerequisites(database, id, prerequisites));
  Must(storage::QueueJob(database, id));
  const auto lease = Must(storage::ClaimJob(database, absl::Hours(1)));
  if (!lease) throw std::runtime_error("there is no job to claim");
  Must(storage::PublishModel(database, *lease, Must(storage::ReadTrainingData(database, id)),
                             EncodeModel(model), {},
                             [&](int) { return std::vector<Proficiency>(concepts); }));
}

std::vector<LargeCourse::NamedRequest> LargeCourse::HeaviestRequests() const {
  auto batch = RequestFor<v1::BatchGetProficiencyRequest>(id);
  for (int student = 0; student < std::min(kMaxBatchIds, 100'000 / concepts); ++student) {
    batch.add_student_ids(std::to_string(student % kStudentCount));
  }
  auto predict = RequestFor<v1::PredictScoresRequest>(id);
  auto diagnose = RequestFor<v1::DiagnoseRequest>(id);
  auto wide = diagnose;
  for (int row = 0; row < kMaxBatchRows; ++row) {
    v1::StudentExercisePair& pair = *predict.add_pairs();
    pair.set_student_id(std::to_string(row % kStudentCount));
    pair.set_exercise_id("e0");
    pair.mutable_occurred_at()->set_seconds(answers_per_student - row / kStudentCount);
    v1::Answer& answer = *diagnose.add_answers();
    answer.set_exercise_id(ExerciseId(row % exercises));
    answer.set_score(row % 2);
    *wide.add_answers() = answer;
    wide.mutable_answers(row)->set_exercise_id("wide");
  }
  auto select = RequestFor<v1::SelectNextExercisesRequest>(id);
  select.set_student_id("0");
  select.set_count(100);
  auto learn = select;
  learn.set_goal(v1::GOAL_LEARN);
  auto explain = RequestFor<v1::ExplainProficiencyRequest>(id);
  explain.set_student_id("0");
  explain.set_concept_id("k0");
  auto summary = RequestFor<v1::GetGroupSummaryRequest>(id);
  summary.set_group_id("all");
  summary.mutable_start_time()->set_seconds(answers_per_student / 2);
  summary.mutable_as_of_time()->set_seconds(answers_per_student);
  auto history = RequestFor<v1::GetProficiencyHistoryRequest>(id);
  history.set_student_id("0");
  history.add_concept_ids("k0");
  history.set_max_points(kMaxHistoryPoints);
  auto suggest = RequestFor<v1::SuggestExercisesToLabelRequest>(id);
  suggest.set_count(kMaxBatchIds);
  const auto diagnosis = [](const std::string& method, const auto& request) {
    return RawRequest("DiagnosisService/" + method, request.SerializeAsString());
  };
  return {{"BatchGetProficiency", diagnosis("BatchGetProficiency", batch)},
          {"Diagnose", diagnosis("Diagnose", diagnose)},
          {"Diagnose, wide", diagnosis("Diagnose", wide)},
          {"ExplainProficiency", diagnosis("ExplainProficiency", explain)},
          {"GetGroupSummary", {"GroupService/GetGroupSummary", summary.SerializeAsString()}},
          {"GetProficiencyHistory", diagnosis("GetProficiencyHistory", history)},
          {"PredictScores", diagnosis("PredictScores", predict)},
          {"SelectNextExercises", diagnosis("SelectNextExercises", select)},
          {"SelectNextExercises, learn", diagnosis("SelectNextExercises", learn)},
          {"SuggestExercisesToLabel",
           {"ExerciseService/SuggestExercisesToLabel", suggest.SerializeAsString()}}};
}

}  // namespace cogd
