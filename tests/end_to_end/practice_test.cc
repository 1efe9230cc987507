// The commands for students who practise, learn and forget.
#include <cmath>
#include <format>
#include <random>
#include <string>
#include <vector>

#include <absl/strings/str_split.h>
#include <nlohmann/json.hpp>

#include "tests/end_to_end/service.h"
#include "tests/support/report_data.h"
#include "tests/support/test_database.h"

namespace cogd {
namespace {

using ::testing::AllOf;
using ::testing::FieldsAre;
using ::testing::HasSubstr;
using ::testing::Not;

// Students practise two concepts in six sittings. They improve with each answer, and lose much of
// that over a pause of a month.
std::string PracticeLog() {
  std::mt19937 random(1);
  std::string rows = "student_id,exercise_id,score,occurred_at\n";
  for (int student = 0; student < 200; ++student) {
    const double talent = std::normal_distribution(-1.0, 0.7)(random);
    double skill = 0;
    int64_t time = 1'767'225'600;
    for (int answer = 0; answer < 60; ++answer) {
      const bool is_pause = answer % 10 == 0 && random() % 2 == 0;
      time += is_pause ? 30 * 86'400 : 60;
      skill = is_pause ? skill / 4 : skill + 0.2;
      const bool is_right =
          std::bernoulli_distribution(1 / (1 + std::exp(-talent - skill)))(random);
      rows += std::format("s{},e{},{:d},{}\n", student, random() % 20, is_right, time);
    }
  }
  return rows;
}

class Practising : public Service {
 protected:
  Practising() {
    std::string labels = "exercise_id,concept_id\n";
    for (int i = 0; i < 20; ++i) labels += std::format("e{},{}\n", i, i % 2 == 0 ? "add" : "mul");
    folder.Write("labels.csv", labels);
    folder.Write("concepts.csv", "concept_id\nadd\nmul\n");
    folder.Write("responses.csv", PracticeLog());
    Serve({"--database-url", EmptyDatabase()});
  }

  // The cell in a column of the first row that a command prints.
  std::string FirstCell(const Words& command, size_t column) const {
    const Words lines = absl::StrSplit(OutputOf(Client(command)), '\n');
    return Words(absl::StrSplit(lines.at(1), ',')).at(column);
  }

  // Stores answers to "add" in the first minutes of 1 March 2026.
  void Store(const std::string& student_id, const std::string& scores) const {
    std::string rows = "student_id,exercise_id,score,occurred_at\n";
    for (size_t i = 0; i < scores.size(); ++i) {
      rows += std::format("{},e{},{},2026-03-01 00:{:02}\n", student_id, 2 * i % 20, scores[i], i);
    }
    OutputOf(Client({"import", "--responses", folder.Write("more.csv", rows)}));
  }
};

TEST_F(Practising, ImportSaysWhatThePolicyLeavesOutAndNeverChangesIt) {
  const auto names_all = AllOf(HasSubstr(" of 12000 responses"), HasSubstr("--attempt-policy all"));
  const Words import = Words{"import"} + CourseFiles();
  EXPECT_THAT(RunToEnd(Client(import + Words{"--attempt-policy", "first"})).err, names_all);
  EXPECT_THAT(RunToEnd(Words{"COGD_ATTEMPT_POLICY=all"} + Client(import)).err, names_all);
  EXPECT_THAT(RunToEnd({"cogd", "courses", "list", "--server", address}),
              FieldsAre(0, HasSubstr("first"), names_all));
  const Words import_all = Client(import + Words{"--attempt-policy", "all"});
  EXPECT_THAT(RunToEnd(import_all),
              FieldsAre(1, "", HasSubstr("exists with the attempt policy first")));
  EXPECT_THAT(RunToEnd(Client({"courses", "update", "--attempt-policy", "all"})),
              FieldsAre(0, HasSubstr(",all,"), ""));
  EXPECT_THAT(RunToEnd(import_all),
              FieldsAre(0, HasSubstr(",12000,"), Not(HasSubstr("leaves out"))));
}

TEST_F(Practising, DiagnosisMovesWithPracticeAndTime) {
  OutputOf(Client(Words{"import"} + CourseFiles()));
  ASSERT_THAT(OutputOf(Client({"train", "--wait"})), HasSubstr(",succeeded,"));
  const auto first_concept = [&](const std::string& method, const std::string& list) {
    return nlohmann::json::parse(Grpcurl("cogd.v1.DiagnosisService/" + method,
                                         R"({"course_id": "c"})"))[list][0]["concepts"][0];
  };
  const nlohmann::json snapshot = first_concept("ListProficiencySnapshots", "snapshots");
  const nlohmann::json live = first_concept("ListProficiency", "students");
  EXPECT_NEAR(snapshot["proficiency"].get<double>(), live["proficiency"].get<double>(), 1e-6);
  EXPECT_EQ(snapshot["answers"], live["answers"]);

  Store("rising", "00000111111111111111");
  Store("falling", "11111111111111100000");
  const auto proficiency = [&](const std::string& student_id, const Words& flags = {}) {
    return std::stod(FirstCell(Words{"proficiency", "--student", student_id} + flags, 2));
  };
  const double last = proficiency("rising");
  EXPECT_GT(last, proficiency("falling"));
  EXPECT_LT(proficiency("rising", {"--at", "2026-03-01 00:04"}), last - 0.3);
  EXPECT_LT(proficiency("rising", {"--at", "2026-05-01"}), last - 0.05);
  EXPECT_THAT(OutputOf(Client({"history", "--student", "rising", "--concept", "add"})),
              AllOf(HasSubstr("\n1,2026-03-01T00:00:00Z,add,"),
                    HasSubstr(std::format("\n20,2026-03-01T00:19:00Z,add,{},", last))));

  const Words mastered = {"mastered", "--student", "rising"};
  EXPECT_EQ(FirstCell(mastered, 4), "no");
  EXPECT_EQ(FirstCell(mastered + Words{"--at", "2036-01-01"}, 4), "yes");
  const std::string due = FirstCell(mastered, 5);
  EXPECT_GT(due, "2026-03-08");
  EXPECT_NEAR(proficiency("rising", {"--at", due}), 0.8, 0.01);
  EXPECT_EQ(FirstCell({"next", "--student", "rising", "--goal", "review", "--at", "now"}, 3),
            "add");
  EXPECT_NE(FirstCell({"next", "--answer", "e0=1@2026-03-01", "--at", "2026-02-01"}, 1),
            FirstCell({"next", "--answer", "e0=1@2026-03-01", "--at", "2026-03-01"}, 1));

  const auto predict = [&](const std::string& time) {
    const std::string rows = "student_id,exercise_id,occurred_at\nrising,e0," + time;
    return std::stod(FirstCell({"predict", "--pairs", folder.Write("pairs.csv", rows)}, 2));
  };
  EXPECT_LT(predict("2026-05-01"), predict("2026-03-01 00:20"));
  OutputOf({"cogd", "report", "--server", address, "--course", "c", "--student", "rising", "--out",
            folder / "report.html"});
  const nlohmann::json points =
      ReportData(folder / "report.html")["student"]["details"][0]["history"]["points"];
  EXPECT_GT(points.size(), 2);
  EXPECT_THAT(points[0]["asOfTime"].get<std::string>(), HasSubstr("2026-03-01"));
}

}  // namespace
}  // namespace cogd
