#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "cogd/v1/exam.pb.h"
#include "messages/response_messages.h"
#include "messages/scale_messages.h"
#include "model/course/cancellation.h"
#include "model/course/merge_attempts.h"
#include "model/course/sorting.h"
#include "queries/exams.h"
#include "server/rpc/services/handlers.h"
#include "server/rpc/services/page.h"
#include "server/rpc/services/query_input.h"
#include "storage/courses/exposures.h"
#include "storage/courses/groups.h"
#include "storage/responses/responses.h"

namespace cogd {
namespace {

// A course, with a model that has a bank.
struct BankInput {
  storage::Course course;
  ModelCache::View view;

  const Model& model() const { return view->frozen_model(); }
  BankAnswers AnswersOf(std::span<const Response> attempts) const {
    return AnswersInBank(model(), attempts, view->trained->attempt_policy);
  }
  absl::StatusOr<ReportingScale> ReportingWith(const v1::ReportingScale& changes) const {
    absl::StatusOr<ReportingScale> reporting = WithChanges(course.settings.reporting, changes);
    ABSL_RETURN_IF_ERROR(At("reporting", reporting.status()));
    return reporting;
  }
};

absl::StatusOr<BankInput> ReadBank(Call& call, int64_t model_version = 0) {
  BankInput input;
  ABSL_ASSIGN_OR_RETURN(input.course, call.FindCourse());
  ABSL_ASSIGN_OR_RETURN(input.view, ViewWithModel(call, input.course, model_version));
  ABSL_RETURN_IF_ERROR(CheckHasBank(input.model()));
  return input;
}

absl::StatusOr<std::vector<std::string>> StudentsToScore(Call& call, int64_t course_key,
                                                         const v1::ListScoresRequest& request,
                                                         const Page& page) {
  if (request.student_ids().empty()) {
    return StudentsOnPage(call, course_key, request.group_id(), page);
  }
  if (!request.group_id().empty()) return BadField("group_id", "excludes student_ids");
  ABSL_RETURN_IF_ERROR(CheckIds("student_ids", request.student_ids()));
  std::vector<std::string> ids(request.student_ids().begin(), request.student_ids().end());
  SortWithoutRepeats(ids);
  return page.Fetch(ids);
}

absl::Status Handle(Call& call, const v1::ListScoresRequest& request,
                    v1::ListScoresResponse& reply) {
  ABSL_ASSIGN_OR_RETURN(const AsOf at, AsOfTime(request));
  ABSL_ASSIGN_OR_RETURN(const AsOf start, StartTime(request, at));
  ABSL_ASSIGN_OR_RETURN(const Page page, Page::Of(request));
  ABSL_ASSIGN_OR_RETURN(const BankInput input, ReadBank(call, request.model_version()));
  ABSL_ASSIGN_OR_RETURN(const ReportingScale reporting, input.ReportingWith(request.reporting()));
  ABSL_ASSIGN_OR_RETURN(std::vector<std::string> ids,
                        StudentsToScore(call, input.course.key, request, page));
  reply.set_next_page_token(
      page.Cut(ids, [](const std::string& last) { return Cursor{.id = last}; }));
  ABSL_ASSIGN_OR_RETURN(storage::LiveResponses read,
                        storage::ReadLiveResponses(call.database(), call.course_id(), ids));
  for (size_t student = 0; student < ids.size(); ++student) {
    std::vector<Response>& attempts = read.by_student[student];
    KeepUntil(attempts, at);
    std::erase_if(attempts,
                  [&](const Response& each) { return start > int64_t{each.time.unix_micros}; });
    v1::StudentScore& message = *reply.add_students();
    message.set_student_id(ids[student]);
    *message.mutable_score() =
        DescribeScore(ScoreOverall(input.model(), input.AnswersOf(attempts), reporting), reporting);
  }
  reply.set_model_version(input.view->model_version);
  reply.set_watermark(read.course.watermark);
  return absl::OkStatus();
}

absl::Status Handle(Call& call, const v1::ScoreAnswersRequest& request,
                    v1::ScoreAnswersResponse& reply) {
  ABSL_ASSIGN_OR_RETURN(const BankInput input, ReadBank(call, request.model_version()));
  ABSL_ASSIGN_OR_RETURN(const ReportingScale reporting, input.ReportingWith(request.reporting()));
  ABSL_ASSIGN_OR_RETURN(const SentAnswers sent, ReadAnswers(call, "", request.answers(), {}));
  const BankAnswers answers =
      input.AnswersOf(MergeAttempts({}, sent.attempts, AttemptPolicy::kAll));
  *reply.mutable_score() =
      DescribeScore(ScoreOverall(input.model(), answers, reporting), reporting);
  reply.set_model_version(input.view->model_version);
  return absl::OkStatus();
}

absl::Status Handle(Call& call, const v1::GetPrecisionRequest& /*request*/,
                    v1::GetPrecisionResponse& reply) {
  ABSL_ASSIGN_OR_RETURN(const BankInput input, ReadBank(call));
  DescribePrecision(input.model(), reply);
  reply.set_model_version(input.view->model_version);
  return absl::OkStatus();
}

absl::Status Handle(Call& call, const v1::ListOptionsRequest& request,
                    v1::ListOptionsResponse& reply) {
  ABSL_ASSIGN_OR_RETURN(const Page page, Page::Of(request));
  ABSL_ASSIGN_OR_RETURN(const auto trained, ReadTrainedView(call));
  const Model& model = trained->frozen_model();
  std::vector<int> exercises = ExercisesWithOptions(model, request.flagged_only());
  if (const std::string& id = request.exercise_id(); !id.empty()) {
    std::erase_if(exercises, [&](int each) { return model.exercise_ids.ids()[each] != id; });
  }
  const int64_t passed = std::clamp<int64_t>(page.after().number, 0, std::ssize(exercises));
  exercises.erase(exercises.begin(), exercises.begin() + passed);
  reply.set_next_page_token(
      page.Cut(exercises, [&](int) { return Cursor{passed + std::ssize(exercises)}; }));
  for (const int exercise : exercises) *reply.add_exercises() = DescribeOptions(model, exercise);
  reply.set_model_version(trained->model_version);
  return absl::OkStatus();
}

absl::StatusOr<NamedGroup> ReadNamedGroup(Call& call, int64_t course_key, std::string_view field,
                                          const std::string& id) {
  ABSL_RETURN_IF_ERROR(CheckId(field, id));
  ABSL_ASSIGN_OR_RETURN(storage::Roster roster,
                        storage::ReadRoster(call.database(), course_key, id));
  return NamedGroup{id, std::move(roster.student_ids)};
}

absl::Status AddScoresOf(Call& call, const BankInput& input, const NamedGroup& group,
                         SparseRows& scores) {
  const std::vector<std::string>& ids = group.student_ids;
  for (auto first = ids.begin(); first != ids.end();) {
    const auto end = std::ranges::next(first, kMaxBatchIds, ids.end());
    ABSL_ASSIGN_OR_RETURN(const storage::LiveResponses read,
                          storage::ReadLiveResponses(call.database(), call.course_id(),
                                                     {std::exchange(first, end), end}));
    for (const std::vector<Response>& attempts : read.by_student) {
      ThrowIfCancelled();
      scores.AddRow(input.AnswersOf(attempts).scores);
    }
  }
  return absl::OkStatus();
}

absl::Status Handle(Call& call, const v1::MeasureBiasRequest& request,
                    v1::MeasureBiasResponse& reply) {
  ABSL_ASSIGN_OR_RETURN(const BankInput input, ReadBank(call));
  const int64_t key = input.course.key;
  ABSL_ASSIGN_OR_RETURN(const NamedGroup reference, ReadNamedGroup(call, key, "reference_group_id",
                                                                   request.reference_group_id()));
  ABSL_ASSIGN_OR_RETURN(const NamedGroup focal,
                        ReadNamedGroup(call, key, "focal_group_id", request.focal_group_id()));
  ABSL_RETURN_IF_ERROR(CheckComparable(reference, focal));
  SparseRows scores;
  ABSL_RETURN_IF_ERROR(AddScoresOf(call, input, reference, scores));
  ABSL_RETURN_IF_ERROR(AddScoresOf(call, input, focal, scores));
  DescribeBias(input.model(), reference, focal, scores, reply);
  reply.set_model_version(input.view->model_version);
  reply.set_watermark(input.course.watermark);
  return absl::OkStatus();
}

absl::Status Handle(Call& call, const v1::ListExposuresRequest& request,
                    v1::ListExposuresResponse& reply) {
  ABSL_ASSIGN_OR_RETURN(const Page page, Page::Of(request));
  ABSL_ASSIGN_OR_RETURN(const storage::Course course, call.FindCourse());
  ABSL_ASSIGN_OR_RETURN(
      storage::ExposureList list,
      storage::ListExposures(call.database(), course.key, {page.after().id, page.before()},
                             page.fetch_limit()));
  reply.set_next_page_token(page.Cut(list.exposures, [](const storage::Exposure& last) {
    return Cursor{last.test_count, last.exercise_id};
  }));
  for (const auto& [exercise_id, test_count] : list.exposures) {
    v1::Exposure& message = *reply.add_exposures();
    message.set_exercise_id(exercise_id);
    message.set_test_count(test_count);
    message.set_exposure(static_cast<double>(test_count) /
                         static_cast<double>(std::max(list.test_count, test_count)));
  }
  reply.set_test_count(list.test_count);
  reply.set_overlap(list.overlap);
  reply.set_exercise_count(list.exercise_count);
  return absl::OkStatus();
}

}  // namespace

std::vector<Method> ExamMethods() {
  return {MethodFor<v1::ListScoresRequest>(Handle),   MethodFor<v1::ScoreAnswersRequest>(Handle),
          MethodFor<v1::GetPrecisionRequest>(Handle), MethodFor<v1::ListOptionsRequest>(Handle),
          MethodFor<v1::MeasureBiasRequest>(Handle),  MethodFor<v1::ListExposuresRequest>(Handle)};
}

}  // namespace cogd
