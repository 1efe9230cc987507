#include "storage/postgres/database.h"

#include <csignal>
#include <filesystem>
#include <string>
#include <thread>
#include <vector>

#include "storage/courses/courses.h"
#include "storage/embedded/postgres.h"
#include "storage/postgres/migrate.h"
#include "tests/support/eventually.h"
#include "tests/support/status_matchers.h"
#include "tests/support/temp_folder.h"
#include "tests/support/test_database.h"

namespace cogd::storage {
namespace {

using absl::StatusCode;

TEST(Migrations, ManyProcessesMayApplyThemAtOnce) {
  const std::string url = EmptyDatabase();
  Database database(url);
  std::vector<std::jthread> threads(4);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] { EXPECT_EQ(Migrate(database), absl::OkStatus()); });
  }
  threads.clear();
  EXPECT_EQ(RunSql(url, "SELECT count(*) = max(version) FROM cogd_migrations"), "t");
  EXPECT_EQ(Must(CreateCourse(database, "maths", {})).id, "maths");
}

TEST(Migrations, SchemaOfALaterReleaseIsRefused) {
  const std::string url = MigratedDatabase();
  RunSql(url, "INSERT INTO cogd_migrations VALUES (999)");
  Database database(url);
  EXPECT_THAT(Migrate(database), FailsWith(StatusCode::kFailedPrecondition, "schema version 999"));
}

TEST(Migrations, DatabaseThatCannotHoldEveryIdIsRefused) {
  Database database(EmptyDatabase("ENCODING 'LATIN1' TEMPLATE template0"));
  EXPECT_THAT(Migrate(database), FailsWith(StatusCode::kFailedPrecondition, "LATIN1"));
}

TEST(Pool, ConnectionThatPostgresClosedIsReplacedUnnoticed) {
  const std::string url = MigratedDatabase();
  Database database(url);
  Must(CreateCourse(database, "maths", {}));
  RunSql(url, R"sql(SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity
                   WHERE datname = current_database() AND pid <> pg_backend_pid())sql");
  EXPECT_EQ(GetCourse(database, "maths").status(), absl::OkStatus());
}

TEST(Pool, AbsentPostgresIsUnavailable) {
  const TempFolder folder;
  Database database("host=" + folder / "", /*max_connections=*/1);
  for (int call = 0; call < 2; ++call) {
    EXPECT_THAT(GetCourse(database, "maths").status(),
                FailsWith(StatusCode::kUnavailable, "database: "));
  }
}

TEST(Embedded, KeepsItsDataInAFolderWithALongAwkwardPath) {
  const TempFolder folder;
  const std::string data = folder / ("a, b 'c' $d/" + std::string(120, 'x'));
  RunSql(Must(EmbeddedPostgres::Start(data))->url(), "CREATE TABLE kept AS SELECT 42");
  EXPECT_EQ(RunSql(Must(EmbeddedPostgres::Start(data))->url(), "SELECT * FROM kept"), "42");
}

TEST(Embedded, ListensOnAPrivateSocketAloneAndRemovesIt) {
  const TempFolder folder;
  auto postgres = Must(EmbeddedPostgres::Start(folder / "data"));
  EXPECT_EQ(RunSql(postgres->url(), "SHOW listen_addresses"), "");
  const std::string socket_folder = RunSql(postgres->url(), "SHOW unix_socket_directories");
  EXPECT_EQ(std::filesystem::status(socket_folder).permissions(),
            std::filesystem::perms::owner_all);
  postgres.reset();
  EXPECT_FALSE(std::filesystem::exists(socket_folder));
}

TEST(Embedded, SecondUserOfAFolderIsRefusedAndTheFirstGoesOn) {
  const TempFolder folder;
  const auto first = Must(EmbeddedPostgres::Start(folder / "data"));
  EXPECT_THAT(EmbeddedPostgres::Start(folder / "data").status(),
              FailsWith(StatusCode::kFailedPrecondition, "another cogd is using"));
  EXPECT_EQ(RunSql(first->url(), "SELECT 1"), "1");
}

TEST(Embedded, UnderAPrivateFolderItWorksOrNamesThatFolder) {
  const TempFolder folder;
  std::filesystem::create_directory(folder / "private");
  std::filesystem::permissions(folder / "private", std::filesystem::perms::owner_all);
  const auto postgres = EmbeddedPostgres::Start(folder / "private/data");
  if (postgres.ok()) {
    EXPECT_EQ(RunSql((*postgres)->url(), "SELECT 1"), "1");
  } else {  // As root, where user namespaces are forbidden.
    EXPECT_THAT(postgres.status(), FailsWith(StatusCode::kFailedPrecondition, folder / "private,"));
  }
}

TEST(Embedded, KilledPostgresComesBackWithEveryCommit) {
  const TempFolder folder;
  const auto postgres = Must(EmbeddedPostgres::Start(folder / "data"));
  Database database(postgres->url());
  Must(Migrate(database));
  Must(CreateCourse(database, "maths", {}));
  const auto process = [&] { return ReadFile(folder / "data/postgres/postmaster.pid"); };
  const pid_t killed = std::stoi(process());
  ASSERT_EQ(kill(killed, SIGKILL), 0);
  EXPECT_TRUE(Eventually([&] {
    return !process().starts_with(std::to_string(killed) + "\n") &&
           GetCourse(database, "maths").ok();
  }));
}

}  // namespace
}  // namespace cogd::storage
