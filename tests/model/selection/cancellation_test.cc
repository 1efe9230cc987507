#include "model/course/cancellation.h"

#include <functional>
#include <map>
#include <string>
#include <vector>

#include <gmock/gmock.h>

#include "model/student/history.h"
#include "model/student/predictions.h"
#include "model/student/student.h"
#include "tests/model/random_model.h"

namespace cogd {
namespace {

TEST(Cancellation, ReachesEveryComputationAtItsStartAndNearItsEnd) {
  for (const Model& model : {EvenModel(4, 20), LearningModel()}) {
    std::mt19937 random(1);
    const std::vector<Response> attempts = RandomResponses(model, 40, random);
    const std::vector<Observation> observations = Observe(model, attempts);
    const std::vector<Question> questions = {{"k0-0"}, {"k1-0"}};
    const std::map<std::string, std::function<void()>> computations = {
        {"diagnosis", [&] { Student(model, observations).Diagnose(); }},
        {"history", [&] { TraceHistory(model, attempts, {}); }},
        {"mastery", [&] { Student(model, observations, {.mastery_threshold = 0.3}).Mastered(); }},
        {"prediction", [&] { PredictScores(model, attempts, AttemptPolicy::kAll, questions); }},
        {"selection", [&] { SelectNext(model, {.count = 10}, attempts); }}};
    for (const auto& [name, compute] : computations) {
      int checks = 0;
      int cancelled_at = 0;
      const CancellationScope scope([&] { return ++checks == cancelled_at; });
      compute();
      for (const int check : {1, checks}) {
        checks = 0;
        cancelled_at = check;
        EXPECT_THROW(compute(), Cancelled) << name;
      }
    }
  }
}

TEST(Cancellation, EndsWithItsScopeAndLeavesLaterResultsAsTheyWere) {
  const Model model = EvenModel(4, 20);
  const double gain = SelectNext(model, {}).picks.at(0).expected_gain;
  {
    const CancellationScope scope([] { return true; });
    EXPECT_THROW(SelectNext(model, {}), Cancelled);
  }
  EXPECT_EQ(SelectNext(model, {}).picks.at(0).expected_gain, gain);
}

}  // namespace
}  // namespace cogd
