// Measures what one course's heaviest calls and largest requests cost the server and other courses.

#include <algorithm>
#include <ctime>
#include <deque>
#include <future>
#include <iostream>
#include <map>
#include <string>
#include <thread>
#include <vector>

#include <absl/strings/str_join.h>
#include <grpcpp/generic/generic_stub.h>

#include "cli/output/table_writer.h"
#include "storage/admin/tokens.h"
#include "tests/benchmarks/installation.h"
#include "tests/benchmarks/load.h"
#include "tests/benchmarks/service_benchmarks.h"
#include "tests/server/large_course.h"
#include "tests/support/caller.h"

namespace cogd {
namespace {

using Channel = std::shared_ptr<grpc::Channel>;

constexpr Seconds kHeavyDeadline(2);
constexpr double kQuietCallsPerSecond = 250;

void SetTimeout(grpc::ClientContext& context, Seconds timeout) {
  context.set_deadline(std::chrono::system_clock::now() +
                       duration_cast<std::chrono::microseconds>(timeout));
}

Seconds TimeAlone(const Channel& channel, const RawRequest& request) {
  grpc::ClientContext context;
  const Clock::time_point start = Clock::now();
  Must(ToStatus(request.Send(channel, context)));
  return Clock::now() - start;
}

// How long after a call's deadline the server still keeps a core a quarter busy.
Seconds TimeToStop(const Installation& installation, const Channel& channel,
                   const RawRequest& request, Seconds timeout) {
  clockid_t server_clock = 0;
  clock_getcpuclockid(installation.server.id(), &server_clock);
  const auto cpu_time = [&] {
    timespec time{};
    clock_gettime(server_clock, &time);
    return Seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
  };
  grpc::ClientContext context;
  SetTimeout(context, timeout);
  const auto deadline = Clock::now() + timeout;
  std::ignore = request.Send(channel, context);
  constexpr std::chrono::milliseconds kStep(10);
  Seconds overrun(0);
  for (Seconds used = cpu_time(); Clock::now() - deadline < overrun + 10 * kStep;) {
    std::this_thread::sleep_for(kStep);
    const Seconds before = std::exchange(used, cpu_time());
    if (used - before > kStep / 4) overrun = Clock::now() - deadline;
  }
  return overrun;
}

// Sends the request on a schedule that does not wait for replies, and cancels what is left.
void SendFlood(const Channel& channel, const RawRequest& request, double per_second,
               Seconds length) {
  struct Pending {
    grpc::ClientContext context;
    grpc::ByteBuffer reply;
    grpc::Status status;
  };
  std::deque<Pending> calls;
  grpc::CompletionQueue queue;
  const std::jthread receiver([&] {
    void* tag = nullptr;
    for (bool is_ok = false; queue.Next(&tag, &is_ok);) static_cast<Pending*>(tag)->reply.Clear();
  });
  grpc::GenericStub stub(channel);
  const Clock::time_point start = Clock::now();
  // The burst at the start fills every core at once.
  const int burst = 8 * static_cast<int>(std::thread::hardware_concurrency());
  for (int number = -burst; number < per_second * length.count(); ++number) {
    std::this_thread::sleep_until(start + Seconds(number) / per_second);
    Pending& call = calls.emplace_back();
    SetTimeout(call.context, kHeavyDeadline);
    const auto reader = stub.PrepareUnaryCall(&call.context, request.path, request.bytes, &queue);
    reader->StartCall();
    reader->Finish(&call.reply, &call.status, &call);
  }
  std::this_thread::sleep_until(start + length);
  for (Pending& call : calls) call.context.TryCancel();
  queue.Shutdown();
}

// Reads a stored student's proficiency, and selects the next exercise, in turn.
NumberedCall QuietCalls(const Channel& channel) {
  return [stub = std::make_shared<Diagnoses>(channel)](int64_t number) {
    grpc::ClientContext context;
    SetTimeout(context, kHeavyDeadline);
    const std::string student = absl::StrCat("'", number % 100, "' course_id: 'quiet'");
    if (v1::BatchGetProficiencyResponse reply; number % 2 == 0) {
      return stub->BatchGetProficiency(
          &context, Parse<v1::BatchGetProficiencyRequest>("student_ids: " + student), &reply);
    }
    v1::SelectNextExercisesResponse reply;
    return stub->SelectNextExercises(
        &context, Parse<v1::SelectNextExercisesRequest>("student_id: " + student), &reply);
  };
}

}  // namespace

void BenchmarkIsolation() {
  const Installation installation({"--no-worker"});
  LargeCourse{"quiet", /*concepts=*/64, /*exercises=*/5000, /*answers_per_student=*/30}.Store(
      installation.url);
  const LargeCourse heavy{"heavy", /*concepts=*/2000, /*exercises=*/100'000,
                          /*answers_per_student=*/400};
  heavy.Store(installation.url);
  RunSql(installation.url, "VACUUM ANALYZE");
  const Channel channel = OwnChannel(installation.address);
  const Load load(installation.address);
  LoadResult warm_up;
  load.Run(QuietCalls, 0, Sleep(1), warm_up);
  TimeAlone(channel, heavy.HeaviestRequests().front().request);

  TableWriter table(std::cout, Format::kTable,
                    {"heavy_call", "alone_ms", "stop_ms", "offered_per_second", "quiet_p99_ms",
                     "flooded_p99_ms", "ratio", "failures"});
  for (const auto& [name, request] : heavy.HeaviestRequests()) {
    const Seconds alone = TimeAlone(channel, request);
    Seconds stop(0);
    for (const double share : {0.1, 0.3, 0.5, 0.7}) {
      stop = std::max(stop, TimeToStop(installation, channel, request,
                                       share * std::min(alone, kHeavyDeadline)));
    }
    const double offered = 10 * std::thread::hardware_concurrency() / alone.count();
    LoadResult quiet;
    LoadResult flooded;
    for (int round = 0; round < 2; ++round) {
      load.Run(QuietCalls, kQuietCallsPerSecond, Sleep(2), quiet);
      load.Run(
          QuietCalls, kQuietCallsPerSecond,
          [&] { SendFlood(channel, request, offered, Seconds(3)); }, flooded);
      std::this_thread::sleep_for(Seconds(0.2));
    }
    table.Add({name, 1000 * alone.count(), 1000 * stop.count(), offered, quiet.Milliseconds(0.99),
               flooded.Milliseconds(0.99), flooded.Milliseconds(0.99) / quiet.Milliseconds(0.99),
               flooded.failures});
  }
  Must(table.Finish());
}

void BenchmarkMemory() {
  constexpr int kRequests = 64;
  TableWriter table(std::cout, Format::kTable,
                    {"request", "token", "connections", "added_mb", "outcomes"});
  const auto measure = [&](const std::string& name, const RawRequest& request, bool has_token,
                           int connections) {
    const Installation installation({"--no-worker", "--require-tokens"});
    storage::Database database(installation.url);
    const std::string token =
        Must(storage::CreateToken(database, "", {storage::Role::kWrite})).secret;
    std::vector<Channel> channels(connections);
    for (Channel& channel : channels) channel = OwnChannel(installation.address);
    std::this_thread::sleep_for(Seconds(0.5));  // The server learns of the token.
    const double before = installation.ServerMegabytes("VmRSS");
    std::vector<std::future<absl::StatusCode>> calls(kRequests);
    for (int number = 0; number < kRequests; ++number) {
      calls[number] = std::async(std::launch::async, [&, number] {
        grpc::ClientContext context;
        Caller{.token = has_token ? token : ""}.Prepare(context);
        return ToStatus(request.Send(channels[number % connections], context)).code();
      });
    }
    std::map<std::string, int> outcomes;
    for (auto& call : calls) ++outcomes[absl::StatusCodeToString(call.get())];
    table.Add({name, std::string(has_token ? "yes" : "no"), int64_t{connections},
               installation.ServerMegabytes("VmHWM") - before,
               absl::StrJoin(outcomes, ", ", absl::PairFormatter(" "))});
  };
  for (const int connections : {1, kRequests}) {
    measure("empty rows", EmptyRows("c"), false, connections);
    measure("empty rows", EmptyRows("c"), true, connections);
    measure("long texts", LongTexts("c"), true, connections);
  }
  Must(table.Finish());
}

}  // namespace cogd
