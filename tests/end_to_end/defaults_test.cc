// An exam under the default attempt policy, which counts every attempt.

#include <algorithm>
#include <cmath>
#include <format>
#include <random>
#include <string>
#include <vector>

#include <gmock/gmock.h>

#include "tests/end_to_end/service.h"

namespace cogd {
namespace {

class TiringExam : public ::testing::Test {
 protected:
  static constexpr int kQuestions = 24;

  struct Mark {
    int student;
    int question;
    bool is_right;
  };

  // Some students tire much more than others, which ability that changes would predict well.
  TiringExam() {
    std::normal_distribution<> normal;
    for (int student = 0; student < 400; ++student) {
      const double ability = normal(random);
      const double tiring = 2 + 2 * normal(random);
      for (int question = 0; question < kQuestions; ++question) {
        const double logit = 1 + ability - tiring * question / kQuestions;
        marks.push_back(
            {student, question, std::bernoulli_distribution(1 / (1 + std::exp(-logit)))(random)});
      }
    }
    std::string labels = "exercise_id,concept_id\n";
    for (int question = 0; question < kQuestions / 2; ++question) {
      labels += std::format("q{},{}\n", question, question % 2 == 0 ? "add" : "mul");
    }
    folder.Write("labels.csv", labels);
    folder.Write("concepts.csv", "concept_id\nadd\nmul\n");
  }

  // A student answers a question a minute, and the second half of the paper after `break_hours`.
  Words Files(bool has_times = false, int break_hours = 0) const {
    std::string rows =
        std::string("student_id,exercise_id,score") + (has_times ? ",occurred_at\n" : "\n");
    for (const auto& [student, question, is_right] : marks) {
      const int time = 1'767'225'600 + 20'000 * student + 60 * question +
                       (question < kQuestions / 2 ? 0 : 3600 * break_hours);
      rows += std::format("s{},q{},{:d}{}\n", student, question, is_right,
                          has_times ? std::format(",{}", time) : "");
    }
    return {"--responses", folder.Write("responses.csv", rows),
            "--labels",    folder / "labels.csv",
            "--concepts",  folder / "concepts.csv"};
  }

  std::string Results(const Words& flags, const std::string& policy = "all") const {
    OutputOf(Words{"cogd", "fit", "--attempt-policy", policy, "--out", folder / "out"} + flags);
    return ReadFile(folder / "out/proficiency.csv") +
           ReadFile(folder / "out/exercise_concepts.csv");
  }

  TempFolder folder;
  std::mt19937 random{1};
  std::vector<Mark> marks;
};

TEST_F(TiringExam, GivesTheResultsOfFirstAttemptsInAnyOrderOfRows) {
  const std::string of_first = Results(Files(), "first");
  EXPECT_GT(std::ranges::count(of_first, '\n'), 800);
  EXPECT_TRUE(Results(Files()) == of_first);
  std::ranges::reverse(marks);
  EXPECT_TRUE(Results(Files()) == of_first);
  std::ranges::shuffle(marks, random);
  EXPECT_TRUE(Results(Files()) == of_first);
}

TEST_F(TiringExam, InSeveralFormsDoesNotDependOnTheOrderEither) {
  std::erase_if(marks, [](const Mark& mark) {
    return mark.question >= 6 && mark.question % 3 != mark.student % 3;
  });
  const std::string in_order = Results(Files());
  std::ranges::shuffle(marks, random);
  EXPECT_TRUE(Results(Files()) == in_order);
}

TEST_F(TiringExam, WithTimesIsPracticeOnlyIfStudentsComeBack) {
  const std::string untimed = Results(Files());
  EXPECT_TRUE(Results(Files(true, 2)) == untimed);
  EXPECT_FALSE(Results(Files(true, 48)) == untimed);
}

TEST_F(TiringExam, IsEvaluatedOnTheSameFoldsInAnyOrderOfRows) {
  const auto predictions = [&] {
    OutputOf(Words{"cogd", "evaluate", "--attempt-policy", "all", "--folds", "1", "--out",
                   folder / "kept"} +
             Files());
    return ReadFile(folder / "kept/labels-1/fold-1/dcd/predictions.csv");
  };
  const std::string in_order = predictions();
  EXPECT_EQ(std::ranges::count(in_order, '\n'), 1 + std::ssize(marks) / 5);
  std::ranges::shuffle(marks, random);
  EXPECT_TRUE(predictions() == in_order);
}

}  // namespace
}  // namespace cogd
