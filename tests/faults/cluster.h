#pragma once

#include <array>
#include <csignal>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include <absl/strings/str_split.h>
#include <absl/strings/substitute.h>

#include "tests/support/caller.h"
#include "tests/support/citus.h"
#include "tests/support/own_postgres.h"
#include "tests/support/pgbouncer.h"
#include "tests/support/process.h"
#include "tests/support/test_database.h"

namespace cogd {

enum class Backend : uint8_t { kPostgres, kPgBouncer, kCitus };

// Two servers, and room for two workers, on one database. The course "maths" is ready to train.
class Cluster : public ::testing::Test {
 protected:
  // Without PgBouncer or Citus installed, it is plain Postgres, and `missing` says why.
  explicit Cluster(Backend backend = Backend::kPostgres) {
    if (backend == Backend::kCitus && Citus::IsInstalled()) {
      service_url = url = citus.emplace(2, 12).url();
      OutputOf({"cogd", "migrate", "--distribute", "--database-url", url});
    } else {
      service_url = url = postgres.emplace().url();
    }
    if (backend == Backend::kPgBouncer && PgBouncer::IsInstalled()) {
      service_url = pooler.emplace(url, "transaction").Route(url);
    }
    if (backend == Backend::kCitus && !citus) missing = Citus::kMissing;
    if (backend == Backend::kPgBouncer && !pooler) missing = PgBouncer::kMissing;
    StartServer(0);
    StartServer(1);
    AddCourse("maths");
  }

  void SetUp() override {
    if (!missing.empty()) GTEST_SKIP() << missing;
  }

  void StartServer(int which) {
    servers[which] = std::make_unique<Process>(
        std::vector<std::string>{"cogd", "serve", "--database-url", service_url, "--no-worker",
                                 "--listen", "127.0.0.1:0", "--metrics-listen", "127.0.0.1:0"});
    const auto channel = ChannelTo(servers[which]->AwaitLog("listening on "));
    const std::scoped_lock lock(mutex_);
    channels_[which] = channel;
  }

  void StartWorker(int which) {
    workers[which] = std::make_unique<Process>(std::vector<std::string>{
        "OMP_NUM_THREADS=1", "cogd", "worker", "--database-url", service_url, "--lease", "2s",
        "--back-off", "10ms", "--max-attempts", "1000"});
    workers[which]->AwaitLog("waiting for jobs");
  }

  // Any thread may call this.
  Caller Through(int server) {
    const std::scoped_lock lock(mutex_);
    return {channels_[server]};
  }

  void AddCourse(const std::string& id) {
    const std::string course = "course_id: '" + id + "' ";
    Caller caller = Through(0);
    // With every model kept, a job without one is a fault.
    caller.Call(&Courses::CreateCourse,
                course + "settings { retraining { automatic: false } retention { models: 0 } }");
    caller.Call(&Courses::UpdateConceptTree,
                course + "concepts { concept_id: 'a' } concepts { concept_id: 'b' }");
    std::string responses;
    for (int i = 0; i < 20; ++i) {
      absl::StrAppend(&responses, "responses { student_id: '", i / 4, "' exercise_id: '", i % 4,
                      "' score: ", i % 3 / 2.0, " }");
    }
    caller.Call(&Responses::RecordResponses, course + responses);
  }

  // Models, snapshots, ended jobs and active versions that lack one of the others.
  std::string CountHalfPublished() const {
    int count = 0;
    const std::string keys =
        RunSql(url, "SELECT string_agg(course_key::text, ' ') FROM course_keys");
    for (const std::string_view key : absl::StrSplit(keys, ' ')) {
      count += std::stoi(RunSql(url, absl::Substitute(R"sql(
          SELECT (SELECT count(*) FROM models m LEFT JOIN jobs j USING (course_key, job_id)
                  WHERE course_key = $0 AND (j.model_version <> m.model_version OR j.ended_at IS NULL
                     OR student_count * has_snapshots::int <> (
                            SELECT count(*) FROM snapshots
                            WHERE course_key = $0 AND model_version = m.model_version)))
               + (SELECT count(*) FROM (
                      SELECT model_version FROM snapshots WHERE course_key = $0
                      UNION SELECT model_version FROM jobs
                            WHERE course_key = $0 AND state = 'succeeded'
                      UNION SELECT active_model_version FROM courses
                            WHERE course_key = $0 AND active_model_version > 0
                      EXCEPT SELECT model_version FROM models WHERE course_key = $0) AS dangling))sql",
                                                      key)));
    }
    return std::to_string(count);
  }

  std::string missing;
  std::optional<OwnPostgres> postgres;
  std::optional<Citus> citus;
  std::string url;
  std::string service_url;  // Leads through the pooler, if there is one.
  std::optional<PgBouncer> pooler;
  std::array<std::unique_ptr<Process>, 2> servers;
  std::array<std::unique_ptr<Process>, 2> workers;

 private:
  std::mutex mutex_;
  std::array<std::shared_ptr<grpc::Channel>, 2> channels_;
};

}  // namespace cogd
