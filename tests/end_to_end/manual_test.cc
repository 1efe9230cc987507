// Runs the manual's `sh` blocks. A `shell` block needs what a test lacks, such as Docker.
#include <filesystem>
#include <iostream>
#include <set>
#include <string>
#include <vector>

#include <absl/strings/match.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>

#include "tests/end_to_end/service.h"

namespace cogd {
namespace {

// This build stands in for the one that ./dev would make.
constexpr const char* kDev = R"sh(#!/bin/sh
set -e
command=$1
shift
case $command in
  cogd) exec cogd "$@" ;;
  run) exec "$@" ;;
  example) exec python examples/adaptive_test/adaptive_test.py "$@" ;;
  *) exit 2 ;;
esac
)sh";

class Manual : public Service {
 protected:
  Manual() {
    std::filesystem::permissions(folder.Write("dev", kDev), std::filesystem::perms::owner_all);
    std::filesystem::create_directory_symlink(COGD_SOURCE_DIR "/examples", folder / "examples");
  }

  // A block that starts a server replaces the one before.
  void RunBlock(const std::string& block) {
    SCOPED_TRACE(block);
    const Words shell = {"COGD_LISTEN=127.0.0.1:0",
                         "COGD_METRICS_LISTEN=127.0.0.1:0",
                         "COGD_SERVER=" + address,
                         "env",
                         "--chdir",
                         folder / "",
                         "bash",
                         "-ec"};
    const std::string script = absl::StrReplaceAll(block, {{"127.0.0.1:50051", address},
                                                           {"0.0.0.0:50051", "127.0.0.1:0"},
                                                           {"http://127.0.0.1:8080", site},
                                                           {"127.0.0.1:8080", "127.0.0.1:0"}});
    if (absl::StrContains(block, "cogd serve")) {
      server.reset();
      server = std::make_unique<Process>(shell + Words{"exec " + script});
      address = server->AwaitLog("listening on ");
      if (absl::StrContains(block, "--http-listen")) site = server->AwaitLog("HTTP at ");
    } else if (block.starts_with("curl") && !HasCurl()) {
      std::cout << "Skipping a block, because there is no curl on PATH\n";
    } else {
      const Exit exit = RunToEnd(shell + Words{script});
      EXPECT_EQ(exit.code, 0) << exit;
    }
  }

  // Returns how many blocks it has.
  size_t RunPage(const std::string& path) {
    const Words parts = absl::StrSplit(ReadFile(path), "```sh\n");
    for (size_t i = 1; i < parts.size(); ++i) RunBlock(parts[i].substr(0, parts[i].find("```")));
    return parts.size() - 1;
  }

  std::string site;  // The URL of the server's HTTP port.
};

TEST_F(Manual, EveryCommandRunsAfterThoseOfTheReadme) {
  size_t blocks = RunPage(COGD_SOURCE_DIR "/README.md");
  const std::filesystem::directory_iterator pages(COGD_SOURCE_DIR "/docs");
  for (const std::filesystem::path& page :
       std::set<std::filesystem::path>(begin(pages), end(pages))) {
    if (page.extension() != ".md") continue;
    RunBlock("cogd serve");
    blocks += RunPage(page);
  }
  EXPECT_GE(blocks, 15);
}

}  // namespace
}  // namespace cogd
