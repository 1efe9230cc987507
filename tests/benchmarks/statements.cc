// Times batches of xAPI statements against RecordResponses in JSON.

#include <atomic>
#include <iostream>
#include <memory>
#include <string>

#include <absl/strings/str_cat.h>
#include <absl/strings/substitute.h>

#include "cli/output/table_writer.h"
#include "tests/benchmarks/installation.h"
#include "tests/benchmarks/load.h"
#include "tests/benchmarks/service_benchmarks.h"
#include "tests/support/http_client.h"
#include "tests/support/status_matchers.h"

namespace cogd {
namespace {

// $0 is the student, $1 the exercise, $2 the score and $3 the event.
constexpr std::string_view kResponseJson =
    R"({"studentId":"32e08e30-f8ae-4ce2-94a8-$0","exerciseId":"https://lms.example/xblock/block-v1:School+Maths+2026+type@problem+block@$1","score":$2,"choice":"a chair","occurredAt":"2026-03-02T09:00:00Z","eventId":"c9c7da1a-0cf0-5161-9bf5-$3"})";
// It has the parts and the size of one from Open edX.
constexpr std::string_view kStatementJson =
    R"({"id":"c9c7da1a-0cf0-5161-9bf5-$3","version":"1.0.3","timestamp":"2026-03-02T09:00:00+00:00",
"actor":{"objectType":"Agent","account":{"homePage":"https://lms.example","name":"32e08e30-f8ae-4ce2-94a8-$0"}},
"verb":{"id":"https://w3id.org/xapi/acrossx/verbs/evaluated","display":{"en":"evaluated"}},
"object":{"objectType":"Activity","id":"https://lms.example/xblock/block-v1:School+Maths+2026+type@problem+block@$1",
"definition":{"type":"http://adlnet.gov/expapi/activities/cmi.interaction","interactionType":"choice",
"description":{"en-US":"Which of these is a piece of furniture that is made for sitting on?"}}},
"result":{"success":true,"response":"a chair","score":{"min":0,"max":1,"raw":$2,"scaled":$2}},
"context":{"contextActivities":{"parent":[{"objectType":"Activity","id":"https://lms.example/course/course-v1:School+Maths+2026",
"definition":{"name":{"en-US":"Mathematics"},"type":"http://adlnet.gov/expapi/activities/course"}}]},
"extensions":{"https://lms.example/extensions/transformer-version":"1.1.1","https://lms.example/extensions/session-id":"6ad0a24d8303f49d14409a669d430b6f"}}})";

CallMaker Batches(int port, int size, bool are_statements) {
  static std::atomic<int64_t> next = 100'000'000'000;
  return [=](const std::shared_ptr<grpc::Channel>& /*channel*/) {
    return [=, client = std::make_shared<HttpClient>(port)](int64_t /*number*/) {
      std::string rows;
      for (int64_t event = next.fetch_add(size), end = event + size; event < end; ++event) {
        if (!rows.empty()) rows += ',';
        absl::SubstituteAndAppend(&rows, are_statements ? kStatementJson : kResponseJson,
                                  event / 20, event % 499, event % 2, event);
      }
      const std::string request =
          are_statements
              ? HttpRequest("POST", "/xapi/sent/statements", absl::StrCat("[", rows, "]"))
              : HttpRequest("POST", "/cogd.v1.ResponseService/RecordResponses",
                            absl::StrCat(R"({"courseId":"sent","responses":[)", rows, "]}"));
      return client->Ask(request).status == 200 ? grpc::Status::OK : grpc::Status::CANCELLED;
    };
  };
}

}  // namespace

void BenchmarkStatements() {
  const TrainedInstallation installation(TrainedInstallation::Kind::kExam,
                                         {"--http-listen", "127.0.0.1:0"});
  const int port = std::stoi(installation.server.AwaitLog("HTTP at http://127.0.0.1:"));
  HttpClient(port).Ask(
      HttpRequest("POST", "/cogd.v1.CourseService/CreateCourse",
                  R"({"courseId":"sent","settings":{"retraining":{"automatic":false}}})"));
  const Load load(installation.address);
  TableWriter table(
      std::cout, Format::kTable,
      {"batch", "responses_per_second", "statements_per_second", "ratio", "failures"});
  for (const int size : {1, 30, 100, 1000}) {
    LoadResult responses;
    LoadResult statements;
    for (int round = 0; round < 4; ++round) {
      load.Run(Batches(port, size, /*are_statements=*/false), 0, Sleep(1), responses);
      load.Run(Batches(port, size, /*are_statements=*/true), 0, Sleep(1), statements);
    }
    table.Add({size, size * responses.PerSecond(), size * statements.PerSecond(),
               statements.PerSecond() / responses.PerSecond(),
               responses.failures + statements.failures});
  }
  Must(table.Finish());
}

}  // namespace cogd
