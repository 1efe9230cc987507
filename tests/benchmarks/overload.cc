// Offers a server more calls than it can serve, on a schedule that does not wait for replies.
#include <sched.h>

#include <array>
#include <iostream>
#include <memory>
#include <string>
#include <thread>

#include <grpcpp/create_channel.h>

#include "cli/output/table_writer.h"
#include "cogd/v1/diagnosis.grpc.pb.h"
#include "tests/benchmarks/installation.h"
#include "tests/benchmarks/load.h"
#include "tests/benchmarks/service_benchmarks.h"
#include "tests/support/status_matchers.h"

namespace cogd {
namespace {

constexpr int kSpells = 4;
constexpr int kSpellSeconds = 5;
constexpr std::chrono::seconds kDeadline(5);

std::array<cpu_set_t, 2> SplitCores() {
  cpu_set_t all;
  sched_getaffinity(0, sizeof all, &all);
  if (CPU_COUNT(&all) < 2) throw std::runtime_error("this benchmark needs two cores");
  std::array<cpu_set_t, 2> halves{};
  for (int core = 0, count = 0; core < CPU_SETSIZE; ++core) {
    cpu_set_t& half = halves[count % 2];
    if (CPU_ISSET(core, &all) == 0) continue;
    CPU_SET(core, &half);
    ++count;
  }
  return halves;
}

struct Flood {
  LoadResult served;
  LoadResult refused;
  double megabytes = 0;  // The server's memory at the end of the last period.
};

// Adds one period of load to `flood`. The period lasts until the last reply.
void Offer(const Installation& installation, const v1::PredictScoresRequest& request,
           double per_second, Flood& flood) {
  struct Pending {
    Clock::time_point due;
    grpc::ClientContext context;
    v1::PredictScoresResponse reply;
    grpc::Status status;
  };
  v1::DiagnosisService::Stub stub(
      grpc::CreateChannel(installation.address, grpc::InsecureChannelCredentials()));
  grpc::CompletionQueue queue;
  const Clock::time_point start = Clock::now();
  std::jthread receiver([&] {
    void* tag = nullptr;
    for (bool is_ok = false; queue.Next(&tag, &is_ok);) {
      const std::unique_ptr<Pending> call(static_cast<Pending*>(tag));
      const bool is_refused = call->status.error_code() == grpc::StatusCode::RESOURCE_EXHAUSTED;
      if (call->status.ok() || is_refused) {
        (is_refused ? flood.refused : flood.served)
            .latencies.push_back(Seconds(Clock::now() - call->due).count());
      } else {
        ++flood.served.failures;
      }
    }
  });
  for (int number = 0; number < per_second * kSpellSeconds; ++number) {
    auto* call = new Pending{start + duration_cast<Clock::duration>(Seconds(number) / per_second)};
    std::this_thread::sleep_until(call->due);
    call->context.set_deadline(std::chrono::system_clock::now() + kDeadline);
    stub.AsyncPredictScores(&call->context, request, &queue)
        ->Finish(&call->reply, &call->status, call);
  }
  flood.megabytes = installation.ServerMegabytes("VmRSS");
  queue.Shutdown();
  receiver.join();
  flood.served.seconds += Seconds(Clock::now() - start).count();
}

void Overload(const Installation& installation, int students, TableWriter& table) {
  v1::PredictScoresRequest request;
  request.set_course_id("c");
  for (int student = 0; student < students; ++student) {
    v1::StudentExercisePair& pair = *request.add_pairs();
    pair.set_student_id(std::to_string(student));
    pair.set_exercise_id("exercise-0001");
  }
  const CallMaker predict = [&](const std::shared_ptr<grpc::Channel>& channel) {
    return [&, stub = std::make_shared<v1::DiagnosisService::Stub>(channel)](int64_t) {
      grpc::ClientContext context;
      v1::PredictScoresResponse reply;
      return stub->PredictScores(&context, request, &reply);
    };
  };
  const Load load(installation.address);
  LoadResult peak;
  load.Run(predict, 0, Sleep(1), peak);  // Loads the model.
  peak = {};
  Flood flood;
  double first_megabytes = 0;
  for (int spell = 0; spell < kSpells; ++spell) {
    load.Run(predict, 0, Sleep(2), peak);
    Offer(installation, request, 5 * peak.PerSecond(), flood);
    if (spell == 0) first_megabytes = flood.megabytes;
  }
  table.Add({int64_t{students}, peak.PerSecond(), flood.served.PerSecond() / peak.PerSecond(),
             flood.served.Milliseconds(0.99), flood.refused.Milliseconds(0.5),
             flood.refused.Milliseconds(0.99), flood.served.failures, first_megabytes,
             flood.megabytes});
}

}  // namespace

void BenchmarkOverload() {
  // Real clients do not take the server's cores.
  const std::array<cpu_set_t, 2> halves = SplitCores();
  sched_setaffinity(0, sizeof(cpu_set_t), &halves.front());
  const TrainedInstallation installation;
  sched_setaffinity(0, sizeof(cpu_set_t), &halves.back());
  TableWriter table(std::cout, Format::kTable,
                    {"students_a_call", "peak_per_second", "goodput_of_peak", "served_p99_ms",
                     "refused_p50_ms", "refused_p99_ms", "other_failures", "first_mb", "last_mb"});
  for (const int students : {1, 10, 100}) Overload(installation, students, table);
  Must(table.Finish());
}

}  // namespace cogd
