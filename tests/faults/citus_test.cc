// A cluster that grows, loses a node, and is backed up.
#include <csignal>
#include <filesystem>
#include <string>
#include <thread>
#include <vector>

#include "storage/admin/overview.h"
#include "storage/admin/tokens.h"
#include "storage/courses/consistent_read.h"
#include "storage/responses/answer_log.h"
#include "storage/responses/recorder.h"
#include "tests/faults/busy_cluster.h"
#include "tests/faults/served.h"
#include "tests/storage/workload.h"
#include "tests/support/held_lock.h"

namespace cogd {
namespace {

using ::testing::HasSubstr;

std::string Of(const std::string& course_id) { return "course_id: '" + course_id + "' "; }

class CitusCluster : public BusyCluster {
 protected:
  CitusCluster() : BusyCluster(Backend::kCitus) {}

  Citus& Nodes() { return citus.value(); }  // NOLINT(bugprone-unchecked-optional-access)

  std::string AddCourseApartFrom(const std::string& other) {
    for (int number = 0;; ++number) {
      const std::string id = absl::StrCat("course", number);
      AddCourse(id);
      if (Nodes().NodeOf(id) != Nodes().NodeOf(other)) return id;
    }
  }

  void ExpectOthersToGoOn(const std::string& other) {
    const std::string answer = "responses { student_id: 'new' exercise_id: '1' score: 1 }";
    Caller caller = Through(0);
    caller.timeout = std::chrono::seconds(30);
    EXPECT_TRUE(Eventually([&] {
      const absl::Status status = caller.StatusOf(&Responses::RecordResponses, answer);
      EXPECT_TRUE(absl::IsUnavailable(status)) << status;
      return absl::StrContains(status.message(), "course \"maths\" is on the node");
    }));
    EXPECT_TRUE(Eventually([&] {
      return ScrapeMetric(*servers[0], "cogd_database_up") == 1 &&
             ScrapeMetric(*servers[0], "cogd_unreachable_courses") >= 1;
    }));

    const int64_t before =
        caller.Call(&Courses::GetCourse, Of(other)).course().active_model_version();
    caller.Call(&Responses::RecordResponses, Of(other) + answer);
    caller.Call(&Training::StartTraining, Of(other));
    EXPECT_TRUE(Eventually(
        [&] { return caller.Call(&Diagnoses::Diagnose, Of(other)).model_version() > before; }));
    const std::string key =
        RunSql(url, "SELECT course_key FROM course_keys WHERE course_id = '" + other + "'");
    EXPECT_TRUE(Eventually([&] {
      return std::stoi(RunSql(url, "SELECT model_version FROM feeds WHERE course_key = " + key)) >
             before;
    }));
    storage::Database database(url);
    Must(storage::HashTokens(database));
  }
};

TEST_F(CitusCluster, TwentyCoursesWriteAndTrainWhileANodeIsAddedAndTheyMove) {
  std::vector<std::jthread> clients;
  clients.reserve(21);
  std::vector<std::string> ids;
  for (int number = 0; number < 20; ++number)
    AddCourse(ids.emplace_back(absl::StrCat("c", number)));
  for (const std::string& id : ids) {
    clients.emplace_back([&](const std::stop_token& stop) {
      KeepWriting(stop, id, id.ends_with('0') ? 250 : 1 + id.back() % 3);
    });
  }
  clients.emplace_back([&](const std::stop_token& stop) {
    for (size_t turn = 0; !stop.stop_requested(); absl::SleepFor(absl::Milliseconds(300))) {
      CallUntilAnswered(&Training::StartTraining, Of(ids[turn++ % ids.size()]));
    }
  });
  const int node = Nodes().AddNode();
  const int before = acknowledged;
  RunSql(url, "SELECT rebalance_table_shards(rebalance_strategy => 'by_shard_count')");
  EXPECT_GT(acknowledged, before);
  EXPECT_GT(CountOf("models"), 0);
  clients.clear();

  EXPECT_GT(std::ranges::count_if(ids, [&](const auto& id) { return Nodes().NodeOf(id) == node; }),
            0);
  ExpectEveryAnswerOnceAndEveryJobToEnd();
  EXPECT_EQ(CountHalfPublished(), "0");
  int listed = 0;
  for (const std::string& id : ids) {
    for (std::string token;;) {
      const auto page = Through(0).Call(&Responses::ListResponseChanges,
                                        Of(id) + "page_size: 1000 page_token: '" + token + "'");
      listed += page.changes_size();
      token = page.next_page_token();
      if (token.empty()) break;
    }
  }
  EXPECT_EQ(listed, CountOf("responses") - 20);  // Those of "maths".
  EXPECT_EQ(RunSql(Nodes().url(node), "SHOW enable_seqscan"), "off");
}

TEST_F(CitusCluster, OtherCoursesGoOnWhileANodeIsStoppedOrFrozen) {
  const std::string other = AddCourseApartFrom("maths");
  const int node = Nodes().NodeOf("maths");
  const auto expect_recovery = [&] {
    EXPECT_TRUE(Eventually([&] { return Through(0).StatusOf(&Courses::GetCourse).ok(); }));
  };
  Nodes().Stop(node);
  ExpectOthersToGoOn(other);
  Nodes().Start(node);
  expect_recovery();

  SignalPostgresIn(Nodes().FolderOf(node), SIGSTOP);
  EXPECT_NO_THROW(ExpectOthersToGoOn(other));
  SignalPostgresIn(Nodes().FolderOf(node), SIGCONT);
  expect_recovery();
}

class CitusAlone : public ::testing::Test {
 protected:
  void SetUp() override {
    if (!Citus::IsInstalled()) GTEST_SKIP() << Citus::kMissing;
    citus = std::make_unique<Citus>();
    url = citus->url();
  }

  void Distribute() const { OutputOf({"cogd", "migrate", "--distribute", "--database-url", url}); }

  std::unique_ptr<Citus> citus;
  std::string url;
};

TEST_F(CitusAlone, LiveCallsTouchOneShard) {
  Distribute();
  storage::Database database(url, 1);
  const storage::Course course = Must(storage::CreateCourse(database, "c", {}));
  const storage::LogStart start = Must(storage::ReadLogStart(database, course, 0));
  const auto count = [&](const std::string& kind) {
    int sum = 0;
    for (int member = 0; member < citus->size(); ++member) {
      sum += std::stoi(RunSql(citus->url(member),
                              "SELECT query_execution_" + kind +
                                  " FROM citus_stat_counters WHERE name = current_database()"));
    }
    return sum;
  };
  const int single = count("single_shard");
  const int multi = count("multi_shard");
  for (const size_t size : {size_t{1}, storage::kMinRowsToCopy}) {
    Must(storage::Recorder().Record(database, "c",
                                    std::vector(size, ResponseEvent{"ann", {"e", 1}})));
  }
  Must(storage::GetCourse(database, "c"));
  Must(storage::ReadLiveResponses(database, "c", {"ann"}));
  Must(storage::ReadLiveResponses(database, "c", {"ann", "bob"}));
  Must(storage::ReadLog(database, start, {}, 10));
  EXPECT_GE(count("single_shard"), single + 6);
  EXPECT_EQ(count("multi_shard"), multi);
}

TEST_F(CitusAlone, EveryOperationOfACourseNeedsOnlyItsOwnNode) {
  Distribute();
  storage::Database database(url);
  storage::Workload workload(database, "c", 400);
  citus->Stop(3 - citus->NodeOf("c"));
  ASSERT_TRUE(Eventually([&] { return storage::ReadOverview(database, 1).ok(); }));
  for (int batch = 0; batch < workload.batch_count(); ++batch) workload.StoreBatch(batch);
  workload.UseEverything();
  workload.Delete();
}

TEST_F(CitusAlone, DatabaseThatIsUpToDateAndHoldsCoursesIsDistributed) {
  const std::string fixture = COGD_SOURCE_DIR "/tests/fixtures/schema-13/";
  OutputOf({"cogd", "restore", "--database-url", url, "--from", fixture + "database.dump"});
  OutputOf({"cogd", "migrate", "--database-url", url});
  Distribute();
  const Served server({"--database-url", url, "--no-worker"});
  EXPECT_EQ(
      OutputOf({"cogd", "scores", "--server", server.address, "--course", "c", "--format", "csv"}),
      ReadFile(fixture + "scores.csv"));
}

TEST_F(CitusAlone, ReadThatSpansAMoveIsRefusedAndALockHoldsTheMoveUp) {
  Distribute();
  storage::Database database(url);
  const int64_t key = Must(storage::CreateCourse(database, "c", {})).key;
  const int home = citus->NodeOf("c");
  EXPECT_THAT(storage::ReadConsistently(database, key,
                                        [&](storage::Transaction&) {
                                          citus->Move("c", 3 - home);
                                          return absl::OkStatus();
                                        }),
              FailsWith(absl::StatusCode::kUnavailable, "moved"));

  std::jthread mover;
  Must(storage::EditSettings(database, "c", [&](storage::CourseSettings&) {
    mover = std::jthread([&] { citus->Move("c", home); });
    AwaitBlocked(url, 1);
    return absl::OkStatus();
  }));
  mover.join();
  EXPECT_EQ(citus->NodeOf("c"), home);
}

TEST_F(CitusAlone, BackupOfAReleaseIsDistributedAndBackedUpAgain) {
  const std::string fixture = COGD_SOURCE_DIR "/tests/fixtures/schema-8/";
  const auto expect_same = [&](const std::string& database_url) {
    const Served server({"--database-url", database_url, "--no-worker"});
    for (const std::string name : {"proficiency", "snapshots", "exercises"}) {
      EXPECT_EQ(
          OutputOf({"cogd", name, "--server", server.address, "--course", "c", "--format", "csv"}),
          ReadFile(fixture + name + ".csv"));
    }
  };
  OutputOf({"cogd", "restore", "--database-url", url, "--from", fixture + "database.dump"});
  Distribute();
  expect_same(url);
  // No copy of a row stays on the coordinator.
  EXPECT_EQ(RunSql(url, R"sql(
      SELECT sum(pg_relation_size(logicalrelid)) FROM pg_dist_partition WHERE partmethod = 'h')sql"),
            "0");

  // As if it had been created while the backup ran.
  RunSql(url, "INSERT INTO course_keys VALUES ('late', 99)");
  const TempFolder folder;
  OutputOf({"cogd", "backup", "--database-url", url, "--out", folder / "backup"});
  const std::string plain = EmptyDatabase();
  OutputOf({"cogd", "restore", "--database-url", plain, "--from", folder / "backup"});
  expect_same(plain);
  EXPECT_EQ(RunSql(plain, "SELECT count(*) FROM course_keys WHERE course_id = 'late'"), "0");
}

TEST_F(CitusAlone, OwnerWhoIsNoSuperuserDistributesAlsoALaterTable) {
  RunSql(url, "CREATE ROLE app LOGIN; ALTER DATABASE postgres OWNER TO app");
  url += " user=app";
  Distribute();
  RunSql(url, "CREATE TABLE later (course_key bigint PRIMARY KEY REFERENCES courses)");
  Distribute();
  EXPECT_EQ(RunSql(url,
                   "SELECT count(DISTINCT colocationid) FROM pg_dist_partition WHERE logicalrelid "
                   "IN ('later'::regclass, 'courses'::regclass) HAVING count(*) = 2"),
            "1");
  Served server({"--database-url", url, "--no-worker"});
  server.Call(&Courses::CreateCourse);
  server.Answer("ann", "e1", 1);
  server.Call(&Courses::DeleteCourse);

  RunSql(url, "ALTER ROLE app SET synchronous_commit = off");
  EXPECT_THAT(RunToEnd({"cogd", "migrate", "--database-url", url}).err,
              HasSubstr("must not turn synchronous_commit off"));
}

TEST(Distribution, NeedsCitus) {
  EXPECT_THAT(RunToEnd({"cogd", "migrate", "--distribute", "--database-url", EmptyDatabase()}).err,
              HasSubstr("the database has no Citus"));
}

}  // namespace
}  // namespace cogd
