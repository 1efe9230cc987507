#include "server/cache/live_tokens.h"

#include <utility>
#include <vector>

#include <absl/status/status_macros.h>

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

std::shared_ptr<const storage::Grant> LiveTokens::Find(std::string_view secret) const {
  const std::string hash = storage::HashSecret(secret);
  const absl::ReaderMutexLock lock(mutex_);
  const auto found = grants_.find(hash);
  return found == grants_.end() ? nullptr : found->second;
}

absl::Status LiveTokens::Refresh() {
  ABSL_ASSIGN_OR_RETURN(const int64_t tokens_hash, storage::HashTokens(database_));
  if (tokens_hash == tokens_hash_) return absl::OkStatus();
  ABSL_ASSIGN_OR_RETURN(const std::vector<storage::Token> tokens, storage::ListTokens(database_));
  ByHash grants;
  for (const storage::Token& token : tokens) {
    if (!token.revoked_at)
      grants[token.secret_hash] = std::make_shared<storage::Grant>(token.grant);
  }
  tokens_hash_ = tokens_hash;
  const absl::MutexLock lock(mutex_);
  grants_.swap(grants);
  return absl::OkStatus();
}

}  // namespace cogd
