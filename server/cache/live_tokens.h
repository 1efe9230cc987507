#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <thread>

#include <absl/base/thread_annotations.h>
#include <absl/container/flat_hash_map.h>
#include <absl/status/statusor.h>
#include <absl/synchronization/mutex.h>
#include <absl/synchronization/notification.h>

#include "server/lti/platform.h"
#include "storage/admin/tokens.h"
#include "storage/postgres/database.h"

namespace cogd {

// A copy of the tokens that are not revoked and of the platforms, so that checking a token or a
// sign-in never waits. While Postgres is down the copy stays as it was. Thread-safe.
class LiveTokens {
 public:
  static constexpr absl::Duration kRefreshInterval = absl::Milliseconds(100);

  static absl::StatusOr<std::unique_ptr<LiveTokens>> Start(const storage::Database& database);
  ~LiveTokens();

  // Returns once every server has seen the changes that came before.
  static void WaitForServers();

  // Null for a secret that is unknown or has expired.
  std::shared_ptr<const storage::Grant> Find(std::string_view secret) const;
  std::shared_ptr<const lti::PlatformsByCourse> platforms() const;

 private:
  using ByHash = absl::flat_hash_map<std::string, std::shared_ptr<const storage::Grant>>;

  explicit LiveTokens(const storage::Database& database);
  absl::Status Refresh();

  absl::Notification stopping_;
  storage::Database database_;
  int64_t tokens_hash_ = 0;
  mutable absl::Mutex mutex_;
  ByHash grants_ ABSL_GUARDED_BY(mutex_);
  std::shared_ptr<const lti::PlatformsByCourse> platforms_ ABSL_GUARDED_BY(mutex_) =
      std::make_shared<lti::PlatformsByCourse>();
  std::thread refresher_;
};

}  // namespace cogd
