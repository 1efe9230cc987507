// The Connect protocol, bad JSON, and the limits that HTTP shares with gRPC.
#include <deque>
#include <random>
#include <string>

#include <absl/strings/str_replace.h>
#include <absl/time/clock.h>
#include <nlohmann/json.hpp>
#include <prometheus/text_serializer.h>

#include "server/http/origins.h"
#include "storage/admin/tokens.h"
#include "tests/http/with_http.h"
#include "tests/support/eventually.h"
#include "tests/support/held_lock.h"

namespace cogd {
namespace {

using ::testing::HasSubstr;

constexpr const char* kOneAnswer =
    R"({"course_id": "maths", "responses": [{"studentId": "dee", "exerciseId": "e0", "score": 1}]})";

using Connect = WithHttp;

TEST_F(Connect, BadJsonIsRefusedWithItsCauseAndPlace) {
  const auto answers = [](const std::string& list) {
    return R"({"courseId": "maths", "answers": [)" + list + "]}";
  };
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"", "empty input"},
      {"{\n\"courseId\": 'maths'}", "line 2, column 13"},
      {R"({"courseId": "maths"} x)", "expected end of input"},
      {"{\"courseId\": \"\xff\"}", "ill-formed UTF-8"},
      {"[]", "must be a JSON object"},
      {"null", "must be a JSON object"},
      {R"({"courseId": "maths", "course_id": "music"})", "course_id is given twice"},
      {R"({"courseId": "maths", "student": "ann"})", "no such field: 'student'"},
      {answers(R"({"exerciseId": "e0", "score": 1}, {"score": "high"})"), "answers[1].score"},
      {answers(R"({"exerciseId": "e0", "score": "NaN"})"), "answers[0]"},
      {answers(R"({"exerciseId": "e0", "score": 1e999})"), "overflow"},
      {answers(R"({"occurredAt": "yesterday"})"), "answers[0].occurredAt"},
      {answers(std::string(5'000'000, '[')), "nested more than 32 levels"},
      {Repeated(R"({"a":)", 1'000'000), "nested more than 32 levels"},
      {answers(Repeated("{},", 1'000'000) + "{}"), "answers has 1000001"},
      {answers("[" + Repeated("{},", 10'000) + "{}]"), "answers has 10001"},
      {R"({"courseId": "maths", "x": [)" + Repeated("0,", 1'000'000) + "0]}", "values in all"}};
  for (const auto& [body, cause] : cases) {
    EXPECT_THAT(Post(kDiagnose, body), Is(400, cause)) << body.substr(0, 100);
  }
  EXPECT_THAT(Post("/cogd.v1.CourseService/UpdateCourse",
                   R"({"courseId": "maths", "updateMask": ")" + Repeated("a,", 1'000'000) + "a\"}"),
              Is(400, "values in all"));
}

TEST_F(Connect, ValueOfTheWrongTypeIsNamedWithItsRemedy) {
  const auto record = [&](const std::string& fields) {
    return Post(kRecordResponses, R"({"courseId": "maths", "responses": [
        {"studentId": "dee", "exerciseId": "e0", "score": 1}, {)" +
                                      fields + "}]}");
  };
  EXPECT_THAT(record(R"("student_id": 17)"),
              Is(400, "responses[1].studentId must be a string; put it in quotes"));
  EXPECT_THAT(record(R"("score": true)"),
              Is(400, "responses[1].score must be a number; send 1 for true"));
  EXPECT_THAT(record(R"("occurredAt": 1767225600)"),
              ::testing::AllOf(Is(400, "responses[1].occurredAt must be a string"),
                               Is(400, "convert a Unix time")));
  EXPECT_THAT(Post("/cogd.v1.DiagnosisService/BatchGetProficiency",
                   R"({"courseId": "maths", "studentIds": ["ann", "bob", 3]})"),
              Is(400, R"("field":"studentIds[2]")"));
  EXPECT_TRUE(ProficiencyOf("dee").unknown_student());
}

TEST_F(Connect, ImpossibleTimeIsRefusedAndNotMoved) {
  const auto diagnose = [&](const std::string& time) {
    return Post(kDiagnose, R"({"courseId": "maths", "answers": [
        {"exerciseId": "e0", "score": 1, "occurredAt": ")" +
                               time + "\"}]}");
  };
  for (const char* time :
       {"2025-13-01T00:00:00Z", "2025-00-10T00:00:00Z", "2025-02-29T00:00:00Z",
        "2025-04-31T00:00:00Z", "2025-04-00T00:00:00Z", "2025-04-01T24:00:00Z",
        "2025-04-01T00:60:00Z", "2025-04-01T00:00:61Z", "2025-04-01T00:00:00+25:00",
        "2025-04-01T00:00:00+01:60", "2025-04-01T00:00:00"}) {
    EXPECT_THAT(diagnose(time), Is(400, "answers[0].occurredAt ")) << time;
  }
  for (const char* time : {"2024-02-29T23:59:59.999999999Z", "2025-12-31T00:00:00.5-09:30"}) {
    EXPECT_THAT(diagnose(time), Is(200)) << time;
  }
}

TEST_F(Connect, BodyMayBeInGzipAndIsLimitedOnceUnpacked) {
  const std::string maths = kMaths;
  const std::string packed = Gzipped(maths);
  EXPECT_EQ(Post(kGetCourse, packed, kInGzip).body, Post(kGetCourse, maths).body);
  EXPECT_THAT(Post(kGetCourse, Gzipped(maths.substr(0, 9)) + Gzipped(maths.substr(9)), kInGzip),
              Is(200));
  const std::string full = maths + std::string((16 << 20) - maths.size(), ' ');
  EXPECT_THAT(Post(kGetCourse, Gzipped(full), kInGzip), Is(200));
  EXPECT_THAT(Post(kGetCourse, Gzipped(full + " "), kInGzip), Is(429, "larger than 16 MB"));
  for (const std::string& damaged : {maths, packed.substr(0, packed.size() - 1), packed + "more"}) {
    EXPECT_THAT(Post(kGetCourse, damaged, kInGzip), Is(400, "cannot be unpacked"));
  }
}

TEST_F(Connect, DamagedRequestsGetAReplyOrAnErrorAndNothingElse) {
  const std::string good = R"({"courseId":"maths","answers":[{"exerciseId":"e1","score":0.5,)"
                           R"("occurredAt":"2026-01-01T00:00:00Z"}],"modelVersion":"1"})";
  const std::string_view alphabet("{}[]\",:\\u0-9e.\0\xff", 16);
  HttpClient client(http->port());
  for (int round = 0; round < 1000; ++round) {
    std::string body = good;
    body.replace(random() % body.size(), random() % 3, random() % 3,
                 alphabet[random() % alphabet.size()]);
    const HttpResult result = client.Ask(HttpRequest("POST", kDiagnose, body));
    ASSERT_THAT(result.status, ::testing::AnyOf(200, 400, 404)) << body;
    EXPECT_EQ(nlohmann::json::parse(result.body).contains("code"), result.status != 200);
  }
}

TEST_F(Connect, EmbeddingCountsAsOneValueAndAMaskMayBeAStar) {
  const std::string update = R"({"exerciseId": "e%d", "record": {"embedding": {"values": [)" +
                             Repeated("1,", 4095) + "1]}}}";
  std::string updates;
  for (int exercise = 0; exercise < 250; ++exercise) {
    absl::StrAppend(&updates, exercise == 0 ? "" : ",",
                    absl::StrReplaceAll(update, {{"%d", absl::StrCat(exercise)}}));
  }
  EXPECT_THAT(Post("/cogd.v1.ExerciseService/UpdateExercises",
                   R"({"courseId": "maths", "updateMask": "*", "updates": [)" + updates + "]}"),
              Is(200));
}

TEST_F(Connect, OversizedRequestAndMissingTokenAreRefusedBeforeTheBodyIsSent) {
  EXPECT_THAT(Post(kDiagnose, "", "Content-Length: 16777217\r\n"), Is(429, "larger than 16 MB"));
  // A client that sends everything first still gets to read the refusal.
  EXPECT_THAT(Post(kDiagnose, std::string(20 << 20, ' ')), Is(429, "larger than 16 MB"));
  EXPECT_THAT(Post(kDiagnose, kMaths + std::string((16 << 20) - strlen(kMaths), ' ')), Is(200));
  Restart({.requires_tokens = true});
  const HttpResult result = Post(kDiagnose, "", "Content-Length: 1000\r\nExpect: 100-continue\r\n");
  EXPECT_THAT(result, Is(401, "needs a token"));
  EXPECT_EQ(result.headers.at("www-authenticate"), "Bearer");
}

TEST_F(Connect, TokenIsCheckedAgainstTheCourseHoweverItIsSpelled) {
  token = Must(storage::CreateToken(database, "", {storage::Role::kRead, {{"music"}}})).secret;
  Restart({.requires_tokens = true});
  for (const char* body : {R"({"course_id": "maths"})", R"({"\u0063ourseId": "m\u0061ths"})",
                           R"({"courseId": "maths", "x": {"courseId": "music"}})"}) {
    EXPECT_THAT(Post(kGetCourse, body), Is(403, "not for this course")) << body;
  }
  for (const char* body :
       {R"({"courseId": "music", "courseId": "maths"})",
        R"({"courseId": "music", "CourseId": "maths"})", R"({"courseId": ["maths", "music"]})"}) {
    EXPECT_THAT(Post(kGetCourse, body), Is(400, "invalid_argument")) << body;
  }
}

TEST_F(Connect, WhatIsNotAUnaryCallIsToldSo) {
  EXPECT_THAT(Post("/cogd.v1.CourseService/Nothing", "{}"), Is(404, "/openapi.json"));
  EXPECT_THAT(Ask(HttpRequest("GET", kGetCourse)), Is(405, "only POST"));
  EXPECT_THAT(Post("/", "{}"), Is(405, "only GET"));
  EXPECT_THAT(Post(kGetCourse, kMaths, "Content-Type: text/plain\r\n"),
              Is(415, "application/json"));
  EXPECT_THAT(Post(kGetCourse, kMaths, "Content-Type: Application/JSON; charset=utf-8\r\n"),
              Is(200));
  EXPECT_THAT(Post(kGetCourse, kMaths, "Content-Encoding: br\r\n"), Is(501, "gzip or identity"));
  EXPECT_THAT(Post(kGetCourse, kMaths, "Connect-Protocol-Version: 2\r\n"), Is(400, "must be 1"));
  EXPECT_THAT(Post(kGetCourse, kMaths, "Connect-Timeout-Ms: 1s\r\n"), Is(400, "milliseconds"));
  EXPECT_THAT(Post(kGetCourse, kMaths, "Connect-Timeout-Ms: 9999999999\r\n"), Is(200));
  EXPECT_THAT(Post("/cogd.v1.TrainingService/WatchJob", kMaths), Is(501, "only over gRPC"));
}

TEST_F(Connect, DeadlineAndDisconnectionEndTheStatementInPostgres) {
  const HeldLock lock(url, "responses");
  EXPECT_THAT(Post(kRecordResponses, kOneAnswer, "Connect-Timeout-Ms: 300\r\n"),
              Is(504, "deadline_exceeded"));
  lock.AwaitWaiters(0);
  {
    const HttpClient client(http->port());
    client.Send(HttpRequest("POST", kRecordResponses, kOneAnswer));
    lock.AwaitWaiters(1);
  }
  lock.AwaitWaiters(0);
  EXPECT_TRUE(Eventually([&] { return Gauge("cogd_admitted") == 0; }));
}

TEST_F(Connect, BothPortsDrawOnOneLimitAndEachCourseKeepsItsShare) {
  Call(&Courses::CreateCourse, "course_id: 'music'");
  Restart({.max_calls = 1});
  HttpClient waiting(http->port());
  {
    const HeldLock lock(url, "responses");
    waiting.Send(HttpRequest("POST", kRecordResponses, kOneAnswer));
    lock.AwaitWaiters(1);
    EXPECT_THAT(StatusOf(&Courses::GetConceptTree),
                FailsWith(absl::StatusCode::kResourceExhausted, "limit of 1 calls"));
    const char* path = "/cogd.v1.CourseService/GetConceptTree";
    EXPECT_THAT(Post(path, kMaths), Is(429, R"("reason":"OVERLOADED")"));
    EXPECT_THAT(Post(path, R"({"courseId": "music"})"), Is(200));
  }
  EXPECT_THAT(waiting.Receive(), Is(200, "OUTCOME_ACCEPTED"));
}

TEST_F(Connect, CallsAreCountedAndLoggedAsThoseOfGrpc) {
  Restart({.logs_every_call = true});
  Call(&Courses::GetCourse);
  ::testing::internal::CaptureStderr();
  EXPECT_EQ(Post(kGetCourse, kMaths, "X-Request-Id: mine\r\n").headers.at("x-request-id"), "mine");
  EXPECT_THAT(::testing::internal::GetCapturedStderr(),
              HasSubstr(R"(request_id="mine" method="GetCourse" course="maths" code="OK")"));
  Post(kGetCourse, R"({"courseId": "none"})");
  const std::string text = prometheus::TextSerializer().Serialize(metrics.registry()->Collect());
  const std::string labels =
      R"(grpc_method="GetCourse",grpc_service="cogd.v1.CourseService",grpc_type="unary"} )";
  for (const auto& [start, count] :
       std::map<std::string, int>{{"started_total{", 3},
                                  {"msg_received_total{", 3},
                                  {"msg_sent_total{", 2},
                                  {"handling_seconds_count{", 3},
                                  {R"(handled_total{grpc_code="OK",)", 2},
                                  {R"(handled_total{grpc_code="NotFound",)", 1}}) {
    EXPECT_THAT(text, HasSubstr(absl::StrCat("grpc_server_", start, labels, count, "\n")));
  }
}

TEST_F(Connect, OnlyAllowedSitesMayCall) {
  Restart({}, {"https://school.example"});
  const HttpResult foreign =
      Post(kRecordResponses, kOneAnswer, "Origin: https://other.example\r\n");
  EXPECT_THAT(foreign, Is(403, "--http-allow-origin"));
  EXPECT_FALSE(foreign.headers.contains("access-control-allow-origin"));
  EXPECT_THAT(Post(kRecordResponses, kOneAnswer, "Host: other.example\r\n"), Is(403, "Host"));
  EXPECT_TRUE(ProficiencyOf("dee").unknown_student());

  const std::string origin = "Origin: https://school.example\r\n";
  const HttpResult preflight =
      Ask(HttpRequest("OPTIONS", kGetCourse, "",
                      origin + "Access-Control-Request-Headers: authorization,traceparent\r\n"));
  EXPECT_THAT(preflight, Is(204));
  EXPECT_EQ(preflight.headers.at("access-control-allow-headers"), "authorization,traceparent");
  for (const HttpResult& result :
       {preflight, Post(kGetCourse, kMaths, origin), Post(kGetCourse, "{", origin)}) {
    EXPECT_EQ(result.headers.at("access-control-allow-origin"), "https://school.example");
  }
}

TEST_F(Connect, PageCanReadThatThereAreTooManyConnections) {
  Restart({.max_calls = 1}, {"https://school.example"});
  std::deque<HttpClient> busy;
  const std::string waiting = HttpRequest("POST", kGetCourse, "", "Content-Length: 9\r\n");
  for (int count = 0; count < 258; ++count) busy.emplace_back(http->port()).Send(waiting);
  const std::string origin = "Origin: https://school.example\r\n";
  EXPECT_THAT(Ask(HttpRequest("OPTIONS", kGetCourse, "", origin)), Is(204));
  const HttpResult refusal = Post(kGetCourse, kMaths, origin);
  EXPECT_THAT(refusal, Is(429, "258 HTTP connections"));
  EXPECT_EQ(refusal.headers.at("access-control-allow-origin"), "https://school.example");
}

TEST_F(Connect, TargetMayBeAWholeUrlAndRepliesAreDated) {
  const HttpResult result = Post(absl::StrCat("http://localhost:80", kGetCourse, "?a"), kMaths);
  EXPECT_THAT(result, Is(200));
  absl::Time date;
  ASSERT_TRUE(
      absl::ParseTime("%a, %d %b %Y %H:%M:%S GMT", result.headers.at("date"), &date, nullptr));
  EXPECT_LT(absl::AbsDuration(absl::Now() - date), absl::Minutes(1));
  EXPECT_THAT(Ask(HttpRequest("GET", "http://localhost")), Is(200));
  EXPECT_THAT(Post(absl::StrCat("http://other.example", kGetCourse), kMaths), Is(403, "Host"));
}

TEST_F(Connect, ConsoleComesWithAStrictPolicyAndIsNotSentTwice) {
  for (const char* path : {"/", "/?from=mail", "/console.js", "/console.css"}) {
    const HttpResult file = Ask(HttpRequest("GET", path));
    EXPECT_THAT(file, Is(200));
    EXPECT_FALSE(file.body.empty());
    EXPECT_THAT(file.headers.at("content-security-policy"),
                ::testing::AllOf(::testing::StartsWith("default-src 'none';"),
                                 ::testing::Not(HasSubstr("unsafe"))));
    EXPECT_THAT(
        Ask(HttpRequest("GET", path, "", "If-None-Match: " + file.headers.at("etag") + "\r\n")),
        Is(304));
  }
}

TEST(Origins, LoopbackServerTakesOnlyItsOwnNamesAndPages) {
  const OriginRules rules = {.allowed_origins = {"https://school.example"}};
  for (const std::string host :
       {"localhost", "localhost:9", "127.0.0.1:8080", "[::1]:8080", "school.example"}) {
    EXPECT_EQ(rules.Check(host, ""), absl::OkStatus());
    EXPECT_EQ(rules.Check(host, "https://" + host), absl::OkStatus());
  }
  for (const char* host : {"", "other.example", "localhost.example", "127.0.0.1.example:80"}) {
    EXPECT_THAT(rules.Check(host, ""), FailsWith(absl::StatusCode::kPermissionDenied, "Host"));
  }
  for (const char* origin : {"null", "http://localhost:3000", "http://school.example",
                             "https://school.example.other.example"}) {
    EXPECT_THAT(rules.Check("localhost:8080", origin),
                FailsWith(absl::StatusCode::kPermissionDenied, "Origin"));
  }
}

TEST(Origins, UnguardedServerTrustsNoPageByItsNameAlone) {
  const OriginRules open = {.is_loopback = false};
  EXPECT_TRUE(open.Check("server:8080", "").ok());
  EXPECT_TRUE(open.Check("localhost:8080", "http://localhost:8080").ok());
  EXPECT_TRUE(open.Check("192.0.2.1:8080", "http://192.0.2.1:8080").ok());
  EXPECT_FALSE(open.Check("other.example:8080", "http://other.example:8080").ok());
  const OriginRules guarded = {.is_loopback = false, .has_tls = true, .requires_tokens = true};
  EXPECT_TRUE(guarded.Check("cogd.example", "https://cogd.example").ok());
  EXPECT_FALSE(guarded.Check("cogd.example", "http://cogd.example").ok());
}

TEST(Origins, OwnPageIsTrustedBehindAProxyUnlessItMayHaveComeByRebinding) {
  const auto takes = [](const OriginRules& rules, const char* origin) {
    return rules.Check("127.0.0.1:8080", origin, /*is_from_own_page=*/true).ok();
  };
  for (const char* origin : {"https://cogd.example", "http://localhost", "http://192.0.2.1:81"}) {
    EXPECT_TRUE(takes({}, origin)) << origin;
  }
  for (const char* origin : {"http://cogd.example", "http://192.0.2.1.example", "null"}) {
    EXPECT_FALSE(takes({}, origin)) << origin;
    EXPECT_FALSE(takes({.has_tls = true}, origin)) << origin;
  }
  EXPECT_TRUE(takes({.requires_tokens = true}, "http://cogd.example"));
  EXPECT_TRUE(takes({.allowed_origins = {"http://cogd.example"}}, "http://cogd.example"));
}

TEST(Origins, OptionsThatCannotWorkOrExposeTheDataAreRefused) {
  for (const char* origin :
       {"*", "school.example", "https://school.example/", "https://School.example",
        "https://school.example:443", "https://*.example", "null"}) {
    EXPECT_THAT(CheckHttpOptions({"localhost:1", {origin}}, {}), IsInvalid(origin));
  }
  EXPECT_THAT(CheckHttpOptions({"0.0.0.0:1"}, {}),
              FailsWith(absl::StatusCode::kFailedPrecondition, "0.0.0.0:1 is not loopback"));
  EXPECT_EQ(CheckHttpOptions({"0.0.0.0:1", {"http://[::1]:3000"}}, {.allows_insecure = true}),
            absl::OkStatus());
}

}  // namespace
}  // namespace cogd
