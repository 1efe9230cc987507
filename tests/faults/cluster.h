#pragma once

#include <array>
#include <csignal>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "tests/support/caller.h"
#include "tests/support/own_postgres.h"
#include "tests/support/pgbouncer.h"
#include "tests/support/process.h"
#include "tests/support/test_database.h"

namespace cogd {

// Two servers, and room for two workers, on one Postgres. The course "maths" is ready to train.
class Cluster : public ::testing::Test {
 protected:
  // With a `pool_mode`, they reach Postgres through PgBouncer.
  explicit Cluster(const std::string& pool_mode = "") {
    if (!pool_mode.empty()) service_url = pooler.emplace(url, pool_mode).Route(url);
    StartServer(0);
    StartServer(1);
    AddCourse("maths");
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
    return RunSql(url, R"sql(
        SELECT (SELECT count(*) FROM models m LEFT JOIN jobs j USING (course_key, job_id)
                WHERE j.model_version <> m.model_version OR j.ended_at IS NULL
                   OR student_count * has_snapshots::int <> (
                          SELECT count(*) FROM snapshots s
                          WHERE (s.course_key, s.model_version) = (m.course_key, m.model_version)))
             + (SELECT count(*) FROM (
                    SELECT course_key, model_version FROM snapshots
                    UNION SELECT course_key, model_version FROM jobs WHERE state = 'succeeded'
                    UNION SELECT course_key, active_model_version FROM courses
                          WHERE active_model_version > 0
                    EXCEPT SELECT course_key, model_version FROM models) AS dangling))sql");
  }

  OwnPostgres postgres;
  std::string url = postgres.url();
  std::string service_url = url;  // Leads through the pooler, if there is one.
  std::optional<PgBouncer> pooler;
  std::array<std::unique_ptr<Process>, 2> servers;
  std::array<std::unique_ptr<Process>, 2> workers;

 private:
  std::mutex mutex_;
  std::array<std::shared_ptr<grpc::Channel>, 2> channels_;
};

}  // namespace cogd
