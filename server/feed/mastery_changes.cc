#include "server/feed/mastery_changes.h"

#include <algorithm>
#include <map>
#include <string_view>
#include <vector>

#include "validation/checks.h"

namespace cogd {
namespace {

using storage::Event;
using storage::RecordedMastery;

AsOf IfRepresentable(AsOf time) {
  return time && ToResponseTime("time", absl::FromUnixMicros(*time)).ok() ? time : std::nullopt;
}

std::vector<RecordedMastery> PresentMasteries(const std::string& student_id, const Student& student,
                                              int64_t now) {
  int64_t at = now;  // A platform's clock may be ahead.
  for (const Observation& each : student.observations()) {
    at = std::max(at, int64_t{each.time.unix_micros});
  }
  std::vector<RecordedMastery> present;
  for (const MasteredConcept& each : student.Mastered(at)) {
    const AsOf due_at = IfRepresentable(each.fade_time);
    // A fade time is rounded up to a second, and the record changes only then.
    const bool is_held = due_at ? *due_at > at : each.is_mastered;
    if (!is_held && !due_at) continue;
    present.push_back({student_id, student.model().tree.concepts()[each.node].id, is_held,
                       each.since.value_or(0), due_at, IfRepresentable(each.earliest_fade_time),
                       IfRepresentable(each.latest_fade_time)});
  }
  return present;
}

// Tells of one student's changes.
class Narrator {
 public:
  Narrator(const storage::StaleStudent& recorded, int64_t now, std::vector<Event>& events)
      : student_id_(&recorded.id),
        cause_(recorded.staleness == storage::Staleness::kResponses ? Event::Cause::kResponses
                                                                    : Event::Cause::kCourse),
        now_(now),
        events_(&events) {}

  // `before` is null if nothing was recorded.
  void TellChange(const RecordedMastery* before, const RecordedMastery& after,
                  const Student& student) {
    const bool was_held = before != nullptr && before->is_held;
    // Old responses can both gain a mastery and leave it to fade.
    const bool is_gained =
        !was_held && (after.is_held || before == nullptr ||
                      (cause_ == Event::Cause::kResponses && after.gained_at > before->due_at));
    // A change of the course happens now, unless all that it finds is long over.
    const bool is_now = cause_ == Event::Cause::kCourse && (was_held || after.is_held);
    if (is_gained) Add(Event::Kind::kGained, after, is_now ? now_ : after.gained_at, cause_);
    if (after.is_held || !(was_held || is_gained)) return;
    const int64_t lost_at = after.due_at.value_or(now_);
    const auto is_at_loss = [&](const Observation& each) {
      return each.time.unix_micros == lost_at;
    };
    const bool was_due =
        was_held ? before->due_at.value_or(INT64_MAX) <= now_ : cause_ == Event::Cause::kResponses;
    const bool has_faded = was_due && std::ranges::none_of(student.observations(), is_at_loss);
    for (const Event::Kind kind : {Event::Kind::kLost, Event::Kind::kReviewDue}) {
      Add(kind, after, is_now && !has_faded ? now_ : lost_at,
          has_faded ? Event::Cause::kTime : cause_);
    }
  }

  void TellGone(const RecordedMastery& before) {
    Add(before.is_held ? Event::Kind::kLost : Event::Kind::kReviewWithdrawn, before, now_, cause_);
  }

 private:
  void Add(Event::Kind kind, const RecordedMastery& mastery, int64_t time, Event::Cause cause) {
    events_->push_back({kind, absl::FromUnixMicros(time), cause, *student_id_, mastery.concept_id});
  }

  const std::string* student_id_;
  Event::Cause cause_;
  int64_t now_;
  std::vector<Event>* events_;
};

}  // namespace

void FindMasteryChanges(const storage::StaleStudent& recorded, const Student* student, int64_t now,
                        storage::Findings& findings) {
  findings.student_ids.push_back(recorded.id);
  std::map<std::string_view, const RecordedMastery*> unseen;
  for (const RecordedMastery& each : recorded.masteries) unseen[each.concept_id] = &each;
  Narrator narrator(recorded, now, findings.events);
  if (student != nullptr) {
    for (RecordedMastery& after : PresentMasteries(recorded.id, *student, now)) {
      const auto entry = unseen.extract(after.concept_id);
      const RecordedMastery* before = entry.empty() ? nullptr : entry.mapped();
      if (before != nullptr && *before == after) continue;
      narrator.TellChange(before, after, *student);
      findings.changed.push_back(std::move(after));
    }
  }
  for (const auto& [concept_id, before] : unseen) {
    narrator.TellGone(*before);
    findings.gone.push_back(*before);
  }
}

}  // namespace cogd
