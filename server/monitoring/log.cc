#include "server/monitoring/log.h"

#include <cstdio>
#include <string>

#include <absl/log/globals.h>
#include <absl/log/log_sink.h>
#include <absl/log/log_sink_registry.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>
#include <absl/time/clock.h>
#include <nlohmann/json.hpp>

namespace cogd {
namespace {

using Json = nlohmann::ordered_json;

LogFormat log_format = LogFormat::kText;

std::string Dump(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

class LibrarySink final : public absl::LogSink {
 public:
  void Send(const absl::LogEntry& entry) override {
    Log(entry.log_severity(), entry.text_message());
  }
};

}  // namespace

void StartLog(LogFormat format) {
  log_format = format;
  absl::SetStderrThreshold(absl::LogSeverityAtLeast::kFatal);
  static auto* const sink = new LibrarySink;  // Threads may log while the process exits.
  absl::AddLogSink(sink);
}

void Log(absl::LogSeverity level, std::string_view message, const std::vector<LogField>& fields) {
  const std::string time =
      absl::FormatTime("%Y-%m-%dT%H:%M:%E3SZ", absl::Now(), absl::UTCTimeZone());
  const auto to_json = [](const auto& value) { return Json(value); };
  std::string line;
  if (log_format == LogFormat::kJson) {
    Json event = {{"time", time}, {"level", absl::LogSeverityName(level)}, {"message", message}};
    for (const auto& [name, value] : fields) event[name] = std::visit(to_json, value);
    line = Dump(event);
  } else {
    line = absl::StrCat(time, " ", absl::LogSeverityName(level), " ",
                        absl::StrReplaceAll(message, {{"\n", " "}}));
    for (const auto& [name, value] : fields) {
      absl::StrAppend(&line, " ", name, "=", Dump(std::visit(to_json, value)));
    }
  }
  line += '\n';
  std::fputs(line.c_str(), stderr);
}

}  // namespace cogd
