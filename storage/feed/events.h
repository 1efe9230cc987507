#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include "storage/postgres/database.h"

// A course's events. They are numbered under the lock of the course's row in `feeds`, so they
// become visible in the order of their numbers, and a reader who goes on from a number misses none.
namespace cogd::storage {

inline constexpr int kEventDays = 30;  // How long events are kept.

struct Event {
  // The numbers of both enums are stored, and are those of feed.proto.
  enum class Kind : uint8_t {
    kGained = 1,
    kLost,
    kReviewDue,
    kModelActivated,
    kExerciseFlagged,
    kReviewWithdrawn
  };
  enum class Cause : uint8_t { kNone, kResponses, kTime, kCourse };

  Kind kind;
  absl::Time occurred_at;
  Cause cause = Cause::kNone;
  std::string student_id;
  std::string concept_id;
  std::string exercise_id;
  int flag = 0;  // As check.proto numbers it.

  bool operator==(const Event&) const = default;
};

// Takes the lock that AppendEvents needs, for a transaction that goes on to lock the course.
void LockFeed(Transaction& transaction, int64_t course_key);

void AppendEvents(Transaction& transaction, int64_t course_key, int64_t model_version,
                  std::span<const Event> events);

struct ListedEvent {
  int64_t number;
  Event event;
  int64_t model_version;
  absl::Time created_at;
};

struct EventQuery {
  std::optional<int64_t> after;  // Default: all that are kept.
  std::vector<int> kinds;        // Empty for all.
  int limit = 0;
};

struct EventList {
  std::vector<ListedEvent> events;
  int64_t end;  // The number to go on from.
  bool has_more;
};

// FAILED_PRECONDITION if events after `query.after` have expired, or that number is not one of
// this course's.
absl::StatusOr<EventList> ListEvents(Database& database, int64_t course_key,
                                     const EventQuery& query);
absl::StatusOr<int64_t> LastEventNumber(Database& database, std::string_view course_id);

absl::Status DeleteExpiredEvents(Database& database);

}  // namespace cogd::storage
