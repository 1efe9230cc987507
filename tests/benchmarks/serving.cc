// Times a server's live calls against its own health check.

#include <algorithm>
#include <format>
#include <iostream>
#include <iterator>
#include <span>
#include <string>
#include <vector>

#include <absl/strings/str_cat.h>

#include "cli/output/table_writer.h"
#include "cogd/v1/diagnosis.grpc.pb.h"
#include "grpc/health/v1/health.grpc.pb.h"
#include "tests/benchmarks/installation.h"
#include "tests/benchmarks/load.h"
#include "tests/benchmarks/service_benchmarks.h"
#include "tests/support/status_matchers.h"

namespace cogd {
namespace {

using Diagnosis = v1::DiagnosisService::Stub;

constexpr int kTestTakers = TrainedInstallation::kTestTakers;
// The workloads take many short turns, because a shared machine's speed varies.
constexpr int kRounds = 10;
constexpr int kJobRounds = 5;
constexpr int kLearningRounds = 4;
constexpr int kShortHistory = 1000;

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

void PrintRates(std::span<const Workload> workloads) {
  const double health = workloads.front().result.PerSecond();
  TableWriter table(std::cout, Format::kTable,
                    {"call", "per_second", "of_health", "p50_ms", "p99_ms", "failures"});
  for (const auto& [name, calls, result] : workloads) {
    table.Add({name, result.PerSecond(), result.PerSecond() / health, result.Milliseconds(0.5),
               result.Milliseconds(0.99), result.failures});
  }
  Must(table.Finish());
}

// Stores a student with `length` responses, and returns the calls about that student.
std::vector<Workload> HistoryWorkloads(const TrainedInstallation& installation, int length) {
  const std::string student_id = absl::StrCat("history-", length);
  installation.StoreHistory(student_id, length);
  const auto name_student = [&](int /*taker*/, auto& request) {
    request.set_course_id("c");
    request.set_student_id(student_id);
  };
  const std::string suffix = absl::StrCat(", ", length, " stored");
  return {{"Diagnose" + suffix, CallsTo(&Diagnosis::Diagnose, name_student)},
          {"SelectNextExercises" + suffix, CallsTo(&Diagnosis::SelectNextExercises, name_student)}};
}

void BenchmarkExam() {
  const TrainedInstallation installation;
  const Load load(installation.address);
  std::vector<Workload> workloads = Workloads(installation);
  LoadResult warm_up;
  load.Run(Mixed(workloads), 0, Sleep(1), warm_up);

  double queries_per_second = 0;
  for (int round = 0; round < kRounds; ++round) {
    for (Workload& each : workloads) load.Run(each.calls, 0, Sleep(1), each.result);
    queries_per_second += RunBareQuery(installation) / kRounds;
  }

  const double health = workloads.front().result.PerSecond();
  const double batch_get = workloads.back().result.PerSecond();
  PrintRates(workloads);
  std::cout << std::format(
      "\nThe bare query runs {:.0f} times a second. BatchGetProficiency costs {:.2f} times it and "
      "a health check together.\n",
      queries_per_second, 1 / batch_get / (1 / health + 1 / queries_per_second));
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

void BenchmarkLearning() {
  const TrainedInstallation installation(TrainedInstallation::Kind::kPractice);
  const Load load(installation.address);
  std::vector<Workload> workloads = Workloads(installation);
  LoadResult warm_up;
  load.Run(Mixed(workloads), 0, Sleep(1), warm_up);
  const size_t first_short = workloads.size();
  std::ranges::move(HistoryWorkloads(installation, kShortHistory), std::back_inserter(workloads));
  const size_t first_long = workloads.size();
  std::ranges::move(HistoryWorkloads(installation, 10 * kShortHistory),
                    std::back_inserter(workloads));
  for (int round = 0; round < kLearningRounds; ++round) {
    for (Workload& each : workloads) load.Run(each.calls, 0, Sleep(1), each.result);
  }

  PrintRates(workloads);
  const auto growth = [&](size_t call) {
    return workloads[first_short + call].result.PerSecond() /
           workloads[first_long + call].result.PerSecond();
  };
  std::cout << std::format(
      "\nWith a history ten times as long, Diagnose costs {:.1f} times as much, and "
      "SelectNextExercises {:.1f} times.\n",
      growth(0), growth(1));
}

void BenchmarkServing() {
  std::cout << "Where ability stands still:\n";
  BenchmarkExam();
  std::cout << "\nWhere students learn and forget:\n";
  BenchmarkLearning();
}

}  // namespace cogd
