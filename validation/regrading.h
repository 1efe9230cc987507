#pragma once

#include <cstdint>

#include "validation/response_event.h"

namespace cogd {

// What became of a valid response that was sent.
enum class EventOutcome : uint8_t { kAccepted, kDuplicate, kDuplicateOfVoided, kConflicting };

// Decides about `sent`, whose event id already belongs to `stored`. If `sent` is accepted, it is a
// regrade, and `stored` gets its score and revision.
inline EventOutcome ApplyRepeat(const ResponseEvent& sent, StoredEvent& stored) {
  using enum EventOutcome;
  ResponseEvent& kept = stored.event;
  if (sent.student_id != kept.student_id || sent.response.exercise != kept.response.exercise) {
    return kConflicting;
  }
  if (sent.revision <= kept.revision && stored.is_voided) return kDuplicateOfVoided;
  if (sent.revision < kept.revision) return kDuplicate;
  // A regrade may leave out the time, and may have arrived before the response that had it.
  const ResponseTime sent_time = sent.response.time;
  const ResponseTime kept_time = kept.response.time;
  const bool is_same_time = sent_time.is_given && kept_time.is_given
                                ? sent_time == kept_time
                                : sent_time.is_given == kept_time.is_given || sent.revision > 0;
  const bool was_ignored =
      !kept_time.is_given && IsFuture(sent_time, absl::FromUnixMicros(kept_time.unix_micros));
  if (!is_same_time && !was_ignored) return kConflicting;
  if (sent.revision == kept.revision) {
    const bool is_same_score = sent.response.score == kept.response.score &&
                               sent.response.max_score == kept.response.max_score;
    return is_same_score ? kDuplicate : kConflicting;
  }
  kept.response.score = sent.response.score;
  kept.response.max_score = sent.response.max_score;
  kept.revision = sent.revision;
  stored.is_voided = false;
  return kAccepted;
}

}  // namespace cogd
