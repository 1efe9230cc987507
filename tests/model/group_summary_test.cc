#include "model/student/group_summary.h"

#include <algorithm>
#include <array>
#include <random>
#include <set>
#include <vector>

#include <gmock/gmock.h>

#include "tests/model/practice_log.h"
#include "tests/model/random_model.h"

namespace cogd {
namespace {

using ::testing::ElementsAre;

// In this course k0 is hard for everyone, and the other concepts are easy.
class Summarising : public ::testing::Test {
 protected:
  Summarising() {
    for (int student = 0; student < 500; ++student) {
      const auto diagnosis = Student(model, Observe(model, Answers(0.85))).Diagnose();
      for (int node = 0; node < 4; ++node) norms[node].Add(diagnosis[node]);
    }
  }

  std::vector<Response> Answers(double chance_at_k2) {
    std::vector<Response> answers;
    for (int leaf = 0; leaf < 4; ++leaf) {
      std::bernoulli_distribution is_right(std::array{0.3, 0.85, chance_at_k2, 0.85}[leaf]);
      for (int i = 5; i < 15; ++i) {
        answers.push_back(
            {"k" + std::to_string(leaf) + "-" + std::to_string(i), is_right(random) ? 1.0 : 0.0});
      }
    }
    return answers;
  }

  GroupSummary OfClass(double chance_at_k2) {
    std::vector<std::vector<Response>> students(30);
    std::ranges::generate(students, [&] { return Answers(chance_at_k2); });
    return SummariseGroup(model, students, norms, {});
  }

  std::mt19937 random{1};
  Model model = EvenModel(4, 20);
  std::vector<Norm> norms = std::vector<Norm>(4);
};

TEST_F(Summarising, LagIsAgainstTheCourseAndNotTheHardestConcept) {
  const GroupSummary summary = OfClass(0.55);
  EXPECT_EQ(summary.lagging_nodes.at(0), 2);
  EXPECT_LT(summary.topics[0].norm.mean, summary.topics[2].norm.mean);
  EXPECT_FALSE(summary.topics[0].lags);
}

TEST_F(Summarising, TypicalClassHardlyEverLags) {
  size_t lags = 0;
  for (int trial = 0; trial < 50; ++trial) lags += OfClass(0.85).lagging_nodes.size();
  EXPECT_LE(lags, 6);
}

TEST_F(Summarising, SmallGroupsShareANeedThatTheyAreReadyFor) {
  model.prerequisites = PrerequisiteGraph(model.tree, std::vector<Prerequisite>{{"k2", "k0"}});
  const GroupSummary summary = OfClass(0.1);
  std::set<int> placed;
  for (const auto& [node, students] : summary.small_groups) {
    EXPECT_EQ(node, 0);
    EXPECT_THAT(students.size(), ::testing::AllOf(::testing::Ge(2), ::testing::Le(6)));
    for (const int student : students) {
      EXPECT_TRUE(placed.insert(student).second);
      EXPECT_EQ(summary.students[student].needs.at(0).readiness.state, Readiness::State::kReady);
    }
  }
  EXPECT_GE(placed.size(), 25);
  EXPECT_GE(summary.topics[2].blocked, 25);
}

TEST(GroupSummary, ChangeIsBetweenTwoDatesAndAPauseIsNoLag) {
  constexpr int64_t kStart = kTermStart + kDayMicros;
  constexpr int64_t kEnd = kTermStart + 300 * kDayMicros;
  const Model model = LearningModel();
  std::vector<std::vector<Response>> students(3);
  for (const int student : {0, 1}) {
    AddSitting(students[student], 0, 10, 0);
    AddSitting(students[student], 0, 12, 1, 10 * kDayMicros);
  }
  const auto proficiency = [&](AsOf at) {
    return Student(model, Observe(model, students[0], AttemptPolicy::kAll, at))
        .Diagnose(at)[0]
        .expected;
  };
  const std::vector<Norm> norms(4, {100, proficiency({}), 0});
  const GroupSummary summary =
      SummariseGroup(model, students, norms, {AttemptPolicy::kAll, 0.8, kStart, kEnd});
  EXPECT_EQ(summary.topics[0].norm.students, 2);
  EXPECT_NEAR(summary.topics[0].change, proficiency(kEnd) - proficiency(kStart), 1e-9);
  EXPECT_LT(summary.topics[0].norm.mean, norms[0].mean - 0.05);
  EXPECT_THAT(summary.lagging_nodes, ElementsAre());
  EXPECT_EQ(summary.students[2].answers, 0);
}

TEST(GroupSummary, AnswersWithoutTimesThatArriveAfterTheStartAreAChange) {
  std::vector<std::vector<Response>> students(1);
  AddSitting(students[0], 1, 7, 0);
  AddSitting(students[0], 0, 3, 0);
  const int64_t start = LastTime(students[0]) + kDayMicros;
  const auto change = [&] {
    return SummariseGroup(LearningModel(), students, std::vector<Norm>(4), {.start = start})
        .topics[0]
        .change;
  };
  students[0].push_back({"k0-0", 1, 1, ResponseTime::Given(start + 1)});
  EXPECT_EQ(change(), 0);  // The repeat does not count.
  students[0].push_back({"k0-19", 1, 1, {start + 2, false}});
  EXPECT_GT(change(), 0.03);
}

TEST(GroupSummary, LastAnswerNeedNotCount) {
  std::vector<std::vector<Response>> students(1);
  AddSitting(students[0], 0, 3, 1);
  const int64_t first_sitting = LastTime(students[0]);
  AddSitting(students[0], 0, 3, 1, 10 * kDayMicros);
  const auto last_answer = [&](AsOf at) {
    return SummariseGroup(LearningModel(), students, std::vector<Norm>(4), {.at = at})
        .students[0]
        .last_answer;
  };
  EXPECT_EQ(last_answer({}), LastTime(students[0]));
  EXPECT_EQ(last_answer(first_sitting + kDayMicros), first_sitting);
}

TEST(GroupSummary, NothingChangesAfterALastAnswerWithoutATime) {
  std::vector<std::vector<Response>> students(1);
  AddSitting(students[0], 0, 12, 1);
  const int64_t last = LastTime(students[0]);
  students[0].push_back({"k1-0", 1, 1, {last + kMinuteMicros, /*is_given=*/false}});
  const GroupSummary summary =
      SummariseGroup(LearningModel(), students, std::vector<Norm>(4),
                     {.attempt_policy = AttemptPolicy::kAll, .start = last + 90 * kDayMicros});
  EXPECT_EQ(summary.students[0].last_answer, last);
  EXPECT_EQ(summary.students[0].change, 0);
}

TEST(GroupSummary, GrowthOfANewStudentIsFromTheirOwnStart) {
  const Model model = EvenModel(1, 200);
  std::mt19937 random(1);
  const auto mean_change = [&](double first_ability, double later_ability) {
    std::vector<std::vector<Response>> students(200);
    for (std::vector<Response>& log : students) {
      for (int i = 0; i < 40; ++i) {
        const int exercise = 80 + i * 7 % 40;
        const double ability = i < kOwnStartAnswers ? first_ability : later_ability;
        const double chance = model.exercises[exercise].curve.ExpectedScore({ability, 0});
        log.push_back({model.exercise_ids.ids()[exercise],
                       std::bernoulli_distribution(chance)(random) ? 1.0 : 0.0, 1,
                       ResponseTime::Given(LastTime(log) + kMinuteMicros)});
      }
    }
    const GroupSummary summary =
        SummariseGroup(model, students, std::vector<Norm>(1), {.start = kTermStart});
    EXPECT_TRUE(summary.students[0].is_new);
    return summary.topics[0].change;
  };
  // From the prior, these two would seem to have changed by 0.2.
  EXPECT_NEAR(mean_change(1, 1), 0, 0.06);
  EXPECT_NEAR(mean_change(-1, -1), 0, 0.06);
  EXPECT_GT(mean_change(-2, 0), 0.1);
}

TEST(GroupSummary, StudentWhoIsNotBeyondTheirOwnStartHasNoChange) {
  std::vector<std::vector<Response>> students(1);
  AddSitting(students[0], 0, kOwnStartAnswers, 1);
  const GroupSummary summary =
      SummariseGroup(LearningModel(), students, std::vector<Norm>(4), {.start = kTermStart});
  EXPECT_EQ(summary.students[0].change, std::nullopt);
  EXPECT_EQ(summary.topics[0].changed, 0);
}

TEST(Norm, ReplacingSomeStudentsGivesTheNormOfThePresentOnes) {
  std::mt19937 random(1);
  const auto any = [&] {
    return Proficiency{.expected = std::uniform_real_distribution()(random),
                       .answers = random() % 4 == 0 ? 0 : 1};
  };
  for (int changed = 0; changed <= 20; ++changed) {
    Norm stored;
    Norm present;
    Norm before;
    Norm now;
    for (int student = 0; student < 20; ++student) {
      Proficiency own = any();
      stored.Add(own);
      if (student < changed) {
        before.Add(std::exchange(own, any()));
        now.Add(own);
      }
      present.Add(own);
    }
    stored.Replace(before, now, 1);
    EXPECT_EQ(stored.students, present.students);
    EXPECT_NEAR(stored.mean, present.mean, 1e-12);
    EXPECT_NEAR(stored.squares, present.squares, 1e-12);
  }
}

}  // namespace
}  // namespace cogd
