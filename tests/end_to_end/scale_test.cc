// What stays the same from one training, year or term to the next.

#include <algorithm>
#include <filesystem>
#include <map>
#include <random>
#include <string>
#include <vector>

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>

#include "tests/end_to_end/service.h"
#include "tests/support/real_data.h"
#include "tests/support/report_data.h"
#include "tests/support/test_database.h"

namespace cogd {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

class OverTheYears : public Service {
 protected:
  OverTheYears() { Serve({"--database-url", EmptyDatabase()}); }

  Words In(const std::string& course, const Words& words) const {
    return Words{"cogd"} + words +
           Words{"--server", address, "--course", course, "--format", "csv"};
  }

  // Returns the notes that it prints.
  std::string Train(const Words& flags = {}, const std::string& course = "c") const {
    const auto ended = RunToEnd(In(course, Words{"train", "--wait"} + flags));
    EXPECT_EQ(ended.code, 0) << ended.err;
    return ended.err;
  }

  std::map<std::string, std::string> NewestModel() const {
    return NamedRows(OutputOf(Client({"models", "list", "--details"}))).at(0);
  }

  void Import(const std::string& flag, const std::string& rows,
              const std::string& course = "c") const {
    OutputOf(In(course, {"import", flag, folder.Write("rows.csv", rows)}));
  }
};

// Math1 as an exam of one concept. Half of its students take 14 exercises in the first year.
class SecondYear : public OverTheYears {
 protected:
  struct Cohort {
    double mean = 0;
    int masters = 0;
  };

  void SetUp() override {
    if (!std::filesystem::exists(FolderOf("math1"))) GTEST_SKIP() << "math1 is absent";
    for (auto& row : NamedRows(ReadFile(FolderOf("math1") + "/responses.csv"))) {
      scores[std::stoi(row["student_id"])][std::stoi(row["exercise_id"])] = std::stod(row["score"]);
    }
    OutputOf(Client({"courses", "create", "--retrain-automatically", "false"}));
    Import("--concepts", "concept_id\nall\n");
    Examine("first-", first_form, [](int student) { return student % 2 == 0; });
    Train();
    first = FirstCohort();
    ASSERT_GE(first.masters, 30);
  }

  template <typename Takes>
  void Examine(const std::string& prefix, const std::vector<int>& form, const Takes& takes) {
    std::string labels = "exercise_id,concept_id\n";
    for (const int exercise : form) absl::StrAppend(&labels, exercise, ",all\n");
    Import("--labels", labels);
    std::string rows = "student_id,exercise_id,score\n";
    for (const auto& [student, own] : scores) {
      if (!takes(student)) continue;
      for (const int exercise : form)
        absl::StrAppend(&rows, prefix, student, ",", exercise, ",", own.at(exercise), "\n");
    }
    Import("--responses", rows);
  }

  Cohort FirstCohort() const {
    Cohort cohort;
    int count = 0;
    for (auto& row : NamedRows(OutputOf(Client({"proficiency", "--details"})))) {
      if (!row["student_id"].starts_with("first-")) continue;
      cohort.mean += (std::stod(row["proficiency"]) - cohort.mean) / ++count;
      cohort.masters += row["state"] == "mastered" ? 1 : 0;
    }
    return cohort;
  }

  void ExpectFirstCohortUnmoved() const {
    const Cohort now = FirstCohort();
    std::cout << "mean " << first.mean << " to " << now.mean << ", masters " << first.masters
              << " to " << now.masters << '\n';
    EXPECT_NEAR(now.mean, first.mean, 0.01);
    EXPECT_NEAR(now.masters, first.masters, 0.1 * first.masters);
  }

  static bool IsOdd(int student) { return student % 2 == 1; }

  const std::vector<int> first_form = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13};
  std::map<int, std::map<int, double>> scores;  // By student and exercise.
  Cohort first;
};

TEST_F(SecondYear, WithTwoHarderExercisesLeavesTheFirstUnmoved) {
  std::vector<int> form = first_form;
  form.insert(form.end(), {15, 16});
  Examine("second-", form, IsOdd);
  EXPECT_THAT(Train(), Not(HasSubstr("far from the scale")));
  ExpectFirstCohortUnmoved();
  EXPECT_LT(std::stod(NewestModel()["mean_change"]), 0.015);
}

TEST_F(SecondYear, WithAHarderFormMovesTheFirstOnlyOnANewScale) {
  Examine("second-", {0, 1, 2, 3, 4, 5, 8, 10, 12, 13, 15, 16, 17, 18}, IsOdd);
  EXPECT_THAT(Train(), HasSubstr("far from the scale at 1 of 1 concepts"));
  ExpectFirstCohortUnmoved();
  Import("--exercises", "exercise_id,status\n15,retired\n16,retired\n17,retired\n18,retired\n");
  EXPECT_THAT(Train({"--warm"}), Not(HasSubstr("far from the scale")));
  ExpectFirstCohortUnmoved();

  Import("--exercises", "exercise_id,status\n15,active\n16,active\n17,active\n18,active\n");
  EXPECT_THAT(Train({"--new-scale"}), Not(HasSubstr("far from the scale")));
  const Cohort moved = FirstCohort();
  EXPECT_LT(moved.mean, first.mean - 0.1);
  std::map<std::string, std::string> model = NewestModel();
  EXPECT_EQ(model["new_scale"], "yes");
  EXPECT_NEAR(std::stod(model["mean_change"]), first.mean - moved.mean, 0.02);
  EXPECT_GE(std::stoi(model["lost_masteries"]), 0.9 * first.masters - moved.masters);
}

TEST_F(SecondYear, WithAStrongerCohortLeavesTheFirstUnmoved) {
  std::mt19937 random(1);
  Examine("second-", first_form, [&](int student) {
    double total = std::normal_distribution(0.0, 3.0)(random);
    for (const auto& [exercise, score] : scores[student]) total += score;
    return IsOdd(student) && total > 10;
  });
  Train();
  ExpectFirstCohortUnmoved();
}

TEST_F(OverTheYears, TrainingsOfANewTermKeepWhatTheLastTermKnew) {
  // Each term has half of the students. The second never reaches the exercises whose ids end in 7.
  const Words lines = absl::StrSplit(ReadFile(folder / "responses.csv"), '\n', absl::SkipEmpty());
  std::string first_term;
  Words rows = {lines[0]};
  for (const std::string& line : lines) {
    if (line == lines[0] || line < "student-150") {
      absl::StrAppend(&first_term, line, "\n");
    } else if (!absl::StrContains(line.substr(line.find(',')), "7,")) {
      rows.push_back(line);
    }
  }
  folder.Write("responses.csv", first_term);
  ImportAndTrain();
  OutputOf(In("next", {"courses", "create", "--from", "c", "--keep-models", "1", "--keep-monthly",
                       "false", "--retrain-automatically", "false"}));
  std::string pairs = "student_id,exercise_id\n";
  for (auto& row : NamedRows(OutputOf(Client({"exercises", "--parameters"})))) {
    absl::StrAppend(&pairs, "stranger,", row["exercise_id"], "\n");
  }
  const auto predictions = [&](const std::string& course) {
    std::vector<double> scores;
    for (auto& row : NamedRows(
             OutputOf(In(course, {"predict", "--pairs", folder.Write("pairs.csv", pairs)})))) {
      scores.push_back(std::stod(row["predicted_score"]));
    }
    return scores;
  };
  const std::vector<double> last_term = predictions("c");
  ASSERT_EQ(last_term.size(), 60);
  EXPECT_EQ(predictions("next"), last_term);

  size_t sent = 1;
  for (const size_t end : {size_t{100}, size_t{120}, rows.size()}) {
    Import("--responses",
           rows[0] + "\n" +
               absl::StrJoin(rows.begin() + static_cast<int64_t>(std::exchange(sent, end)),
                             rows.begin() + static_cast<int64_t>(end), "\n"),
           "next");
    Train({"--warm"}, "next");
    EXPECT_THAT(
        predictions("next"),
        ::testing::Pointwise(::testing::DoubleNear(end < rows.size() ? 0.05 : 0.15), last_term))
        << end;
  }
}

TEST_F(OverTheYears, ScoresThatNeverVaryGetANotice) {
  std::string rows = "student_id,exercise_id,score\n";
  for (int i = 0; i < 600; ++i) absl::StrAppend(&rows, i / 20, ",", i % 20, ",1\n");
  Import("--concepts", "concept_id\nall\n");
  Import("--responses", rows);
  EXPECT_THAT(Train(), HasSubstr("more than 99% of the answers are right"));
}

TEST_F(OverTheYears, ShortExamGivesEachConceptItsScoreAndSaysThatTheyGoTogether) {
  ImportAndTrain();
  EXPECT_THAT(NewestModel()["notices"], Not(HasSubstr("hardly tell")));
  const std::string math1 = FolderOf("math1");
  if (!std::filesystem::exists(math1)) GTEST_SKIP() << "math1 is absent";
  OutputOf(In("exam", {"import", "--responses", math1 + "/responses.csv", "--labels",
                       math1 + "/labels.csv", "--concepts", math1 + "/concepts.csv"}));
  EXPECT_THAT(Train({}, "exam"), HasSubstr("hardly tell the concepts apart"));
  OutputOf(In("exam", {"groups", "import", "--groups",
                       folder.Write("class.csv", "group_id,student_id\n7b,1\n")}));
  OutputOf({"cogd", "report", "--server", address, "--course", "exam", "--group", "7b", "--out",
            folder / "7b.html"});
  EXPECT_EQ(ReportData(folder / "7b.html")["group"]["summary"].value("conceptsAlike", false), true);
  // Each of these concepts has one exercise, with that mean score.
  std::map<std::string, double> means;
  for (auto& row : NamedRows(OutputOf(In("exam", {"proficiency"})))) {
    means[row["concept_id"]] += std::stod(row["proficiency"]) / 4209;
  }
  EXPECT_NEAR(means["1"], 0.746, 0.02);
  EXPECT_NEAR(means["3"], 0.610, 0.02);
}

}  // namespace
}  // namespace cogd
