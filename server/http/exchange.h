#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include <absl/status/statusor.h>

namespace cogd {

struct HttpReply {
  int status = 200;
  std::string_view content_type;  // Empty if there is no body.
  std::string body;
};

// One HTTP request whose headers have arrived, and its reply. It must get exactly one call of
// Reply, and must not be used after that. Any thread may use it, but only one at a time.
class Exchange {
 public:
  using Clock = std::chrono::steady_clock;
  using BodyTaker = std::function<void(absl::StatusOr<std::string>)>;

  virtual ~Exchange() = default;

  virtual std::string_view method() const = 0;
  // Without the query.
  virtual std::string_view path() const = 0;
  virtual std::string_view query() const = 0;
  // Empty if the client did not send it.
  virtual std::string_view Header(std::string_view name) const = 0;
  // Nothing if the body comes in chunks or is compressed.
  virtual std::optional<uint64_t> BodyBytes() const = 0;
  virtual const std::string& peer() const = 0;
  // Set once the client has gone or the deadline has passed.
  virtual const std::atomic<bool>& is_abandoned() const = 0;

  // These two are for the listener's handler, before it returns or passes the exchange on.
  virtual void SetReplyHeader(std::string_view name, std::string_view value) = 0;
  // If there is no reply by then, the client is told that its deadline has passed.
  virtual void SetDeadline(Clock::time_point deadline) = 0;

  // `take` is called later, on a thread of the listener. A body in gzip has been unpacked by then.
  virtual void ReadBody(BodyTaker take) = 0;
  virtual void Reply(HttpReply reply) = 0;
};

}  // namespace cogd
