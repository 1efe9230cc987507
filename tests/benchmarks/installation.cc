#include "tests/benchmarks/installation.h"

#include <format>
#include <random>
#include <stdexcept>
#include <utility>

#include <absl/strings/escaping.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include "model/format/model_bytes.h"
#include "tests/benchmarks/load.h"
#include "tests/support/status_matchers.h"

namespace cogd {
namespace {

using Answers = google::protobuf::RepeatedPtrField<v1::Answer>;

constexpr int kBankSize = 5000;
constexpr const char* kAnswersHeader = "student_id,exercise_id,score,occurred_at\n";

double NumberAfter(const std::string& label, const std::string& text) {
  return std::stod(text.substr(text.find(label) + label.size()));
}

// Exercises from all over the bank are the costly case, since they touch the most concepts. Times,
// if there are any, make a daily sitting of ten answers.
Answers RandomAnswers(int count, bool has_times, std::mt19937& random) {
  Answers answers;
  for (int i = 0; i < count; ++i) {
    v1::Answer& answer = *answers.Add();
    answer.set_exercise_id(TrainedInstallation::ExerciseId(random()));
    answer.set_score(random() % 5 < 3 ? 1 : 0);
    if (has_times)
      answer.mutable_occurred_at()->set_seconds(1'600'000'000 + i / 10 * 86'400 + i % 10 * 60);
  }
  return answers;
}

std::string RowsOf(const std::string& student_id, const Answers& answers) {
  std::string rows;
  for (const v1::Answer& answer : answers) {
    absl::StrAppend(&rows, student_id, ",", answer.exercise_id(), ",", answer.score(), ",",
                    answer.has_occurred_at() ? absl::StrCat(answer.occurred_at().seconds()) : "",
                    "\n");
  }
  return rows;
}

bool HasDynamics(const std::string& url) {
  std::string bytes;
  return absl::HexStringToBytes(RunSql(url, "SELECT encode(model_bytes, 'hex') FROM models"),
                                &bytes) &&
         !DecodeModel(bytes).dynamics.IsStill();
}

std::vector<std::string> ServeCommand(const std::string& program, const std::string& url,
                                      std::vector<std::string> flags) {
  flags.insert(flags.begin(), {program, "serve", "--database-url", url, "--listen", "127.0.0.1:0",
                               "--metrics-listen", "127.0.0.1:0"});
  return flags;
}

}  // namespace

Installation::Installation(const std::vector<std::string>& flags, std::string cogd,
                           std::string database_url)
    : program(std::move(cogd)),
      url(std::move(database_url)),
      server(ServeCommand(program, url, flags)) {
  Cogd({"courses", "create", "--retrain-automatically", "false"});
}

void Installation::Cogd(std::vector<std::string> words) const {
  words.insert(words.begin(), program);
  words.insert(words.end(), {"--server", address, "--course", "c"});
  OutputOf(words);
}

double Installation::RunPgbench(const std::string& script) const {
  return NumberAfter(
      "tps = ", OutputOf({"pgbench", "--no-vacuum", "--protocol=prepared", "--time=1", "--jobs=2",
                          absl::StrCat("--client=", Load::kClients), "--file",
                          folder.Write("script.sql", script), url}));
}

double MegabytesOf(pid_t process, const std::string& field) {
  const std::string status = ReadFile(absl::StrCat("/proc/", process, "/status"));
  return absl::StrContains(status, field) ? NumberAfter(field + ":", status) / 1024 : 0;
}

TrainedInstallation::TrainedInstallation(Kind kind, const std::vector<std::string>& flags,
                                         std::string cogd, std::string database_url)
    : Installation(flags, std::move(cogd), std::move(database_url)) {
  constexpr int kTestLength = 30;
  const bool is_practice = kind == Kind::kPractice;
  if (is_practice) Cogd({"courses", "update", "--attempt-policy", "all"});
  // Fewer students train sooner, and a model's cost to serve does not depend on their number.
  std::vector<std::string> simulate = {"cogd",        "simulate",
                                       "--out",       folder / "",
                                       "--students",  is_practice ? "1000" : "5000",
                                       "--exercises", std::to_string(kBankSize),
                                       "--concepts",  "64"};
  if (is_practice) simulate.insert(simulate.end(), {"--learning", "--answers-per-student", "200"});
  OutputOf(simulate);
  Cogd({"import", "--concepts", folder / "concepts.csv", "--labels", folder / "labels.csv",
        "--responses", folder / "responses.csv"});
  std::mt19937 random(1);
  std::string rows = kAnswersHeader;
  for (int taker = 0; taker < kTestTakers; ++taker) {
    tests_.push_back(RandomAnswers(kTestLength, is_practice, random));
    rows += RowsOf(std::to_string(taker), tests_.back());
  }
  Cogd({"import", "--responses", folder.Write("takers.csv", rows)});
  Train();
  if (is_practice && !HasDynamics(url)) throw std::runtime_error("the model has no dynamics");
  RunSql(url, "VACUUM ANALYZE");
}

std::string TrainedInstallation::ExerciseId(uint64_t number) {
  return std::format("exercise-{:04}", 1 + number % kBankSize);
}

void TrainedInstallation::StoreHistories(const std::vector<std::string>& student_ids,
                                         int count) const {
  std::mt19937 random(count);
  std::string rows = kAnswersHeader;
  for (const std::string& id : student_ids) rows += RowsOf(id, RandomAnswers(count, true, random));
  Cogd({"import", "--responses", folder.Write("history.csv", rows)});
  RunSql(url, "VACUUM ANALYZE");
}

}  // namespace cogd
