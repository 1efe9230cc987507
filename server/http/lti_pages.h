#pragma once

#include <string>
#include <string_view>

#include "server/http/exchange.h"
#include "server/lti/admission.h"
#include "server/rpc/calls/call.h"
#include "web/urls.h"

namespace cogd {

// Serves /lti/COURSE/login, launch and keys. Thread-safe.
class LtiPages {
 public:
  // `backend` must outlive this.
  explicit LtiPages(Backend& backend) : backend_(&backend) {}

  void Handle(Exchange& exchange, const std::string& course_id, std::string_view page);

  // The value of frame-ancestors for a page that belongs to the course's launches.
  std::string FramersOf(std::string_view course_id) const;

 private:
  // Other hosts may be slow, so launches have threads of their own.
  static constexpr int kThreads = 8;
  static constexpr int kMaxLaunches = 64;

  void TakeForm(Exchange& exchange, const std::string& course_id, bool is_launch, Form form);
  absl::StatusOr<lti::Admission> Launch(const Exchange& exchange, const std::string& course_id,
                                        Form form);

  Backend* backend_;
  lti::LaunchReader reader_;
  Shares launches_{kMaxLaunches, "launches"};
  ThreadPool pool_{kThreads, kThreads};  // Declared last, because its tasks use the other members.
};

}  // namespace cogd
