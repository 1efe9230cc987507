// Times a server's live calls against its own health check.

#include <format>
#include <iostream>
#include <list>
#include <span>
#include <string>
#include <vector>

#include <absl/strings/str_cat.h>

#include "cli/output/table_writer.h"
#include "cogd/v1/diagnosis.grpc.pb.h"
#include "grpc/health/v1/health.grpc.pb.h"
#include "tests/benchmarks/histories.h"
#include "tests/benchmarks/installation.h"
#include "tests/benchmarks/load.h"
#include "tests/benchmarks/service_benchmarks.h"
#include "tests/support/status_matchers.h"

namespace cogd {
namespace {

using Diagnosis = v1::DiagnosisService::Stub;

constexpr int kTestTakers = TrainedInstallation::kTestTakers;
// The workloads take many short turns, because a shared machine's speed varies.
constexpr int kRounds = 5;
constexpr int kJobRounds = 5;

// Returns how many times a second Postgres runs the query for one student's answers.
double RunBareQuery(const Installation& installation) {
  return installation.RunPgbench(absl::StrCat("\\set id random(0, ", kTestTakers - 1, ")\n", R"sql(
      SELECT exercise_id, score, max_score FROM responses
      WHERE course_key = 1 AND student_id = :id ORDER BY answered_at, arrival)sql"));
}

// `fill` makes each test-taker's request.
template <typename Stub, typename Request, typename Reply, typename Fill>
CallMaker CallsTo(grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&, Reply*),
                  const Fill& fill) {
  const auto requests = std::make_shared<std::vector<Request>>(kTestTakers);
  for (int taker = 0; taker < kTestTakers; ++taker) fill(taker, (*requests)[taker]);
  return [=](const std::shared_ptr<grpc::Channel>& channel) {
    return [=, stub = std::make_shared<Stub>(channel),
            reply = std::make_shared<Reply>()](int64_t number) {
      grpc::ClientContext context;
      return ((*stub).*method)(&context, (*requests)[number % kTestTakers], reply.get());
    };
  };
}

struct Workload {
  std::string name;
  CallMaker calls;
  LoadResult result;
};

std::vector<Workload> Workloads(const TrainedInstallation& installation) {
  const auto send_answers = [&](int taker, auto& request) {
    request.set_course_id("c");
    *request.mutable_answers() = installation.Test(taker);
  };
  const auto name_model = [&](int taker, v1::DiagnoseRequest& request) {
    send_answers(taker, request);
    request.set_model_version(1);
  };
  const auto practise = [&](int taker, v1::SelectNextExercisesRequest& request) {
    send_answers(taker, request);
    request.set_goal(v1::GOAL_PRACTISE);
  };
  const auto name_student = [](int taker, v1::BatchGetProficiencyRequest& request) {
    request.set_course_id("c");
    request.add_student_ids(std::to_string(taker));
  };
  return {{"health check", CallsTo(&grpc::health::v1::Health::Stub::Check, [](int, auto&) {})},
          {"Diagnose", CallsTo(&Diagnosis::Diagnose, send_answers)},
          {"Diagnose, named model", CallsTo(&Diagnosis::Diagnose, name_model)},
          {"SelectNextExercises, measure", CallsTo(&Diagnosis::SelectNextExercises, send_answers)},
          {"SelectNextExercises, practise", CallsTo(&Diagnosis::SelectNextExercises, practise)},
          {"BatchGetProficiency", CallsTo(&Diagnosis::BatchGetProficiency, name_student)}};
}

// Makes the calls of all workloads but the health check, in turn.
CallMaker Mixed(const std::vector<Workload>& workloads) {
  return [&](const std::shared_ptr<grpc::Channel>& channel) {
    std::vector<NumberedCall> calls;
    for (const Workload& each : std::span(workloads).subspan(1)) {
      calls.push_back(each.calls(channel));
    }
    return [calls](int64_t number) {
      return calls[(number + number / Load::kClients) % calls.size()](number);
    };
  };
}

// One release's server, with the calls to time on it.
struct Timed {
  Timed(TrainedInstallation::Kind kind, const std::string& program)
      : installation(kind, {}, program) {}

  TrainedInstallation installation;
  Load load{installation.address};
  std::vector<Workload> workloads = Workloads(installation);
  double queries_per_second = 0;
};

void PrintRates(const std::list<Timed>& servers) {
  TableWriter table(std::cout, Format::kTable,
                    {"program", "call", "per_second", "of_health", "p50_ms", "p99_ms", "failures"});
  for (const Timed& server : servers) {
    const double health = server.workloads.front().result.PerSecond();
    for (const auto& [name, calls, result] : server.workloads) {
      table.Add({server.installation.program, name, result.PerSecond(), result.PerSecond() / health,
                 result.Milliseconds(0.5), result.Milliseconds(0.99), result.failures});
    }
    table.Add({server.installation.program, "the bare query for a student",
               server.queries_per_second, server.queries_per_second / health, "", "", ""});
  }
  Must(table.Finish());
}

void BenchmarkCalls(TrainedInstallation::Kind kind, const std::string& other) {
  std::list<Timed> servers;
  if (!other.empty()) servers.emplace_back(kind, other);
  servers.emplace_back(kind, "cogd");
  std::vector<const TrainedInstallation*> installations;
  for (const Timed& server : servers) {
    LoadResult warm_up;
    server.load.Run(Mixed(server.workloads), 0, Sleep(1), warm_up);
    installations.push_back(&server.installation);
  }
  for (int round = 0; round < kRounds; ++round) {
    for (Timed& server : servers) {
      for (Workload& each : server.workloads) server.load.Run(each.calls, 0, Sleep(1), each.result);
      server.queries_per_second += RunBareQuery(server.installation) / kRounds;
    }
  }
  PrintRates(servers);
  std::cout << "\nFor a student who has just answered:\n";
  BenchmarkHistories(installations);
}

}  // namespace

void BenchmarkJobs() {
  const TrainedInstallation installation;
  const Load load(installation.address);
  const std::vector<Workload> workloads = Workloads(installation);
  const CallMaker mixed = Mixed(workloads);
  LoadResult full;
  load.Run(mixed, 0, Sleep(3), full);
  const double half = full.PerSecond() / 2;
  TableWriter table(
      std::cout, Format::kTable,
      {"per_second", "job_seconds", "quiet_p99_ms", "job_p99_ms", "ratio", "failures"});
  for (int round = 0; round < kJobRounds; ++round) {
    LoadResult quiet;
    LoadResult training;
    load.Run(mixed, half, Sleep(5), quiet);
    load.Run(mixed, half, [&] { installation.Train(); }, training);
    table.Add({half, training.seconds, quiet.Milliseconds(0.99), training.Milliseconds(0.99),
               training.Milliseconds(0.99) / quiet.Milliseconds(0.99), training.failures});
  }
  Must(table.Finish());
}

void BenchmarkLearning(const std::string& other) {
  BenchmarkCalls(TrainedInstallation::Kind::kPractice, other);
}

void BenchmarkServing(const std::string& other) {
  std::cout << "Where ability stands still:\n";
  BenchmarkCalls(TrainedInstallation::Kind::kExam, other);
  std::cout << "\nWhere students learn and forget:\n";
  BenchmarkLearning(other);
}

}  // namespace cogd
