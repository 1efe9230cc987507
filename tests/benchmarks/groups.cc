// Times a class's summary in a large course against the diagnoses of its students.

#include <format>
#include <iostream>
#include <string>
#include <vector>

#include "tests/benchmarks/installation.h"
#include "tests/benchmarks/load.h"
#include "tests/benchmarks/service_benchmarks.h"
#include "tests/support/caller.h"

namespace cogd {

void BenchmarkGroups() {
  constexpr int kClassSize = 30;
  constexpr int kRounds = 200;
  const Installation installation;
  const TempFolder& folder = installation.folder;
  OutputOf({"cogd", "simulate", "--out", folder / "", "--students", "100000", "--concepts", "48",
            "--answers-per-student", "20", "--label-share", "1"});
  installation.Cogd({"import", "--responses", folder / "responses.csv", "--labels",
                     folder / "labels.csv", "--concepts", folder / "concepts.csv"});
  installation.Cogd({"train", "--wait"});

  Caller caller{.channel = OwnChannel(installation.address)};
  std::vector<std::string> students;
  std::string all;
  for (const auto page = caller.Call(&Diagnoses::ListProficiency,
                                     absl::StrCat("course_id: 'c' page_size: ", kClassSize));
       const v1::StudentProficiency& each : page.students()) {
    all += students.emplace_back(" student_ids: '" + each.student_id() + "'");
  }
  caller.Call(&Groups::UpdateGroup, "course_id: 'c' group_id: 'g' students {" + all + "}");
  const auto time = [&](auto method, const std::string& request) {
    const Clock::time_point start = Clock::now();
    caller.Call(method, "course_id: 'c' " + request);
    return 1000 * Seconds(Clock::now() - start).count() / kRounds;
  };
  double summary = 0;
  double batch = 0;
  double singles = 0;
  for (int round = 0; round < kRounds; ++round) {
    summary += time(&Groups::GetGroupSummary, "group_id: 'g'");
    batch += time(&Diagnoses::BatchGetProficiency, all);
    for (const std::string& one : students) singles += time(&Diagnoses::BatchGetProficiency, one);
  }
  std::cout << std::format(
      "The summary of {} students takes {:.2f} ms. That is as long as {:.1f} diagnoses in calls of "
      "their own, or {:.2f} times one call for all.\n",
      kClassSize, summary, kClassSize * summary / singles, summary / batch);
}

}  // namespace cogd
