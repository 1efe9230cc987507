#include "server/cache/live_tokens.h"

#include <utility>
#include <vector>

#include <absl/status/status_macros.h>
#include <absl/time/clock.h>

#include "server/lti/signing.h"

namespace cogd {

LiveTokens::LiveTokens(const storage::Database& database)
    : database_(database.With([this] {
        return stopping_.HasBeenNotified() ? absl::CancelledError() : absl::OkStatus();
      })) {}

absl::StatusOr<std::unique_ptr<LiveTokens>> LiveTokens::Start(const storage::Database& database) {
  std::unique_ptr<LiveTokens> tokens(new LiveTokens(database));
  ABSL_RETURN_IF_ERROR(tokens->Refresh());
  tokens->refresher_ = std::thread([self = tokens.get()] {
    while (!self->stopping_.WaitForNotificationWithTimeout(kRefreshInterval)) {
      self->Refresh().IgnoreError();
    }
  });
  return tokens;
}

LiveTokens::~LiveTokens() {
  stopping_.Notify();
  if (refresher_.joinable()) refresher_.join();
}

void LiveTokens::WaitForServers() { absl::SleepFor(3 * kRefreshInterval); }

std::shared_ptr<const lti::PlatformsByCourse> LiveTokens::platforms() const {
  const absl::ReaderMutexLock lock(mutex_);
  return platforms_;
}

std::shared_ptr<const storage::Grant> LiveTokens::Find(std::string_view secret) const {
  if (secret.find('.') != std::string_view::npos) {
    std::optional<storage::Grant> grant = lti::ReadSignIn(*platforms(), std::string(secret));
    return grant ? std::make_shared<storage::Grant>(*std::move(grant)) : nullptr;
  }
  const std::string hash = storage::HashSecret(secret);
  const absl::ReaderMutexLock lock(mutex_);
  const auto found = grants_.find(hash);
  if (found == grants_.end()) return nullptr;
  const std::optional<absl::Time>& expiry = found->second->expires_at;
  return expiry && *expiry <= absl::Now() ? nullptr : found->second;
}

absl::Status LiveTokens::Refresh() {
  ABSL_ASSIGN_OR_RETURN(const int64_t tokens_hash, storage::HashTokens(database_));
  if (tokens_hash == tokens_hash_) return absl::OkStatus();
  ABSL_ASSIGN_OR_RETURN(const std::vector<storage::Token> tokens, storage::ListTokens(database_));
  ABSL_ASSIGN_OR_RETURN(lti::PlatformsByCourse platforms, lti::ReadPlatforms(database_));
  ByHash grants;
  for (const storage::Token& token : tokens) {
    if (!token.revoked_at)
      grants[token.secret_hash] = std::make_shared<storage::Grant>(token.grant);
  }
  tokens_hash_ = tokens_hash;
  const absl::MutexLock lock(mutex_);
  grants_.swap(grants);
  platforms_ = std::make_shared<lti::PlatformsByCourse>(std::move(platforms));
  return absl::OkStatus();
}

}  // namespace cogd
