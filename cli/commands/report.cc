#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include <absl/status/status_macros.h>
#include <absl/strings/str_cat.h>

#include "cli/client/group_calls.h"
#include "cli/commands/commands.h"
#include "cli/output/progress_bar.h"
#include "cli/report/course_report.h"
#include "cli/report/group_report.h"
#include "cli/report/html.h"
#include "cli/report/sections.h"
#include "cli/report/student_report.h"
#include "cogd/v1/course.grpc.pb.h"
#include "cogd/v1/diagnosis.grpc.pb.h"
#include "cogd/v1/exam.grpc.pb.h"
#include "cogd/v1/exercise.grpc.pb.h"
#include "cogd/v1/training.grpc.pb.h"
#include "validation/checks.h"

namespace cogd {
namespace {

using google::protobuf::util::TimeUtil;
using Diagnosis = v1::DiagnosisService::Stub;

absl::Status ChangedError() {
  return absl::AbortedError("the course's concepts changed meanwhile; ask for the report again");
}

template <typename Entries>
absl::Status CheckTree(const Entries& entries, const ConceptTree& tree) {
  const auto id_of = [](const auto& entry) -> const std::string& { return entry.concept_id(); };
  const bool is_same = std::ranges::equal(entries, tree.concepts(), {}, id_of, &Concept::id);
  return is_same ? absl::OkStatus() : ChangedError();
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

std::vector<bool> MasteredAmong(const v1::StudentProficiency& student) {
  std::vector<bool> by_node;
  for (const v1::ConceptProficiency& entry : student.concepts()) {
    by_node.push_back(entry.state() == v1::CONCEPT_STATE_MASTERED);
  }
  return by_node;
}

AsOf LastAnswerOf(const v1::GetGroupSummaryResponse& summary) {
  AsOf last;
  for (const v1::GroupStudent& student : summary.students()) {
    if (!student.has_last_answer_time()) continue;
    last = std::max(last, AsOf(TimeUtil::TimestampToMicroseconds(student.last_answer_time())));
  }
  return last;
}

// Fetches what a report shows, and returns its HTML.
class Reporter {
 public:
  Reporter(const Client& client, v1::Course course, ConceptTree tree)
      : client_(&client), course_(std::move(course)), tree_(std::move(tree)) {}

  absl::StatusOr<std::string> OnCourse() const {
    v1::GetTrainingRecordResponse record;
    v1::GetModelResponse trained;
    if (course_.active_model_version() != 0) {
      ABSL_ASSIGN_OR_RETURN(record,
                            client_->Get(&v1::TrainingService::Stub::GetTrainingRecord, id()));
      ABSL_ASSIGN_OR_RETURN(trained, client_->Get(&v1::TrainingService::Stub::GetModel, id()));
    }
    ABSL_ASSIGN_OR_RETURN(const auto coverage,
                          client_->Get(&v1::ExerciseService::Stub::GetCoverage, id()));
    if (coverage.concepts_size() != tree_.leaf_count()) return ChangedError();
    CourseReport report{
        .title = id(),
        .tree = tree_,
        .students = ClassSummary(tree_),
        .coverage = {.whole = FromProto(coverage.course())},
        .record = {.losses = {record.losses().begin(), record.losses().end()}},
        .notices = {trained.model().notices().begin(), trained.model().notices().end()}};
    for (const v1::Coverage& leaf : coverage.concepts()) {
      report.coverage.by_leaf.push_back(FromProto(leaf));
    }
    for (int place = 0; place < record.calibration_size(); ++place) {
      const v1::CalibrationBin& bin = record.calibration(place);
      report.record.bins.at(place) = {bin.answer_count(), bin.predicted_score(),
                                      bin.observed_score()};
    }
    ABSL_RETURN_IF_ERROR(FetchExam(report.exam));
    ABSL_RETURN_IF_ERROR(FetchStudents("", {}, trained.model().student_count(), report.students));
    return ToHtml(report);
  }

  absl::StatusOr<std::string> OnGroup(const ReportChoice& choice) const {
    constexpr int64_t kDefaultSpan = int64_t{30} * 86'400 * 1'000'000;
    const auto fetch = [&](AsOf since, AsOf at) {
      return FetchGroupSummary(*client_, id(), choice.group_id, since, at);
    };
    GroupReport report{
        .tree = tree_, .mastery_threshold = threshold(), .students = ClassSummary(tree_)};
    ABSL_ASSIGN_OR_RETURN(report.summary, fetch(choice.since, choice.at));
    report.start = choice.since;
    report.end = choice.at;
    if (const AsOf last = LastAnswerOf(report.summary)) {
      const int64_t end = choice.at.value_or(std::max(*last, choice.since.value_or(*last)));
      const int64_t start = choice.since.value_or(end - kDefaultSpan);
      report.start = start;
      report.end = end;
      ABSL_ASSIGN_OR_RETURN(report.summary, fetch(start, choice.at));
      constexpr int kTrendSteps = 8;
      for (int step = 0; step <= kTrendSteps && start < end; ++step) {
        const int64_t time = end - (end - start) / kTrendSteps * (kTrendSteps - step);
        ABSL_ASSIGN_OR_RETURN(const auto then, fetch({}, time));
        report.trend.push_back({step, time, {OverallOf(then)}});
      }
    }
    ABSL_RETURN_IF_ERROR(CheckTree(report.summary.concepts(), tree_));
    const v1::Group& group = report.summary.group();
    report.title =
        absl::StrCat(group.name().empty() ? group.group_id() : group.name(), " in ", id());
    ABSL_RETURN_IF_ERROR(
        FetchStudents(choice.group_id, choice.at, group.student_count(), report.students));
    return ToHtml(report);
  }

  absl::StatusOr<std::string> OnStudent(const std::string& student_id) const {
    constexpr size_t kExplainedConcepts = 4;
    constexpr int kPicks = 9;
    ABSL_RETURN_IF_ERROR(CheckId("--student", student_id));
    StudentReport report{.title = absl::StrCat(student_id, " in ", id()),
                         .tree = tree_,
                         .mastery_threshold = threshold()};
    ABSL_ASSIGN_OR_RETURN(const auto diagnosed, About(student_id, &Diagnosis::Diagnose));
    report.student = diagnosed.student();
    if (report.student.unknown_student()) {
      return absl::NotFoundError(absl::StrCat("student \"", student_id, "\" has no responses"));
    }
    ABSL_RETURN_IF_ERROR(CheckTree(report.student.concepts(), tree_));
    const std::vector<Proficiency> diagnosis = ToDiagnosis(report.student.concepts());
    report.traced_nodes = NodesToTrace(tree_, diagnosis);
    ABSL_RETURN_IF_ERROR(FetchHistory(student_id, report));
    ABSL_ASSIGN_OR_RETURN(report.mastered, About(student_id, &Diagnosis::GetMasteredConcepts));
    v1::SelectNextExercisesRequest next;
    next.set_goal(v1::GOAL_LEARN);
    next.set_count(kPicks);
    next.mutable_constraints()->set_new_exercise_share(0);
    ABSL_ASSIGN_OR_RETURN(report.next, About(student_id, &Diagnosis::SelectNextExercises, next));
    const std::vector<bool> is_mastered = MasteredAmong(report.student);
    for (const int node : WeakestLeaves(tree_, diagnosis, diagnosis.size())) {
      if (is_mastered[node] || report.reasons.size() == kExplainedConcepts) continue;
      v1::ExplainProficiencyRequest why;
      why.set_concept_id(tree_.concepts()[node].id);
      why.set_count(kMaxExplainedAnswers);
      ABSL_ASSIGN_OR_RETURN(report.reasons.emplace_back(),
                            About(student_id, &Diagnosis::ExplainProficiency, why));
    }
    return ToHtml(report);
  }

 private:
  const std::string& id() const { return course_.course_id(); }
  double threshold() const { return course_.settings().mastery_threshold(); }

  template <typename Request, typename Reply>
  absl::StatusOr<Reply> About(const std::string& student_id,
                              UnaryMethod<Diagnosis, Request, Reply> method,
                              Request request = {}) const {
    request.set_course_id(id());
    request.set_student_id(student_id);
    return client_->Call(method, request);
  }

  absl::Status FetchExam(ExamEvidence& exam) const {
    using Exams = v1::ExamService::Stub;
    ABSL_ASSIGN_OR_RETURN(exam.exposures, client_->Get(&Exams::ListExposures, id()));
    ABSL_RETURN_IF_ERROR(client_->ForEachPage(&v1::ExerciseService::Stub::ListExercises, id(),
                                              [&](const auto& page) { exam.AddExercises(page); }));
    if (exam.exercises.empty()) return absl::OkStatus();
    ABSL_ASSIGN_OR_RETURN(exam.precision, client_->Get(&Exams::GetPrecision, id()));
    if (course_.active_model_version() == 0) return absl::OkStatus();
    v1::ListOptionsRequest request;
    request.set_course_id(id());
    request.set_flagged_only(true);
    ABSL_ASSIGN_OR_RETURN(exam.suspects, client_->Call(&Exams::ListOptions, request));
    return absl::OkStatus();
  }

  absl::Status FetchHistory(const std::string& student_id, StudentReport& report) const {
    constexpr int kPoints = 100;
    if (report.traced_nodes.empty()) return absl::OkStatus();
    v1::GetProficiencyHistoryRequest request;
    request.set_max_points(kPoints);
    for (const int node : report.traced_nodes) request.add_concept_ids(tree_.concepts()[node].id);
    ABSL_ASSIGN_OR_RETURN(const auto reply,
                          About(student_id, &Diagnosis::GetProficiencyHistory, request));
    for (const v1::HistoryPoint& point : reply.points()) {
      AsOf time;
      if (point.has_as_of_time()) time = TimeUtil::TimestampToMicroseconds(point.as_of_time());
      report.history.push_back({point.response_count(), time, ToDiagnosis(point.concepts())});
    }
    return absl::OkStatus();
  }

  // Those of a group, or with an empty id, of the course.
  absl::Status FetchStudents(const std::string& group_id, AsOf at, int64_t expected_count,
                             ClassSummary& students) const {
    ProgressBar bar;
    absl::Status status;
    const auto add_students = [&](const v1::ListProficiencyResponse& page) {
      for (const v1::StudentProficiency& student : page.students()) {
        status.Update(CheckTree(student.concepts(), tree_));
        if (!status.ok() || student.unknown_student()) continue;
        students.Add(student.student_id(), ToDiagnosis(student.concepts()), MasteredAmong(student));
      }
      bar.Show("diagnosing",
               std::min(0.99, static_cast<double>(students.size()) /
                                  static_cast<double>(std::max<int64_t>(expected_count, 1))));
    };
    v1::ListProficiencyRequest request;
    request.set_course_id(id());
    request.set_group_id(group_id);
    if (at) SetTime(*at, *request.mutable_as_of_time());
    ABSL_RETURN_IF_ERROR(
        client_->ForEachPageOf(&Diagnosis::ListProficiency, request, add_students));
    if (status.ok()) bar.Show("diagnosed", 1);
    return status;
  }

  const Client* client_;
  v1::Course course_;
  ConceptTree tree_;
};

}  // namespace

absl::Status Report(const ClientOptions& options, const ReportChoice& choice) {
  const Client client(options.server);
  ABSL_ASSIGN_OR_RETURN(const auto found,
                        client.Get(&v1::CourseService::Stub::GetCourse, options.course_id));
  ABSL_ASSIGN_OR_RETURN(ConceptTree tree, client.FetchTree(options.course_id));
  const Reporter reporter(client, found.course(), std::move(tree));
  const auto draw = [&] {
    if (!choice.student_id.empty()) return reporter.OnStudent(choice.student_id);
    return choice.group_id.empty() ? reporter.OnCourse() : reporter.OnGroup(choice);
  };
  ABSL_ASSIGN_OR_RETURN(const std::string page, draw());
  return html::Write(choice.out_path, page);
}

}  // namespace cogd
