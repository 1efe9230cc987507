// Times imports against psql's \copy, and single answers against pgbench.
#include <atomic>
#include <csignal>
#include <format>
#include <fstream>
#include <iostream>
#include <random>
#include <stdexcept>
#include <string>
#include <utility>

#include <absl/hash/hash.h>
#include <absl/time/clock.h>

#include "cogd/v1/response.grpc.pb.h"
#include "tests/benchmarks/installation.h"
#include "tests/benchmarks/load.h"
#include "tests/benchmarks/service_benchmarks.h"

namespace cogd {
namespace {

constexpr int kMillion = 1'000'000;
constexpr int kImportRounds = 3;
constexpr int kWriterRounds = 10;

constexpr const char* kCreateBare =
    "CREATE TABLE bare (LIKE responses INCLUDING ALL); ALTER TABLE bare ALTER stamp SET DEFAULT 0";
constexpr std::string_view kBareColumns =
    "student_id, exercise_id, score, event_id, course_key, answered_at, arrival, max_score, "
    "is_time_given";

// Event ids that rise are the cheapest to index, so they hide the least of cogd's own work. With
// times instead, cogd parses those and makes ids, and \copy gets random ids of the same length.
enum class LogKind : uint8_t { kWithEventIds, kWithTimes };

// A log in which students answer in sittings of ten.
std::string WriteLog(const std::string& path, int rows, LogKind kind, bool with_all_columns) {
  std::mt19937 random(1);
  std::ofstream file(path);
  const bool has_times = kind == LogKind::kWithTimes;
  file << "student_id,exercise_id,score," << (has_times ? "occurred_at\n" : "event_id\n");
  uint64_t student = 0;
  for (int row = 0; row < rows; ++row) {
    if (row % 10 == 0) student = random() % (rows / 50);
    file << std::format("student-{:06},exercise-{:04},{},", student, random() % 5000, random() % 2);
    const std::string event =
        has_times ? std::format("~{:022x}", absl::HashOf(row)) : std::format("event-{:08}", row);
    const std::string time = absl::FormatTime(
        "%Y-%m-%d %H:%M:%SZ", absl::FromUnixSeconds(1'700'000'000 + row), absl::UTCTimeZone());
    if (with_all_columns) {
      file << event << ",1," << time << ',' << row << ",1,f\n";
    } else {
      file << (has_times ? time : event) << '\n';
    }
  }
  return path;
}

// Returns the peak memory of the command itself.
double RunImport(const Installation& installation, const std::string& log) {
  Process import(
      {"cogd", "import", "--responses", log, "--server", installation.address, "--course", "c"});
  double megabytes = 0;
  // A process that has ended has no such field.
  for (double peak = 0; (peak = MegabytesOf(import.id(), "VmHWM")) > 0;) {
    megabytes = peak;
    absl::SleepFor(absl::Milliseconds(20));
  }
  if (import.Wait().code != 0) throw std::runtime_error("the import failed");
  return megabytes;
}

// Starts from empty tables and a fresh checkpoint.
template <typename Work>
double TimeLoading(const Installation& installation, const Work& work) {
  RunSql(installation.url, "TRUNCATE responses, bare");
  RunSql(installation.url, "CHECKPOINT");
  const Clock::time_point start = Clock::now();
  work();
  return Seconds(Clock::now() - start).count();
}

// Returns the peak memory of the server and of the command.
std::pair<double, double> CompareImport(int rows, int rounds, LogKind kind) {
  const Installation installation;
  RunSql(installation.url, kCreateBare);
  const std::string log = WriteLog(installation.folder / "log.csv", rows, kind, false);
  const std::string copy =
      std::format("\\copy bare ({}) FROM '{}' CSV HEADER", kBareColumns,
                  WriteLog(installation.folder / "bare.csv", rows, kind, true));
  double copying = 0;
  double importing = 0;
  double megabytes = 0;
  double own_megabytes = 0;
  for (int round = 0; round < rounds; ++round) {
    copying += TimeLoading(installation, [&] { OutputOf({"psql", "-c", copy, installation.url}); });
    importing += TimeLoading(installation, [&] { own_megabytes = RunImport(installation, log); });
    if (round == 0) megabytes = installation.ServerMegabytes("VmHWM");
  }
  std::cout << std::format(
      "{} rows with {}: import {:.0f} a second, \\copy {:.0f}, ratio {:.2f}. The server's peak is "
      "{:.0f} "
      "MB, the command's is {:.0f} MB, and a row takes {} bytes in Postgres.\n",
      rows, kind == LogKind::kWithTimes ? "times" : "event ids", rows * rounds / importing,
      rows * rounds / copying, copying / importing, megabytes, own_megabytes,
      RunSql(installation.url,
             "SELECT pg_total_relation_size('responses') / count(*) FROM responses"));
  return {megabytes, own_megabytes};
}

// `events` counts the calls.
CallMaker SingleAnswers(std::atomic<int64_t>& events) {
  return [&events](const std::shared_ptr<grpc::Channel>& channel) {
    return [&, stub = std::make_shared<v1::ResponseService::Stub>(channel)](int64_t) {
      const int64_t event = events++;
      v1::RecordResponsesRequest request;
      request.set_course_id("c");
      v1::Response& response = *request.add_responses();
      response.set_student_id(std::to_string(event * 7919 % 10'000));
      response.set_exercise_id(std::format("exercise-{:04}", 1 + event * 31 % 4999));
      response.set_score(1);
      response.set_event_id(std::to_string(event));
      grpc::ClientContext context;
      v1::RecordResponsesResponse reply;
      return stub->RecordResponses(&context, request, &reply);
    };
  };
}

void CompareWriters() {
  const Installation installation;
  RunSql(installation.url, kCreateBare);
  RunSql(installation.url, "CREATE SEQUENCE bare_events");
  const std::string insert = std::format(
      "\\set id random(0, 9999)\nINSERT INTO bare ({}) VALUES (:id, 'exercise', 1, "
      "nextval('bare_events'), 1, now(), :client_id, 1, false)",
      kBareColumns);
  std::atomic<int64_t> events = 0;
  const CallMaker record = SingleAnswers(events);
  const Load load(installation.address);
  LoadResult writes;
  double inserts_per_second = 0;
  for (int round = 0; round < kWriterRounds; ++round) {
    inserts_per_second += installation.RunPgbench(insert) / kWriterRounds;
    load.Run(record, 0, Sleep(1), writes);
  }
  if (RunSql(installation.url, "SELECT count(*) FROM responses") != std::to_string(events)) {
    throw std::runtime_error("not every answer was stored");
  }
  std::cout << std::format(
      "{} writers of single answers: {:.0f} a second with a p99 of {:.1f} ms, pgbench {:.0f}, "
      "ratio {:.2f}.\n",
      Load::kClients, writes.PerSecond(), writes.Milliseconds(0.99), inserts_per_second,
      writes.PerSecond() / inserts_per_second);
}

// A trained course has background work after each answer, and one without concepts has none.
void CompareCourses() {
  const Installation bare;
  const TrainedInstallation trained(TrainedInstallation::Kind::kPractice);
  std::atomic<int64_t> events = 0;
  LoadResult to_bare;
  LoadResult to_trained;
  for (int round = 0; round < kWriterRounds / 2; ++round) {
    Load(trained.address).Run(SingleAnswers(events), 0, Sleep(3), to_trained);
    // Work that is left must slow its own server's next round, and not the other server.
    trained.server.Signal(SIGSTOP);
    Load(bare.address).Run(SingleAnswers(events), 0, Sleep(3), to_bare);
    trained.server.Signal(SIGCONT);
  }
  std::cout << std::format(
      "The same to a trained course: {:.0f} a second with a p99 of {:.1f} ms, to one without "
      "concepts {:.0f}, ratio {:.2f}, with {} failures.\n",
      to_trained.PerSecond(), to_trained.Milliseconds(0.99), to_bare.PerSecond(),
      to_trained.PerSecond() / to_bare.PerSecond(), to_trained.failures + to_bare.failures);
}

}  // namespace

void BenchmarkWrites() {
  std::cout << std::unitbuf;
  CompareWriters();
  CompareCourses();
}

void BenchmarkIngestion() {
  BenchmarkWrites();
  CompareImport(kMillion, kImportRounds, LogKind::kWithTimes);
  const auto small = CompareImport(kMillion, kImportRounds, LogKind::kWithEventIds);
  const auto large = CompareImport(10 * kMillion, 1, LogKind::kWithEventIds);
  std::cout << std::format(
      "Ten times the rows take {:.2f} times the server's memory, and {:.2f} times the command's.\n",
      large.first / small.first, large.second / small.second);
}

}  // namespace cogd
