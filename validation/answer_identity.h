#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <absl/container/flat_hash_map.h>

#include "validation/response_event.h"

// The rule that says which rows are the same answer.
namespace cogd {

// Whether cogd derived an event id from what the response says.
inline bool IsDerivedId(std::string_view event_id) {
  return event_id.size() == 23 && event_id.starts_with('~');
}

// Whether a time names a moment, so that an equal answer at that time is the same answer. Midnight
// UTC stands for a date without a time of day.
inline bool IsMoment(ResponseTime time) {
  constexpr int64_t kDayMicros = int64_t{86'400} * 1'000'000;
  return time.is_given && time.unix_micros % kDayMicros != 0;
}

// The event id of a response that has none, with which sending it again adds nothing. `attempt` is
// its number from AttemptCounter. Databases hold these ids, so the formula must not change.
std::string DeriveEventId(const ResponseEvent& event, uint32_t attempt);

// The event id of the response at a position in a request. It is never a derived id.
std::string EventIdInRequest(std::string_view request_id, int position);

// Hashes a row's concept for RowMarks. A row with several cells of concepts passes on the hash of
// the `earlier` ones. An empty concept changes nothing.
uint64_t HashConcept(std::string_view concept_id, uint64_t earlier = 0);

// All that can prove a row of a log to be a copy of an equal row.
struct RowMarks {
  std::optional<double> order_id;
  uint64_t concept_hash = 0;  // 0 if the row names no concept.
};

// Numbers the attempts among a log's rows that have no event id. Rows are equal if they agree in
// student, exercise, score, full score and time. Every row is an attempt, with two exceptions:
//  - Equal rows with the same order_id are one attempt.
//  - Among equal rows without an order_id, the nth row of each concept is the nth attempt.
class AttemptCounter {
 public:
  // Returns how many equal attempts came before this one, or nothing if the row is a copy.
  std::optional<uint32_t> Next(std::string_view student_id,
                               const BasicResponse<std::string_view>& response, RowMarks marks);
  // Frees the memory, once the students so far have no more rows.
  void Forget() { counts_.clear(); }

  // Another process can go on counting from these bytes. Load refuses bytes that are damaged.
  std::string Save() const;
  static std::optional<AttemptCounter> Load(std::string_view bytes);

 private:
  bool IsCopy(uint64_t answer, RowMarks marks);

  absl::flat_hash_map<uint64_t, uint32_t> counts_;  // By the hash of what is counted.
};

}  // namespace cogd
