#include <algorithm>
#include <filesystem>
#include <set>
#include <span>
#include <string>
#include <utility>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <gmock/gmock.h>

#include "tests/support/http_client.h"
#include "tests/support/process.h"

namespace cogd {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

// The link targets of a page's headings, as GitHub makes them.
std::set<std::string> AnchorsOf(const std::filesystem::path& page) {
  std::set<std::string> anchors;
  for (const std::string_view line : absl::StrSplit(ReadFile(page), '\n')) {
    if (!line.starts_with('#')) continue;
    std::string anchor = absl::AsciiStrToLower(line.substr(line.find(' ') + 1));
    std::ranges::replace(anchor, ' ', '-');
    std::erase_if(anchor, [](char each) { return !absl::ascii_isalnum(each) && each != '-'; });
    anchors.insert(anchor);
  }
  return anchors;
}

// Runs the command with which the demo ends, on free ports.
void ExpectConsoleAsTold(const std::string& tour) {
  const std::vector<std::string> lines = absl::StrSplit(tour, '\n', absl::SkipEmpty());
  EXPECT_THAT(lines.back(), HasSubstr("http://127.0.0.1:8080/#/course/demo"));
  const std::string& command = lines[lines.size() - 2];
  EXPECT_THAT(command, HasSubstr("/moved/bin/cogd serve"));
  const Process server({"env", "-i", "COGD_LISTEN=127.0.0.1:0", "COGD_METRICS_LISTEN=127.0.0.1:0",
                        "/bin/bash", "-c",
                        "exec " + absl::StrReplaceAll(command, {{":8080", ":0"}})});
  HttpClient client(std::stoi(server.AwaitLog("HTTP at http://127.0.0.1:")));
  for (const std::string name : {"console.js", "console.css"}) {
    EXPECT_THAT(client.Ask(HttpRequest("GET", "/")).body, HasSubstr(name));
    EXPECT_TRUE(client.Ask(HttpRequest("GET", "/" + name)).body ==
                ReadFile(COGD_BINARY_DIR "/console/" + name));
  }
  EXPECT_THAT(
      client.Ask(HttpRequest("POST", "/cogd.v1.CourseService/GetCourse", R"({"courseId": "demo"})"))
          .body,
      HasSubstr("activeModelVersion"));
}

TEST(Installation, ManualHasNoDeadLink) {
  const TempFolder folder;
  OutputOf(
      {COGD_CMAKE, "--install", COGD_BINARY_DIR, "--prefix", folder / "", "--component", "server"});
  int links = 0;
  for (const auto& file : std::filesystem::recursive_directory_iterator(folder / "share/cogd")) {
    const std::filesystem::path& page = file.path();
    if (page.extension() != ".md" || absl::StrContains(page.string(), "/licenses/")) continue;
    const std::vector<std::string> parts = absl::StrSplit(ReadFile(page), "](");
    for (const std::string& part : std::span(parts).subspan(1)) {
      if (part.starts_with("https://")) continue;
      const std::pair<std::string, std::string> link =
          absl::StrSplit(part.substr(0, part.find(')')), '#');
      const std::filesystem::path target =
          link.first.empty() ? page : page.parent_path() / link.first;
      EXPECT_TRUE(std::filesystem::exists(target) &&
                  (link.second.empty() || AnchorsOf(target).contains(link.second)))
          << page << " links to " << link.first << '#' << link.second;
      ++links;
    }
  }
  EXPECT_GT(links, 50);
}

TEST(Installation, WorksAfterAMoveWithItsOwnLibrariesTrainerAndPostgres) {
  const TempFolder folder;
  OutputOf({COGD_CMAKE, "--install", COGD_BINARY_DIR, "--prefix", folder / "first"});
  std::filesystem::rename(folder / "first", folder / "moved");
  EXPECT_TRUE(std::filesystem::exists(folder / "moved/share/cogd/proto/cogd/v1/course.proto"));
  // These two are compiled into the program.
  for (const char* name : {"katex", "libboost-headers"}) {
    EXPECT_THAT(OutputOf({"find", folder / "moved/share/cogd/licenses", "-type", "f"}),
                ::testing::ContainsRegex(std::string(name) + "-[0-9][^/]*/LICENSE"));
  }
  EXPECT_THAT(OutputOf({folder / "moved/bin/cogd", "--version"}),
              ::testing::ContainsRegex("[0-9]+\\.[0-9]+\\.[0-9]+"));

  // The loader names each library that it starts, in cogd and the trainer.
  std::filesystem::create_directory(folder / "loader");
  std::filesystem::permissions(folder / "loader", std::filesystem::perms::all);
  const std::string demo = COGD_SOURCE_DIR "/examples/demo.sh";
  const auto run = [&](std::vector<std::string> words) {
    words.insert(words.begin(), {"env", "-i", "PATH=" + folder / "moved/bin:/usr/bin:/bin",
                                 "LD_DEBUG=libs", "LD_DEBUG_OUTPUT=" + folder / "loader/log"});
    return OutputOf(words);
  };
  const std::string tour = run({demo, folder / "demo data"});
  EXPECT_THAT(tour, HasSubstr("got their true concept"));
  ExpectConsoleAsTold(tour);
  // The demo's course is too small to need a network.
  run({"cogd", "simulate", "--out", folder / "course", "--students", "20"});
  run({"cogd", "fit", "--model", "pmf", "--responses", folder / "course/responses.csv", "--labels",
       folder / "course/labels.csv", "--concepts", folder / "course/concepts.csv", "--out",
       folder / "fit"});
  const std::string started =
      OutputOf({"grep", "--recursive", "--no-filename", "calling init", folder / "loader"});
  EXPECT_THAT(started, HasSubstr("/moved/bin/../lib/cogd/libtorch_cpu.so"));
  const std::string toolchain = std::filesystem::path(COGD_CMAKE).parent_path().parent_path();
  EXPECT_THAT(started, Not(HasSubstr(toolchain)));
  EXPECT_THAT(OutputOf({"ldd", folder / "moved/bin/cogd"}), Not(HasSubstr("torch")));

  const std::string postgres = folder / "moved/libexec/cogd/postgres/bin/postgres";
  OutputOf({folder / "moved/bin/cogd", "migrate", "--data-dir", folder / "data"});
  EXPECT_THAT(ReadFile(folder / "data/postgres/postmaster.opts"), HasSubstr(postgres));
  EXPECT_THAT(OutputOf({"ldd", postgres}), Not(HasSubstr(toolchain)));
  const Exit search = RunToEnd({"grep", "--recursive", "--files-with-matches", "--fixed-strings",
                                toolchain + "/", folder / "moved/lib", folder / "moved/libexec"});
  EXPECT_EQ(search.code, 1) << "these would read the toolchain's files: " << search;
}

}  // namespace
}  // namespace cogd
