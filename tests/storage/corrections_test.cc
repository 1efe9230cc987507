#include "storage/responses/corrections.h"

#include <algorithm>
#include <map>
#include <optional>
#include <random>
#include <set>
#include <string>
#include <thread>
#include <vector>

#include "storage/responses/erasure.h"
#include "storage/training/training_data.h"
#include "tests/storage/stored_course.h"

namespace cogd::storage {
namespace {

using ::testing::ElementsAre;
using ::testing::FieldsAre;
using enum EventOutcome;
using Corrections = StoredCourse;

TEST_F(Corrections, RegradeReplacesTheScoreAndKeepsThePlace) {
  Record({{"ann", {"e1", 0, 1}, "a"}, {"ann", {"e2", 1}}});
  EXPECT_THAT(Record({{"ann", {"e1", 3, 4}, "a", 1}}), FieldsAre(ElementsAre(kAccepted), 3));
  EXPECT_THAT(Record({{"ann", {"e1", 0, 1}, "a"},
                      {"ann", {"e1", 3, 4}, "a", 1},
                      {"ann", {"e1", 1, 4}, "a", 1},
                      {"bob", {"e1", 1, 1}, "a", 2}}),
              FieldsAre(ElementsAre(kDuplicate, kDuplicate, kConflicting, kConflicting), 3));
  EXPECT_THAT(Must(ReadLiveResponses(database, "maths", {"ann"})).by_student[0],
              ElementsAre(Scored("e1", 0.75), Scored("e2", 1)));
}

TEST_F(Corrections, NewResponseIsNoRegradeWhateverSharesItsCommit) {
  const std::vector<ResponseEvent> one = {{"ann", {"e1", 1}}};
  const std::vector<Batch> batches = {{}, {}, one, {}, {}, one};
  const std::vector<Receipt> receipts = Must(InsertBatches(database, "maths", batches));
  const std::vector<ResponseChange> changes =
      Must(ListChanges(database, "maths", 0, {}, 9)).changes;
  ASSERT_EQ(changes.size(), 2);
  for (const ResponseChange& each : changes) EXPECT_EQ(each.kind, ResponseChange::Kind::kRecorded);
  EXPECT_EQ(changes[0].watermark(), receipts[2].watermark);
  EXPECT_EQ(changes[1].watermark(), receipts[5].watermark);
}

TEST_F(Corrections, UntimedRegradeThatComesFirstBlocksNoLaterOne) {
  const ResponseTime time = At(0);
  EXPECT_THAT(Record({{"ann", {"e1", 0, 1}, "a", 1},
                      {"ann", {"e1", 1, 1, time}, "a", 0},
                      {"ann", {"e1", 1, 2, time}, "a", 2}})
                  .outcomes,
              ElementsAre(kAccepted, kDuplicate, kAccepted));
}

TEST_F(Corrections, HighestRevisionWinsInWhateverOrderTheyRace) {
  std::vector<std::jthread> writers;
  for (const int revision : {3, 0, 7, 5, 1, 6}) {
    writers.emplace_back([this, revision] {
      for (int event = 0; event < 30; ++event) {
        Record({{"ann", {"e1", 1.0 * revision, 10}, std::to_string(event), revision}});
      }
    });
  }
  writers.clear();
  EXPECT_EQ(RunSql(url, "SELECT count(*) FROM responses WHERE score = 7 AND revision = 7"), "30");
  EXPECT_EQ(Current().response_count, 30);
}

TEST_F(Corrections, VoidedResponseCountsNowhereAndARetryDoesNotBringItBack) {
  const std::vector<ResponseEvent> batch = {{"ann", {"e1", 0, 1}, "a"}, {"ann", {"e1", 1, 1}, "b"}};
  Record(batch);
  EXPECT_THAT(Must(VoidResponses(database, "maths", {}, {"a", "unknown"})), FieldsAre(1, 3));
  EXPECT_THAT(Must(VoidResponses(database, "maths", {}, {"a"})), FieldsAre(0, 3));
  EXPECT_THAT(Record(batch).outcomes, ElementsAre(kDuplicateOfVoided, kDuplicate));
  EXPECT_THAT(Must(ReadLiveResponses(database, "maths", {"ann"})).by_student[0],
              ElementsAre(Scored("e1", 1)));
  EXPECT_THAT(Must(ReadTrainingData(database, "maths")).data.scores.entries,
              ElementsAre(Entry{0, 1}));
}

// A simple reference for every change to responses. An event's number decides its student and
// exercise.
struct PlainRecord {
  struct Kept {
    int64_t revision;
    std::optional<double> score;
    bool operator==(const Kept&) const = default;
  };

  static std::string StudentOf(int event) { return "s" + std::to_string(event % 4); }
  static std::string ExerciseOf(int event) { return "e" + std::to_string(event % 5); }

  EventOutcome Send(int event, int64_t revision, double score) {
    if (erased.contains(event)) return kDuplicateOfErased;
    const auto [found, is_new] = events.try_emplace(event, revision, score);
    Kept& kept = found->second;
    if (!is_new && revision <= kept.revision) {
      if (!kept.score) return kDuplicateOfVoided;
      return revision == kept.revision && kept.score != score ? kConflicting : kDuplicate;
    }
    kept = {revision, score};
    return kAccepted;
  }

  int64_t Void(const std::string& exercise_id) {
    int64_t count = 0;
    for (auto& [event, kept] : events) {
      if (ExerciseOf(event) == exercise_id && std::exchange(kept.score, {})) ++count;
    }
    return count;
  }

  std::map<int, Kept> events;
  std::set<int> erased;
};

TEST_F(Corrections, RandomHistoryMatchesAPlainMap) {
  std::mt19937 random(1);
  const auto draw = [&](int count) { return static_cast<int>(random() % count); };
  PlainRecord plain;
  for (int step = 0; step < 200; ++step) {
    SCOPED_TRACE(step);
    if (const int kind = draw(10); kind == 0) {
      const std::string id = PlainRecord::StudentOf(draw(4));
      ASSERT_EQ(Must(EraseStudent(database, "maths", id)).response_count,
                std::erase_if(plain.events, [&](const auto& each) {
                  return PlainRecord::StudentOf(each.first) == id &&
                         plain.erased.insert(each.first).second;
                }));
    } else if (kind == 1) {
      const std::string id = PlainRecord::ExerciseOf(draw(5));
      ASSERT_EQ(Must(VoidResponses(database, "maths", {.exercise_id = id}, {})).response_count,
                plain.Void(id));
    } else {
      std::vector<ResponseEvent> batch(1 + draw(6));
      std::vector<EventOutcome> expected;
      for (ResponseEvent& each : batch) {
        const int event = step / 2 + draw(30);
        each = {PlainRecord::StudentOf(event),
                {PlainRecord::ExerciseOf(event), 1.0 * draw(2), 1},
                std::to_string(event),
                draw(4)};
        expected.push_back(plain.Send(event, each.revision, each.response.score));
      }
      ASSERT_EQ(Record(batch).outcomes, expected);
    }
    std::map<int, PlainRecord::Kept> stored;
    for (const auto& [each, id, place] :
         Must(ListResponses(database, Current().id, {.with_voided = true}, {}, 1000)).responses) {
      stored[std::stoi(each.event.event_id)] = {
          each.event.revision,
          each.is_voided ? std::nullopt : std::optional(each.event.response.score)};
    }
    ASSERT_EQ(stored, plain.events);
    ASSERT_EQ(Current().response_count, std::ranges::count_if(stored, [](const auto& each) {
                return each.second.score.has_value();
              }));
  }
}

}  // namespace
}  // namespace cogd::storage
