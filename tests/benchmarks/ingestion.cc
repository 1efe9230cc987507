// Times imports against psql's \copy, and single answers against pgbench.
#include <atomic>
#include <format>
#include <fstream>
#include <iostream>
#include <random>
#include <stdexcept>
#include <string>

#include "cogd/v1/response.grpc.pb.h"
#include "tests/benchmarks/installation.h"
#include "tests/benchmarks/load.h"
#include "tests/benchmarks/service_benchmarks.h"

namespace cogd {
namespace {

constexpr int kMillion = 1'000'000;
constexpr int kImportRounds = 3;
constexpr int kWriterRounds = 10;

constexpr const char* kCreateBare = "CREATE TABLE bare (LIKE responses INCLUDING ALL)";
constexpr std::string_view kBareColumns =
    "student_id, exercise_id, score, event_id, course_key, answered_at, arrival, max_score, "
    "is_time_given";

// A log in which students answer in sittings of ten. Event ids that rise are the cheapest to index,
// so they hide the least of cogd's own work.
std::string WriteLog(const std::string& path, int rows, bool with_all_columns) {
  std::mt19937 random(1);
  std::ofstream file(path);
  file << "student_id,exercise_id,score,event_id\n";
  uint64_t student = 0;
  for (int row = 0; row < rows; ++row) {
    if (row % 10 == 0) student = random() % (rows / 50);
    file << std::format("student-{:06},exercise-{:04},{},event-{:08}", student, random() % 5000,
                        random() % 2, row);
    if (with_all_columns) file << ",1,2026-01-01 00:00:00Z," << row << ",1,f";
    file << '\n';
  }
  return path;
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

// Returns the server's peak memory.
double CompareImport(int rows, int rounds) {
  const Installation installation;
  RunSql(installation.url, kCreateBare);
  const std::string log = WriteLog(installation.folder / "log.csv", rows, false);
  const std::string copy = std::format("\\copy bare ({}) FROM '{}' CSV HEADER", kBareColumns,
                                       WriteLog(installation.folder / "bare.csv", rows, true));
  double copying = 0;
  double importing = 0;
  double megabytes = 0;
  for (int round = 0; round < rounds; ++round) {
    copying += TimeLoading(installation, [&] { OutputOf({"psql", "-c", copy, installation.url}); });
    importing +=
        TimeLoading(installation, [&] { installation.Cogd({"import", "--responses", log}); });
    if (round == 0) megabytes = installation.ServerMegabytes("VmHWM");
  }
  std::cout << std::format(
      "{} rows: import {:.0f} a second, \\copy {:.0f}, ratio {:.2f}. The server's peak is {:.0f} "
      "MB, and a row takes {} bytes in Postgres.\n",
      rows, rows * rounds / importing, rows * rounds / copying, copying / importing, megabytes,
      RunSql(installation.url,
             "SELECT pg_total_relation_size('responses') / count(*) FROM responses"));
  return megabytes;
}

void CompareWriters() {
  const Installation installation;
  RunSql(installation.url, kCreateBare);
  RunSql(installation.url, "CREATE SEQUENCE events");
  const std::string insert = std::format(
      "\\set id random(0, 9999)\nINSERT INTO bare ({}) VALUES (:id, 'exercise', 1, "
      "nextval('events'), 1, now(), :client_id, 1, false)",
      kBareColumns);
  std::atomic<int64_t> events = 0;
  const CallMaker record = [&](const std::shared_ptr<grpc::Channel>& channel) {
    return [&, stub = std::make_shared<v1::ResponseService::Stub>(channel)](int64_t) {
      const int64_t event = events++;
      v1::RecordResponsesRequest request;
      request.set_course_id("c");
      v1::Response& response = *request.add_responses();
      response.set_student_id(std::to_string(event * 7919 % 10'000));
      response.set_exercise_id("exercise");
      response.set_score(1);
      response.set_event_id(std::to_string(event));
      grpc::ClientContext context;
      v1::RecordResponsesResponse reply;
      return stub->RecordResponses(&context, request, &reply);
    };
  };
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

}  // namespace

void BenchmarkIngestion() {
  std::cout << std::unitbuf;
  CompareWriters();
  const double small = CompareImport(kMillion, kImportRounds);
  const double large = CompareImport(10 * kMillion, 1);
  std::cout << std::format("Ten times the rows take {:.2f} times the memory.\n", large / small);
}

}  // namespace cogd
