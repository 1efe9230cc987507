// Which rows are the same answer: the rule itself, and how the RPCs apply it.

#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include <absl/time/clock.h>

#include "tests/server/running_server.h"
#include "validation/answer_identity.h"
#include "validation/checks.h"

namespace cogd {
namespace {

using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

// Databases hold these. The values are XXH3-128 of the keys that docs/storage.md describes.
TEST(DerivedIds, NeverChange) {
  ResponseEvent response{.student_id = "ann", .response = {"e1", 0.5}};
  EXPECT_EQ(DeriveEventId(response, 0), "~uUehjfM5--jYePfQuwa7hQ");
  EXPECT_EQ(DeriveEventId(response, 1), "~yLRi-ZZxKlNFOr1TKMZWKg");
  response.response.time = ResponseTime::Given(1'000'000);
  EXPECT_EQ(DeriveEventId(response, 0), "~0FOA74tTjr4izcOhzZgtMw");
  EXPECT_EQ(DeriveEventId(response, 1), "~hRZgdph33_PHUqN8MTNUYA");
  EXPECT_TRUE(IsDerivedId(DeriveEventId(response, 1)));
  EXPECT_FALSE(IsDerivedId(EventIdInRequest("r", 0)));
}

TEST(AnswerTime, TodaysDateIsPossibleInEveryZone) {
  const absl::CivilDay today = absl::ToCivilDay(absl::Now(), absl::FixedTimeZone(14 * 3600));
  const auto check = [](absl::Time time) {
    return CheckAnswerTime(ResponseTime::Given(absl::ToUnixMicros(time)));
  };
  EXPECT_TRUE(check(absl::FromCivil(today, absl::UTCTimeZone())).ok());
  EXPECT_THAT(check(absl::FromCivil(today + 2, absl::UTCTimeZone())), IsInvalid("future"));
  EXPECT_THAT(check(absl::Now() + absl::Hours(1)), IsInvalid("time zone"));
}

// The attempt numbers of equal rows, with "-" for a copy.
std::string AttemptsOfEqualRows(const std::vector<RowMarks>& rows) {
  AttemptCounter counter;
  std::string numbers;
  for (const RowMarks& marks : rows) {
    const std::optional<uint32_t> attempt = counter.Next("ann", {"e1", 1}, marks);
    numbers += attempt ? std::to_string(*attempt) : "-";
  }
  return numbers;
}

TEST(AttemptCounter, RowIsACopyOnlyByItsOrderIdOrItsConcept) {
  const RowMarks add{.concept_hash = HashConcept("add")};
  const RowMarks mul{.concept_hash = HashConcept("mul")};
  EXPECT_EQ(AttemptsOfEqualRows({{}, {}, {}}), "012");
  EXPECT_EQ(AttemptsOfEqualRows({{1}, {2}, {1}, {}}), "01-2");
  EXPECT_EQ(AttemptsOfEqualRows({add, mul, add, mul}), "0-1-");
  EXPECT_EQ(AttemptsOfEqualRows({add, add, mul, mul, mul}), "01--2");
  EXPECT_EQ(AttemptsOfEqualRows({{}, add, {}}), "012");
  EXPECT_EQ(AttemptsOfEqualRows({{1, add.concept_hash}, {2, mul.concept_hash}}), "01");
}

class AnswerIdentity : public RunningServer {
 protected:
  static std::string Row(const std::string& more = "", const std::string& student = "ann") {
    return absl::StrCat("responses { student_id: '", student, "' exercise_id: 'e1' score: 1 ", more,
                        " } ");
  }

  // A letter for each outcome: accepted, duplicate, conflicting or rejected.
  template <typename Reply>
  static std::string Letters(const Reply& reply) {
    std::string letters;
    for (const v1::ResponseResult& each : reply.results()) letters += "?adcr"[each.outcome()];
    return letters;
  }

  std::string Live(const std::string& text) {
    return Letters(Call(&Responses::RecordResponses, text));
  }

  absl::StatusOr<v1::ImportResponsesResponse> SendPart(const v1::ImportResponsesRequest& request) {
    grpc::ClientContext context;
    const auto stream = Responses(channel).ImportResponses(&context);
    stream->WriteLast(request, {});
    v1::ImportResponsesResponse reply;
    stream->Read(&reply);
    if (const grpc::Status status = stream->Finish(); !status.ok()) return ToStatus(status);
    return reply;
  }

  absl::StatusOr<v1::ImportResponsesResponse> SendPart(const std::string& text) {
    return SendPart(Parse<v1::ImportResponsesRequest>(text));
  }

  std::string Bulk(const std::string& text) { return Letters(Must(SendPart(text))); }

  const std::string at_noon = "occurred_at { seconds: 1774958400 }";
  const std::string on_a_date = "occurred_at { seconds: 1774915200 }";
};

TEST_F(AnswerIdentity, RetryOfAnswersWithATimeOfDayAddsNothing) {
  EXPECT_EQ(Live(Row(at_noon) + Row("", "bob") + Row(at_noon)), "aaa");
  EXPECT_EQ(Live(Row(at_noon) + Row(at_noon)), "dd");
  EXPECT_EQ(Bulk(Row(at_noon)), "d");
  EXPECT_EQ(Bulk(Repeated(Row(at_noon), 3) + "log {}"), "dda");
}

TEST_F(AnswerIdentity, AnswersWithoutATimeOfDayAreNewUnlessTheirRequestIsARetry) {
  const std::string rows = Row() + Row(on_a_date);
  for (int time = 0; time < 2; ++time) {
    EXPECT_EQ(Live(rows), "aa");
    EXPECT_EQ(Bulk(rows), "aa");
  }
  EXPECT_EQ(Live(rows + "request_id: 'one'"), "aa");
  EXPECT_EQ(Live(rows + "request_id: 'one'"), "dd");
  EXPECT_EQ(Live(rows + "request_id: 'two'"), "aa");
  EXPECT_EQ(Live(Row("", "bob") + "request_id: 'two'"), "c");
  EXPECT_EQ(Call(&Courses::GetCourse).course().response_count(), 12);
}

TEST_F(AnswerIdentity, CopiesInALogAreDuplicatesAndBadRowsTakeNoNumber) {
  const std::string bad = Row("max_score: 0");
  const auto reply =
      Must(SendPart(bad + Repeated(Row(), 4) + "log { concept_ids: ['x', 'x', 'y', 'x', 'y'] }"));
  EXPECT_EQ(Letters(reply), "radad");
  EXPECT_THAT(reply.results(2).reason(), HasSubstr("another concept"));
  EXPECT_EQ(Live(Repeated(Row("", "bob"), 4) + "log { order_ids: [1, 1, nan, nan] }"), "adaa");
}

TEST_F(AnswerIdentity, LogGivesTheSameResponsesHoweverItIsCutIntoBatches) {
  constexpr int kRows = 120;
  std::vector<std::string> stored;
  for (const int batch_size : {kRows, 1, 7}) {
    const std::string course = absl::StrCat("course_id: 'by-", batch_size, "' ");
    Call(&Courses::CreateCourse, course);
    std::mt19937 random(1);
    std::string continuation;
    for (int row = 0; row < kRows;) {
      auto request = Parse<v1::ImportResponsesRequest>(course);
      request.mutable_log()->set_continuation(continuation);
      for (; row < kRows && request.responses_size() < batch_size; ++row) {
        request.MergeFrom(Parse<v1::ImportResponsesRequest>(
            course + Row(random() % 2 == 0 ? at_noon : "", std::to_string(row / 40))));
        request.mutable_log()->add_concept_ids(std::string(random() % 3, 'k'));
        request.mutable_log()->add_order_ids(
            random() % 3 == 0 ? std::floor(row / 10.0) : std::numeric_limits<double>::quiet_NaN());
      }
      continuation = Must(SendPart(request)).continuation();
      if (row == 14) ReplaceServer();
    }
    std::string& ids = stored.emplace_back();
    const auto list = Call(&Responses::ListResponses, course + "page_size: 1000");
    EXPECT_GT(list.responses_size(), kRows / 2);
    EXPECT_LT(list.responses_size(), kRows);
    for (const v1::StoredResponse& each : list.responses()) ids += each.response().event_id();
  }
  EXPECT_THAT(stored, Each(stored.front()));
}

TEST_F(AnswerIdentity, LogThatCannotBeCountedIsRefusedWhole) {
  EXPECT_THAT(SendPart(Row() + Row("", "bob") + Row() + "log {}").status(),
              IsInvalid("responses[2]: student_id comes again"));
  EXPECT_THAT(SendPart(Row() + "log { order_ids: [1, 2] }").status(),
              IsInvalid("log.order_ids has 2 entries for 1"));
  EXPECT_THAT(SendPart(Row() + Row() + "log { concept_ids: 'x' }").status(),
              IsInvalid("log.concept_ids has 1 entries for 2"));
  EXPECT_THAT(
      StatusOf(&Responses::RecordResponses, Row() + "request_id: '" + std::string(257, 'x') + "'"),
      IsInvalid("request_id"));
  EXPECT_EQ(Call(&Courses::GetCourse).course().response_count(), 0);

  auto request = Parse<v1::ImportResponsesRequest>(Row() + "log {}");
  const std::string good = Must(SendPart(request)).continuation();
  std::string changed = good;
  changed[good.size() / 2] ^= 1;
  for (const std::string& bytes : {std::string("ann"), good.substr(0, 12), changed}) {
    request.mutable_log()->set_continuation(bytes);
    EXPECT_THAT(SendPart(request).status(), IsInvalid("log.continuation is not from"));
  }
  request.mutable_log()->set_continuation(good);
  EXPECT_EQ(Letters(Must(SendPart(request))), "a");
}

TEST_F(AnswerIdentity, LogOfOneStudentHasALimit) {
  // With the next row, the counts pass 12 MiB.
  AttemptCounter counter;
  for (int row = 0; row < (1 << 20) - 1; ++row) {
    counter.Next("ann", {"e1", 1, 1, ResponseTime::Given(row)}, {});
  }
  auto request = Parse<v1::ImportResponsesRequest>(Row());
  request.mutable_log()->set_continuation(std::string("ann") + '\0' + counter.Save());
  EXPECT_THAT(SendPart(request).status(), IsInvalid("too many responses of student \"ann\""));
  EXPECT_EQ(Call(&Courses::GetCourse).course().response_count(), 0);
}

TEST_F(AnswerIdentity, OnlyALiveAnswerHappensWhenItArrives) {
  Live(Row());
  Bulk(Row("", "bob"));
  std::vector<bool> has_time;
  const auto list = Call(&Responses::ListResponses);
  for (const v1::StoredResponse& each : list.responses()) {
    has_time.push_back(each.response().has_occurred_at());
  }
  EXPECT_THAT(has_time, ElementsAre(true, false));
}

}  // namespace
}  // namespace cogd
