#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include <absl/functional/function_ref.h>
#include <absl/status/status.h>

// NOLINTBEGIN(readability-identifier-naming): this is libpqxx's name.
namespace pqxx {
class transaction_base;
}  // namespace pqxx
// NOLINTEND(readability-identifier-naming)

namespace cogd::storage {

// Functions that take one of these are for other repositories to use inside their transactions.
using Transaction = pqxx::transaction_base;

class Connection;
class Pool;
struct Outage;

// Returns OK while the work's result is still wanted, and otherwise the reason why it is not. Any
// thread may call it.
using Cancellation = std::function<absl::Status()>;

struct PoolUse {
  int busy;
  int limit;
  int waiting;  // Threads that want a connection.
};

// Whether a course that holds `held` of some connections or threads may take one of the `free`
// ones. One course can take three quarters of them, and two can take three sevenths each, so some
// stay free for a course that comes later (Choudhury and Hahne's dynamic threshold).
inline bool IsWithinShare(int64_t held, int64_t free) { return held < 3 * free; }

// A handle to one Postgres database. Copies share a pool of connections, which are opened as they
// are needed. Thread-safe.
class Database {
 public:
  // `url` is a libpq connection string or URI.
  explicit Database(std::string url, int max_connections = 16);

  // Returns a copy whose statements are stopped soon after `cancellation` returns an error.
  Database With(Cancellation cancellation) const;
  absl::Status CheckCancellation() const {
    return cancellation_ ? cancellation_() : absl::OkStatus();
  }

  // Copies with the same course's id have one share of the connections. Not thread-safe.
  void set_course_id(std::string_view id) { course_id_ = id; }
  const std::string& course_id() const { return course_id_; }

  // Lends a connection to `work`, waiting for one if need be. What `work` throws becomes the
  // status: UNAVAILABLE if trying again may help, and otherwise INTERNAL.
  absl::Status Use(absl::FunctionRef<void(Connection&)> work);

  PoolUse MeasureUse() const;

  // Null unless a node of Citus is known to be down.
  std::shared_ptr<const Outage> FindKnownOutage() const;

 private:
  std::shared_ptr<Pool> pool_;
  Cancellation cancellation_;
  std::string course_id_;  // If it is empty, there is no limit but the pool's.
};

}  // namespace cogd::storage
