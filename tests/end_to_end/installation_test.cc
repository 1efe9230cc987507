#include <filesystem>
#include <string>

#include <gmock/gmock.h>

#include "tests/support/process.h"

namespace cogd {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

TEST(Installation, WorksAfterAMoveWithItsOwnLibrariesTrainerAndPostgres) {
  const TempFolder folder;
  OutputOf({COGD_CMAKE, "--install", COGD_BINARY_DIR, "--prefix", folder / "first"});
  std::filesystem::rename(folder / "first", folder / "moved");
  EXPECT_TRUE(std::filesystem::exists(folder / "moved/share/cogd/proto/cogd/v1/course.proto"));
  EXPECT_THAT(OutputOf({folder / "moved/bin/cogd", "--version"}),
              ::testing::ContainsRegex("[0-9]+\\.[0-9]+\\.[0-9]+"));

  // The loader names each library that it starts, in cogd and the trainer.
  std::filesystem::create_directory(folder / "loader");
  std::filesystem::permissions(folder / "loader", std::filesystem::perms::all);
  const std::string demo = COGD_SOURCE_DIR "/examples/demo.sh";
  EXPECT_THAT(OutputOf({"env", "-i", "PATH=" + folder / "moved/bin:/usr/bin:/bin", "LD_DEBUG=libs",
                        "LD_DEBUG_OUTPUT=" + folder / "loader/log", demo}),
              HasSubstr("got their true concept"));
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
