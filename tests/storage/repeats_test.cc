// One answer that comes twice, by different ways.
#include <algorithm>
#include <functional>
#include <future>
#include <map>
#include <span>
#include <string>
#include <vector>

#include <absl/strings/str_cat.h>
#include <absl/time/clock.h>

#include "storage/imports/undo.h"
#include "storage/responses/corrections.h"
#include "tests/storage/stored_course.h"
#include "tests/support/held_lock.h"
#include "validation/answer_identity.h"

namespace cogd::storage {
namespace {

using absl::StatusCode;
using ::testing::ElementsAre;
using ::testing::SizeIs;
using enum EventOutcome;

class Repeats : public StoredCourse {
 protected:
  // A row for each letter, without a time or with a date alone.
  absl::Status ImportUndated(const std::string& letters, Overlap overlap = Overlap::kUnknown) {
    std::vector<ResponseEvent> rows;
    std::map<char, uint32_t> attempts;
    for (const char letter : letters) {
      ResponseEvent& row = rows.emplace_back("ann", Response{{letter}, 1, 1, date});
      row.event_id = DeriveEventId(row, attempts[letter]++);
    }
    const int id = StartImport({.overlap = overlap});
    Send(id, rows);
    Send(id, rows);  // A retry.
    return FinishImport(database, "maths", id, 0);
  }

  void ExpectOverlapsToBeSettled() {
    Must(ImportUndated("ab"));
    Must(ImportUndated("abc"));
    EXPECT_THAT(ImportUndated("bd"),
                FailsWith(StatusCode::kFailedPrecondition, "1 of the 2 responses of import 1"));
    EXPECT_THAT(AttemptsOf("ann"), SizeIs(3));
    Must(ImportUndated("bd", Overlap::kCopies));
    EXPECT_THAT(AttemptsOf("ann"), SizeIs(4));
    Must(ImportUndated("beb", Overlap::kAttempts));
    EXPECT_THAT(AttemptsOf("ann"), SizeIs(7));
    Must(ImportUndated("abcdbebb"));
    EXPECT_THAT(AttemptsOf("ann"), SizeIs(8));
  }

  const ResponseEvent live = {"ann", {"e1", 2.5, 5, At(77)}, "platform-1"};
  const ResponseEvent exported = {"ann", {"e1", 0.5, 1, At(77)}, DerivedId("a")};
  ResponseTime date;
};

TEST_F(Repeats, LiveAnswerAfterItsBackfillCountsOnceAndCanBeCorrected) {
  const int import_id = StartImport();
  Send(import_id, {exported});
  EXPECT_THAT(Record({live, live}).outcomes, ElementsAre(kDuplicate, kDuplicate));
  EXPECT_THAT(Record({{"ann", {"e1", 5, 5}, "platform-1", 1}}).outcomes, ElementsAre(kAccepted));
  EXPECT_THAT(Send(StartImport(), {exported}).outcomes, ElementsAre(kDuplicate));
  EXPECT_EQ(Must(UndoImport(database, "maths", import_id)).response_count, 0);
  EXPECT_THAT(AttemptsOf("ann"), ElementsAre(Scored("e1", 1)));
  EXPECT_EQ(Must(VoidResponses(database, "maths", {}, {"platform-1"})).response_count, 1);
}

TEST_F(Repeats, BackfillPairsWithLiveAnswersOneToOne) {
  Record({live, {"ann", {"e2", 1, 1, At(78)}}});
  std::vector<ResponseEvent> rows = {
      exported, exported, {"ann", {"e2", 1, 1, At(78)}, DerivedId("c")}};
  rows[1].event_id = DerivedId("b");
  for (int row = 0; row < 300; ++row)
    rows.push_back({"bob", {"e1", 1}, DerivedId(std::to_string(row))});
  const std::vector<EventOutcome> outcomes = Send(StartImport(), rows).outcomes;
  EXPECT_THAT(std::span(outcomes).first(4),
              ElementsAre(kDuplicate, kAccepted, kDuplicate, kAccepted));
  EXPECT_EQ(std::ranges::count(Send(StartImport(), rows).outcomes, kDuplicate), 303);
}

TEST_F(Repeats, ExportThatRoundsItsTimesStillPairsWithLiveAnswers) {
  constexpr int64_t kSecond = 1'000'000;
  constexpr int64_t kDay = int64_t{20'000} * 86'400 * kSecond;
  constexpr int64_t kExact = kDay + 3725 * kSecond + 250'000;
  for (const int64_t rounded : {kExact - 250'000, kDay + 3720 * kSecond, kDay}) {
    for (const bool is_live_first : {true, false}) {
      const std::string student = absl::StrCat(rounded, is_live_first ? "live" : "export");
      const ResponseEvent sent = {student, {"e1", 1, 1, At(kExact)}, student};
      if (is_live_first) Record({sent});
      Send(StartImport(), {{student, {"e1", 1, 1, At(rounded)}, DerivedId(student)}});
      Record({sent});
      // An answer that comes after an export of its day may also have been given after it.
      EXPECT_THAT(AttemptsOf(student), SizeIs(rounded == kDay && !is_live_first ? 2 : 1))
          << student;
    }
  }
}

TEST_F(Repeats, OtherScoreAtAStoredMomentIsRefusedUnlessBothAreInTheLog) {
  const auto import = [&](const std::vector<double>& scores) {
    const int id = StartImport();
    for (const double score : scores) {
      Send(id, {{"ann", {"e1", score, 1, At(77)}, DerivedId(absl::StrCat(score))}});
    }
    return FinishImport(database, "maths", id, 0);
  };
  Must(import({0}));
  EXPECT_THAT(import({1}), FailsWith(StatusCode::kFailedPrecondition, "another score for 1 of"));
  EXPECT_THAT(AttemptsOf("ann"), ElementsAre(Scored("e1", 0)));
  Must(import({1, 0}));
  EXPECT_THAT(AttemptsOf("ann"), SizeIs(2));
}

TEST_F(Repeats, EqualAnswersWithTwoEventIdsAreTwoAttempts) {
  ResponseEvent again = live;
  again.event_id = "platform-2";
  Record({live});
  EXPECT_THAT(Record({again}).outcomes, ElementsAre(kAccepted));
}

TEST_F(Repeats, BackfillAndLiveAnswerThatRaceCountOnce) {
  for (const bool is_live_first : {true, false}) {
    const int import_id = StartImport();
    std::vector<std::function<void()>> writes = {[&] { Send(import_id, {exported}); },
                                                 [&] { Record({live}); }};
    if (is_live_first) std::swap(writes[0], writes[1]);
    std::vector<std::future<void>> started;
    {
      const HeldLock before_commit(url, "courses", "true");
      for (const auto& write : writes) {
        started.push_back(std::async(std::launch::async, write));
        AwaitBlocked(url, static_cast<int>(started.size()));
      }
    }
    for (auto& each : started) each.get();
    EXPECT_THAT(AttemptsOf("ann"), SizeIs(1)) << is_live_first;
    RunSql(url, "DELETE FROM responses");
  }
}

TEST_F(Repeats, LiveAnswerHappensWhenItArrivesUntilItsTimeIsKnown) {
  for (const int count : {1, 300}) {
    const std::string student = std::to_string(count);
    std::vector<ResponseEvent> batch(
        count, {.student_id = student, .response = {"e1", 1}, .is_live = true});
    batch[0].event_id = student;
    const int64_t before = absl::ToUnixMicros(absl::Now());
    Record(batch);
    const ResponseTime arrival = AttemptsOf(student)[0].time;
    EXPECT_GE(arrival.IfGiven(), before);
    EXPECT_THAT(Record({batch[0]}).outcomes, ElementsAre(kDuplicate));
    const int import_id = StartImport();
    EXPECT_THAT(Send(import_id, {{student, {"e1", 1, 1, At(5)}, student}}).outcomes,
                ElementsAre(kDuplicate));
    EXPECT_EQ(AttemptsOf(student)[0].time, At(5));
    Must(UndoImport(database, "maths", import_id));
    EXPECT_EQ(AttemptsOf(student)[0].time, arrival);
  }
}

TEST_F(Repeats, PartOfAnUntimedImportIsRefusedUnlessItsMeaningIsGiven) {
  ExpectOverlapsToBeSettled();
}

TEST_F(Repeats, LocalDateIsNoProofEither) {
  date = At(int64_t{1'772'303'400} * 1'000'000);  // A midnight in India.
  ExpectOverlapsToBeSettled();
}

TEST_F(Repeats, TimeOfDayProvesACopy) {
  date = At(int64_t{1'772'303'401} * 1'000'000);
  Must(ImportUndated("ab"));
  Must(ImportUndated("bc"));
  EXPECT_THAT(AttemptsOf("ann"), SizeIs(3));
}

TEST_F(Repeats, PagesNeitherSkipNorRepeatWhileEarlierRowsComeAndGo) {
  const int import_id = StartImport();
  Send(import_id, {{"ann", {"gone", 1, 1, At(1)}}, {"ann", {"gone", 1, 1, At(2)}}});
  for (int i = 10; i < 19; ++i) Record({{i < 16 ? "ann" : "bob", {"kept", 1, 1, At(i)}}});
  for (const ResponseQuery& query : {ResponseQuery{}, {.filter = {"ann"}}, {.is_by_time = true}}) {
    std::vector<int64_t> times;
    for (ListPlace after;;) {
      const auto page = Must(ListResponses(database, "maths", query, after, 3)).responses;
      if (page.empty()) break;
      for (const ListedResponse& each : page) {
        const Response& response = each.stored.event.response;
        if (response.exercise == "kept") times.push_back(response.time.unix_micros);
      }
      after = page.back().place;
      Must(UndoImport(database, "maths", import_id));
      if (times.size() > 3) Record({{"ann", {"late", 1, 1, At(3)}}});
    }
    EXPECT_THAT(times, SizeIs(query.filter.student_id.empty() ? 9 : 6));
    EXPECT_EQ(std::ranges::adjacent_find(times, std::greater_equal()), times.end());
  }
}

}  // namespace
}  // namespace cogd::storage
