#include "cli/report/report.h"

#include <algorithm>
#include <string>
#include <vector>

#include <absl/status/status_macros.h>
#include <absl/strings/str_cat.h>

#include "cli/client/client.h"
#include "cli/commands/commands.h"
#include "cli/output/progress_bar.h"
#include "cogd/v1/course.grpc.pb.h"
#include "cogd/v1/diagnosis.grpc.pb.h"
#include "cogd/v1/exercise.grpc.pb.h"
#include "cogd/v1/training.grpc.pb.h"
#include "validation/checks.h"

namespace cogd {
namespace {

absl::Status ChangedError() {
  return absl::AbortedError("the course's concepts changed meanwhile; ask for the report again");
}

std::vector<Proficiency> FromProto(
    const google::protobuf::RepeatedPtrField<v1::ConceptProficiency>& entries) {
  std::vector<Proficiency> diagnosis;
  for (const v1::ConceptProficiency& entry : entries) {
    diagnosis.push_back({entry.proficiency(), entry.lower(), entry.upper(),
                         entry.mastery_probability(), entry.answers()});
  }
  return diagnosis;
}

// The result is empty if the student was diagnosed under another tree.
std::vector<Proficiency> ToDiagnosis(const v1::StudentProficiency& student,
                                     const ConceptTree& tree) {
  if (!std::ranges::equal(student.concepts(), tree.concepts(), {},
                          &v1::ConceptProficiency::concept_id, &Concept::id)) {
    return {};
  }
  return FromProto(student.concepts());
}

Coverage FromProto(const v1::Coverage& message) {
  return {message.labelled_exercise_count(),
          message.inferred_exercise_count(),
          message.unsure_exercise_count(),
          message.answer_count(),
          message.anchored(),
          message.estimated_hit_rate(),
          message.estimated_hit_rate_lower(),
          message.estimated_hit_rate_upper()};
}

absl::Status FetchHistory(const Client& client, const std::string& course_id,
                          const std::string& student_id, ReportContent& content) {
  using google::protobuf::util::TimeUtil;
  constexpr int kPoints = 100;
  ReportHistory& history = content.history;
  history.nodes = NodesToTrace(content.tree, content.student);
  if (history.nodes.empty()) return absl::OkStatus();
  ABSL_ASSIGN_OR_RETURN(const auto described,
                        client.Get(&v1::CourseService::Stub::GetCourse, course_id));
  history.mastery_threshold = described.course().settings().mastery_threshold();
  v1::GetProficiencyHistoryRequest request;
  request.set_course_id(course_id);
  request.set_student_id(student_id);
  request.set_max_points(kPoints);
  for (const int node : history.nodes) request.add_concept_ids(content.tree.concepts()[node].id);
  ABSL_ASSIGN_OR_RETURN(const auto reply,
                        client.Call(&v1::DiagnosisService::Stub::GetProficiencyHistory, request));
  for (const v1::HistoryPoint& point : reply.points()) {
    AsOf time;
    if (point.has_as_of_time()) time = TimeUtil::TimestampToMicroseconds(point.as_of_time());
    history.points.push_back({point.response_count(), time, FromProto(point.concepts())});
  }
  return absl::OkStatus();
}

absl::Status FetchStudent(const Client& client, const std::string& course_id,
                          const std::string& student_id, ReportContent& content) {
  ABSL_RETURN_IF_ERROR(CheckId("--student", student_id));
  v1::BatchGetProficiencyRequest request;
  request.set_course_id(course_id);
  request.add_student_ids(student_id);
  ABSL_ASSIGN_OR_RETURN(const auto reply,
                        client.Call(&v1::DiagnosisService::Stub::BatchGetProficiency, request));
  if (reply.students(0).unknown_student()) {
    return absl::NotFoundError(absl::StrCat("student \"", student_id, "\" has no responses"));
  }
  content.student = ToDiagnosis(reply.students(0), content.tree);
  if (content.student.empty()) return ChangedError();
  return FetchHistory(client, course_id, student_id, content);
}

absl::Status FetchClass(const Client& client, const std::string& course_id,
                        ReportContent& content) {
  ABSL_ASSIGN_OR_RETURN(const auto trained,
                        client.Get(&v1::TrainingService::Stub::GetModel, course_id));
  const auto expected = static_cast<double>(trained.model().student_count());
  ProgressBar bar;
  absl::Status status;
  const auto add_students = [&](const v1::ListProficiencyResponse& page) {
    for (const v1::StudentProficiency& student : page.students()) {
      const std::vector<Proficiency> diagnosis = ToDiagnosis(student, content.tree);
      if (diagnosis.empty()) status = ChangedError();
      if (status.ok()) content.students.Add(student.student_id(), diagnosis);
    }
    bar.Show("diagnosing", std::min(0.99, static_cast<double>(content.students.size()) / expected));
  };
  ABSL_RETURN_IF_ERROR(
      client.ForEachPage(&v1::DiagnosisService::Stub::ListProficiency, course_id, add_students));
  if (status.ok()) bar.Show("diagnosed", 1);
  return status;
}

}  // namespace

absl::Status Report(const ClientOptions& options, const std::string& student_id,
                    const std::string& out_path) {
  const Client client(options.server);
  const std::string& course_id = options.course_id;
  ABSL_ASSIGN_OR_RETURN(const auto record,
                        client.Get(&v1::TrainingService::Stub::GetTrainingRecord, course_id));
  ABSL_ASSIGN_OR_RETURN(const ConceptTree tree, client.FetchTree(course_id));
  ABSL_ASSIGN_OR_RETURN(const auto coverage,
                        client.Get(&v1::ExerciseService::Stub::GetCoverage, course_id));
  if (coverage.concepts_size() != tree.leaf_count()) return ChangedError();

  ReportContent content{
      .title = student_id.empty() ? course_id : absl::StrCat(student_id, " in ", course_id),
      .tree = tree,
      .students = ClassSummary(tree),
      .coverage = {.whole = FromProto(coverage.course())},
      .record = {.losses = {record.losses().begin(), record.losses().end()}}};
  for (const v1::Coverage& leaf : coverage.concepts()) {
    content.coverage.by_leaf.push_back(FromProto(leaf));
  }
  for (int place = 0; place < record.calibration_size(); ++place) {
    const v1::CalibrationBin& bin = record.calibration(place);
    content.record.bins.at(place) = {bin.answer_count(), bin.predicted_score(),
                                     bin.observed_score()};
  }
  ABSL_RETURN_IF_ERROR(student_id.empty() ? FetchClass(client, course_id, content)
                                          : FetchStudent(client, course_id, student_id, content));
  return WriteReport(out_path, content);
}

}  // namespace cogd
