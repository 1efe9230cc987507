// A standby, and the oldest Postgres that cogd supports.
#include <cstdlib>
#include <filesystem>
#include <memory>
#include <string>

#include "storage/embedded/programs.h"
#include "tests/faults/served.h"
#include "tests/support/eventually.h"
#include "tests/support/own_postgres.h"
#include "tests/support/test_database.h"

namespace cogd {
namespace {

using ::testing::HasSubstr;

TEST(Failover, StandbyServesReadsAndTakesWritesOnceItIsPromoted) {
  auto primary = std::make_unique<OwnPostgres>();
  const TempFolder folder;
  OutputOf({Must(storage::FindPostgresPrograms()) / "pg_basebackup", "--dbname", primary->url(),
            "--pgdata", folder / "standby/postgres", "--write-recovery-conf", "--checkpoint=fast",
            "--no-sync"});
  std::filesystem::permissions(folder / "standby", std::filesystem::perms::others_exec,
                               std::filesystem::perm_options::add);
  const auto standby = Must(storage::EmbeddedPostgres::Start(folder / "standby"));
  const std::string socket = "SHOW unix_socket_directories";
  Served server(
      {"--database-url", absl::StrCat(primary->url(), " host=", RunSql(primary->url(), socket), ",",
                                      RunSql(standby->url(), socket))});
  server.Call(&Courses::CreateCourse);
  server.Answer("ann", "e1", 1);
  ASSERT_TRUE(
      Eventually([&] { return RunSql(standby->url(), "SELECT count(*) FROM responses") == "1"; }));

  primary.reset();
  const std::string answer = "responses { student_id: 'bob' exercise_id: 'e1' score: 1 }";
  EXPECT_THAT(server.StatusOf(&Responses::RecordResponses, answer),
              FailsWith(absl::StatusCode::kUnavailable, "it is read-only"));
  EXPECT_EQ(server.Call(&Responses::ListResponses).responses_size(), 1);
  EXPECT_EQ(server.Metric("cogd_database_read_only"), 1);
  EXPECT_EQ(server.Metric("cogd_database_up"), 0);
  server.process.AwaitLog("the database is read-only");

  RunSql(standby->url(), "SELECT pg_promote()");
  server.Call(&Responses::RecordResponses, answer);
  EXPECT_EQ(server.Metric("cogd_database_read_only"), 0);
  EXPECT_EQ(server.Metric("cogd_database_up"), 1);
  server.Call(&Courses::UpdateConceptTree, "concepts { concept_id: 'a' }");
  server.Call(&Training::StartTraining);
  server.process.AwaitLog("job succeeded");
}

// Sessions that began while the database was read-only stay so, like those on a former primary.
TEST(Failover, ConnectionsThatStayReadOnlyAreReplaced) {
  const std::string url = MigratedDatabase();
  const std::string alter = "ALTER DATABASE " + RunSql(url, "SELECT current_database()");
  RunSql(url, alter + " SET default_transaction_read_only = on");
  Served server({"--database-url", url});
  server.Call(&Courses::ListCourses);
  EXPECT_EQ(server.Metric("cogd_database_read_only"), 1);
  RunSql(url + " dbname=postgres", alter + " RESET ALL");
  EXPECT_THAT(server.StatusOf(&Courses::CreateCourse),
              FailsWith(absl::StatusCode::kUnavailable, "it is read-only"));
  server.Call(&Courses::CreateCourse);
  EXPECT_EQ(server.Metric("cogd_database_read_only"), 0);
}

class OldPostgres : public ::testing::Test {
 protected:
  void SetUp() override {
    const char* folder = std::getenv("COGD_OLD_POSTGRES_BIN");
    if (folder == nullptr) GTEST_SKIP() << "COGD_OLD_POSTGRES_BIN is not set; see .ci/run";
    use_old = std::string("COGD_POSTGRES_BIN=") + folder;
  }

  std::string use_old;
};

TEST_F(OldPostgres, PassesTheTestsOfStorage) {
  // Those left out are slow and have no SQL of their own, or restore a dump of a later Postgres.
  const Exit exit = RunToEnd({use_old, "storage_test", "--gtest_brief=1",
                              "--gtest_filter=-Embedded.*:Pooler.*:*/session:*.NoWriterOutlives*:"
                              "*.ReadersGoOnWhileAMigration*:UndoAfterUpgrade.*"});
  EXPECT_EQ(exit.code, 0) << exit;
}

TEST_F(OldPostgres, OwnerWhoIsNoSuperuserRestoresTrainsAndBacksUp) {
  const TempFolder folder;
  const Served host({"--data-dir", folder / "data", "--no-worker"}, {use_old});
  const std::string admin = "user=cogd dbname=postgres host=" + folder / "data/socket";
  ASSERT_LT(std::stoi(RunSql(admin, "SHOW server_version_num")), 170'000);
  for (const char* sql : {"CREATE ROLE app LOGIN", "CREATE DATABASE first OWNER app",
                          "CREATE DATABASE second OWNER app"}) {
    RunSql(admin, sql);
  }
  const std::string first = admin + " user=app dbname=first";
  const std::string second = admin + " user=app dbname=second";
  const std::string dump = COGD_SOURCE_DIR "/tests/fixtures/schema-8/database.dump";
  OutputOf({"cogd", "restore", "--database-url", first, "--from", dump});
  Served original({"--database-url", first});
  EXPECT_THAT(OutputOf({"cogd", "train", "--wait", "--server", original.address, "--course", "c"}),
              HasSubstr("succeeded"));

  OutputOf({"cogd", "backup", "--database-url", first, "--out", folder / "backup"});
  OutputOf({"cogd", "restore", "--database-url", second, "--from", folder / "backup"});
  Served restored({"--database-url", second});
  const auto replied = original.Call(&Diagnoses::ListProficiency, "course_id: 'c'");
  EXPECT_GT(replied.students_size(), 0);
  EXPECT_EQ(restored.Call(&Diagnoses::ListProficiency, "course_id: 'c'").SerializeAsString(),
            replied.SerializeAsString());
}

}  // namespace
}  // namespace cogd
