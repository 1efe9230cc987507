#pragma once

#include <csignal>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include <absl/strings/str_split.h>
#include <gmock/gmock.h>

#include "tests/support/citus.h"
#include "tests/support/process.h"
#include "tests/support/test_database.h"

namespace cogd {

using Words = std::vector<std::string>;

inline Words operator+(Words first, const Words& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

// The rows of a CSV text without quotes, by the names of its columns.
inline std::vector<std::map<std::string, std::string>> NamedRows(const std::string& text) {
  const Words lines = absl::StrSplit(text, '\n', absl::SkipEmpty());
  const Words names = absl::StrSplit(lines.at(0), ',');
  std::vector<std::map<std::string, std::string>> rows(lines.size() - 1);
  for (size_t row = 0; row < rows.size(); ++row) {
    const Words cells = absl::StrSplit(lines[row + 1], ',');
    for (size_t column = 0; column < names.size(); ++column)
      rows[row][names[column]] = cells.at(column);
  }
  return rows;
}

inline bool HasCurl() { return RunToEnd({"curl", "--version"}).code == 0; }

// A simulated course in files, and a real `cogd serve` once a test asks for it.
class Service : public ::testing::Test {
 protected:
  Service() {
    OutputOf({"cogd", "simulate", "--out", folder / "", "--students", "300", "--exercises", "60"});
  }

  static Words ServeCommand() {
    return {"cogd", "serve", "--listen", "127.0.0.1:0", "--metrics-listen", "127.0.0.1:0"};
  }

  void Serve(const Words& flags) {
    server.reset();
    server = std::make_unique<Process>(ServeCommand() + flags);
    address = server->AwaitLog("listening on ");
    address = address.substr(0, address.find('"'));  // The log may be in JSON.
  }

  // The embedded Postgres, unless the tests run on Citus.
  Words Place() {
    if (!Citus::IsChosen()) return {"--data-dir", folder / "data"};
    if (citus_url.empty()) citus_url = MigratedDatabase();
    return {"--database-url", citus_url};
  }

  void ServeEmbedded() { Serve(Place()); }

  void KillServer() {
    server->Signal(SIGKILL);
    EXPECT_EQ(server->Wait().code, -SIGKILL);
  }

  Words Client(const Words& words) const {
    return Words{"cogd"} + words + Words{"--server", address, "--course", "c", "--format", "csv"};
  }

  Words CourseFiles() const {
    return {"--responses", folder / "responses.csv", "--labels", folder / "labels.csv",
            "--concepts",  folder / "concepts.csv"};
  }

  void ImportAndTrain() const {
    OutputOf(Client(Words{"import"} + CourseFiles()));
    EXPECT_THAT(OutputOf(Client({"train", "--wait"})), ::testing::EndsWith("1,succeeded,1\n"));
  }

  std::string Grpcurl(const std::string& method, const std::string& json) const {
    return OutputOf({COGD_GRPCURL, "-plaintext", "-d", json, address, method});
  }

  std::string EmbeddedUrl() const {
    if (!citus_url.empty()) return citus_url;
    return "user=cogd dbname=postgres host=" + folder / "data/socket";
  }

  TempFolder folder;
  std::string citus_url;
  std::unique_ptr<Process> server;
  std::string address;
};

}  // namespace cogd
