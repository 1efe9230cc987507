// Times the first page of each of the console's lists, in a small course and in a large one.

#include <algorithm>
#include <array>
#include <format>
#include <fstream>
#include <functional>
#include <iostream>
#include <string>
#include <utility>
#include <vector>

#include "cogd/v1/student.grpc.pb.h"
#include "tests/benchmarks/installation.h"
#include "tests/benchmarks/load.h"
#include "tests/benchmarks/service_benchmarks.h"
#include "tests/support/caller.h"

namespace cogd {
namespace {

using Students = v1::StudentService::Stub;

// The course has `size` students, and as many exercises with texts.
void LoadSquareCourse(const Installation& installation, int size) {
  const TempFolder& folder = installation.folder;
  OutputOf({"cogd", "simulate", "--out", folder / "", "--students", absl::StrCat(size),
            "--exercises", absl::StrCat(size), "--answers-per-student", "20"});
  std::ifstream labels(folder / "truth/labels.csv");
  std::string texts = "exercise_id,text\n";
  std::string line;
  std::getline(labels, line);
  for (int number = 0; std::getline(labels, line); ++number) {
    absl::StrAppend(&texts, line.substr(0, line.find(',')), ",Work out the sum of ", number,
                    " and ", number % 97, " and give your answer in its simplest form.\n");
  }
  installation.Cogd({"import", "--responses", folder / "responses.csv", "--labels",
                     folder / "labels.csv", "--concepts", folder / "concepts.csv", "--exercises",
                     folder.Write("texts.csv", texts)});
  installation.Cogd({"train", "--wait"});
  Caller caller{.channel = OwnChannel(installation.address)};
  while (caller.Call(&Students::ListStudents, "course_id: 'c'").catching_up()) Sleep(1)();
  RunSql(installation.url, "VACUUM ANALYZE");
}

using Page = std::function<void(Caller&)>;

Page StudentPage(const std::string& choices) {
  return [=](Caller& caller) {
    const auto page =
        caller.Call(&Students::ListStudents, "course_id: 'c' page_size: 50 " + choices);
    std::string request = "course_id: 'c'";
    for (const auto& each : page.students()) request += " student_ids: '" + each.student_id() + "'";
    caller.Call(&Diagnoses::BatchGetProficiency, request);
  };
}

Page ExercisePage(const std::string& choices) {
  return [=](Caller& caller) {
    const auto page =
        caller.Call(&Exercises::SearchExercises, "course_id: 'c' page_size: 25 " + choices);
    std::string request = "course_id: 'c'";
    for (const std::string& id : page.exercise_ids()) request += " exercise_ids: '" + id + "'";
    caller.Call(&Exercises::BatchGetExercises, request + " record_view: RECORD_VIEW_BASIC");
    if (!page.exercise_ids().empty()) caller.Call(&Exercises::CheckExercises, request);
  };
}

}  // namespace

void BenchmarkLists() {
  constexpr int kRounds = 21;
  const Installation small;
  const Installation large;
  LoadSquareCourse(small, 1000);
  LoadSquareCourse(large, 100'000);
  const std::vector<std::pair<std::string, Page>> pages = {
      {"Students by name", StudentPage("")},
      {"Students, weakest first", StudentPage("order: ORDER_PROFICIENCY")},
      {"Students by answers", StudentPage("order: ORDER_ANSWERS descending: true")},
      {"Students by a concept", StudentPage("order: ORDER_PROFICIENCY concept_id: 'angles'")},
      {"Students by a search", StudentPage("query: '77'")},
      {"Exercises", ExercisePage("")},
      {"Exercises of a concept", ExercisePage("concept_id: 'angles'")},
      {"Unlabelled exercises", ExercisePage("filter: FILTER_UNLABELLED")},
      {"Suspects", ExercisePage("filter: FILTER_SUSPECT")},
      {"Flagged exercises", ExercisePage("filter: FILTER_FLAGGED")},
      {"Exercises by a search", ExercisePage("query: 'sum 77'")}};
  std::cout << "| First page | 1,000, ms | 100,000, ms | Ratio | First call at 100,000, ms |\n";
  std::array callers = {Caller{.channel = OwnChannel(small.address)},
                        Caller{.channel = OwnChannel(large.address)}};
  for (const auto& [name, page] : pages) {
    std::array<std::vector<double>, 2> times;
    for (int round = 0; round < 2 * kRounds; ++round) {
      const Clock::time_point start = Clock::now();
      page(callers.at(round % 2));
      times.at(round % 2).push_back(1000 * Seconds(Clock::now() - start).count());
    }
    const double first = times[1].front();
    for (std::vector<double>& each : times) std::ranges::sort(each);
    const double few = times[0][kRounds / 2];
    const double many = times[1][kRounds / 2];
    std::cout << std::format("| {} | {:.1f} | {:.1f} | {:.1f} | {:.0f} |\n", name, few, many,
                             many / few, first);
  }
}

}  // namespace cogd
