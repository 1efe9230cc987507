#pragma once

#include <cstdint>

#include "validation/response_event.h"

namespace cogd {

// What became of a valid response that was sent.
enum class EventOutcome : uint8_t {
  kAccepted,
  kDuplicate,
  kDuplicateOfVoided,
  kDuplicateOfErased,
  kConflicting
};

// What becomes of `sent`, whose event id already belongs to `stored`. If it is accepted, it is a
// regrade.
inline EventOutcome JudgeRepeat(const ResponseEvent& sent, const StoredEvent& stored) {
  using enum EventOutcome;
  const ResponseEvent& kept = stored.event;
  if (sent.student_id != kept.student_id || sent.response.exercise != kept.response.exercise) {
    return kConflicting;
  }
  if (sent.revision <= kept.revision && stored.is_voided) return kDuplicateOfVoided;
  if (sent.revision < kept.revision) return kDuplicate;
  const ResponseTime time = sent.response.time;
  if (time.is_given && stored.HasOwnTime() && time != kept.response.time) return kConflicting;
  if (sent.revision > kept.revision) return kAccepted;
  const bool is_same_score = sent.response.score == kept.response.score &&
                             sent.response.max_score == kept.response.max_score;
  return is_same_score ? kDuplicate : kConflicting;
}

// Judges `sent`, and gives `stored` the score of a regrade and any time that it lacked.
inline EventOutcome ApplyRepeat(const ResponseEvent& sent, StoredEvent& stored) {
  const EventOutcome outcome = JudgeRepeat(sent, stored);
  if (outcome == EventOutcome::kConflicting) return outcome;
  Response& kept = stored.event.response;
  if (sent.response.time.is_given && !stored.HasOwnTime() && sent.response.time != kept.time) {
    kept.time = sent.response.time;
    stored.is_time_assumed = false;
  }
  if (outcome == EventOutcome::kAccepted) {
    kept.score = sent.response.score;
    kept.max_score = sent.response.max_score;
    stored.event.revision = sent.revision;
    stored.is_voided = false;
  }
  return outcome;
}

}  // namespace cogd
