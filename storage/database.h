#pragma once

#include <memory>
#include <string>
#include <vector>

#include <absl/base/thread_annotations.h>
#include <absl/functional/function_ref.h>
#include <absl/status/status.h>
#include <absl/synchronization/mutex.h>

// NOLINTBEGIN(readability-identifier-naming): this is libpqxx's name.
namespace pqxx {
class transaction_base;
}  // namespace pqxx
// NOLINTEND(readability-identifier-naming)

namespace cogd::storage {

// Functions that take one of these are for other repositories to use inside their transactions.
using Transaction = pqxx::transaction_base;

struct Connection;

// A pool of connections to one Postgres database, opened as they are needed. Thread-safe.
class Database {
 public:
  // `url` is a libpq connection string or URI.
  explicit Database(std::string url, int max_connections = 16);
  ~Database();

  // Lends a connection to `work`, waiting for one if need be. What `work` throws becomes the
  // status: UNAVAILABLE if trying again may help, and otherwise INTERNAL.
  absl::Status Use(absl::FunctionRef<void(Connection&)> work);

 private:
  // Null if there is room for a connection but none is open.
  std::unique_ptr<Connection> Borrow();
  void GiveBack(std::unique_ptr<Connection> connection);

  const std::string url_;
  absl::Mutex mutex_;
  int lendable_ ABSL_GUARDED_BY(mutex_);
  std::vector<std::unique_ptr<Connection>> idle_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace cogd::storage
