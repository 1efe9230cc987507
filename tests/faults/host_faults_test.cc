// The machine that cogd runs on lacks something: space, processor time or a GPU.
#include <sched.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <fstream>
#include <list>
#include <string>
#include <vector>

#include <absl/cleanup/cleanup.h>

#include "tests/faults/served.h"
#include "tests/support/eventually.h"
#include "tests/support/test_database.h"

namespace cogd {
namespace {

using ::testing::ContainsRegex;
using ::testing::FieldsAre;
using ::testing::HasSubstr;
using ::testing::Not;

std::string ManyAnswers() {
  std::string text;
  for (int i = 0; i < 2000; ++i) {
    absl::StrAppend(&text, "responses { student_id: '", std::string(100, 's'), i,
                    "' exercise_id: 'e' score: 1 }");
  }
  return text;
}

TEST(Host, FullDiskIsNamedAndTheServerRecoversOnceThereIsRoom) {
  const TempFolder folder;
  // Only the server sees this small file system, which ends with it.
  const std::vector<std::string> on_small_disk = {
      "unshare",  "--mount", "sh", "-c", R"(mount -t tmpfs -o size=128m none "$0" && exec "$@")",
      folder / ""};
  std::vector<std::string> trial = on_small_disk;
  trial.emplace_back("true");
  if (RunToEnd(trial).code != 0) GTEST_SKIP() << "this user cannot mount a file system";
  Served server({"--data-dir", folder / "data", "--no-worker"}, on_small_disk);
  server.Call(&Courses::CreateCourse);
  EXPECT_EQ(server.Metric("cogd_database_disk_full"), 0);

  const std::string filler =
      absl::StrCat("/proc/", server.process.id(), "/root", folder / "filler");
  ASSERT_THAT(RunToEnd({"fallocate", "--length", "1M", filler}), FieldsAre(0, "", ""));
  OutputOf(
      {"fallocate", "--length", absl::StrCat(std::filesystem::space(filler).available), filler});
  int stored = 0;
  absl::Status status;
  while (stored < 100 &&
         (status = server.StatusOf(&Responses::RecordResponses, ManyAnswers())).ok()) {
    ++stored;
  }
  EXPECT_THAT(status, FailsWith(absl::StatusCode::kUnavailable, "No space left"));
  EXPECT_THAT(status.message(), Not(ContainsRegex("\\.(h|cc|cxx)")));
  server.process.AwaitLog("the database's disk is full");
  EXPECT_EQ(server.Metric("cogd_database_disk_full"), 1);

  std::filesystem::remove(filler);
  ASSERT_TRUE(
      Eventually([&] { return server.StatusOf(&Responses::RecordResponses, ManyAnswers()).ok(); }));
  EXPECT_EQ(server.Call(&Courses::GetCourse).course().response_count(), 2000 * (stored + 1));
}

TEST(Host, SigtermEndsAServerWhosePostgresIsStopped) {
  const TempFolder folder;
  Served server({"--data-dir", folder / "data"});
  server.Call(&Courses::CreateCourse);
  {
    const pid_t postmaster = std::stoi(ReadFile(folder / "data/postgres/postmaster.pid"));
    kill(postmaster, SIGSTOP);
    std::vector<pid_t> stopped = ChildrenOf(postmaster);
    for (const pid_t each : stopped) kill(each, SIGSTOP);
    stopped.push_back(postmaster);
    const absl::Cleanup wake = [&] {
      for (const pid_t each : stopped) kill(each, SIGCONT);
    };
    server.process.Signal(SIGTERM);
    server.process.AwaitLog("exiting without a clean stop");
    EXPECT_EQ(server.process.Wait().code, 1);
  }
  Served({"--data-dir", folder / "data"}).Call(&Courses::GetCourse);
}

TEST(Host, StarvedTrainerIsReportedAndThenFinishes) {
  const TempFolder folder;
  const std::string core = std::to_string(sched_getcpu());
  Served server({"--database-url", MigratedDatabase()}, {"taskset", "--cpu-list", core});
  OutputOf({"cogd", "simulate", "--out", folder / "", "--students", "500", "--exercises", "100"});
  OutputOf({"cogd", "import", "--server", server.address, "--course", "maths", "--responses",
            folder / "responses.csv", "--labels", folder / "labels.csv", "--concepts",
            folder / "concepts.csv"});
  {
    std::list<Process> busy;
    for (int i = 0; i < 4; ++i) {
      busy.emplace_back(std::vector<std::string>{"taskset", "--cpu-list", core, "bash", "-c",
                                                 "while ((SECONDS < 120)); do :; done"});
    }
    server.Call(&Training::StartTraining);
    EXPECT_THAT(server.process.AwaitLog("the trainer is starved"), HasSubstr("course=\"maths\""));
  }
  EXPECT_GT(server.Metric("cogd_trainer_starved_seconds_total"), 0);
  server.process.AwaitLog("job succeeded");
}

TEST(Host, WorkerWithoutTheGpuThatItIsToldToUseExits) {
  const std::string url = MigratedDatabase();
  for (const char* command : {"worker", "serve"}) {
    EXPECT_THAT(RunToEnd({"CUDA_VISIBLE_DEVICES=", "timeout", "120", "cogd", command,
                          "--database-url", url, "--device", "cuda"}),
                FieldsAre(1, "", HasSubstr("use --device cpu or auto")));
  }
}

TEST(Host, WorkerWithoutAGpuSaysWhyItTrainsOnTheCpu) {
  const Process worker(
      {"CUDA_VISIBLE_DEVICES=", "cogd", "worker", "--database-url", MigratedDatabase()});
  EXPECT_THAT(worker.AwaitLog("has chosen its device"),
              ::testing::ContainsRegex("device=\"cpu\" reason=\".*(NVIDIA driver|CUDA)"));
}

TEST(Host, MetricsOnEveryAddressAnswerOverIpv4AndIpv6) {
  if (ReadFile("/proc/net/if_inet6").find(" lo\n") == std::string::npos) {
    GTEST_SKIP() << "this host has no IPv6";
  }
  const Process worker(
      {"cogd", "worker", "--database-url", MigratedDatabase(), "--metrics-listen", "[::]:0"});
  for (const char* host : {"127.0.0.1", "::1"}) {
    EXPECT_GT(ScrapeMetric(worker, "process_resident_memory_bytes", host), 0) << host;
  }
}

}  // namespace
}  // namespace cogd
