#include <algorithm>
#include <numeric>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <absl/status/status_macros.h>
#include <absl/strings/str_cat.h>
#include <absl/time/clock.h>

#include "cli/client/group_calls.h"
#include "cli/commands/commands.h"
#include "cli/output/progress_bar.h"
#include "cli/report/bank_sample.h"
#include "cli/report/cohort.h"
#include "cli/report/page.h"
#include "cogd/v1/course.grpc.pb.h"
#include "cogd/v1/diagnosis.grpc.pb.h"
#include "cogd/v1/exam.grpc.pb.h"
#include "cogd/v1/exercise.grpc.pb.h"
#include "cogd/v1/feed.grpc.pb.h"
#include "cogd/v1/student.grpc.pb.h"
#include "cogd/v1/training.grpc.pb.h"
#include "validation/checks.h"

namespace cogd {
namespace {

using google::protobuf::util::TimeUtil;
using Diagnosis = v1::DiagnosisService::Stub;

constexpr int kReportedPicks = 3;

absl::Status AddToCohort(const v1::StudentProficiency& student, const ConceptTree& tree,
                         Cohort& cohort) {
  const auto id_of = [](const auto& entry) -> const std::string& { return entry.concept_id(); };
  if (!std::ranges::equal(student.concepts(), tree.concepts(), {}, id_of, &Concept::id)) {
    return absl::AbortedError("the course's concepts changed meanwhile; ask for the report again");
  }
  std::vector<Proficiency> diagnosis;
  std::vector<bool> is_mastered;
  for (const v1::ConceptProficiency& entry : student.concepts()) {
    diagnosis.push_back({.expected = entry.proficiency(), .answers = entry.answers()});
    is_mastered.push_back(entry.state() == v1::CONCEPT_STATE_MASTERED);
  }
  if (!student.unknown_student()) cohort.Add(student.student_id(), diagnosis, is_mastered);
  return absl::OkStatus();
}

AsOf LastAnswerOf(const v1::GetGroupSummaryResponse& summary) {
  AsOf last;
  for (const v1::GroupStudent& student : summary.students()) {
    if (!student.has_last_answer_time()) continue;
    last = std::max(last, AsOf(TimeUtil::TimestampToMicroseconds(student.last_answer_time())));
  }
  return last;
}

void AddToTrend(const v1::GetGroupSummaryResponse& summary, int64_t time,
                report::v1::GroupReport& report) {
  std::vector<double> values;
  for (const v1::GroupStudent& student : summary.students()) {
    if (student.answer_count() > 0) values.push_back(student.proficiency());
  }
  if (values.empty()) return;
  std::ranges::sort(values);
  const size_t tail = values.size() / 20;
  report::v1::GroupReport::Point& point = *report.add_trend();
  SetTime(time, *point.mutable_time());
  point.set_mean(std::reduce(values.begin(), values.end()) / static_cast<double>(values.size()));
  point.set_lower(values[tail]);
  point.set_upper(values[values.size() - 1 - tail]);
}

// The weakest of the answered leaves, and those that are mastered only if there are too few others.
std::vector<std::string> ConceptsToDetail(const v1::StudentProficiency& student,
                                          const ConceptTree& tree) {
  constexpr size_t kMaxDetails = 6;
  std::vector<v1::ConceptProficiency> entries;
  std::ranges::copy_if(student.concepts(), std::back_inserter(entries), [&](const auto& entry) {
    return entry.answers() > 0 && tree.FindLeaf(entry.concept_id());
  });
  std::ranges::stable_sort(entries, {}, [](const auto& entry) {
    return std::pair(entry.state() == v1::CONCEPT_STATE_MASTERED, entry.proficiency());
  });
  entries.resize(std::min(entries.size(), kMaxDetails));
  std::vector<std::string> ids(entries.size());
  std::ranges::transform(entries, ids.begin(),
                         [](const auto& entry) { return entry.concept_id(); });
  return ids;
}

// Fetches what a report shows.
class Reporter {
 public:
  Reporter(const Client& client, v1::Course course, ConceptTree tree)
      : client_(&client),
        course_(std::move(course)),
        tree_(std::move(tree)),
        report_(NewReport(id(), tree_, course_.settings().mastery_threshold())) {}

  absl::StatusOr<report::v1::Report> Fetch(const ReportChoice& choice) && {
    if (!choice.student_id.empty()) {
      ABSL_RETURN_IF_ERROR(OnStudent(choice.student_id));
    } else {
      ABSL_RETURN_IF_ERROR(choice.group_id.empty() ? OnCourse() : OnGroup(choice));
    }
    for (auto next = mentioned_.begin(); next != mentioned_.end();) {
      const auto first =
          std::exchange(next, std::ranges::next(next, kMaxBatchIds, mentioned_.end()));
      v1::BatchGetStudentNamesRequest request;
      request.mutable_student_ids()->Assign(first, next);
      ABSL_ASSIGN_OR_RETURN(const auto reply,
                            Ask(&v1::StudentService::Stub::BatchGetStudentNames, request));
      report_.mutable_names()->MergeFrom(reply.names());
    }
    return std::move(report_);
  }

 private:
  const std::string& id() const { return course_.course_id(); }

  template <typename Stub, typename Request, typename Reply>
  absl::StatusOr<Reply> Ask(UnaryMethod<Stub, Request, Reply> method, Request request = {}) const {
    request.set_course_id(id());
    return client_->Call(method, request);
  }

  // About the report's student, as of its time.
  template <typename Request, typename Reply>
  absl::StatusOr<Reply> About(UnaryMethod<Diagnosis, Request, Reply> method,
                              Request request = {}) const {
    request.set_student_id(*mentioned_.begin());
    if constexpr (requires { request.as_of_time(); }) {
      *request.mutable_as_of_time() = report_.as_of_time();
    } else {
      *request.mutable_end_time() = report_.as_of_time();
    }
    return Ask(method, request);
  }

  absl::Status OnCourse() {
    report::v1::CourseReport& report = *report_.mutable_course();
    v1::GetModelResponse trained;
    if (course_.active_model_version() != 0) {
      ABSL_ASSIGN_OR_RETURN(*report.mutable_record(),
                            Ask(&v1::TrainingService::Stub::GetTrainingRecord));
      ABSL_ASSIGN_OR_RETURN(trained, Ask(&v1::TrainingService::Stub::GetModel));
    }
    *report.mutable_notices() = trained.model().notices();
    ABSL_ASSIGN_OR_RETURN(*report.mutable_coverage(), Ask(&v1::ExerciseService::Stub::GetCoverage));
    ABSL_RETURN_IF_ERROR(FetchExam(report));
    return FetchCohort("", trained.model().student_count(), *report.mutable_cohort());
  }

  absl::Status FetchExam(report::v1::CourseReport& report) const {
    using Exams = v1::ExamService::Stub;
    v1::ListExposuresRequest most_used;
    most_used.set_page_size(kMaxReportedRows);
    ABSL_ASSIGN_OR_RETURN(*report.mutable_exposures(), Ask(&Exams::ListExposures, most_used));
    ABSL_RETURN_IF_ERROR(
        client_->ForEachPage(&v1::ExerciseService::Stub::ListExercises, id(),
                             [&](const auto& page) { AddToBankSample(page, report); }));
    if (report.bank().empty()) return absl::OkStatus();
    ABSL_ASSIGN_OR_RETURN(*report.mutable_precision(), Ask(&Exams::GetPrecision));
    if (course_.active_model_version() == 0) return absl::OkStatus();
    v1::ListOptionsRequest request;
    request.set_flagged_only(true);
    request.set_page_size(kMaxReportedRows);
    ABSL_ASSIGN_OR_RETURN(const auto suspects, Ask(&Exams::ListOptions, request));
    *report.mutable_suspects() = suspects.exercises();
    return absl::OkStatus();
  }

  absl::Status OnGroup(const ReportChoice& choice) {
    constexpr int64_t kDefaultSpan = int64_t{30} * 86'400 * 1'000'000;
    constexpr int kTrendSteps = 8;
    const auto fetch = [&](AsOf since, AsOf at) {
      return FetchGroupSummary(*client_, id(), choice.group_id, since, at);
    };
    report::v1::GroupReport& report = *report_.mutable_group();
    v1::GetGroupSummaryResponse& summary = *report.mutable_summary();
    ABSL_ASSIGN_OR_RETURN(summary, fetch(choice.since, choice.at));
    if (choice.at) SetTime(*choice.at, *report_.mutable_as_of_time());
    if (const AsOf last = LastAnswerOf(summary)) {
      const int64_t end = choice.at.value_or(std::max(*last, choice.since.value_or(*last)));
      const int64_t start = choice.since.value_or(end - kDefaultSpan);
      SetTime(start, *report.mutable_start_time());
      ABSL_ASSIGN_OR_RETURN(summary, fetch(start, choice.at));
      for (int step = 0; step <= kTrendSteps && start < end; ++step) {
        const int64_t time = end - (end - start) / kTrendSteps * (kTrendSteps - step);
        ABSL_ASSIGN_OR_RETURN(const auto then, fetch({}, time));
        AddToTrend(then, time, report);
      }
    }
    for (const v1::GroupStudent& each : summary.students()) mentioned_.insert(each.student_id());
    v1::ListDueReviewsRequest due;
    due.set_group_id(choice.group_id);
    due.set_page_size(kMaxReportedRows);
    if (choice.at) *due.mutable_due_time() = report_.as_of_time();
    ABSL_ASSIGN_OR_RETURN(*report.mutable_reviews(),
                          Ask(&v1::FeedService::Stub::ListDueReviews, due));
    return FetchCohort(choice.group_id, summary.group().student_count(), *report.mutable_cohort());
  }

  absl::Status OnStudent(const std::string& student_id) {
    ABSL_RETURN_IF_ERROR(CheckId("--student", student_id));
    mentioned_ = {student_id};
    SetTime(absl::ToUnixMicros(absl::Now()), *report_.mutable_as_of_time());
    report::v1::StudentReport& report = *report_.mutable_student();
    ABSL_ASSIGN_OR_RETURN(const auto diagnosed, About(&Diagnosis::Diagnose));
    *report.mutable_student() = diagnosed.student();
    if (report.student().unknown_student()) {
      return absl::NotFoundError(absl::StrCat("student \"", student_id, "\" has no responses"));
    }
    ABSL_ASSIGN_OR_RETURN(*report.mutable_mastered(), About(&Diagnosis::GetMasteredConcepts));
    ABSL_ASSIGN_OR_RETURN(*report.mutable_review(), Pick(v1::GOAL_REVIEW, ""));
    std::set<std::string> exercise_ids;
    const auto mention = [&](const auto& entries) {
      for (const auto& each : entries) exercise_ids.insert(each.exercise_id());
    };
    mention(report.review().exercises());
    for (const std::string& concept_id : ConceptsToDetail(report.student(), tree_)) {
      report::v1::StudentReport::Detail& detail = *report.add_details();
      ABSL_RETURN_IF_ERROR(FetchDetail(concept_id, detail));
      mention(detail.explanation().answers());
      mention(detail.next().exercises());
    }
    v1::BatchGetExercisesRequest request;
    request.mutable_exercise_ids()->Assign(exercise_ids.begin(), exercise_ids.end());
    request.set_record_view(v1::RECORD_VIEW_BASIC);
    ABSL_ASSIGN_OR_RETURN(const auto found,
                          Ask(&v1::ExerciseService::Stub::BatchGetExercises, request));
    *report.mutable_exercises() = found.exercises();
    return absl::OkStatus();
  }

  absl::StatusOr<v1::SelectNextExercisesResponse> Pick(v1::Goal goal,
                                                       const std::string& concept_id) const {
    v1::SelectNextExercisesRequest request;
    request.set_goal(goal);
    request.set_count(kReportedPicks);
    if (!concept_id.empty()) request.add_concept_ids(concept_id);
    request.mutable_constraints()->set_new_exercise_share(0);
    return About(&Diagnosis::SelectNextExercises, request);
  }

  absl::Status FetchDetail(const std::string& concept_id,
                           report::v1::StudentReport::Detail& detail) const {
    constexpr int kPoints = 100;
    v1::GetProficiencyHistoryRequest history;
    history.set_max_points(kPoints);
    history.add_concept_ids(concept_id);
    ABSL_ASSIGN_OR_RETURN(*detail.mutable_history(),
                          About(&Diagnosis::GetProficiencyHistory, history));
    v1::ExplainProficiencyRequest why;
    why.set_concept_id(concept_id);
    ABSL_ASSIGN_OR_RETURN(*detail.mutable_explanation(),
                          About(&Diagnosis::ExplainProficiency, why));
    ABSL_ASSIGN_OR_RETURN(*detail.mutable_next(), Pick(v1::GOAL_LEARN, concept_id));
    return absl::OkStatus();
  }

  // The students of a group, or with an empty id, of the course.
  absl::Status FetchCohort(const std::string& group_id, int64_t expected_count,
                           report::v1::Cohort& message) {
    Cohort cohort(tree_);
    ProgressBar bar;
    absl::Status status;
    const auto add_students = [&](const v1::ListProficiencyResponse& page) {
      for (const auto& student : page.students())
        status.Update(AddToCohort(student, tree_, cohort));
      bar.Show("diagnosing",
               std::min(0.99, static_cast<double>(cohort.size()) /
                                  static_cast<double>(std::max<int64_t>(expected_count, 1))));
    };
    v1::ListProficiencyRequest request;
    request.set_course_id(id());
    request.set_group_id(group_id);
    if (report_.has_as_of_time()) *request.mutable_as_of_time() = report_.as_of_time();
    ABSL_RETURN_IF_ERROR(
        client_->ForEachPageOf(&Diagnosis::ListProficiency, request, add_students));
    ABSL_RETURN_IF_ERROR(status);
    bar.Show("diagnosed", 1);
    message = cohort.Describe();
    for (const auto& row : message.rows()) {
      if (!row.student().student_id().empty()) mentioned_.insert(row.student().student_id());
    }
    return absl::OkStatus();
  }

  const Client* client_;
  v1::Course course_;
  ConceptTree tree_;
  report::v1::Report report_;
  std::set<std::string> mentioned_;  // Students.
};

}  // namespace

absl::Status Report(const ClientOptions& options, const ReportChoice& choice) {
  const Client client(options.server);
  ABSL_ASSIGN_OR_RETURN(const auto found,
                        client.Get(&v1::CourseService::Stub::GetCourse, options.course_id));
  ABSL_ASSIGN_OR_RETURN(ConceptTree tree, client.FetchTree(options.course_id));
  ABSL_ASSIGN_OR_RETURN(const report::v1::Report report,
                        Reporter(client, found.course(), std::move(tree)).Fetch(choice));
  return WriteReport(choice.out_path, report);
}

}  // namespace cogd
