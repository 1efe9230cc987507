#include "model/student/explanation.h"

#include <cmath>
#include <random>
#include <vector>

#include <gmock/gmock.h>

#include "tests/model/practice_log.h"
#include "tests/model/random_model.h"

namespace cogd {
namespace {

TEST(Explanation, EffectIsWhatLeavingTheAnswerOutWouldChange) {
  std::mt19937 random(1);
  for (const Model& model : {RandomModel(random), LearningModel()}) {
    const std::vector<Response> answers = RandomResponses(model, 20, random);
    for (const int node : {0, 3}) {
      const auto proficiency = [&](const std::vector<Response>& some) {
        return Student(model, Observe(model, some)).Diagnose()[node].expected;
      };
      const std::vector<AnswerEffect> effects =
          ExplainProficiency(Student(model, Observe(model, answers)), node);
      ASSERT_EQ(effects.size(), answers.size());
      EXPECT_TRUE(effects.front().is_on_concept);
      std::pair larger(true, 1.0);
      for (const auto& [place, effect, is_on_concept] : effects) {
        std::vector<Response> others = answers;
        others.erase(others.begin() + place);
        EXPECT_NEAR(effect, proficiency(answers) - proficiency(others), 1e-9);
        EXPECT_LE(std::pair(is_on_concept, std::abs(effect)), larger);
        larger = {is_on_concept, std::abs(effect)};
      }
      EXPECT_EQ(effects.front().effect > 0, answers[effects.front().observation].score > 0);
    }
  }
}

TEST(Explanation, OfVeryManyAnswersThoseOnTheConceptAreExamined) {
  const Model model = LearningModel();
  std::vector<Response> answers;
  AddSitting(answers, 0, 5, 0);
  for (int sitting = 0; sitting < 100; ++sitting) AddSitting(answers, 1, 20, 1);
  const std::vector<AnswerEffect> effects =
      ExplainProficiency(Student(model, Observe(model, answers, AttemptPolicy::kAll)), 0);
  EXPECT_LT(effects.size(), 200);
  EXPECT_EQ(std::ranges::count(effects, true, &AnswerEffect::is_on_concept), 5);
  EXPECT_LT(effects.front().effect, 0);
}

TEST(Explanation, AnswerOnTheConceptComesBeforeALargerEffectFromAnother) {
  const Model model = EvenModel(2, 20);
  const std::vector<Response> answers = {{"k0-0", 1}, {"k1-0", 0}};
  const std::vector<AnswerEffect> effects = ExplainProficiency(Student(model, answers), 0);
  EXPECT_EQ(effects[0].observation, 0);
  EXPECT_LT(std::abs(effects[0].effect), std::abs(effects[1].effect));
}

}  // namespace
}  // namespace cogd
