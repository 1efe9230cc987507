#include "server/rpc/services/statements.h"

#include <algorithm>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "server/rpc/services/handlers.h"
#include "storage/courses/exercises.h"
#include "storage/responses/corrections.h"
#include "xapi/plain_text.h"
#include "xapi/split.h"
#include "xapi/statement.h"

namespace cogd {
namespace {

// Every step may be repeated, so a batch that fails halfway is made whole by sending it again.
class StatementBatch {
 public:
  StatementBatch(Call& call, int import_id, v1::RecordStatementsResponse& reply)
      : call_(&call), import_id_(import_id), reply_(&reply) {
    answers_.set_course_id(call.course_id());
  }

  void Add(xapi::Statement statement) {
    reply_->add_statement_ids(std::move(statement.id));
    if (auto* answer = std::get_if<xapi::Answer>(&statement.meaning)) {
      *answers_.add_responses() = std::move(answer->response);
      texts_.push_back(std::move(answer->text));
    } else if (auto* voiding = std::get_if<xapi::Voiding>(&statement.meaning)) {
      voided_ids_.push_back(std::move(voiding->statement_id));
    } else {
      Count(std::get<xapi::Skip>(statement.meaning));
    }
  }

  // An answer is stored before it looks for its voiding, and a voiding before it looks for its
  // answer. So if they arrive together on two servers, one of them finds the other.
  absl::Status Store() {
    ABSL_RETURN_IF_ERROR(StoreAnswers());
    std::vector<storage::SkipTally> skipped;
    for (const auto& [cause, tally] : skipped_) {
      DescribeSkipped(skipped.emplace_back(tally), *reply_->add_skipped());
    }
    ABSL_RETURN_IF_ERROR(
        storage::NoteStatements(call_->database(), call_->course_id(), voided_ids_, skipped));
    if (stored_ids_.empty()) return Void();
    std::vector<std::string_view> exercise_ids;
    exercise_ids.reserve(text_by_exercise_.size());
    for (const auto& [id, text] : text_by_exercise_) exercise_ids.push_back(id);
    ABSL_ASSIGN_OR_RETURN(
        const storage::FollowUp next,
        storage::FindFollowUp(call_->database(), call_->course_id(), stored_ids_, exercise_ids));
    voided_ids_.insert(voided_ids_.end(), next.voided_ids.begin(), next.voided_ids.end());
    ABSL_RETURN_IF_ERROR(Void());
    return StoreTexts(next.exercises_without_text);
  }

 private:
  void Count(const xapi::Skip& skip) {
    storage::SkipTally& tally = skipped_[skip.cause];
    tally.cause = skip.cause;
    ++tally.count;
    if (tally.examples.size() < storage::kMaxSkipExamples &&
        std::ranges::count(tally.examples, skip.example) == 0) {
      tally.examples.push_back(skip.example);
    }
  }

  absl::Status StoreAnswers() {
    if (answers_.responses().empty()) return call_->FindCourse().status();
    v1::RecordResponsesResponse receipt;
    ABSL_RETURN_IF_ERROR(RecordResponses(*call_, answers_, import_id_, receipt));
    for (int i = 0; i < answers_.responses_size(); ++i) {
      const v1::Response& response = answers_.responses(i);
      const v1::ResponseResult& result = receipt.results(i);
      if (result.outcome() == v1::ResponseResult::OUTCOME_ACCEPTED) {
        reply_->set_accepted_count(reply_->accepted_count() + 1);
      } else if (result.outcome() == v1::ResponseResult::OUTCOME_DUPLICATE) {
        reply_->set_duplicate_count(reply_->duplicate_count() + 1);
      } else {
        Count(result.outcome() == v1::ResponseResult::OUTCOME_REJECTED
                  ? xapi::SkipOf(v1::SkippedStatements::CAUSE_INVALID, response.exercise_id(),
                                 result.reason())
                  : xapi::SkipOf(v1::SkippedStatements::CAUSE_CONFLICTING, response.exercise_id()));
        continue;
      }
      stored_ids_.emplace_back(response.event_id());
      if (!texts_[i].empty()) text_by_exercise_.emplace(response.exercise_id(), texts_[i]);
    }
    return absl::OkStatus();
  }

  absl::Status Void() {
    if (voided_ids_.empty()) return absl::OkStatus();
    ABSL_ASSIGN_OR_RETURN(
        const storage::Correction voiding,
        storage::VoidResponses(call_->database(), call_->course_id(), {}, voided_ids_));
    reply_->set_voided_count(voiding.response_count);
    return absl::OkStatus();
  }

  absl::Status StoreTexts(const std::vector<std::string>& exercise_ids) {
    std::map<std::string, std::string> texts;
    std::vector<std::string> ids;
    for (const std::string& id : exercise_ids) {
      const std::string text =
          xapi::PlainText(xapi::Shortened(text_by_exercise_.at(id), kMaxTextBytes));
      if (!text.empty()) texts[ids.emplace_back(id)] = text;
    }
    if (ids.empty()) return absl::OkStatus();
    const auto fill = [&](storage::ExerciseRecords& records) {
      for (auto& [id, record] : records) {
        if (record.text.empty()) record.text = texts.at(id);
      }
      return absl::OkStatus();
    };
    const std::vector<ExerciseFields> fields(ids.size(), {.text = true});
    const absl::StatusOr<int64_t> edit = storage::EditExercises(
        call_->database(), call_->course_id(), ids, fields, fill, import_id_);
    call_->backend().recent_courses.Forget(call_->course_id());
    return edit.status();
  }

  Call* call_;
  int import_id_;
  v1::RecordStatementsResponse* reply_;
  v1::RecordResponsesRequest answers_;
  std::vector<std::string> texts_;  // Of each answer.
  std::vector<std::string> voided_ids_;
  std::map<int, storage::SkipTally> skipped_;
  // These two refer to the members above.
  std::vector<std::string_view> stored_ids_;
  std::map<std::string_view, std::string_view> text_by_exercise_;
};

}  // namespace

void DescribeSkipped(const storage::SkipTally& tally, v1::SkippedStatements& message) {
  message.set_cause(static_cast<v1::SkippedStatements::Cause>(tally.cause));
  message.set_count(tally.count);
  message.mutable_examples()->Assign(tally.examples.begin(), tally.examples.end());
}

absl::Status RecordStatements(Call& call, const v1::RecordStatementsRequest& request,
                              v1::RecordStatementsResponse& reply) {
  ABSL_RETURN_IF_ERROR(CheckIdIfAny("statement_id", request.statement_id()));
  std::string text = request.statements();
  const auto statements = xapi::SplitStatements(text, kMaxBatchRows + 1);
  if (!statements.ok()) return BadField("statements", statements.status().message());
  if (std::ssize(*statements) > kMaxBatchRows) {
    return BadField("statements",
                    absl::StrCat("has too many; send at most ", kMaxBatchRows, " at once"));
  }
  if (!request.statement_id().empty() && statements->size() != 1) {
    return BadField("statement_id", "needs exactly one statement");
  }
  StatementBatch batch(call, request.import_id(), reply);
  for (const std::string_view json : *statements)
    batch.Add(xapi::ReadStatement(json, request.statement_id()));
  return batch.Store();
}

}  // namespace cogd
