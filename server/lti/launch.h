#pragma once

#include <map>
#include <string>

#include <absl/base/thread_annotations.h>
#include <absl/status/statusor.h>
#include <absl/synchronization/mutex.h>
#include <absl/time/time.h>

#include "server/lti/signing.h"
#include "server/lti/users.h"

namespace cogd::lti {

struct Launch {
  ClassRole role;
  User user;
  std::string class_id;  // Empty if the launch comes from no class.
  std::string class_name;
  std::string roster_url;  // Empty if the platform offers no roster.
};

// Checks launches against the platforms' public keys, which it keeps for a while. Thread-safe.
class LaunchReader {
 public:
  // UNAUTHENTICATED unless the token is the platform's answer to this login. It does not check
  // whether the nonce has been used.
  absl::StatusOr<Launch> Read(const Login& login, const std::string& id_token);

 private:
  struct KeySet {
    std::map<std::string, std::string> pem_by_id;
    absl::Time fetched_at = absl::InfinitePast();
  };

  absl::StatusOr<std::string> FindKey(const std::string& url, const std::string& key_id);

  absl::Mutex mutex_;
  std::map<std::string, KeySet> key_sets_ ABSL_GUARDED_BY(mutex_);  // By address.
};

}  // namespace cogd::lti
