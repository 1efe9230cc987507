// Times Diagnose over HTTP against the same calls over gRPC.

#include <iostream>
#include <memory>
#include <string>
#include <vector>

#include <google/protobuf/json/json.h>
#include <nlohmann/json.hpp>

#include "cli/output/table_writer.h"
#include "cogd/v1/diagnosis.grpc.pb.h"
#include "tests/benchmarks/installation.h"
#include "tests/benchmarks/load.h"
#include "tests/benchmarks/service_benchmarks.h"
#include "tests/support/http_client.h"
#include "tests/support/status_matchers.h"

namespace cogd {
namespace {

using Requests = std::vector<v1::DiagnoseRequest>;
using ReplyReader = bool (*)(const std::string& body);

CallMaker GrpcCalls(const Requests& requests) {
  return [&](const std::shared_ptr<grpc::Channel>& channel) {
    return [&, stub = std::make_shared<v1::DiagnosisService::Stub>(channel),
            reply = std::make_shared<v1::DiagnoseResponse>()](int64_t number) {
      grpc::ClientContext context;
      return stub->Diagnose(&context, requests[number % requests.size()], reply.get());
    };
  };
}

CallMaker HttpCalls(int port, const Requests& requests, bool is_json, ReplyReader read) {
  const auto texts = std::make_shared<std::vector<std::string>>();
  for (const v1::DiagnoseRequest& request : requests) {
    std::string body = is_json ? "" : request.SerializeAsString();
    if (is_json) Must(google::protobuf::json::MessageToJsonString(request, &body));
    texts->push_back(HttpRequest("POST", "/cogd.v1.DiagnosisService/Diagnose", body,
                                 is_json ? "" : "Content-Type: application/proto\r\n"));
  }
  return [=](const std::shared_ptr<grpc::Channel>& /*channel*/) {
    return [=, client = std::make_shared<HttpClient>(port)](int64_t number) {
      const HttpResult result = client->Ask((*texts)[number % texts->size()]);
      return result.status == 200 && read(result.body) ? grpc::Status::OK : grpc::Status::CANCELLED;
    };
  };
}

bool ParseBinaryReply(const std::string& body) {
  thread_local v1::DiagnoseResponse reply;
  return reply.ParseFromString(body);
}

bool ParseJsonReply(const std::string& body) { return nlohmann::json::parse(body).is_object(); }

}  // namespace

void BenchmarkHttp() {
  const TrainedInstallation installation(TrainedInstallation::Kind::kExam,
                                         {"--http-listen", "127.0.0.1:0"});
  const int port = std::stoi(installation.server.AwaitLog("HTTP at http://127.0.0.1:"));
  Requests requests(TrainedInstallation::kTestTakers);
  for (int taker = 0; taker < TrainedInstallation::kTestTakers; ++taker) {
    requests[taker].set_course_id("c");
    *requests[taker].mutable_answers() = installation.Test(taker);
  }
  struct Protocol {
    std::string name;
    CallMaker calls;
    LoadResult result;
  };
  std::vector<Protocol> protocols = {
      {"gRPC", GrpcCalls(requests)},
      {"HTTP, binary", HttpCalls(port, requests, /*is_json=*/false, ParseBinaryReply)},
      {"HTTP, JSON", HttpCalls(port, requests, /*is_json=*/true,
                               [](const std::string& body) { return body.ends_with('}'); })},
      {"HTTP, JSON, parsed by the clients",
       HttpCalls(port, requests, /*is_json=*/true, ParseJsonReply)}};

  const Load load(installation.address);
  LoadResult warm_up;
  load.Run(protocols.front().calls, 0, Sleep(1), warm_up);
  for (int round = 0; round < 10; ++round) {
    for (Protocol& each : protocols) load.Run(each.calls, 0, Sleep(1), each.result);
  }
  TableWriter table(std::cout, Format::kTable,
                    {"protocol", "per_second", "of_grpc", "p50_ms", "p99_ms", "failures"});
  for (const auto& [name, calls, result] : protocols) {
    table.Add({name, result.PerSecond(), result.PerSecond() / protocols.front().result.PerSecond(),
               result.Milliseconds(0.5), result.Milliseconds(0.99), result.failures});
  }
  Must(table.Finish());
}

}  // namespace cogd
