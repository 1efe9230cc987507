// The HTTP port of a real server, through other people's clients.
#include <csignal>
#include <filesystem>
#include <string>

#include <absl/strings/ascii.h>
#include <absl/time/clock.h>
#include <nlohmann/json.hpp>

#include "tests/end_to_end/service.h"
#include "tests/support/http_client.h"

namespace cogd {
namespace {

using ::testing::FieldsAre;
using ::testing::HasSubstr;

// grpcurl spells the fields' names as the protos do, and the other clients in camel case.
nlohmann::json Normalised(std::string text) {
  std::erase(text, '_');
  return nlohmann::json::parse(absl::AsciiStrToLower(text));
}

class HttpClients : public Service {
 protected:
  void SetUp() override {
    if (!HasCurl()) GTEST_SKIP() << "there is no curl on PATH";
  }

  void ServeHttp() {
    Serve(Place() + Words{"--http-listen", "127.0.0.1:0"});
    site = server->AwaitLog("HTTP at ");
    ImportAndTrain();
  }

  const std::string method = "cogd.v1.DiagnosisService/Diagnose";
  const std::string request =
      R"({"course_id": "c", "answers": [{"exercise_id": "exercise-01", "score": 1}]})";
  std::string site;
};

TEST_F(HttpClients, CurlGetsWhatGrpcurlGetsUntilTheServerStops) {
  ServeHttp();
  const Words curl = {"curl", "--silent", "--header", "Content-Type: application/json",
                      site + "/" + method};
  const nlohmann::json expected = Normalised(Grpcurl(method, request));
  EXPECT_EQ(Normalised(OutputOf(curl + Words{"--data", request})), expected);
  // For a large body curl first asks whether to continue.
  const std::string padded = folder.Write("padded.json", request + std::string(3 << 20, ' '));
  EXPECT_EQ(Normalised(OutputOf(curl + Words{"--data-binary", "@" + padded})), expected);
  EXPECT_THAT(OutputOf({"curl", "--silent", "--head", site}), HasSubstr("text/html"));
  EXPECT_EQ(OutputOf({"curl", "--silent", site + "/openapi.json"}), OutputOf({"cogd", "openapi"}));
  EXPECT_THAT(OutputOf({"curl", "--silent", server->AwaitLog("metrics at ")}),
              HasSubstr("cogd_http_limit_connections 512"));
  server->Signal(SIGTERM);
  EXPECT_EQ(server->Wait().code, 0);
}

TEST_F(HttpClients, BufCurlAndConnectsJavaScriptClientWork) {
  const std::string clients = COGD_SOURCE_DIR "/tests/clients";
  const std::string buf = clients + "/node_modules/.bin/buf";
  if (!std::filesystem::exists(buf)) GTEST_SKIP() << "run `npm install` in tests/clients first";
  ServeHttp();
  const std::string protos = COGD_SOURCE_DIR "/proto";
  const Words call = {buf, "curl", "--schema", protos, site + "/" + method, "--data"};
  EXPECT_EQ(Normalised(OutputOf(call + Words{request})), Normalised(Grpcurl(method, request)));
  EXPECT_THAT(RunToEnd(call + Words{R"({"course_id": "none"})"}).err, HasSubstr("not_found"));

  OutputOf({"protoc", "--proto_path", protos, "--proto_path", protos + "/standard",
            "--include_imports", "--descriptor_set_out", folder / "api.binpb",
            "cogd/v1/diagnosis.proto", "cogd/v1/training.proto", "google/rpc/error_details.proto"});
  EXPECT_THAT(RunToEnd({"node", clients + "/connect_client.js", site, folder / "api.binpb"}),
              FieldsAre(0, "", ""));
}

TEST_F(HttpClients, IdleConnectionIsClosedAfterTheChosenTime) {
  Serve({"--data-dir", folder / "data", "--http-listen", "127.0.0.1:0", "--http-idle-time", "1s"});
  const int port = std::stoi(server->AwaitLog("HTTP at http://127.0.0.1:"));
  const absl::Time start = absl::Now();
  EXPECT_EQ(HttpClient(port).Receive().status, 0);
  EXPECT_THAT(absl::Now() - start,
              ::testing::AllOf(::testing::Ge(absl::Seconds(1)), ::testing::Lt(absl::Seconds(30))));
}

TEST_F(HttpClients, PortIsOffByDefaultAndNotExposedByAccident) {
  ServeEmbedded();
  EXPECT_THAT(server->Log(), ::testing::Not(HasSubstr("HTTP at")));
  EXPECT_THAT(
      RunToEnd(ServeCommand() + Words{"--http-listen", "0.0.0.0:0", "--data-dir", folder / "data"}),
      FieldsAre(1, "", HasSubstr("0.0.0.0:0 is not loopback")));
}

}  // namespace
}  // namespace cogd
