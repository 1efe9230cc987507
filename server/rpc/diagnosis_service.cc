#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "cogd/v1/diagnosis.grpc.pb.h"
#include "model/diagnosis.h"
#include "model/predictor.h"
#include "server/rpc/exercise_basis.h"
#include "server/rpc/handlers.h"
#include "server/rpc/page.h"
#include "storage/models.h"
#include "storage/responses.h"
#include "storage/snapshots.h"

namespace cogd {
namespace {

// Students times concepts. A page stays under the 4 MB that clients accept by default.
constexpr int kMaxPageEntries = 10'000;
constexpr int kMaxBatchEntries = 100'000;

int StudentsWithin(int entries, int concept_count) {
  return std::min(kMaxBatchIds, entries / std::max(concept_count, 1));
}

// The students' attempts and the model to read them with.
struct Evidence {
  storage::LiveAttempts attempts;
  std::shared_ptr<const CourseView> view;
  const Model* model;
};

absl::StatusOr<Evidence> Gather(const Backend& backend, std::string_view course_id,
                                const std::vector<std::string>& student_ids) {
  ABSL_RETURN_IF_ERROR(CheckId("course_id", course_id));
  ABSL_ASSIGN_OR_RETURN(storage::LiveAttempts attempts,
                        storage::ReadAttempts(*backend.database, course_id, student_ids));
  ABSL_ASSIGN_OR_RETURN(const auto view, backend.models->Get(attempts.course));
  if (!view->model) return NoModelError(attempts.course);
  return Evidence{std::move(attempts), view, &*view->model};
}

v1::ConceptProficiency ToProto(const std::string& concept_id, const Proficiency& proficiency) {
  v1::ConceptProficiency message;
  message.set_concept_id(concept_id);
  message.set_proficiency(proficiency.expected);
  message.set_lower(proficiency.lower);
  message.set_upper(proficiency.upper);
  message.set_mastery_probability(proficiency.mastery_probability);
  message.set_answers(proficiency.answers);
  return message;
}

template <typename Reply>
void AddDiagnoses(Evidence evidence, const std::vector<std::string>& student_ids, Reply& reply) {
  const Model& model = *evidence.model;
  const storage::Course& course = evidence.attempts.course;
  for (size_t i = 0; i < student_ids.size(); ++i) {
    std::vector<Attempt>& attempts = evidence.attempts.by_student[i];
    KeepFirstAttempts(attempts, &Attempt::exercise_id);
    v1::StudentProficiency& student = *reply.add_students();
    student.set_student_id(student_ids[i]);
    student.set_unknown_student(attempts.empty());
    student.set_untrained_answers(
        static_cast<int>(std::ranges::count_if(attempts, [&](const Attempt& each) {
          return model.FindExercise(each.exercise_id).response_count == 0;
        })));
    const std::vector<Proficiency> diagnosis =
        Diagnose(model, Observe(model, std::move(attempts)), course.settings.mastery_threshold);
    for (int node = 0; node < model.tree.node_count(); ++node) {
      *student.add_concepts() = ToProto(model.tree.concepts()[node].id, diagnosis[node]);
    }
  }
  reply.set_model_version(evidence.view->model_version);
  reply.set_watermark(course.watermark);
}

absl::Status Handle(const Backend& backend, const v1::BatchGetProficiencyRequest& request,
                    v1::BatchGetProficiencyResponse& reply) {
  ABSL_RETURN_IF_ERROR(CheckIds("student_ids", request.student_ids()));
  const std::vector<std::string> ids(request.student_ids().begin(), request.student_ids().end());
  ABSL_ASSIGN_OR_RETURN(Evidence evidence, Gather(backend, request.course_id(), ids));
  ABSL_RETURN_IF_ERROR(
      CheckCount("student_ids", std::ssize(ids),
                 StudentsWithin(kMaxBatchEntries, evidence.model->tree.node_count())));
  AddDiagnoses(std::move(evidence), ids, reply);
  return absl::OkStatus();
}

absl::Status Handle(const Backend& backend, const v1::ListProficiencyRequest& request,
                    v1::ListProficiencyResponse& reply) {
  ABSL_ASSIGN_OR_RETURN(const storage::Course course, backend.FindCourse(request.course_id()));
  ABSL_ASSIGN_OR_RETURN(const auto view, backend.models->Get(course));
  ABSL_ASSIGN_OR_RETURN(
      const Page page,
      Page::Of(request, StudentsWithin(kMaxPageEntries, view->catalog.tree.node_count())));
  ABSL_ASSIGN_OR_RETURN(
      std::vector<std::string> ids,
      storage::ListStudents(*backend.database, course.key, page.after().id, page.fetch_limit()));
  reply.set_next_page_token(
      page.Cut(ids, [](const std::string& last) { return Cursor{.id = last}; }));
  ABSL_ASSIGN_OR_RETURN(Evidence evidence, Gather(backend, course.id, ids));
  AddDiagnoses(std::move(evidence), ids, reply);
  return absl::OkStatus();
}

absl::Status Handle(const Backend& backend, const v1::ListProficiencySnapshotsRequest& request,
                    v1::ListProficiencySnapshotsResponse& reply) {
  storage::Database& database = *backend.database;
  storage::SnapshotKey filter{request.model_version(), request.student_id()};
  if (!filter.student_id.empty()) {
    ABSL_RETURN_IF_ERROR(CheckId("student_id", filter.student_id));
  }
  ABSL_ASSIGN_OR_RETURN(const storage::Course course, backend.FindCourse(request.course_id()));
  if (course.active_model_version == 0) return NoModelError(course);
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
    *message.mutable_create_time() = cogd::ToProto(snapshot.created_at);
    for (size_t node = 0; node < snapshot.concept_ids.size(); ++node) {
      *message.add_concepts() = ToProto(snapshot.concept_ids[node], snapshot.proficiencies[node]);
    }
  }
  return absl::OkStatus();
}

absl::Status Handle(const Backend& backend, const v1::PredictScoresRequest& request,
                    v1::PredictScoresResponse& reply) {
  ABSL_RETURN_IF_ERROR(CheckCount("pairs", request.pairs_size(), kMaxBatchRows));
  IdIndex students;
  std::vector<std::vector<v1::Prediction*>> predictions_by_student;
  for (int i = 0; i < request.pairs_size(); ++i) {
    const v1::StudentExercisePair& pair = request.pairs(i);
    ABSL_RETURN_IF_ERROR(At("pairs", i, CheckId("student_id", pair.student_id())));
    ABSL_RETURN_IF_ERROR(At("pairs", i, CheckId("exercise_id", pair.exercise_id())));
    v1::Prediction* prediction = reply.add_predictions();
    prediction->set_student_id(pair.student_id());
    prediction->set_exercise_id(pair.exercise_id());
    const int student = students.Add(pair.student_id());
    predictions_by_student.resize(students.size());
    predictions_by_student[student].push_back(prediction);
  }

  ABSL_ASSIGN_OR_RETURN(Evidence evidence, Gather(backend, request.course_id(), students.ids()));
  const Model& model = *evidence.model;
  for (int student = 0; student < students.size(); ++student) {
    const std::vector<Observation> observations =
        Observe(model, std::move(evidence.attempts.by_student[student]));
    const Predictor predictor(model, observations);
    for (v1::Prediction* prediction : predictions_by_student[student]) {
      const Exercise& exercise = model.FindExercise(prediction->exercise_id());
      prediction->set_predicted_score(predictor.ExpectedScore(exercise.curve));
      prediction->set_unknown_student(observations.empty());
      prediction->set_exercise_basis(BasisOf(exercise));
    }
  }
  reply.set_model_version(evidence.view->model_version);
  reply.set_watermark(evidence.attempts.course.watermark);
  return absl::OkStatus();
}

class DiagnosisService final : public v1::DiagnosisService::Service {
 public:
  explicit DiagnosisService(Backend backend) : backend_(backend) {}

  COGD_UNARY_METHOD(BatchGetProficiency)
  COGD_UNARY_METHOD(ListProficiency)
  COGD_UNARY_METHOD(ListProficiencySnapshots)
  COGD_UNARY_METHOD(PredictScores)

 private:
  Backend backend_;
};

}  // namespace

std::unique_ptr<grpc::Service> MakeDiagnosisService(Backend backend) {
  return std::make_unique<DiagnosisService>(backend);
}

}  // namespace cogd
