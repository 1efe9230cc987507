#pragma once

#include <string>

#include <absl/status/status.h>
#include <google/protobuf/message.h>

namespace cogd {

// Appends the JSON that Protobuf's printer gives, except that a number has no needless digits. That
// printer takes longer over a page of results than the server takes to work them out, so it gets
// only the rare values here: text that needs escapes, and most well-known types.
absl::Status AppendJson(const google::protobuf::Message& message, std::string& text);

}  // namespace cogd
