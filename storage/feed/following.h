#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include "storage/courses/courses.h"
#include "storage/feed/events.h"
#include "storage/feed/masteries.h"
#include "storage/postgres/database.h"
#include "storage/students/standing.h"

// Keeps the recorded masteries and standings in step with a course, in turns. A turn starts by
// noting whose masteries may have changed, and ends by recording those of some of them, with their
// events, in one transaction. So whatever stops a turn, no event is lost or repeated.
namespace cogd::storage {

// An exercise and the number of a flag.
using ExerciseFlags = std::set<std::pair<std::string, int>>;

// Why a student's masteries may have changed, the most urgent first. The numbers are stored.
enum class Staleness : uint8_t {
  kResponses = 1,
  kTime,
  kCourse,
  // Others' responses have changed what the exercises are taken to have been like. That
  // changes little, and nobody waits for it.
  kOthers,
};

struct StaleStudent {
  std::string id;
  Staleness staleness;
  std::vector<RecordedMastery> masteries;  // As they are recorded.
};

struct Turn {
  Course course;
  int64_t number;
  int64_t now;                         // By the clock of Postgres, which all servers share.
  std::vector<StaleStudent> students;  // The most urgent.
  bool is_full = false;                // Then more students may be waiting.
  std::optional<ExerciseFlags> flags;  // As they are recorded, if they may have changed.
};

// What a turn found. A student who is not among `student_ids` stays for a later turn.
struct Findings {
  int64_t model_version = 0;
  std::vector<std::string> student_ids;
  std::vector<RecordedMastery> changed;
  std::vector<RecordedMastery> gone;
  std::vector<Standing> standings;
  std::optional<ExerciseFlags> flags;
  std::vector<Event> events;
  bool moves_others = false;  // Whether these students' new answers bear on other students.
};

// The ids of the courses that have work, and that no server is working on.
absl::StatusOr<std::vector<std::string>> ListCoursesToFollow(Database& database);

// Returns nothing if another server has the turn, or responses are being deleted.
absl::StatusOr<std::optional<Turn>> StartTurn(Database& database, std::string_view course_id,
                                              int max_students, absl::Duration lease_time);
// Records nothing if another turn has started, or responses were deleted meanwhile.
absl::Status EndTurn(Database& database, const Turn& turn, const Findings& findings);

// How far the recorded masteries have got.
struct FeedProgress {
  int64_t watermark = 0;  // They reflect the responses of every write up to this one.
  int64_t model_version = 0;
  bool has_followed_course = false;  // Its model, concepts, labels and mastery threshold.

  bool HasReached(int64_t wanted) const { return has_followed_course && watermark >= wanted; }
};

absl::StatusOr<FeedProgress> ReadFeedProgress(Database& database, int64_t course_key);

// These two are for a transaction that has called StartErasing. The log of writes cannot tell whose
// responses were deleted.
void MarkStale(Transaction& transaction, int64_t course_key,
               const std::vector<std::string>& student_ids);
void EraseFromFeed(Transaction& transaction, int64_t course_key, const std::string& student_id);

}  // namespace cogd::storage
