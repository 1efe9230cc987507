#include "cli/files/response_data.h"

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include <absl/container/flat_hash_map.h>
#include <absl/status/status_macros.h>

#include "validation/errors.h"
#include "validation/regrading.h"

namespace cogd {
namespace {

class ResponseList {
 public:
  explicit ResponseList(const CheckedResponses& source) : source_(&source) {
    rows_.reserve(source.count());
  }

  absl::Status Add(const CheckedResponse& read) {
    if (!read.event_id.empty()) {
      const auto [event, is_new] =
          events_.try_emplace(read.event_id, Event{rows_.size(), read.revision});
      if (!is_new) return Repeat(read, event->second);
    }
    rows_.push_back(
        {read.student, read.choice.empty() ? -1 : choices_.Add(read.choice), read.response});
    return absl::OkStatus();
  }

  DataSetBuilder Gather() && {
    // A response without a time counts as arriving after all that have one.
    const auto place_of = [](const Row& row) {
      return std::pair<int, int64_t>(
          row.student, row.response.time.is_given ? row.response.time.unix_micros : INT64_MAX);
    };
    if (!std::ranges::is_sorted(rows_, {}, place_of)) std::ranges::stable_sort(rows_, {}, place_of);
    DataSetBuilder builder;
    for (const Row& row : rows_) {
      const std::string& student_id = source_->students().ids()[row.student];
      const Response response = Named(row);
      builder.Add(student_id, response);
      if (row.choice < 0) continue;
      builder.AddChoice(student_id, response.exercise, choices_.ids()[row.choice],
                        response.Fraction());
    }
    return builder;
  }

 private:
  struct Row {
    int student;
    int choice;  // -1 for none.
    NumberedResponse response;
  };

  struct Event {
    size_t place;
    int64_t revision;
  };

  Response Named(const Row& row) const {
    return row.response.WithExercise(source_->exercises().ids()[row.response.exercise]);
  }

  // Treats a repeated event id as a server would.
  absl::Status Repeat(const CheckedResponse& read, Event& event) {
    Row& kept = rows_[event.place];
    StoredEvent stored{{source_->students().ids()[kept.student], Named(kept), {}, event.revision}};
    if (ApplyRepeat(source_->EventOf(read), stored) == EventOutcome::kConflicting) {
      return At(source_->file().rows().Place(read.line),
                BadField("event_id", "belongs to a different response above"));
    }
    kept.response = stored.event.response.WithExercise(kept.response.exercise);
    event.revision = stored.event.revision;
    return absl::OkStatus();
  }

  const CheckedResponses* source_;
  std::vector<Row> rows_;
  IdIndex choices_;
  absl::flat_hash_map<std::string, Event> events_;
};

}  // namespace

absl::StatusOr<DataSetBuilder> GatherResponses(CheckedResponses& responses) {
  ResponseList list(responses);
  ABSL_RETURN_IF_ERROR(
      responses.ForEach([&](const CheckedResponse& read) { return list.Add(read); }));
  return std::move(list).Gather();
}

}  // namespace cogd
