#pragma once

#include "storage/insertion.h"
#include "storage/responses.h"

namespace cogd::storage {

// What becomes of `sent`, given the response that has its event id. If it is accepted, it is a
// regrade, and is applied to `stored`.
inline Outcome ApplyRepeat(const Response& sent, StoredResponse& stored) {
  Response& kept = stored.response;
  if (sent.student_id != kept.student_id || sent.exercise_id != kept.exercise_id) {
    return Outcome::kConflicting;
  }
  if (sent.revision <= kept.revision && stored.is_voided) return Outcome::kDuplicateOfVoided;
  if (sent.revision < kept.revision) return Outcome::kDuplicate;
  // A regrade may leave out the time, and may have arrived before the response that had it.
  const bool is_same_time =
      sent.occurred_at && kept.occurred_at
          ? absl::ToUnixMicros(*sent.occurred_at) == absl::ToUnixMicros(*kept.occurred_at)
          : sent.occurred_at == kept.occurred_at || sent.revision > 0;
  if (!is_same_time) return Outcome::kConflicting;
  if (sent.revision == kept.revision) {
    const bool is_same_score = sent.score == kept.score && sent.max_score == kept.max_score;
    return is_same_score ? Outcome::kDuplicate : Outcome::kConflicting;
  }
  kept.score = sent.score;
  kept.max_score = sent.max_score;
  kept.revision = sent.revision;
  stored.is_voided = false;
  return Outcome::kAccepted;
}

}  // namespace cogd::storage
