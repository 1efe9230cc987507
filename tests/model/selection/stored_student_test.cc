#include "model/student/stored_student.h"

#include <algorithm>
#include <random>
#include <ranges>
#include <string>
#include <vector>

#include <gmock/gmock.h>

#include "model/course/cancellation.h"
#include "model/course/merge_attempts.h"
#include "model/selection/selection.h"
#include "tests/model/practice_log.h"
#include "tests/model/random_model.h"

namespace cogd {
namespace {

// All that calls ask of a student, as numbers.
std::vector<double> Findings(const Student& student, AsOf at) {
  std::vector<double> found = {static_cast<double>(student.answer_count()),
                               static_cast<double>(student.counts().untrained())};
  for (const Proficiency& each : student.Diagnose(at)) {
    found.insert(found.end(), {each.expected, each.lower, static_cast<double>(each.answers)});
  }
  for (const int node : student.MasteredNodes()) found.push_back(node);
  for (const Goal goal : {Goal::kMeasure, Goal::kReview, Goal::kLearn}) {
    const SelectionRequest request{.count = 2, .goal = goal, .at = at};
    for (const Pick& pick : SelectNext(student, CurveTable(student.model()), request).picks) {
      found.insert(found.end(), {pick.predicted_score, pick.expected_gain});
    }
  }
  return found;
}

// Many share a time, some are late, some have no time, and some are on an unknown exercise.
Response AnyAttempt(int64_t& now, std::mt19937& random) {
  now += static_cast<int64_t>(random() % 3) * (random() % 9 == 0 ? kDayMicros : kMinuteMicros);
  const int64_t time = random() % 12 == 0 ? now - 3 * kMinuteMicros : now;
  return {"k" + std::to_string(random() % 5) + "-" + std::to_string(8 + random() % 3),
          random() % 4 == 0 ? 0.0 : 1.0,
          1,
          {time, random() % 8 != 0}};
}

// New answers and copies of the last stored ones. `others` loses those that event ids name.
SentAnswers AnySent(std::vector<Response>& others, int64_t now, std::mt19937& random) {
  SentAnswers sent{.have_event_ids = random() % 2 == 0};
  const size_t first = others.size() - std::min<size_t>(others.size(), random() % 4);
  for (size_t place = first; place < others.size(); ++place) {
    if (random() % 4 == 0) continue;
    sent.attempts.push_back(others[place]);
    if (sent.have_event_ids) sent.stored_places.push_back(place);
  }
  for (const size_t place : sent.stored_places | std::views::reverse) {
    others.erase(others.begin() + static_cast<int>(place));
  }
  for (size_t count = random() % 3; count > 0; --count) {
    sent.attempts.push_back(AnyAttempt(now, random));
  }
  return sent;
}

TEST(StoredStudent, GivesWhatANewStudentOfAllTheAttemptsGives) {
  for (const Model& model : {EvenModel(4, 20), LearningModel()}) {
    for (const AttemptPolicy policy : {AttemptPolicy::kAll, AttemptPolicy::kFirst,
                                       AttemptPolicy::kLatest, AttemptPolicy::kBest}) {
      std::mt19937 random(static_cast<int>(policy));
      const StudentOptions options{policy, 0.6};
      StoredStudent stored(model, {}, options);
      std::vector<Response> all;
      int64_t now = kTermStart;
      for (int step = 0; step < 150; ++step) {
        std::vector<Response> batch(random() % 3);
        for (Response& each : batch) all.push_back(each = AnyAttempt(now, random));
        std::ranges::stable_sort(all, {},
                                 [](auto& each) -> int64_t { return each.time.unix_micros; });
        stored.Add(batch);
        ASSERT_EQ(stored.attempts(), all);

        const AsOf at = std::vector<AsOf>{{}, {}, now + kDayMicros, now - kMinuteMicros}[step % 4];
        std::vector<Response> others = all;
        const SentAnswers sent = AnySent(others, now, random);
        const Student anew(
            model, MergeAttempts(others, sent.attempts, policy, at, sent.have_event_ids), options);
        ASSERT_EQ(Findings(*stored.At(at, sent), at), Findings(anew, at)) << "step " << step;
        ASSERT_EQ(Findings(*stored.At(at), at), Findings(Student(model, all, options, at), at));
        const std::vector<Question> questions = {{"k0-9"}, {"k1-9", at}, {"k2-9", now}};
        ASSERT_EQ(stored.Predict(questions), PredictScores(model, all, policy, questions));
      }
    }
  }
}

// Every step of a filter asks once whether it is cancelled.
TEST(StoredStudent, WorkAfterOneMoreAnswerDoesNotGrowWithTheHistory) {
  const Model model = LearningModel();
  const auto count_steps = [&](int length) {
    std::mt19937 random(1);
    std::vector<Response> log = RandomLog(length + 2, random);
    StoredStudent stored(model, {log.begin(), log.end() - 2}, {});
    Findings(*stored.At({}), {});
    int steps = 0;
    const CancellationScope scope([&] { return ++steps < 0; });
    stored.Add({log[length]});
    Findings(*stored.At({}), {});
    Findings(*stored.At({}, {{log[length], log.back()}}), {});
    stored.Predict(std::vector<Question>{{"k0-9"}});
    return steps;
  };
  EXPECT_LT(count_steps(5000), 2 * count_steps(100));
  EXPECT_LT(count_steps(5000), 1000);
}

TEST(SharedMap, CopiesGoOnByThemselves) {
  SharedMap<int, int> first;
  first.Set(1, 10);
  {
    SharedMap<int, int> second = first;
    second.Set(1, 11);
    first.Set(2, 20);
    EXPECT_THAT(first.Find(1), ::testing::Pointee(10));
    EXPECT_THAT(second.Find(1), ::testing::Pointee(11));
    EXPECT_EQ(second.Find(2), nullptr);
  }
  first.Set(2, 21);
  EXPECT_THAT(first.Find(2), ::testing::Pointee(21));
}

}  // namespace
}  // namespace cogd
