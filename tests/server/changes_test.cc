// Keeping a copy of a course's responses, and listing them by time.

#include <atomic>
#include <map>
#include <random>
#include <set>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "tests/server/running_server.h"

namespace cogd {
namespace {

using Change = v1::ResponseChange;
using Copy = std::map<std::string, std::string>;  // Each response as text, by its id.

class Changes : public RunningServer {
 protected:
  // Applies what has changed since the last call.
  std::vector<Change> CatchUp(int page_size) {
    std::vector<Change> changes;
    const int64_t since = watermark;
    std::string token;
    do {
      const auto page = Call(&Responses::ListResponseChanges,
                             absl::StrCat("since_watermark: ", since, " page_size: ", page_size,
                                          " page_token: '", token, "'"));
      for (const Change& change : page.changes()) {
        const std::string& id = change.response().response_id();
        EXPECT_GT(change.watermark(), watermark) << "it was promised on an earlier page";
        EXPECT_TRUE(seen.emplace(id, change.watermark()).second) << "a repeat";
        copy[id] = change.response().SerializeAsString();
        if (change.kind() == Change::KIND_ERASED) copy.erase(id);
        changes.push_back(change);
      }
      watermark = page.watermark();
      token = page.next_page_token();
    } while (!token.empty());
    return changes;
  }

  std::vector<v1::StoredResponse> Listed(const std::string& request) {
    std::vector<v1::StoredResponse> listed;
    std::string token;
    do {
      const auto page =
          Call(&Responses::ListResponses, absl::StrCat(request, " page_token: '", token, "'"));
      listed.insert(listed.end(), page.responses().begin(), page.responses().end());
      token = page.next_page_token();
    } while (!token.empty());
    return listed;
  }

  Copy Stored() {
    Copy stored;
    for (const v1::StoredResponse& each : Listed("show_voided: true page_size: 1000")) {
      stored[each.response_id()] = each.SerializeAsString();
    }
    return stored;
  }

  void WriteAtRandom(int seed) const {
    Caller writer{.channel = channel};
    std::mt19937 random(seed);
    for (int turn = 0; turn < 120; ++turn) {
      const int student = static_cast<int>(random() % 40);
      std::string rows;
      // Large batches are stored in another way, and revisions regrade.
      for (int left = random() % 20 == 0 ? 220 : 1 + static_cast<int>(random() % 3); left > 0;
           --left) {
        const int event = static_cast<int>(random() % 1500);
        absl::StrAppend(
            &rows, "responses { student_id: 's", event % 40, "' exercise_id: 'e", event % 7,
            "' score: ", random() % 2,
            event % 5 == 0 ? "" : absl::StrCat(" event_id: '", event, "' revision: ", random() % 4),
            " }");
      }
      const absl::Status status = [&] {
        if (turn % 12 == 5) {
          return writer.StatusOf(&Responses::EraseStudent,
                                 absl::StrCat("student_id: 's", student, "'"));
        }
        if (turn % 12 == 9) {
          return writer.StatusOf(&Responses::VoidResponses,
                                 absl::StrCat("student_id: 's", student, "' exercise_id: 'e1'"));
        }
        return writer.StatusOf(&Responses::RecordResponses, rows);
      }();
      EXPECT_EQ(status, absl::OkStatus());
    }
  }

  Copy copy;
  int64_t watermark = 0;
  std::set<std::pair<std::string, int64_t>> seen;
};

TEST_F(Changes, CopyEqualsTheCourseAfterConcurrentWritesRegradesVoidsAndErasures) {
  std::atomic<int> running = 4;
  std::vector<std::jthread> writers;
  writers.reserve(4);
  for (int seed = 0; seed < 4; ++seed) {
    writers.emplace_back([&, seed] {
      WriteAtRandom(seed);
      --running;
    });
  }
  std::set<Change::Kind> kinds;
  for (int round = 0, left = 2; left > 0; left -= running == 0 ? 1 : 0) {
    for (const Change& each : CatchUp(round++ % 2 == 0 ? 37 : 1000)) kinds.insert(each.kind());
  }
  EXPECT_EQ(kinds.size(), 4);
  EXPECT_GT(copy.size(), 500);
  EXPECT_TRUE(copy == Stored());
  EXPECT_EQ(watermark, Call(&Courses::GetCourse).course().watermark());

  copy.clear();
  seen.clear();
  watermark = 0;
  CatchUp(100);
  EXPECT_TRUE(copy == Stored());
}

TEST_F(Changes, EachWriteHasTheWatermarkThatItsCallerWasGiven) {
  std::vector<int64_t> given(48);
  {
    std::vector<std::jthread> writers;
    writers.reserve(given.size());
    for (size_t i = 0; i < given.size(); ++i) {
      writers.emplace_back([&, i] {
        given[i] =
            Caller{.channel = channel}
                .Call(&Responses::RecordResponses,
                      absl::StrCat("responses { student_id: '", i, "' exercise_id: 'e' score: 1 }"))
                .watermark();
      });
    }
  }
  watermark = 20;
  const std::vector<Change> changes = CatchUp(5);
  EXPECT_EQ(changes.size(), 28);
  for (const Change& each : changes) {
    EXPECT_EQ(each.watermark(), given[std::stoi(each.response().response().student_id())]);
  }
}

TEST_F(Changes, ErasureLeavesOnlyAnIdThatMeansNothingInAnotherCourse) {
  Answer("ann", "e1", 1);
  const std::string id = CatchUp(9).at(0).response().response_id();
  Call(&Responses::EraseStudent, "student_id: 'ann'");
  v1::StoredResponse bare;
  bare.set_response_id(id);
  EXPECT_EQ(CatchUp(9).at(0).response().SerializeAsString(), bare.SerializeAsString());
  EXPECT_THAT(CatchUp(9), ::testing::IsEmpty());

  Answer("bob", "e1", 1);
  const std::string token = Call(&Responses::ListResponseChanges, "page_size: 1").next_page_token();
  Call(&Courses::DeleteCourse);
  EXPECT_EQ(
      RunSql(url, "SELECT count(*) FROM (TABLE erased_responses UNION TABLE response_writes) t"),
      "0");
  Call(&Courses::CreateCourse);
  for (int i = 0; i < 3; ++i) Answer("ann", "e1", 1);
  EXPECT_THAT(StatusOf(&Responses::ListResponseChanges, "since_watermark: 1"),
              FailsWith(absl::StatusCode::kFailedPrecondition, "new copy from watermark 0"));
  EXPECT_THAT(StatusOf(&Responses::ListResponseChanges, "page_token: '" + token + "'"),
              IsInvalid("page_token"));
  EXPECT_THAT(StatusOf(&Responses::ListResponseChanges, "since_watermark: -1"),
              IsInvalid("negative"));
}

TEST_F(Changes, ResponsesAreListedByTimeWithinAWindow) {
  std::string rows;
  for (int i = 0; i < 12; ++i) {
    absl::StrAppend(&rows, "responses { student_id: 's", i % 3, "' exercise_id: '", i,
                    "' score: 1 occurred_at { seconds: ", 13 - i / 2, " } }");
  }
  Call(&Responses::RecordResponses, rows);
  const auto order = [&](const std::string& request) {
    std::string text;
    for (const auto& each : Listed(request + " page_size: 3"))
      text += each.response().exercise_id() + " ";
    return text;
  };
  const std::string window = "start_time { seconds: 9 } end_time { seconds: 12 }";
  EXPECT_EQ(order("order_by_time: true"), "10 11 8 9 6 7 4 5 2 3 0 1 ");
  EXPECT_EQ(order("order_by_time: true " + window), "8 9 6 7 4 5 ");
  EXPECT_EQ(order("order_by_time: true student_id: 's0' " + window), "9 6 ");
  EXPECT_EQ(order(window), "9 6 7 4 8 5 ");
  EXPECT_THAT(StatusOf(&Responses::ListResponses, "start_time { seconds: 2 } end_time {}"),
              IsInvalid("start_time is after"));
}

}  // namespace
}  // namespace cogd
