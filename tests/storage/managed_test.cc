// A Postgres that somebody else has set up.
#include <atomic>
#include <future>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include <absl/time/clock.h>

#include "storage/admin/backup.h"
#include "storage/admin/overview.h"
#include "storage/postgres/link.h"
#include "storage/postgres/migrate.h"
#include "tests/storage/with_jobs.h"
#include "tests/support/eventually.h"
#include "tests/support/held_lock.h"
#include "tests/support/pgbouncer.h"

namespace cogd::storage {
namespace {

using absl::StatusCode;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

// The URL of a role that may use the tables and nothing more.
std::string AsAppRole(const std::string& url) {
  RunSql(url, R"sql(
      DO $$ BEGIN CREATE ROLE app LOGIN; EXCEPTION WHEN duplicate_object THEN NULL; END $$;
      REVOKE CREATE ON SCHEMA public FROM PUBLIC;
      GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA public TO app;
      GRANT USAGE ON ALL SEQUENCES IN SCHEMA public TO app)sql");
  return url + " user=app";
}

// `database` has that role. It connects directly, or through PgBouncer in the parameter's mode.
// NOLINTNEXTLINE(misc-multiple-inheritance): this is how a fixture gets a parameter.
class Managed : public Jobs, public ::testing::WithParamInterface<std::string> {
 protected:
  void SetUp() override {
    app_url = AsAppRole(url);
    if (GetParam() != "direct") {
      if (!PgBouncer::IsInstalled()) GTEST_SKIP() << PgBouncer::kMissing;
      app_url = pooler.emplace(url, GetParam()).Route(app_url);
    }
    database = Database(app_url);
  }

  void SetForTheRole(const std::string& setting) {
    RunSql(url, "ALTER ROLE app IN DATABASE " + RunSql(url, "SELECT current_database()") + " SET " +
                    setting);
  }

  std::optional<PgBouncer> pooler;
  std::string app_url;
};

INSTANTIATE_TEST_SUITE_P(, Managed, ::testing::Values("direct", "session", "transaction"),
                         [](const auto& info) { return info.param; });

TEST_P(Managed, ValuesComeBackAsTheyWereSent) {
  for (const char* setting :
       {"extra_float_digits = 0", "bytea_output = escape", "array_nulls = off",
        "DateStyle = 'SQL, DMY'", "TimeZone = 'Asia/Kathmandu'"}) {
    SetForTheRole(setting);
  }
  Must(Migrate(database));
  const ResponseEvent event = {
      "cy", {"e1", 0.6666666666666666, 1, At(1'700'000'000'000'001)}, "id"};
  EXPECT_THAT(Record({event}).outcomes, ElementsAre(EventOutcome::kAccepted));
  EXPECT_THAT(Record({event}).outcomes, ElementsAre(EventOutcome::kDuplicate));
  EXPECT_THAT(Record({{"di", {"e1", 1}}, {"di", {"e2", 1}}}).outcomes,
              ElementsAre(EventOutcome::kAccepted, EventOutcome::kAccepted));
  EXPECT_THAT(Must(ReadLiveResponses(database, "maths", {"cy"})).by_student[0],
              ElementsAre(Scored("e1", event.response.score)));
  EXPECT_EQ(Must(ReadModelBytes(database, key, Must(Publish(QueueAndClaim())))), bytes);
}

TEST_P(Managed, PublishingOutlastsTheServersTimeouts) {
  SetForTheRole("statement_timeout = '1s'");
  SetForTheRole("lock_timeout = '1s'");
  if (RunSql(url, "SELECT current_setting('transaction_timeout', true) IS NOT NULL") == "t") {
    SetForTheRole("transaction_timeout = '1s'");
  }
  const Lease lease = QueueAndClaim();
  std::future<absl::StatusOr<int64_t>> publishing;
  {
    const HeldLock lock(url, "snapshots");
    publishing = std::async(std::launch::async, [&] { return Publish(lease); });
    lock.AwaitWaiters(1);
    absl::SleepFor(absl::Milliseconds(1100));
  }
  EXPECT_EQ(publishing.get().status(), absl::OkStatus());
}

TEST_P(Managed, WritesAreDurableAndSeeEarlierCommits) {
  SetForTheRole("synchronous_commit = off");
  SetForTheRole("default_transaction_isolation = serializable");
  RunSql(url, R"sql(
      ALTER TABLE responses ADD settings text
      DEFAULT current_setting('synchronous_commit') || ', ' || current_setting('transaction_isolation'))sql");
  Record({{"cy", {"e1", 1}}});
  Record(std::vector<ResponseEvent>(300, {"cy", {"e1", 1}}));
  EXPECT_EQ(
      RunSql(url,
             "SELECT string_agg(DISTINCT settings, '; ') FROM responses WHERE student_id = 'cy'"),
      "on, read committed");
}

TEST_P(Managed, CancellationEndsTheStatement) {
  const HeldLock lock(url, "courses");
  std::atomic<bool> is_cancelled = false;
  Database cancellable = database.With(
      [&] { return is_cancelled ? absl::CancelledError("enough") : absl::OkStatus(); });
  auto reading = std::async(std::launch::async, [&] { return GetCourse(cancellable, "maths"); });
  lock.AwaitWaiters(1);
  is_cancelled = true;
  EXPECT_THAT(reading.get().status(), FailsWith(StatusCode::kCancelled, "enough"));
  lock.AwaitWaiters(0);
}

TEST(Migrations, RoleThatMayNotMigrateIsToldWhoMay) {
  Database database(AsAppRole(EmptyDatabase()));
  EXPECT_THAT(Migrate(database),
              FailsWith(StatusCode::kFailedPrecondition, "run `cogd migrate` as"));
}

TEST(Migrations, EveryTableHasAKeyAndSoCanBePublished) {
  EXPECT_EQ(RunSql(MigratedDatabase(), R"sql(
      SELECT count(*) > 15 AND bool_and(EXISTS (
          SELECT FROM pg_index WHERE indrelid = pg_class.oid AND indisprimary))
      FROM pg_class WHERE relkind = 'r' AND relnamespace = 'public'::regnamespace)sql"),
            "t");
}

TEST(Migrations, ReadersGoOnWhileAMigrationWaitsForALongTransaction) {
  const std::string url = EmptyDatabase();
  Must(Restore(url, COGD_SOURCE_DIR "/tests/fixtures/schema-8/database.dump"));
  Database database(url);
  std::future<absl::Status> migration;
  {
    const HeldLock backup(url, "responses", "true");
    EXPECT_THAT(Migrate(database, absl::ZeroDuration()),
                FailsWith(StatusCode::kDeadlineExceeded, "a long transaction"));
    migration = std::async(std::launch::async, [&] { return Migrate(database); });
    for (int read = 0; read < 20; ++read)
      EXPECT_NE(RunSql(url, "SELECT count(*) FROM courses"), "0");
    EXPECT_EQ(RunSql(url, "SELECT max(version) FROM cogd_migrations"), "8");
  }
  EXPECT_EQ(migration.get(), absl::OkStatus());
}

TEST(Links, UrlOverridesTheDefaults) {
  const std::string url = EmptyDatabase();
  EXPECT_EQ(ConnectTimeoutOf(OpenLink(url)), std::chrono::seconds(5));
  EXPECT_EQ(ConnectTimeoutOf(OpenLink(url + " connect_timeout=30")), std::chrono::seconds(30));
  EXPECT_EQ(ConnectTimeoutOf(OpenLink(url + " connect_timeout=0")), std::nullopt);
}

TEST(Links, MalformedUrlIsNotQuoted) {
  Database database("postgre://ann:secret@/maths");
  const absl::Status status = Migrate(database);
  EXPECT_THAT(status.message(), HasSubstr("the URL is neither"));
  EXPECT_THAT(status.message(), Not(HasSubstr("secret")));
}

using Failures = StoredCourse;

TEST_F(Failures, ConnectionLostDuringACommitNamesNoSourceFile) {
  RunSql(url, R"sql(
      CREATE FUNCTION leave() RETURNS trigger LANGUAGE plpgsql
      AS 'BEGIN PERFORM pg_terminate_backend(pg_backend_pid()), pg_sleep(60); RETURN NULL; END')sql");
  RunSql(url, R"sql(
      CREATE CONSTRAINT TRIGGER leave AFTER INSERT ON response_writes INITIALLY DEFERRED
      FOR EACH ROW EXECUTE FUNCTION leave())sql");
  EXPECT_THAT(
      [&] { Record({{"ann", {"e1", 1}}}); },
      ::testing::ThrowsMessage<std::runtime_error>(::testing::AllOf(
          HasSubstr("UNAVAILABLE: database: "), Not(::testing::ContainsRegex("\\.(h|cc|cxx)")))));
}

TEST_F(Failures, CallsShareTheConnectionsThatPostgresAllows) {
  const std::string app_url = AsAppRole(url);
  RunSql(url, "ALTER DATABASE " + RunSql(url, "SELECT current_database()") + " CONNECTION LIMIT 2");
  Database limited(app_url);
  // The fixture has the other connection, and the backends of RunSql take a moment to end.
  ASSERT_TRUE(Eventually([&] { return GetCourse(limited, "maths").ok(); }));
  std::vector<std::jthread> callers(8);
  for (std::jthread& caller : callers) {
    caller = std::jthread([&] {
      for (int call = 0; call < 100; ++call) {
        EXPECT_EQ(GetCourse(limited, "maths").status(), absl::OkStatus());
      }
    });
  }
}

class Pooler : public Jobs {
 protected:
  void SetUp() override {
    if (!PgBouncer::IsInstalled()) GTEST_SKIP() << PgBouncer::kMissing;
  }
};

TEST_F(Pooler, BusyAndIdleProcessesLeaveSessionsForOthers) {
  const PgBouncer pooler(url, "session", /*pool_size=*/3);
  const std::string pooled = pooler.Route(url) + " connect_timeout=60";
  Database idle(pooled);
  Must(GetCourse(idle, "maths"));
  Database busy(pooled);
  std::vector<std::jthread> callers(6);
  for (std::jthread& caller : callers) {
    caller = std::jthread([&](const std::stop_token& stop) {
      while (!stop.stop_requested()) {
        EXPECT_EQ(busy.Use([](Connection&) { absl::SleepFor(absl::Milliseconds(20)); }),
                  absl::OkStatus());
      }
    });
  }
  ASSERT_TRUE(Eventually([&] { return busy.MeasureUse().busy == 3; }));
  Database late(pooled);
  EXPECT_EQ(GetCourse(late, "maths").status(), absl::OkStatus());
}

TEST_F(Pooler, WaitForASessionEnds) {
  for (const char* mode : {"session", "transaction"}) {
    const PgBouncer pooler(url, mode, /*pool_size=*/1);
    Database pooled(pooler.Route(url) + " connect_timeout=2");
    Must(GetCourse(pooled, "maths"));
    const HeldLock only_session(pooler.Route(url), "tokens");
    EXPECT_THAT(GetCourse(pooled, "maths").status(),
                FailsWith(StatusCode::kUnavailable, "its pool is full"));
  }
}

TEST_F(Pooler, SharedSessionIsLeftAsItWasFound) {
  const PgBouncer pooler(url, "transaction", /*pool_size=*/1);
  const std::string pooled = pooler.Route(url);
  RunSql(pooled, "SET statement_timeout = '1h'; SELECT set_config('search_path', '', false)");
  database = Database(pooled);
  Record({{"cy", {"e1", 1}}});
  Must(WaitForJob(database, absl::Milliseconds(1)));
  Must(Publish(QueueAndClaim()));
  EXPECT_EQ(RunSql(pooled, R"sql(
      SELECT concat_ws(' ', current_setting('statement_timeout'),
                       (SELECT count(*) FROM pg_prepared_statements),
                       (SELECT count(*) FROM pg_listening_channels()),
                       (SELECT count(*) FROM pg_locks WHERE locktype = 'advisory')))sql"),
            "1h 0 0 0");
}

}  // namespace
}  // namespace cogd::storage
