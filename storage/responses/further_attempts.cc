#include "storage/responses/further_attempts.h"

#include <optional>
#include <string>
#include <utility>

#include <absl/container/flat_hash_map.h>

#include "storage/imports/imports.h"
#include "storage/responses/known_responses.h"
#include "validation/answer_identity.h"

namespace cogd::storage {
namespace {

// A batch's equal attempts, and what is known of the ids that attempts like them can have.
struct EqualAttempts {
  std::vector<ResponseEvent*> events;
  uint32_t asked_count = 0;
  size_t free_count = 0;
  std::vector<std::string> usable_ids;  // Those that are free or the import's own, in order.

  bool NeedsMore() const { return free_count < events.size(); }

  void Renumber() const {
    absl::flat_hash_map<std::string, std::string> new_ids;
    for (uint32_t attempt = 0; attempt < usable_ids.size(); ++attempt) {
      new_ids[DeriveEventId(*events.front(), attempt)] = usable_ids[attempt];
    }
    for (ResponseEvent* event : events) {
      const auto found = new_ids.find(event->event_id);
      if (found != new_ids.end()) event->event_id = found->second;
    }
  }
};

}  // namespace

std::vector<ResponseEvent> AsFurtherAttempts(Transaction& transaction, int64_t course_key,
                                             Batch batch) {
  std::vector<ResponseEvent> renamed(batch.begin(), batch.end());
  absl::flat_hash_map<std::string, EqualAttempts> by_first_id;
  for (ResponseEvent& each : renamed) {
    if (each.revision > 0 || !MayBeUndated(each)) continue;
    by_first_id[DeriveEventId(each, 0)].events.push_back(&each);
  }
  while (true) {
    std::vector<std::string> ids;
    std::vector<EqualAttempts*> askers;
    for (auto& [first_id, equal] : by_first_id) {
      if (!equal.NeedsMore()) continue;
      for (const size_t end = size_t{2} * equal.asked_count + equal.events.size();
           equal.asked_count < end;) {
        ids.push_back(DeriveEventId(*equal.events.front(), equal.asked_count++));
        askers.push_back(&equal);
      }
    }
    if (ids.empty()) break;
    absl::flat_hash_map<std::string, std::optional<int>> owners;
    for (const ResponseRow& row :
         FindByEventId(transaction, course_key, {ids.begin(), ids.end()})) {
      owners[row.event().event_id] = owners[row.alias_id] = row.event().import_id;
    }
    for (size_t i = 0; i < ids.size(); ++i) {
      const auto owner = owners.find(ids[i]);
      if (owner == owners.end()) {
        ++askers[i]->free_count;
      } else if (owner->second != batch.front().import_id) {
        continue;
      }
      askers[i]->usable_ids.push_back(std::move(ids[i]));
    }
  }
  for (const auto& each : by_first_id) each.second.Renumber();
  return renamed;
}

}  // namespace cogd::storage
