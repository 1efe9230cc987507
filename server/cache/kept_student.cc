#include "server/cache/kept_student.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "storage/feed/carried_masteries.h"

namespace cogd {
namespace {

constexpr int64_t kNoRevision = -1;

int64_t RevisionOf(const LiveView& served) { return served.live ? served.live->revision : 0; }

bool HasTimeOf(std::span<const Response> attempts, const Response& other) {
  return std::ranges::any_of(attempts, [&](const Response& each) {
    return each.time.unix_micros == other.time.unix_micros;
  });
}

}  // namespace

KeptStudent::KeptStudent(std::string id, const StudentBasis& basis, storage::LiveResponses& read,
                         size_t place)
    : course_id_(read.course.id),
      key_(basis.pinned_version, std::move(id)),
      log_(basis.served.log),
      view_(basis.served.view),
      activation_count_(read.course.activation_count),
      watermark_(read.course.watermark),
      end_(std::move(read.ends[place])),
      // A model must read attempts as it was trained to, so a new policy waits for the next model.
      stored_(basis.served.view->frozen_model(), std::move(read.by_student[place]),
              {basis.served.view->trained->attempt_policy, read.course.settings.mastery_threshold,
               read.recorded[place]}) {
  stored_.ReadWith(basis.served.model());
  if (basis.pinned_version == 0 && !stored_.attempts().empty()) RecallAll(basis);
}

bool KeptStudent::Follow(const StudentBasis& basis) {
  stored_.ReadWith(basis.served.model());
  if (!WasReadWith(basis) || !TakeNewAnswers(basis)) {
    Spoil();
    return false;
  }
  if (only_revision_ && *only_revision_ != RevisionOf(basis.served)) RecallAll(basis);
  return true;
}

bool KeptStudent::WasReadWith(const StudentBasis& basis) const {
  return basis.served.log != nullptr && log_.lock() == basis.served.log &&
         view_.lock() == basis.served.view && activation_count_ == basis.course.activation_count &&
         stored_.options().mastery_threshold == basis.course.settings.mastery_threshold;
}

bool KeptStudent::TakeNewAnswers(const StudentBasis& basis) {
  if (watermark_ == basis.course.watermark) return true;
  auto logged = basis.reader->AnswersAfter(basis.served, id(), watermark_);
  if (!logged) return false;
  std::vector<Response> newer;
  for (auto& [response, place] : *logged) {
    if (place.watermark > basis.course.watermark) break;
    // Attempts of one time are in the order of their arrivals, which are not kept.
    if (place.arrival < end_.last_arrival &&
        (HasTimeOf(stored_.attempts(), response) || HasTimeOf(newer, response))) {
      return false;
    }
    if (std::ranges::count(end_.checksums, storage::ChecksumOf(response)) > 0) return false;
    end_.last_arrival = std::max(end_.last_arrival, place.arrival);
    if (basis.pinned_version != 0) response.then = {};
    newer.push_back(std::move(response));
  }
  if (basis.pinned_version == 0) NoteCurves(basis, newer);
  stored_.Add(std::move(newer));
  watermark_ = basis.course.watermark;
  return true;
}

void KeptStudent::RecallAll(const StudentBasis& basis) {
  const std::span<Response> attempts = stored_.StartAgain();
  basis.reader->Recall(basis.served, id(), attempts);
  only_revision_.reset();
  if (basis.served.log == nullptr || attempts.empty()) return;
  NoteCurves(basis, attempts);
  // An attempt may have been given the curve of a later write's answer that has the same time.
  const auto ahead = basis.reader->AnswersAfter(basis.served, id(), watermark_);
  const auto is_not_later = [&](const RecentAnswers::Answer& each) {
    return each.response.time.unix_micros <= attempts.back().time.unix_micros;
  };
  if (!ahead || std::ranges::any_of(*ahead, is_not_later)) only_revision_ = kNoRevision;
}

void KeptStudent::NoteCurves(const StudentBasis& basis, std::span<const Response> attempts) {
  const auto may_change = [&](const Response& each) {
    return each.then.curve == nullptr || !Observe(basis.served.model(), each).is_trained;
  };
  if (!only_revision_ && std::ranges::any_of(attempts, may_change)) {
    only_revision_ = RevisionOf(basis.served);
  }
}

int64_t KeptStudent::CountBytes() const {
  return static_cast<int64_t>(sizeof(*this) + id().size() +
                              end_.checksums.size() * sizeof(int32_t) + stored_.CountBytes());
}

}  // namespace cogd
