// What calls cost each part of an installation, and what a course costs to keep and to train.
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <format>
#include <iostream>
#include <memory>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>

#include "cli/output/table_writer.h"
#include "cogd/v1/diagnosis.grpc.pb.h"
#include "cogd/v1/response.grpc.pb.h"
#include "tests/benchmarks/installation.h"
#include "tests/benchmarks/load.h"
#include "tests/benchmarks/service_benchmarks.h"
#include "tests/support/citus.h"
#include "tests/support/status_matchers.h"

namespace cogd {
namespace {

constexpr int kLearners = 200;
constexpr int kHistoryLength = 1000;
constexpr int kCapacityRounds = 5;

// Of a process and of its children, also those that have ended.
// NOLINTNEXTLINE(misc-no-recursion): the tree of processes is shallow.
double CpuSecondsOf(pid_t process) {
  const std::string status = ReadFile(absl::StrCat("/proc/", process, "/stat"));
  if (status.empty()) return 0;
  const std::vector<std::string> fields = absl::StrSplit(status.substr(status.rfind(')')), ' ');
  double seconds = 0;
  for (int field = 12; field < 16; ++field) seconds += std::stod(fields.at(field));
  seconds /= static_cast<double>(sysconf(_SC_CLK_TCK));
  for (const pid_t child : ChildrenOf(process)) seconds += CpuSecondsOf(child);
  return seconds;
}

pid_t PostmasterAt(const std::string& url) {
  return std::stoi(ReadFile(RunSql(url, "SHOW data_directory") + "/postmaster.pid"));
}

std::string LearnerOf(int64_t number) { return absl::StrCat("learner-", number % kLearners); }

grpc::Status Answer(const std::shared_ptr<grpc::Channel>& channel, int64_t number, int count) {
  static std::atomic<int64_t> answered = 0;
  v1::RecordResponsesRequest request;
  request.set_course_id("c");
  for (int i = 0; i < count; ++i) {
    const int64_t event = answered++;
    v1::Response& response = *request.add_responses();
    response.set_student_id(LearnerOf(number + i));
    response.set_exercise_id(TrainedInstallation::ExerciseId(7919 * event));
    response.set_score(event % 5 < 3 ? 1 : 0);
    response.set_event_id(std::to_string(event));
    response.mutable_occurred_at()->set_seconds(1'700'000'000 + event);
  }
  grpc::ClientContext context;
  v1::RecordResponsesResponse reply;
  return v1::ResponseService::Stub(channel).RecordResponses(&context, request, &reply);
}

grpc::Status Diagnose(const std::shared_ptr<grpc::Channel>& channel, int64_t number) {
  v1::DiagnoseRequest request;
  request.set_course_id("c");
  request.set_student_id(LearnerOf(number));
  grpc::ClientContext context;
  v1::DiagnoseResponse reply;
  return v1::DiagnosisService::Stub(channel).Diagnose(&context, request, &reply);
}

grpc::Status Select(const std::shared_ptr<grpc::Channel>& channel, int64_t number) {
  v1::SelectNextExercisesRequest request;
  request.set_course_id("c");
  request.set_student_id(LearnerOf(number));
  request.set_goal(v1::GOAL_LEARN);
  request.mutable_constraints()->set_allow_repeats(true);
  grpc::ClientContext context;
  v1::SelectNextExercisesResponse reply;
  return v1::DiagnosisService::Stub(channel).SelectNextExercises(&context, request, &reply);
}

struct Site {
  std::string name;
  std::unique_ptr<TrainedInstallation> installation;
  std::vector<pid_t> members;  // The Postgres that cogd calls, and then the nodes.

  // Of the server, that Postgres, and all nodes.
  std::vector<double> ReadCpu() const {
    std::vector<double> seconds = {CpuSecondsOf(installation->server.id()),
                                   CpuSecondsOf(members.front()), 0};
    for (size_t node = 1; node < members.size(); ++node) seconds[2] += CpuSecondsOf(members[node]);
    return seconds;
  }
};

Site OpenSite(std::string name, const std::string& program, const std::vector<std::string>& urls) {
  Site site{std::move(name),
            std::make_unique<TrainedInstallation>(TrainedInstallation::Kind::kPractice,
                                                  std::vector<std::string>(), program, urls[0])};
  for (const std::string& url : urls) site.members.push_back(PostmasterAt(url));
  std::vector<std::string> ids(kLearners);
  for (int number = 0; number < kLearners; ++number) ids[number] = LearnerOf(number);
  site.installation->StoreHistories(ids, kHistoryLength);
  return site;
}

struct Costs {
  LoadResult together;
  int64_t calls = 0;
  std::vector<double> cpu_seconds = std::vector<double>(3);
};

using LiveCall = grpc::Status (*)(const std::shared_ptr<grpc::Channel>&, int64_t);

// A single client's writes share no commit, which is the costly case. The CPU time includes the
// work in the background.
void MeasureRound(const Site& site, LiveCall call, Costs& costs) {
  const std::shared_ptr<grpc::Channel> channel = OwnChannel(site.installation->address);
  const std::vector<double> before = site.ReadCpu();
  for (const auto end = Clock::now() + std::chrono::seconds(1); Clock::now() < end;) {
    const grpc::Status status = call(channel, costs.calls++);
    if (!status.ok()) throw std::runtime_error(status.error_message());
  }
  for (size_t part = 0; const double after : site.ReadCpu()) {
    costs.cpu_seconds[part] += after - before[part];
    ++part;
  }
  const auto make_call = [&](const std::shared_ptr<grpc::Channel>& each) -> NumberedCall {
    return [=](int64_t number) { return call(each, number); };
  };
  Load(site.installation->address).Run(make_call, 0, Sleep(1), costs.together);
}

// Work in the background must slow only its own server's turn.
void RunAlone(const std::vector<Site>& sites, const Site& own) {
  for (const Site& site : sites)
    site.installation->server.Signal(&site == &own ? SIGCONT : SIGSTOP);
}

// Until the server has caught up with the import.
void AwaitQuiet(const Site& site) {
  for (double before = -1, now = 0; now - before > 0.02;) {
    before = CpuSecondsOf(site.installation->server.id());
    std::this_thread::sleep_for(std::chrono::milliseconds(300));
    now = CpuSecondsOf(site.installation->server.id());
  }
}

}  // namespace

void BenchmarkCapacity(const std::string& other) {
  std::optional<Citus> citus;
  std::vector<Site> sites;
  sites.push_back(OpenSite("Postgres", "cogd", {EmptyDatabase()}));
  if (!other.empty()) sites.push_back(OpenSite(other, other, {EmptyDatabase()}));
  if (Citus::IsInstalled()) {
    citus.emplace(2, 32);
    OutputOf({"cogd", "migrate", "--distribute", "--database-url", citus->url()});
    sites.push_back(OpenSite("Citus", "cogd", {citus->url(), citus->url(1), citus->url(2)}));
  } else {
    std::cerr << Citus::kMissing << '\n';
  }

  using Channel = const std::shared_ptr<grpc::Channel>&;
  const std::vector<std::pair<std::string, LiveCall>> calls = {
      {"Diagnose", Diagnose},
      {"SelectNextExercises", Select},
      {"One answer", [](Channel channel, int64_t number) { return Answer(channel, number, 1); }},
      {"One answer, then Diagnose",
       [](Channel channel, int64_t number) {
         const grpc::Status status = Answer(channel, number, 1);
         return status.ok() ? Diagnose(channel, number) : status;
       }},
      {"30 answers", [](Channel channel, int64_t number) { return Answer(channel, number, 30); }},
      {"1,000 answers",
       [](Channel channel, int64_t number) { return Answer(channel, number, 1000); }}};
  TableWriter table(
      std::cout, Format::kTable,
      {"call", "site", "per_second", "server_ms", "postgres_ms", "node_ms", "failures"});
  for (const Site& site : sites) {
    AwaitQuiet(site);
    const std::shared_ptr<grpc::Channel> channel = OwnChannel(site.installation->address);
    const std::vector<double> before = site.ReadCpu();
    for (int number = 0; number < kLearners; ++number) Diagnose(channel, number);
    const std::vector<double> after = site.ReadCpu();
    const auto each = [&](int part) { return 1000 * (after[part] - before[part]) / kLearners; };
    table.Add({"Diagnose, first time", site.name, "", each(0), each(1), each(2), ""});
  }
  for (const auto& [name, call] : calls) {
    std::cerr << name << '\n';
    std::vector<Costs> costs(sites.size());
    for (int round = 0; round < kCapacityRounds; ++round) {
      for (size_t place = 0; place < sites.size(); ++place) {
        RunAlone(sites, sites[place]);
        MeasureRound(sites[place], call, costs[place]);
      }
    }
    for (size_t place = 0; place < sites.size(); ++place) {
      const Costs& own = costs[place];
      const auto each = [&](int part) {
        return 1000 * own.cpu_seconds[part] / static_cast<double>(own.calls);
      };
      table.Add({name, sites[place].name, own.together.PerSecond(), each(0), each(1), each(2),
                 own.together.failures});
    }
  }
  for (const Site& site : sites) site.installation->server.Signal(SIGCONT);
  Must(table.Finish());
}

void BenchmarkLargeCourse() {
  const Installation installation;
  OutputOf({"cogd", "simulate", "--out", installation.folder / "", "--learning", "--students",
            "2000", "--answers-per-student", "1000", "--exercises", "5000", "--concepts", "64"});
  const auto import = [&](const std::string& part) {
    installation.Cogd({"import", "--" + part, installation.folder / (part + ".csv")});
  };
  for (const char* part : {"concepts", "labels", "responses"}) import(part);

  double trainer_megabytes = 0;
  std::jthread watcher([&](const std::stop_token& stop) {
    for (; !stop.stop_requested(); std::this_thread::sleep_for(std::chrono::milliseconds(100))) {
      const pid_t trainer = FindTrainer(installation.server.id());
      if (trainer != 0)
        trainer_megabytes = std::max(trainer_megabytes, MegabytesOf(trainer, "VmHWM"));
    }
  });
  const double before = CpuSecondsOf(installation.server.id());
  installation.Cogd({"train", "--wait"});
  const double cpu_seconds = CpuSecondsOf(installation.server.id()) - before;
  watcher = {};
  while (RunSql(installation.url,
                "SELECT count(*) FROM feeds WHERE model_version = 1 AND NOT EXISTS (SELECT FROM "
                "stale_students)") == "0")
    Sleep(1)();

  const auto figure = [&](const std::string& sql) {
    return RunSql(installation.url, "SELECT " + sql);
  };
  RunSql(installation.url, "VACUUM FULL masteries, students, events");
  std::cout << std::format(
      "{} answers of 2,000 students. A cold job takes {:.0f} CPU seconds, with peaks of {:.0f} MB "
      "in "
      "the trainer and {:.0f} MB in the worker. A response takes {} bytes, a snapshot {}, and a "
      "student's masteries, events and ranks {}. The model has {} bytes.\n",
      figure("response_count FROM courses"), cpu_seconds, trainer_megabytes,
      installation.ServerMegabytes("VmHWM"),
      figure("pg_total_relation_size('responses') / count(*) FROM responses"),
      figure("pg_total_relation_size('snapshots') / 2000"),
      figure("round(sum(pg_total_relation_size(name)) / 2000) FROM "
             "unnest('{masteries,students,events}'::text[]) name"),
      figure("octet_length(model_bytes) FROM models"));
}

}  // namespace cogd
