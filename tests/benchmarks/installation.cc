#include "tests/benchmarks/installation.h"

#include <format>
#include <random>

#include <absl/strings/str_cat.h>

#include "tests/benchmarks/load.h"

namespace cogd {
namespace {

double NumberAfter(const std::string& label, const std::string& text) {
  return std::stod(text.substr(text.find(label) + label.size()));
}

}  // namespace

Installation::Installation() { Cogd({"courses", "create", "--retrain-automatically", "false"}); }

void Installation::Cogd(std::vector<std::string> words) const {
  words.insert(words.begin(), "cogd");
  words.insert(words.end(), {"--server", address, "--course", "c"});
  OutputOf(words);
}

double Installation::RunPgbench(const std::string& script) const {
  return NumberAfter(
      "tps = ", OutputOf({"pgbench", "--no-vacuum", "--protocol=prepared", "--time=1", "--jobs=2",
                          absl::StrCat("--client=", Load::kClients), "--file",
                          folder.Write("script.sql", script), url}));
}

double Installation::ServerMegabytes(const std::string& field) const {
  return NumberAfter(field + ":", ReadFile(absl::StrCat("/proc/", server.id(), "/status"))) / 1024;
}

TrainedInstallation::TrainedInstallation() {
  constexpr int kExercises = 5000;
  constexpr int kAnswers = 30;
  OutputOf({"cogd", "simulate", "--out", folder / "", "--students", "5000", "--exercises",
            std::to_string(kExercises), "--concepts", "64"});
  Cogd({"import", "--concepts", folder / "concepts.csv", "--labels", folder / "labels.csv",
        "--responses", folder / "responses.csv"});
  // Exercises from all over the bank are the costly case, since they touch the most concepts.
  std::mt19937 random(1);
  std::string rows = "student_id,exercise_id,score\n";
  for (int taker = 0; taker < kTestTakers; ++taker) {
    auto& test = tests_.emplace_back();
    for (int i = 0; i < kAnswers; ++i) {
      v1::Answer& answer = *test.Add();
      answer.set_exercise_id(std::format("exercise-{:04}", 1 + random() % kExercises));
      answer.set_score(random() % 5 < 3 ? 1 : 0);
      absl::StrAppend(&rows, taker, ",", answer.exercise_id(), ",", answer.score(), "\n");
    }
  }
  Cogd({"import", "--responses", folder.Write("takers.csv", rows)});
  Train();
  RunSql(url, "VACUUM ANALYZE");
}

}  // namespace cogd
