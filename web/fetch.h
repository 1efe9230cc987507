#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <absl/status/statusor.h>
#include <absl/time/time.h>

namespace cogd {

struct WebRequest {
  std::string url;
  size_t max_bytes = 0;
  std::optional<absl::Time> deadline;
  bool follows_redirects = false;
  std::vector<std::string> headers;
  std::string form;                  // If there is one, the request is a POST.
  std::function<void(size_t)> show;  // If set, it gets how many bytes have come.
};

struct WebReply {
  std::string body;
  std::string links;  // The Link headers, joined by commas.
};

// UNAVAILABLE unless the reply has the status 200, and keeps within the limits.
absl::StatusOr<WebReply> Fetch(const WebRequest& request);

}  // namespace cogd
