#include "cli/client/stored_answers.h"

#include <algorithm>
#include <optional>

#include <absl/container/flat_hash_set.h>
#include <absl/hash/hash.h>
#include <absl/strings/str_cat.h>

#include "cli/tables/missing_values.h"
#include "cogd/v1/import.grpc.pb.h"
#include "cogd/v1/response.grpc.pb.h"
#include "messages/response_messages.h"
#include "validation/checks.h"

namespace cogd {
namespace {

// One of the two ids is empty.
absl::StatusOr<bool> HasAnswers(const Client& client, const std::string& course_id,
                                const std::string& student_id, const std::string& exercise_id) {
  v1::ListResponsesRequest request;
  request.set_course_id(course_id);
  request.set_student_id(student_id);
  request.set_exercise_id(exercise_id);
  request.set_page_size(1);
  const auto page = client.Call(&v1::ResponseService::Stub::ListResponses, request);
  if (absl::IsNotFound(page.status())) return false;
  ABSL_RETURN_IF_ERROR(page.status());
  return !page->responses().empty();
}

absl::Status Refusal(const ResponseFile& file, std::string_view cause, std::string_view advice) {
  return absl::FailedPreconditionError(absl::StrCat(file.rows().name(), ": the course has ", cause,
                                                    ", so nothing was imported; ", advice));
}

absl::Status RefuseRespelledIds(const Client& client, const std::string& course_id,
                                const CourseFiles& files, const ResponseFile& file) {
  for (const auto& [column, written] : file.respelled_ids()) {
    const bool is_student = column == "student_id";
    ABSL_ASSIGN_OR_RETURN(const bool is_stored,
                          HasAnswers(client, course_id, is_student ? written : "",
                                     is_student ? "" : files.exercise_prefix + written));
    if (!is_stored) continue;
    return Refusal(file,
                   absl::StrCat("the ", column, " ", Quoted(written),
                                ", which would now be read as ", Quoted(IdIn(written))),
                   "to keep such ids as they are written, add --literal-ids");
  }
  return absl::OkStatus();
}

constexpr std::string_view kOtherQuizAdvice =
    "if this is another quiz, name it as in --exercise-prefix quiz2/; if it is the same quiz, add "
    "--same-exercises";

// Compares the stored answers of a file's students with the file's.
class AnswerComparison {
 public:
  AnswerComparison(const CourseFiles& files, const CheckedResponses& responses)
      : files_(&files), responses_(&responses), file_(&responses.file()) {
    const Platform* platform = file_->platform();
    const bool has_times = file_->rows().Has("occurred_at") ||
                           (file_->is_sheet() && file_->columns()[0].time_place.has_value());
    finds_regrades_ =
        file_->is_sheet() && has_times && (platform != nullptr || !files.has_same_exercises);
    // With event ids, the server tells regrades from other answers.
    if (files.has_same_exercises || file_->rows().Has("event_id")) return;
    is_numbered_ = file_->numbers_exercises();
    if (platform != nullptr) course_titles_ = platform->course_titles;
  }

  bool is_needed() const { return finds_regrades_ || is_numbered_ || has_titles(); }
  bool has_titles() const { return !course_titles_.empty(); }
  // Whether nothing shows that the file's numbers are those of the stored answers.
  bool may_number_differently() const {
    return is_numbered_ && !has_match_ && files_->exercise_prefix.empty();
  }

  void AddFromFile(const CheckedResponse& read) {
    answers_.insert(AnswerKeyOf(read.student, read.response));
    if (read.response.time.is_given) moments_.insert(MomentKeyOf(read.student, read.response));
  }

  absl::Status CheckStored(int student, const v1::Response& stored) {
    const std::optional<int> exercise = responses_->exercises().Find(stored.exercise_id());
    NumberedResponse response{exercise.value_or(-1), stored.score(), stored.max_score()};
    if (stored.has_occurred_at()) {
      ABSL_ASSIGN_OR_RETURN(response.time, FromProto("occurred_at", stored.occurred_at()));
    }
    // A response that was regraded in cogd no longer has its file's score.
    if (answers_.contains(AnswerKeyOf(student, response)) || (exercise && stored.revision() > 0)) {
      has_match_ = true;
      return absl::OkStatus();
    }
    const auto refuse = [&](std::string_view what, std::string_view advice) {
      return Refusal(*file_,
                     absl::StrCat(what, " of ", Quoted(stored.student_id()), " to ",
                                  Quoted(stored.exercise_id())),
                     advice);
    };
    if (finds_regrades_ && moments_.contains(MomentKeyOf(student, response))) {
      return refuse("another score for the answer",
                    "if this is another quiz, name it as in --exercise-prefix quiz2/; after a "
                    "regrade, undo the earlier import first");
    }
    if (has_titles() && !response.time.is_given && (exercise || IsOfCourse(stored.exercise_id()))) {
      return refuse(
          "an answer that the file lacks, that",
          "the scores or the titles of the problems have changed, so undo the earlier "
          "import first; if only the scores have, --same-exercises adds them as attempts");
    }
    if (!is_numbered_ || !exercise) return absl::OkStatus();
    return refuse(
        "another answer",
        absl::StrCat(kOtherQuizAdvice,
                     "; if the scores or the time zone were wrong, undo the earlier import"));
  }

 private:
  static size_t MomentKeyOf(int student, const NumberedResponse& response) {
    return absl::HashOf(student, response.exercise, response.time.IfGiven());
  }

  static size_t AnswerKeyOf(int student, const NumberedResponse& response) {
    return absl::HashOf(MomentKeyOf(student, response), response.score, response.max_score);
  }

  bool IsOfCourse(std::string_view exercise_id) const {
    return exercise_id.starts_with(files_->exercise_prefix) && Matches(exercise_id, course_titles_);
  }

  const CourseFiles* files_;
  const CheckedResponses* responses_;
  const ResponseFile* file_;
  bool finds_regrades_ = false;
  bool is_numbered_ = false;
  std::string_view course_titles_;
  bool has_match_ = false;
  absl::flat_hash_set<size_t> answers_;
  absl::flat_hash_set<size_t> moments_;
};

absl::Status CompareStudents(const Client& client, const std::string& course_id,
                             CheckedResponses& responses, AnswerComparison& comparison) {
  ABSL_RETURN_IF_ERROR(responses.ForEach([&](const CheckedResponse& each) {
    comparison.AddFromFile(each);
    return absl::OkStatus();
  }));
  absl::Status found;
  for (int student = 0; student < responses.students().size() && found.ok(); ++student) {
    v1::ListResponsesRequest request;
    request.set_course_id(course_id);
    request.set_student_id(responses.students().ids()[student]);
    const auto compare = [&](const v1::ListResponsesResponse& page) {
      for (const v1::StoredResponse& stored : page.responses()) {
        found.Update(comparison.CheckStored(student, stored.response()));
      }
    };
    const absl::Status status =
        client.ForEachPageOf(&v1::ResponseService::Stub::ListResponses, request, compare);
    if (absl::IsNotFound(status)) break;
    ABSL_RETURN_IF_ERROR(status);
  }
  return found;
}

}  // namespace

absl::StatusOr<std::vector<std::string>> FindUnanswered(
    const Client& client, const std::string& course_id,
    const std::vector<std::string>& exercise_ids) {
  std::vector<std::string> unanswered;
  for (auto next = exercise_ids.begin(); next != exercise_ids.end();) {
    v1::FindUnansweredExercisesRequest request;
    request.set_course_id(course_id);
    for (; next != exercise_ids.end() && request.candidate_ids_size() < kMaxBatchRows; ++next) {
      request.add_candidate_ids(*next);
    }
    const auto reply = client.Call(&v1::ImportService::Stub::FindUnansweredExercises, request);
    if (absl::IsNotFound(reply.status())) return exercise_ids;
    ABSL_RETURN_IF_ERROR(reply.status());
    unanswered.insert(unanswered.end(), reply->exercise_ids().begin(), reply->exercise_ids().end());
  }
  return unanswered;
}

absl::Status CheckAgainstStoredAnswers(const Client& client, const std::string& course_id,
                                       const CourseFiles& files, CheckedResponses& responses) {
  ABSL_RETURN_IF_ERROR(RefuseRespelledIds(client, course_id, files, responses.file()));
  AnswerComparison comparison(files, responses);
  if (!comparison.is_needed()) return absl::OkStatus();
  std::vector<std::string> known = responses.exercises().ids();
  std::erase_if(known, [](const std::string& id) { return !CheckId("exercise_id", id).ok(); });
  ABSL_ASSIGN_OR_RETURN(const auto unanswered, FindUnanswered(client, course_id, known));
  const absl::flat_hash_set<std::string> unknown(unanswered.begin(), unanswered.end());
  std::erase_if(known, [&](const std::string& id) { return unknown.contains(id); });
  if (known.empty() && !comparison.has_titles()) return absl::OkStatus();
  ABSL_RETURN_IF_ERROR(CompareStudents(client, course_id, responses, comparison));
  if (!comparison.may_number_differently()) return absl::OkStatus();
  for (const std::string& id : known) {
    ABSL_ASSIGN_OR_RETURN(const bool is_answered, HasAnswers(client, course_id, "", id));
    if (is_answered) {
      return Refusal(responses.file(), "other students' answers to " + Quoted(id),
                     kOtherQuizAdvice);
    }
  }
  return absl::OkStatus();
}

}  // namespace cogd
