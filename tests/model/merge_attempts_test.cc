#include "model/course/merge_attempts.h"

#include <algorithm>
#include <random>
#include <string>
#include <vector>

#include <gmock/gmock.h>

#include "tests/model/practice_log.h"

namespace cogd {
namespace {

using ::testing::ElementsAre;

std::vector<Response> Untimed(const std::vector<double>& scores) {
  std::vector<Response> attempts(scores.size());
  for (size_t i = 0; i < scores.size(); ++i) attempts[i] = {"e", scores[i]};
  return attempts;
}

Response Timed(double score, int64_t time) { return {"e", score, 1, ResponseTime::Given(time)}; }

std::vector<double> MergedScores(const std::vector<Response>& stored,
                                 const std::vector<Response>& sent, AsOf at = {}) {
  std::vector<double> scores;
  for (const Response& each : MergeAttempts(stored, sent, AttemptPolicy::kAll, at)) {
    scores.push_back(each.Fraction());
  }
  return scores;
}

TEST(MergeAttempts, LongestStoredTailThatEqualsTheSentHeadCountsOnce) {
  EXPECT_THAT(MergedScores(Untimed({0, 0, 1}), Untimed({0, 1, 1})), ElementsAre(0, 0, 1, 1));
  EXPECT_THAT(MergedScores(Untimed({1, 1}), Untimed({1, 1, 1})), ElementsAre(1, 1, 1));
  EXPECT_THAT(MergedScores(Untimed({1, 0}), Untimed({1})), ElementsAre(1, 0, 1));
  EXPECT_THAT(MergedScores(Untimed({1}), {{"other", 1}}), ElementsAre(1, 1));
  EXPECT_THAT(MergedScores({{"e", 2, 4}}, Untimed({0.5})), ElementsAre(0.5));
}

TEST(MergeAttempts, TimedAnswerIsADuplicateOnlyWithTheSameTimeAndScore) {
  const std::vector<Response> stored = {Timed(1, 10), Timed(0, 20)};
  EXPECT_THAT(MergedScores(stored, {Timed(1, 10)}), ElementsAre(1, 0));
  EXPECT_THAT(MergedScores(stored, {Timed(0, 21)}), ElementsAre(1, 0, 0));
  EXPECT_THAT(MergedScores(stored, {Timed(0.5, 10)}), ElementsAre(1, 0.5, 0));
  EXPECT_THAT(MergedScores(stored, {Timed(0, 20), {"e", 0}}), ElementsAre(1, 0, 0));
}

TEST(MergeAttempts, CopyThatHasATimeIsKept) {
  EXPECT_THAT(MergeAttempts({{"e", 1, 1, {99, false}}}, {{Timed(1, 10)}}, AttemptPolicy::kAll),
              ElementsAre(Timed(1, 10)));
  EXPECT_THAT(MergeAttempts({Timed(1, 10)}, Untimed({1}), AttemptPolicy::kAll),
              ElementsAre(Timed(1, 10)));
}

TEST(MergeAttempts, LaterAnswersAreLeftOutButAnUntimedSentOneCounts) {
  EXPECT_THAT(MergedScores({Timed(0.1, 10), Timed(0.2, 30)},
                           {Timed(0.3, 40), {"e", 0.4}, Timed(0.5, 5)}, 10),
              ElementsAre(0.5, 0.1, 0.4));
}

TEST(MergeAttempts, AnyOverlappingSplitOfATimedLogGivesTheLogBack) {
  for (unsigned seed = 0; seed < 200; ++seed) {
    std::mt19937 random(seed);
    const std::vector<Response> log = RandomLog(40, random);
    std::vector<Response> stored;
    std::vector<Response> sent;
    for (const Response& each : log) {
      const auto side = random() % 3;
      if (side != 0) stored.push_back(each);
      if (side != 1) sent.push_back(each);
    }
    std::ranges::shuffle(sent, random);
    ASSERT_EQ(MergeAttempts(stored, sent, AttemptPolicy::kAll), log) << "seed " << seed;
  }
}

TEST(MergeAttempts, SendingTheLatestStoredAnswersWithoutTimesChangesNothing) {
  for (unsigned seed = 0; seed < 200; ++seed) {
    std::mt19937 random(seed);
    const std::vector<Response> log = RandomLog(40, random);
    std::vector<Response> sent(log.begin() + seed % 40, log.end());
    for (Response& each : sent) each.time = {};
    ASSERT_EQ(MergeAttempts(log, sent, AttemptPolicy::kAll), log) << "seed " << seed;
  }
}

}  // namespace
}  // namespace cogd
