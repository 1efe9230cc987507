#include "tests/benchmarks/releases.h"

#include <iostream>
#include <vector>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>

#include "cli/output/table_writer.h"
#include "tests/benchmarks/fit_cost.h"
#include "tests/support/process.h"
#include "tests/support/status_matchers.h"
#include "tests/support/test_database.h"

namespace cogd {
namespace {

// The seconds of a course's second job, by the database's clock.
double TimeJob(const std::string& folder, const std::string& program,
               const std::vector<std::string>& train) {
  const std::string url = EmptyDatabase();
  const Process server({program, "serve", "--database-url", url, "--listen", "127.0.0.1:0",
                        "--metrics-listen", "127.0.0.1:0"});
  const std::string address = server.AwaitLog("listening on ");
  const auto run = [&](std::vector<std::string> words) {
    words.insert(words.begin(), program);
    words.insert(words.end(), {"--server", address, "--course", "c"});
    OutputOf(words);
  };
  const std::string file = ReadFile(folder + "/responses.csv");
  const std::vector<std::string_view> lines = absl::StrSplit(file, '\n', absl::SkipEmpty());
  const TempFolder parts;
  run({"courses", "create", "--retrain-automatically", "false"});
  run({"import", "--concepts", folder + "/concepts.csv", "--labels", folder + "/labels.csv"});
  const auto import_and_train = [&](auto first, auto end) {
    run({"import", "--responses",
         parts.Write("part.csv", absl::StrCat(lines[0], "\n", absl::StrJoin(first, end, "\n")))});
    RunSql(url, "VACUUM ANALYZE");
    run(train);
  };
  const auto cut = lines.end() - std::ssize(lines) / 100;
  import_and_train(lines.begin() + 1, cut);
  import_and_train(cut, lines.end());
  return std::stod(
      RunSql(url, "SELECT extract(EPOCH FROM ended_at - started_at) FROM jobs WHERE job_id = 2"));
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
  TableWriter table(std::cout, Format::kTable, {"program", "job_seconds", "times_as_fast"});
  const double theirs = TimeJob(folder, other, {"train", "--wait"});
  const double ours = TimeJob(folder, "cogd", {"train", "--wait", "--warm"});
  table.Add({other, theirs, 1.0});
  table.Add({"this build", ours, theirs / ours});
  Must(table.Finish());
}

}  // namespace cogd
