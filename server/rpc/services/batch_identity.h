#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <absl/container/flat_hash_set.h>
#include <absl/status/status_macros.h>
#include <absl/status/statusor.h>
#include <absl/strings/str_cat.h>

#include "cogd/v1/response.pb.h"
#include "validation/answer_identity.h"
#include "validation/checks.h"
#include "validation/errors.h"

namespace cogd {

// Gives event ids to the responses of one request that lack them. The request must outlive this.
class BatchIdentity {
 public:
  static absl::StatusOr<BatchIdentity> Of(const v1::RecordResponsesRequest& request) {
    ABSL_RETURN_IF_ERROR(CheckIdIfAny("request_id", request.request_id()));
    BatchIdentity identity;
    identity.request_id_ = request.request_id();
    ABSL_RETURN_IF_ERROR(identity.ResumeLog(request));
    return identity;
  }

  static absl::StatusOr<BatchIdentity> Of(const v1::ImportResponsesRequest& request) {
    BatchIdentity identity;
    identity.derives_all_ = request.has_log();
    ABSL_RETURN_IF_ERROR(identity.ResumeLog(request));
    return identity;
  }

  // Takes the valid responses in the request's order. Returns false for a copy of an earlier row.
  absl::StatusOr<bool> Identify(int position, ResponseEvent& event) {
    if (!event.event_id.empty()) return true;
    const bool derives = derives_all_ || IsMoment(event.response.time);
    if (log_ != nullptr) {
      ABSL_RETURN_IF_ERROR(TurnTo(event.student_id, position));
    }
    if (derives || log_ != nullptr) {
      const std::optional<uint32_t> attempt = attempts_.Next(
          event.student_id, event.response.WithExercise<std::string_view>(event.response.exercise),
          MarksAt(position));
      if (!attempt) return false;
      if (derives) event.event_id = DeriveEventId(event, *attempt);
    }
    if (!derives && !request_id_.empty()) event.event_id = EventIdInRequest(request_id_, position);
    return true;
  }

  // The last student's id, a NUL, and the counts of that student's rows.
  absl::StatusOr<std::string> Continuation() const {
    std::string bytes = student_id_ + '\0' + attempts_.Save();
    if (bytes.size() <= kMaxContinuationBytes) return bytes;
    return BadField("log", absl::StrCat("has too many responses of student \"", student_id_,
                                        "\" without an event_id; give them event ids"));
  }

 private:
  // It leaves room for a batch in the largest request.
  static constexpr size_t kMaxContinuationBytes = size_t{12} << 20;

  template <typename Request>
  absl::Status ResumeLog(const Request& request) {
    if (!request.has_log()) return absl::OkStatus();
    log_ = &request.log();
    for (const auto& [field, size] : {std::pair("log.concept_ids", log_->concept_ids_size()),
                                      std::pair("log.order_ids", log_->order_ids_size())}) {
      if (size == 0 || size == request.responses_size()) continue;
      return BadField(field, absl::StrCat("has ", size, " entries for ", request.responses_size(),
                                          " responses; give one for each, or none"));
    }
    const std::string_view bytes = log_->continuation();
    if (bytes.empty()) return absl::OkStatus();
    const size_t end = bytes.find('\0');
    std::optional<AttemptCounter> saved;
    if (end <= kMaxIdBytes && bytes.size() <= kMaxContinuationBytes) {
      student_id_ = bytes.substr(0, end);
      saved = AttemptCounter::Load(bytes.substr(end + 1));
    }
    if (!saved || !CheckIdIfAny("", student_id_).ok()) {
      return BadField("log.continuation", "is not from the reply to the batch before");
    }
    attempts_ = *std::move(saved);
    return absl::OkStatus();
  }

  // A student who came back would be counted from 0 again, and so lose attempts.
  absl::Status TurnTo(const std::string& student_id, int position) {
    if (student_id == student_id_) return absl::OkStatus();
    past_students_.insert(std::exchange(student_id_, student_id));
    attempts_.Forget();
    if (!past_students_.contains(student_id)) return absl::OkStatus();
    return At("responses", position,
              BadField("student_id", "comes again after another student; sort the log by student"));
  }

  RowMarks MarksAt(int position) const {
    RowMarks marks;
    if (log_ == nullptr) return marks;
    if (!log_->concept_ids().empty()) marks.concept_hash = HashConcept(log_->concept_ids(position));
    if (!log_->order_ids().empty() && !std::isnan(log_->order_ids(position))) {
      marks.order_id = log_->order_ids(position);
    }
    return marks;
  }

  const v1::LogPart* log_ = nullptr;
  std::string_view request_id_;
  bool derives_all_ = false;  // Not only the ids of responses whose times are moments.
  AttemptCounter attempts_;
  std::string student_id_;
  absl::flat_hash_set<std::string> past_students_;
};

}  // namespace cogd
