#pragma once

#include <cstdint>
#include <string_view>
#include <variant>
#include <vector>

#include <absl/base/log_severity.h>

// The log, on standard error, one line for each event. Never give it a student's id.
namespace cogd {

enum class LogFormat : uint8_t { kText, kJson };

struct LogField {
  std::string_view name;
  std::variant<std::string_view, int64_t, double> value;
};

// Call once, before any thread starts. What libraries log then gets the same format.
void StartLog(LogFormat format);

void Log(absl::LogSeverity level, std::string_view message,
         const std::vector<LogField>& fields = {});

}  // namespace cogd
