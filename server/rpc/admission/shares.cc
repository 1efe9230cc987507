#include "server/rpc/admission/shares.h"

#include <absl/strings/str_cat.h>

#include "validation/errors.h"

namespace cogd {

absl::Status OverloadError(std::string_view limit) {
  return WithReason("OVERLOADED",
                    absl::ResourceExhaustedError(absl::StrCat(
                        "the server is at its limit of ", limit, " at once; retry after a pause")));
}

void Shares::Release::operator()(Shares* shares) const {
  const absl::MutexLock lock(shares->mutex_);
  shares->taken_ -= amount;
  const auto own = shares->taken_by_course_.find(course_id);
  own->second -= amount;
  if (own->second == 0) shares->taken_by_course_.erase(own);
}

absl::StatusOr<Shares::Permit> Shares::TryAcquire(std::string_view course_id, int64_t amount) {
  {
    const absl::MutexLock lock(mutex_);
    const auto own = taken_by_course_.find(course_id);
    const bool is_within_share = own == taken_by_course_.end() ||
                                 own->second + amount <= limit_ / std::ssize(taken_by_course_);
    if (taken_ + amount <= (is_within_share ? 2 * limit_ : limit_)) {
      taken_ += amount;
      taken_by_course_[course_id] += amount;
      return Permit(this, Release{std::string(course_id), amount});
    }
  }
  return OverloadError(absl::StrCat(limit_, " ", unit_));
}

int64_t Shares::taken() const {
  const absl::MutexLock lock(mutex_);
  return taken_;
}

}  // namespace cogd
