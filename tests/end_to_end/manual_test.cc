// Runs the manual. The language that a fenced block names says what is checked:
//
//   sh     It is run, and must succeed unless the manual shows its error.
//   text   It is what the `sh` block before it prints, on both streams.
//   shell  It needs what a test lacks, such as Docker. Its cogd commands must have their flags.
//
// With COGD_REFRESH_MANUAL set, the real output is written into the pages instead.
#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>

#include "tests/end_to_end/service.h"

namespace cogd {
namespace {

// The tutorial states this. Whole numbers therefore have to be equal.
constexpr double kShownNumberTolerance = 0.02;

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

// A table's padding follows the digits of its numbers, so runs of spaces count as one.
bool IsSameOutput(std::string_view shown, std::string_view real) {
  const auto words_of = [](std::string_view output) -> Words {
    return absl::StrSplit(absl::StrReplaceAll(output, {{",", " , "}, {"\n", " \n "}}), ' ',
                          absl::SkipEmpty());
  };
  const auto agree = [](const std::string& first, const std::string& second) {
    double x = 0;
    double y = 0;
    return first == second || (absl::SimpleAtod(first, &x) && absl::SimpleAtod(second, &y) &&
                               std::abs(x - y) <= kShownNumberTolerance);
  };
  return std::ranges::equal(words_of(shown), words_of(real), agree);
}

// A terminal draws each bar over the one before, so the manual cannot show them.
std::string WithoutProgressBars(std::string_view output) {
  Words lines = absl::StrSplit(output, '\n');
  std::erase_if(lines, [](const std::string& line) { return line.starts_with("\r["); });
  return absl::StrJoin(lines, "\n");
}

void ExpectKnownFlags(std::string_view block) {
  const std::string joined = absl::StrReplaceAll(block, {{"\\\n", " "}});
  for (const std::string_view line : absl::StrSplit(joined, '\n')) {
    const Words words = absl::StrSplit(line, ' ', absl::SkipEmpty());
    const auto is_flag = [](const std::string& word) { return word.starts_with("--"); };
    const auto command = std::ranges::find(words, "cogd");
    const auto flags = std::find_if(command, words.end(), is_flag);
    if (flags == words.end()) continue;
    const std::string help = OutputOf(Words(command, flags) + Words{"--help"});
    for (const std::string& word : Words(flags, words.end())) {
      EXPECT_TRUE(!is_flag(word) || absl::StrContains(help, word + " ") ||
                  absl::StrContains(help, word + "\n"))
          << word << " is unknown in: " << line;
    }
  }
}

std::set<std::filesystem::path> ManualPages() {
  std::set<std::filesystem::path> pages;
  for (const auto& file : std::filesystem::directory_iterator(COGD_SOURCE_DIR "/docs")) {
    if (file.path().extension() == ".md") pages.insert(file.path());
  }
  return pages;
}

// Follows one page, in a folder of its own and with no server but those that it starts.
class ManualReader {
 public:
  ManualReader() {
    std::filesystem::permissions(folder_.Write("dev", kDev), std::filesystem::perms::owner_all);
    std::filesystem::create_directory_symlink(COGD_SOURCE_DIR "/examples", folder_ / "examples");
  }

  // Takes a copy of the files and the database that `other` has left, and serves it.
  void ContinueFrom(ManualReader& other) {
    other.server_.reset();
    OutputOf({"cp", "--archive", other.folder_ / ".", folder_ / ""});
    Serve("cogd serve --http-listen 127.0.0.1:8080");
  }

  void Follow(const std::filesystem::path& page) {
    SCOPED_TRACE(page.string());
    Words parts = absl::StrSplit(ReadFile(page), "```");  // Prose and blocks, in turn.
    for (size_t i = 1; i < parts.size(); i += 2) {
      const std::pair<std::string, std::string> block =
          absl::StrSplit(parts[i], absl::MaxSplits('\n', 1));
      const auto& [language, script] = block;
      SCOPED_TRACE(script);
      if (language == "shell") {
        ExpectKnownFlags(script);
      } else if (language != "sh") {
        // The Python package's tests run the `python` blocks.
        EXPECT_THAT(language,
                    ::testing::AnyOf("cpp", "ini", "json", "nginx", "python", "sql", "yaml"));
      } else if (absl::StrContains(script, "cogd serve")) {
        Serve(script);
      } else if (i + 2 < parts.size() && parts[i + 2].starts_with(kOutputFence)) {
        i += 2;
        RunAndCompare(script, parts[i]);
      } else if (script.starts_with("curl") && !HasCurl()) {
        std::cout << "Skipping a block, because there is no curl on PATH\n";
      } else {
        const Exit exit = RunToEnd(Shell(script));
        EXPECT_EQ(exit.code, 0) << exit;
      }
    }
    if (IsRefreshing()) std::ofstream(page) << absl::StrJoin(parts, "```");
  }

 private:
  static constexpr std::string_view kOutputFence = "text\n";

  static bool IsRefreshing() { return std::getenv("COGD_REFRESH_MANUAL") != nullptr; }

  Words Shell(const std::string& script) const {
    return {"COGD_LISTEN=127.0.0.1:0",
            "COGD_METRICS_LISTEN=127.0.0.1:0",
            "COGD_SERVER=" + address_,
            "env",
            "--chdir",
            folder_ / "",
            "bash",
            "-ec",
            absl::StrReplaceAll(script, {{"127.0.0.1:50051", address_},
                                         {"0.0.0.0:50051", "127.0.0.1:0"},
                                         {"http://127.0.0.1:8080", site_},
                                         {"127.0.0.1:8080", "127.0.0.1:0"}})};
  }

  // The new server replaces the one before.
  void Serve(const std::string& script) {
    server_.reset();
    server_ = std::make_unique<Process>(Shell("exec " + script));
    address_ = server_->AwaitLog("listening on ");
    if (absl::StrContains(script, "--http-listen")) site_ = server_->AwaitLog("HTTP at ");
  }

  void RunAndCompare(const std::string& script, std::string& output_block) const {
    const std::string shown = output_block.substr(kOutputFence.size());
    const Exit exit = RunToEnd(Shell("exec 2>&1\n" + script));
    EXPECT_EQ(exit.code, absl::StrContains("\n" + shown, "\ncogd: ") ? 1 : 0) << exit;
    const std::string real = WithoutProgressBars(exit.out);
    if (IsRefreshing()) output_block = std::string(kOutputFence) + real;
    EXPECT_TRUE(IsRefreshing() || IsSameOutput(shown, real))
        << "The manual shows:\n"
        << shown << "The commands print:\n"
        << real << "To take the new output: COGD_REFRESH_MANUAL=1 ./dev test -R Manual";
  }

  TempFolder folder_;
  std::unique_ptr<Process> server_;
  std::string address_ = "unix:" + folder_ / "no-server";
  std::string site_;  // The URL of the server's HTTP port.
};

// A page starts from nothing, unless it tells the reader that it continues from the tutorial.
TEST(Manual, EveryPageRunsAndPrintsWhatItShows) {
  ManualReader().Follow(COGD_SOURCE_DIR "/README.md");
  const std::filesystem::path tutorial = COGD_SOURCE_DIR "/docs/tutorial.md";
  ASSERT_THAT(ReadFile(tutorial), ::testing::HasSubstr("```text\n"));
  ManualReader after_tutorial;
  after_tutorial.Follow(tutorial);
  for (const std::filesystem::path& page : ManualPages()) {
    if (page == tutorial) continue;
    ManualReader reader;
    if (absl::StrContains(absl::StrReplaceAll(ReadFile(page), {{"\n", " "}}),
                          "continue from the [tutorial](tutorial.md)")) {
      reader.ContinueFrom(after_tutorial);
    }
    reader.Follow(page);
  }
}

TEST(Manual, ShownOutputMayDifferOnlyInPaddingAndSlightlyInFractions) {
  EXPECT_TRUE(IsSameOutput("angles  0.5  8\n1,0.25\n", "angles 0.512345 8\n0.99999,0.26\n"));
  for (const std::string_view real : {"angles 0.53 8\n", "angles 0.5 9\n", "angle 0.5 8\n",
                                      "angles\n0.5 8\n", "angles 0.5 8\nmore\n", ""}) {
    EXPECT_FALSE(IsSameOutput("angles 0.5 8\n", real)) << real;
  }
}

// Installation.ManualHasNoDeadLink checks the links between pages.
TEST(Manual, ReadmeListsEveryPageAndTheSourcesNameNoOther) {
  const std::string readme = ReadFile(COGD_SOURCE_DIR "/README.md");
  Words names;
  for (const std::filesystem::path& page : ManualPages()) {
    names.push_back("docs/" + page.filename().string());
    EXPECT_TRUE(absl::StrContains(readme, "](" + names.back() + ")")) << page;
  }
  const Words named =
      absl::StrSplit(OutputOf({"grep", "-rhoI", "--exclude-dir=build", "--exclude-dir=node_modules",
                               "--exclude-dir=.git", R"(docs/[a-z0-9-]*\.md)", COGD_SOURCE_DIR}),
                     '\n', absl::SkipEmpty());
  EXPECT_EQ(std::set(named.begin(), named.end()), std::set(names.begin(), names.end()));
}

}  // namespace
}  // namespace cogd
