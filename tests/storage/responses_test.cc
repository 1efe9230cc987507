#include "storage/responses/responses.h"

#include <algorithm>
#include <atomic>
#include <map>
#include <random>
#include <string>
#include <thread>
#include <vector>

#include "storage/responses/settlement.h"
#include "storage/training/training_data.h"
#include "tests/model/through_trainer_input.h"
#include "tests/storage/stored_course.h"
#include "tests/support/awkward_ids.h"
#include "tests/support/eventually.h"

namespace cogd::storage {
namespace {

using ::testing::ElementsAre;
using enum EventOutcome;
using Responses = StoredCourse;

TEST_F(Responses, RetriedBatchIsCountedOnce) {
  const std::vector<ResponseEvent> batch = {{"ann", {"e1", 1, 1}, "a"},
                                            {"ann", {"e2", 0.1, 3, At(1'234'567)}, "b"}};
  const Receipt first = Record(batch);
  const Receipt retry = Record(batch);
  EXPECT_THAT(first.outcomes, ElementsAre(kAccepted, kAccepted));
  EXPECT_THAT(retry.outcomes, ElementsAre(kDuplicate, kDuplicate));
  EXPECT_EQ(retry.watermark, first.watermark);
  EXPECT_EQ(Current().response_count, 2);
}

TEST_F(Responses, EventIdsBelongToTheirCourse) {
  const std::vector<ResponseEvent> batch = {{"ann", {"e1", 1, 1}, "a"}};
  Must(CreateCourse(database, "music", {}));
  Record(batch);
  EXPECT_THAT(Must(recorder.Record(database, "music", batch)).outcomes, ElementsAre(kAccepted));
  EXPECT_EQ(Must(ReadLiveResponses(database, "music", {"ann"})).by_student[0].size(), 1);
}

// Draws from so few values that repeats and conflicts are common.
ResponseEvent RandomResponse(std::mt19937& random) {
  const auto draw = [&](int count) { return static_cast<int>(random() % count); };
  ResponseEvent response = {
      draw(8) == 0 ? "bob" : "ann",
      {draw(8) == 0 ? "e2" : "e1", draw(8) == 0 ? 0.5 : 1, draw(8) == 0 ? 2.0 : 1.0}};
  response.response.time = At(draw(8) == 0 ? 1 : 0);
  if (draw(5) != 0) response.event_id = std::to_string(draw(60));
  return response;
}

TEST_F(Responses, OutcomesMatchAPlainMapOnRandomBatches) {
  std::mt19937 random(1);
  std::map<std::string, ResponseEvent> events;
  int64_t stored = 0;
  for (int round = 0; round < 40; ++round) {
    std::vector<ResponseEvent> batch(round % 8 == 0 ? 300 : random() % 20);  // Large ones use COPY.
    std::vector<EventOutcome> expected;
    for (ResponseEvent& each : batch) {
      each = RandomResponse(random);
      const auto [event, is_new] = events.emplace(each.event_id, each);
      if (is_new || each.event_id.empty()) {
        expected.push_back(kAccepted);
        ++stored;
      } else {
        expected.push_back(event->second == each ? kDuplicate : kConflicting);
      }
    }
    ASSERT_EQ(Record(batch).outcomes, expected) << "round " << round;
  }
  EXPECT_EQ(Current().response_count, stored);
  EXPECT_EQ(RunSql(url, "SELECT count(*) FROM responses"), std::to_string(stored));
}

TEST_F(Responses, ConcurrentRetriesInAnyOrderStoreEachEventOnce) {
  std::vector<ResponseEvent> batch(500);
  for (size_t i = 0; i < batch.size(); ++i) batch[i] = {"ann", {"e1", 1, 1}, std::to_string(i)};
  std::atomic<int64_t> accepted = 0;
  std::vector<std::jthread> writers(6);
  std::mt19937 random(1);
  for (std::jthread& writer : writers) {
    std::ranges::shuffle(batch, random);
    writer = std::jthread([&, batch] {
      const Receipt receipt = Record(batch);
      accepted += std::ranges::count(receipt.outcomes, kAccepted);
      EXPECT_EQ(std::ranges::count(receipt.outcomes, kConflicting), 0);
      EXPECT_EQ(receipt.watermark, 2);
    });
  }
  writers.clear();
  EXPECT_EQ(accepted, 500);
  EXPECT_EQ(Current().response_count, 500);
}

TEST_F(Responses, TrainingSeesExactlyTheWritesUpToItsWatermark) {
  constexpr int kWrites = 240;
  std::vector<int64_t> watermarks(kWrites);
  std::atomic<int> next = 0;
  std::vector<std::jthread> writers(4);
  for (std::jthread& writer : writers) {
    writer = std::jthread([&] {
      for (int write = next++; write < kWrites; write = next++) {
        watermarks[write] = Record({{std::to_string(write), {"e1", 1}}}).watermark;
      }
    });
  }
  std::vector<TrainingData> reads;
  do {
    reads.push_back(Must(ReadTrainingData(database, "maths")));
  } while (next < kWrites);
  writers.clear();

  for (const TrainingData& read : reads) {
    for (int write = 0; write < kWrites; ++write) {
      ASSERT_EQ(read.data.students.Find(std::to_string(write)).has_value(),
                watermarks[write] <= read.course.watermark);
    }
  }
}

TEST_F(Responses, AttemptsComeByTimeThenByArrival) {
  const ResponseTime noon = At(43'200'000'000);
  Record({{"ann", {"untimed 1", 1, 1}, "z"}, {"ann", {"untimed 2", 1, 4}, "a"}});
  Record({{"ann", {"late", 0, 1, noon}}, {"ann", {"early", 1, 1, At(noon.unix_micros - 1)}}});
  EXPECT_THAT(
      Must(ReadLiveResponses(database, "maths", {"nobody", "ann"})).by_student,
      ElementsAre(ElementsAre(), ElementsAre(Scored("early", 1), Scored("late", 0),
                                             Scored("untimed 1", 1), Scored("untimed 2", 0.25))));
}

TEST_F(Responses, TrainingTakesTheFirstAttemptAndTheLabels) {
  Record({{"ann", {"e1", 1, 1, At(2)}}, {"ann", {"e1", 1, 2, At(0)}}});
  Label("e1", {.given = {1}, .ruled_out = {0}});
  const DataSet data = Must(ReadTrainingData(database, "maths")).data;
  EXPECT_THAT(data.scores.entries, ElementsAre(Entry{0, 0.5}));
  EXPECT_THAT(data.labels, ElementsAre(Labels{{1}, {0}}));
}

TEST_F(Responses, RecordReachesLiveReadsAndTheTrainerUnchanged) {
  const Response timed = {"e1", 0.1, 3, At(-1'234'567)};
  Record({{"ann", timed}, {"ann", {"e2", 2, 7}}});
  const std::vector<Response> live =
      Must(ReadLiveResponses(database, "maths", {"ann"})).by_student[0];
  EXPECT_EQ(live[0], timed);
  EXPECT_EQ(live[1], (Response{"e2", 2, 7, {live[1].time.unix_micros, false}}));
  const DataSet data = Must(ReadTrainingData(database, "maths")).data;
  EXPECT_EQ(ThroughTrainerInput(data).data.ResponsesOf(0), live);
}

TEST_F(Responses, LiveReadFetchesNoRowOfTheTable) {
  std::vector<ResponseEvent> batch(5000);
  for (size_t i = 0; i < batch.size(); ++i) {
    batch[i] = {std::to_string(i / 10), {"e1", 1, 1, i % 2 == 0 ? At(1) : ResponseTime{}}};
  }
  Record(batch);
  RunSql(url, "VACUUM ANALYZE responses");
  {
    // A connection reports its statistics when it closes.
    Database reader(url);
    const auto one = Must(ReadLiveResponses(reader, "maths", {"7"})).by_student[0];
    EXPECT_TRUE(one.front().time.is_given);
    EXPECT_FALSE(one.back().time.is_given);
    Must(ReadLiveResponses(reader, "maths", {"8", "9"}));
  }
  EXPECT_TRUE(Eventually([&] {
    return RunSql(url,
                  "SELECT idx_tup_read >= 30 FROM pg_stat_user_indexes "
                  "WHERE indexrelname = 'responses_pkey'") == "t";
  }));
  EXPECT_EQ(
      RunSql(url, "SELECT idx_tup_fetch FROM pg_stat_user_tables WHERE relname = 'responses'"),
      "0");
}

TEST_F(Responses, LeftOutAreCountedExactlyAndThenEstimated) {
  Configure({.attempt_policy = AttemptPolicy::kFirst});
  EXPECT_EQ(Must(CountLeftOut(database, Current())), 0);
  Record({{"ann", {"e1", 0}}, {"ann", {"e1", 1}}, {"ann", {"e2", 1}}, {"bob", {"e1", 1}}});
  EXPECT_EQ(Must(CountLeftOut(database, Current())), 1);
  std::vector<ResponseEvent> batch(10'000);
  for (int round = 0; round < 4; ++round) {
    for (size_t i = 0; i < batch.size(); ++i) batch[i] = {std::to_string(i), {"e1", 1}};
    Record(batch);
  }
  EXPECT_NEAR(Must(CountLeftOut(database, Current())), 30'000, 10);
}

TEST_F(Responses, ExtremeScoresAreStoredAndRead) {
  Record({{"ann", {"tiny", 5e-324, 1}}, {"ann", {"huge", 1e308, 1e308}}});
  EXPECT_THAT(Must(ReadLiveResponses(database, "maths", {"ann"})).by_student[0],
              ElementsAre(Scored("tiny", 5e-324), Scored("huge", 1)));
  EXPECT_EQ(Must(ReadTrainingData(database, "maths")).data.scores.entries.size(), 2);
}

TEST_F(Responses, AwkwardIdsComeBackUnchanged) {
  std::vector<std::string> ids = AwkwardIds();
  std::ranges::sort(ids);
  for (const std::string& id : ids) {
    EXPECT_THAT(Record({{id, {id, 1, 1}, id}, {id, {id, 1, 1}, id}}).outcomes,
                ElementsAre(kAccepted, kDuplicate));
    Label(id, {.given = {0}});
    EXPECT_THAT(Must(ReadLiveResponses(database, "maths", {id})).by_student[0],
                ElementsAre(Scored(id, 1)));
  }
  EXPECT_EQ(Must(ListStudents(database, key, "", 100)), ids);
  const DataSet data = Must(ReadTrainingData(database, "maths")).data;
  EXPECT_EQ(data.students.ids(), ids);
  EXPECT_EQ(data.exercises.ids(), ids);
  EXPECT_EQ(data.CountLabelled(), ids.size());
}

TEST_F(Responses, CopyStoresWhatInsertStores) {
  std::vector<ResponseEvent> batch;
  for (const std::string& id : AwkwardIds()) {
    batch.push_back({id, {id, 0.1, 3, At(-1)}, id, 2});
    batch.push_back({id, {id, 5e-324, 1e308}});
  }
  Must(CreateCourse(database, "music", {}));
  EXPECT_EQ(
      Must(Settle(database, "music", batch, {std::vector(batch.size(), kConflicting)})).outcomes,
      Record(batch).outcomes);
  for (const std::string& course_id : {Current().id, std::string("music")}) {
    std::vector<ResponseEvent> stored;
    for (const auto& each : Must(ListResponses(database, course_id, {}, {}, 100)).responses) {
      ResponseTime& time = stored.emplace_back(each.stored.event).response.time;
      if (!time.is_given) time = {};  // Without the time of arrival.
    }
    EXPECT_THAT(stored, ::testing::UnorderedElementsAreArray(batch));
  }
}

}  // namespace
}  // namespace cogd::storage
