// Real exams. `./dev bench --exam` compares every student and parameter with mirt itself.
#include <algorithm>
#include <filesystem>
#include <map>
#include <random>
#include <set>
#include <string>

#include <absl/strings/str_cat.h>

#include "cli/commands/offline_training.h"
#include "cli/files/input_files.h"
#include "model/checks/bias.h"
#include "model/evaluation/figures.h"
#include "model/student/overall_score.h"
#include "tests/end_to_end/service.h"
#include "tests/support/real_data.h"
#include "tests/support/report_data.h"
#include "tests/support/status_matchers.h"
#include "tests/support/test_database.h"

namespace cogd {
namespace {

using ::testing::HasSubstr;
using ExamRows = std::vector<std::map<std::string, std::string>>;

class RealExams : public Service {
 protected:
  void SetUp() override {
    for (const char* exam : {"matura", "msatb", "verbal", "sat12", "math1"}) {
      if (!std::filesystem::exists(FolderOf(exam)))
        GTEST_SKIP() << "there is no " << exam << " in COGD_DATA";
    }
  }

  static Words FilesOf(const std::string& exam) {
    const std::string from = FolderOf(exam);
    return {"--responses", from + "/responses.csv", "--labels", from + "/labels.csv",
            "--concepts",  from + "/concepts.csv"};
  }

  // Returns one of the files that it writes.
  ExamRows Fitted(const Words& flags, const std::string& file) const {
    OutputOf(Words{"cogd", "fit", "--out", folder / "out"} + flags);
    return NamedRows(ReadFile(folder / ("out/" + file)));
  }

  ExamRows BiasByGender(const std::string& exam) const {
    return Fitted(FilesOf(exam) + Words{"--groups", FolderOf(exam) + "/students.csv", "--column",
                                        "group_id=gender", "--group", "male", "--group", "female"},
                  "bias.csv");
  }
};

TEST_F(RealExams, MaturaHasThePublishedScoresAndItsBankGivesThemAgain) {
  const ExamRows scores = Fitted(FilesOf("matura"), "scores.csv");
  std::map<std::string, std::map<std::string, std::string>> published;
  for (auto& row : NamedRows(ReadFile(FolderOf("matura") + "/published_ability.csv"))) {
    published[row["student_id"]] = row;
  }
  // They were calibrated on three times as many students.
  for (const auto& [column, tolerance] : {std::pair("ability", 0.07), {"standard_error", 0.02}}) {
    double worst = 0;
    for (const auto& row : scores) {
      worst = std::max(worst, std::abs(std::stod(row.at(column)) -
                                       std::stod(published.at(row.at("student_id")).at(column))));
    }
    EXPECT_LT(worst, tolerance) << column;
  }
  // From the covariance of mirt 1.46's estimates.
  const std::string bank = ReadFile(folder / "out/parameters.csv");
  const ExamRows exercises = NamedRows(bank);
  const auto b4 = std::ranges::find(exercises, "b4", [](auto row) { return row["exercise_id"]; });
  for (const auto& [column, error] :
       {std::pair("a_error", 0.0303), {"b1_error", 0.1420}, {"b2_error", 0.1801}}) {
    EXPECT_NEAR(std::stod(b4->at(column)) / error, 1, 0.15) << column;
  }
  EXPECT_NEAR(
      ReportData(folder / "out/report.html")["course"]["precision"]["reliability"].get<double>(),
      0.91, 0.005);
  EXPECT_EQ(Fitted(FilesOf("matura") + Words{"--exercises", folder.Write("bank.csv", bank)},
                   "scores.csv"),
            scores);
}

TEST_F(RealExams, TwoYearsOfMaturaDifferAsOnTheWholeExam) {
  std::set<std::string> strong;
  for (auto& row : NamedRows(ReadFile(FolderOf("matura") + "/students.csv"))) {
    if (row["gymnasium"] == "1") strong.insert(row["student_id"]);
  }
  const auto difference = [&](const ExamRows& scores) {
    std::array<std::vector<double>, 3> of;  // Each year, and both.
    for (const auto& row : scores) {
      of[2].push_back(
          of[strong.count(row.at("student_id"))].emplace_back(std::stod(row.at("ability"))));
    }
    return (SpreadOf(of[1]).mean - SpreadOf(of[0]).mean) / SpreadOf(of[2]).deviation;
  };
  const double whole = difference(Fitted(FilesOf("matura"), "scores.csv"));
  std::array<std::string, 2> years;
  years.fill("student_id,exercise_id,score,max_score\n");
  IdIndex exercises;
  for (auto& row : NamedRows(ReadFile(FolderOf("matura") + "/responses.csv"))) {
    const auto year = static_cast<int>(strong.count(row["student_id"]));
    if (exercises.Add(row["exercise_id"]) % 3 == year) continue;
    absl::StrAppend(&years[year], row["student_id"], ",", row["exercise_id"], ",", row["score"],
                    ",", row["max_score"], "\n");
  }
  Serve({"--database-url", MigratedDatabase()});
  OutputOf(Client({"courses", "create", "--retrain-automatically", "false"}));
  for (const std::string& year : years) {
    Words files = FilesOf("matura");
    files[1] = folder.Write("year.csv", year);
    OutputOf(Client(Words{"import"} + files));
    OutputOf(Client({"train", "--wait"}));
  }
  EXPECT_NEAR(difference(NamedRows(OutputOf(Client({"scores"})))), whole, 0.05);
}

TEST_F(RealExams, BiasIsWhereItIsPublished) {
  ExamRows rows = BiasByGender("msatb");
  EXPECT_EQ(rows[0]["exercise_id"] + rows[0]["ets_class"] + rows[0]["favours"], "Item49Bfemale");
  EXPECT_NEAR(std::stod(rows[0]["chi_square"]), 12.45, 0.01);
  EXPECT_NEAR(std::stod(rows[0]["ets_delta"]), 1.44, 0.01);
  EXPECT_EQ(rows[1]["ets_class"], "A");
  rows = BiasByGender("verbal");
  EXPECT_THAT((Words{rows[0]["exercise_id"], rows[1]["exercise_id"], rows[2]["exercise_id"]}),
              ::testing::UnorderedElementsAre("S2DoCurse", "S2WantShout", "S2DoScold"));
}

TEST_F(RealExams, RandomHalvesSeldomShowBias) {
  for (const char* exam : {"msatb", "verbal"}) {
    const Words files = FilesOf(exam);
    const KnownCourse course =
        Must(ReadKnownCourse({.responses = files[1], .labels = files[3], .concepts = files[5]}));
    const Model model = Must(TrainModel(course.data, course.labels, {}, [](const auto&) {}));
    std::vector<std::vector<Entry>> students(course.data.students.size());
    for (int student = 0; student < std::ssize(students); ++student) {
      students[student] =
          AnswersInBank(model, course.data.ResponsesOf(student), AttemptPolicy::kAll).scores;
    }
    std::mt19937 random(1);
    int alarms = 0;
    for (int run = 0; run < 200; ++run) {
      std::ranges::shuffle(students, random);
      SparseRows scores;
      for (const std::vector<Entry>& row : students) scores.AddRow(row);
      if (MeasureBias(model, scores, scores.row_count() / 2)[0].ets_class != 'A') ++alarms;
    }
    std::cout << exam << ": " << alarms << " of 200 runs flag something\n";
    EXPECT_LE(alarms, 10) << exam;
  }
}

TEST_F(RealExams, TheWrongKeyOfSat12IsFoundInASheetOfLettersAndCorrected) {
  std::map<std::string, std::string> lines;
  std::string heading = "student_id";
  for (auto& row : NamedRows(ReadFile(FolderOf("sat12") + "/responses.csv"))) {
    lines[row["student_id"]] += "," + row["choice"];
    if (lines.size() == 1) heading += "," + row["exercise_id"];
  }
  for (const auto& [id, line] : lines) absl::StrAppend(&heading, "\n", id, line);
  Words files = FilesOf("sat12") + Words{"--answer-key", FolderOf("sat12") + "/key.csv"};
  files[0] = "--wide-responses";
  files[1] = folder.Write("sheet.csv", heading);
  Serve({"--database-url", MigratedDatabase()});
  OutputOf(Client(Words{"import"} + files));
  OutputOf(Client({"train", "--wait"}));
  ExamRows options = NamedRows(OutputOf(Client({"exercises", "options"})));
  EXPECT_EQ(options, Fitted(files, "options.csv"));
  EXPECT_EQ(options[0]["exercise_id"] + " " + options[0]["likely_key"], "Item.32 3");
  EXPECT_THAT(OutputOf(Client({"exercises", "check", "--flagged"})),
              HasSubstr("the likely key is 3"));

  EXPECT_EQ(OutputOf(Client({"responses", "regrade", "--exercise", "Item.32", "--key", "3"})),
            "regraded\n363\n");
  OutputOf(Client(Words{"import"} + files));
  OutputOf(Client({"train", "--wait"}));
  EXPECT_THAT(OutputOf(Client({"exercises", "check", "--flagged"})), Not(HasSubstr("Item.32")));
  OutputOf(Client({"imports", "undo", "--import-id", "2"}));
  OutputOf(Client({"imports", "undo", "--import-id", "1"}));
  EXPECT_THAT(NamedRows(OutputOf(Client({"responses", "list"}))), ::testing::IsEmpty());
}

TEST_F(RealExams, EachConceptOfMath1HasTheMeanScoreOfItsExercises) {
  std::map<std::string, Mean> of_exercise;
  std::map<std::string, Mean> of_concept;
  std::map<std::string, Mean> proficiency;
  for (auto& row : NamedRows(ReadFile(FolderOf("math1") + "/responses.csv"))) {
    of_exercise[row["exercise_id"]].Add(std::stod(row["score"]));
  }
  for (auto& row : NamedRows(ReadFile(FolderOf("math1") + "/labels.csv"))) {
    of_concept[row["concept_id"]].Add(of_exercise[row["exercise_id"]].value());
  }
  for (auto& row : Fitted(FilesOf("math1"), "proficiency.csv")) {
    proficiency[row["concept_id"]].Add(std::stod(row["proficiency"]));
  }
  for (const auto& [id, score] : of_concept)
    EXPECT_NEAR(proficiency[id].value(), score.value(), 0.02) << id;
  EXPECT_THAT(ReportData(folder / "out/report.html")["course"]["notices"].dump(),
              HasSubstr("add nothing to the overall score"));
}

}  // namespace
}  // namespace cogd
