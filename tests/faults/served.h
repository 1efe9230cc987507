#pragma once

#include <string>
#include <vector>

#include "tests/support/caller.h"
#include "tests/support/process.h"

namespace cogd {

// The value of a series without labels, from the endpoint at `host` and the port that `process` has
// logged.
inline double ScrapeMetric(const Process& process, const std::string& name,
                           const std::string& host = "127.0.0.1") {
  const std::string address = process.AwaitLog("metrics at http://");
  const int port = std::stoi(address.substr(address.rfind(':') + 1));
  const std::string page = OutputOf(
      {"bash", "-c", R"(exec 3<>"$0" && printf 'GET /metrics HTTP/1.0\r\n\r\n' >&3 && cat <&3)",
       absl::StrCat("/dev/tcp/", host, "/", port)});
  const size_t place = page.find("\n" + name + " ");
  if (place == std::string::npos) throw std::runtime_error("there is no metric " + name);
  return std::stod(page.substr(place + name.size() + 2));
}

// A real `cogd serve`, and a client of it.
struct Served : Caller {
  // `before` are settings, or a command that runs the rest.
  explicit Served(const std::vector<std::string>& flags,
                  const std::vector<std::string>& before = {})
      : process(Command(flags, before)), address(process.AwaitLog("listening on ")) {
    channel = ChannelTo(address);
  }

  double Metric(const std::string& name) const { return ScrapeMetric(process, name); }

  Process process;
  std::string address;

 private:
  static std::vector<std::string> Command(const std::vector<std::string>& flags,
                                          std::vector<std::string> words) {
    words.insert(words.end(),
                 {"cogd", "serve", "--listen", "127.0.0.1:0", "--metrics-listen", "127.0.0.1:0"});
    words.insert(words.end(), flags.begin(), flags.end());
    return words;
  }
};

}  // namespace cogd
