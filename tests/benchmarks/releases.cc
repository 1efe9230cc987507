#include "tests/benchmarks/releases.h"

#include <unistd.h>

#include <iostream>
#include <stdexcept>
#include <vector>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>
#include <absl/time/clock.h>

#include "cli/output/table_writer.h"
#include "tests/benchmarks/fit_cost.h"
#include "tests/support/process.h"
#include "tests/support/status_matchers.h"
#include "tests/support/test_database.h"

namespace cogd {
namespace {

// Of a process, and of its children that have ended.
double CpuSecondsOf(const Process& process) {
  const std::string stat = ReadFile(absl::StrCat("/proc/", process.id(), "/stat"));
  const std::vector<std::string> fields = absl::StrSplit(stat.substr(stat.rfind(')') + 2), ' ');
  double ticks = 0;
  for (const int field : {11, 12, 13, 14}) ticks += std::stod(fields.at(field));
  return ticks / static_cast<double>(sysconf(_SC_CLK_TCK));
}

// A server records masteries after each model and import, which would slow the next job.
void AwaitRest(const Process& server) {
  constexpr double kRestingCores = 0.03;
  for (double before = -1; CpuSecondsOf(server) - before > kRestingCores;) {
    before = CpuSecondsOf(server);
    absl::SleepFor(absl::Seconds(1));
  }
}

// Of a course's second and third jobs, which start warm. The seconds are by the database's clock,
// and the CPU is that of the worker and its trainers.
std::vector<Cost> TimeWarmJobs(const std::string& folder, const std::string& program) {
  const std::string url = EmptyDatabase();
  const Process server({program, "serve", "--no-worker", "--database-url", url, "--listen",
                        "127.0.0.1:0", "--metrics-listen", "127.0.0.1:0"});
  const std::string address = server.AwaitLog("listening on ");
  const Process worker({program, "worker", "--database-url", url});
  const auto run = [&](std::vector<std::string> words) {
    words.insert(words.begin(), program);
    words.insert(words.end(), {"--server", address, "--course", "c"});
    OutputOf(words);
  };
  const std::string file = ReadFile(folder + "/responses.csv");
  const std::vector<std::string_view> lines = absl::StrSplit(file, '\n', absl::SkipEmpty());
  const TempFolder parts;
  run({"courses", "create", "--retrain-automatically", "false", "--attempt-policy", "all"});
  run({"import", "--concepts", folder + "/concepts.csv", "--labels", folder + "/labels.csv"});
  const auto import_and_train = [&](auto first, auto end) {
    run({"import", "--responses",
         parts.Write("part.csv", absl::StrCat(lines[0], "\n", absl::StrJoin(first, end, "\n")))});
    RunSql(url, "VACUUM ANALYZE");
    AwaitRest(server);
    const double before = CpuSecondsOf(worker);
    run({"train", "--wait", "--warm"});
    return CpuSecondsOf(worker) - before;
  };
  const int64_t step = std::ssize(lines) / 100;
  auto cut = lines.end() - 2 * step;
  import_and_train(lines.begin() + 1, cut);
  std::vector<Cost> costs;
  for (const std::string job : {"job_id = 2", "job_id = 3"}) {
    const double cpu_seconds = import_and_train(cut, cut + step);
    cut += step;
    if (RunSql(url, "SELECT is_warm FROM models WHERE " + job) != "t") {
      throw std::runtime_error(program + " did not start warm");
    }
    const std::string seconds =
        RunSql(url, "SELECT extract(EPOCH FROM ended_at - started_at) FROM jobs WHERE " + job);
    costs.push_back({.seconds = std::stod(seconds), .cpu_seconds = cpu_seconds});
  }
  return costs;
}

}  // namespace

void CompareFits(const std::string& folder, const std::string& other) {
  TableWriter table(std::cout, Format::kTable,
                    {"program", "seconds", "cpu_seconds", "peak_megabytes", "times_as_fast"});
  const Cost theirs = TimeFit({folder, {"--no-proficiency"}, other});
  const Cost ours = TimeFit({folder, {"--no-proficiency"}});
  table.Add({other, theirs.seconds, theirs.cpu_seconds, theirs.peak_megabytes, 1.0});
  table.Add({"this build", ours.seconds, ours.cpu_seconds, ours.peak_megabytes,
             theirs.seconds / ours.seconds});
  Must(table.Finish());
}

void CompareRetraining(const std::string& folder, const std::string& other) {
  TableWriter table(std::cout, Format::kTable,
                    {"program", "job", "job_seconds", "worker_cpu_seconds", "times_as_fast"});
  const std::vector<Cost> theirs = TimeWarmJobs(folder, other);
  const std::vector<Cost> ours = TimeWarmJobs(folder, "cogd");
  for (int64_t i = 0; i < std::ssize(ours); ++i) {
    table.Add({other, i + 2, theirs[i].seconds, theirs[i].cpu_seconds, 1.0});
    table.Add({"this build", i + 2, ours[i].seconds, ours[i].cpu_seconds,
               theirs[i].seconds / ours[i].seconds});
  }
  Must(table.Finish());
}

}  // namespace cogd
