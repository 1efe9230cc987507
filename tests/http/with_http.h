#pragma once

#include <memory>
#include <string>

#include "server/http/http_server.h"
#include "tests/server/with_a_model.h"
#include "tests/support/http_client.h"

namespace cogd {

inline constexpr const char* kGetCourse = "/cogd.v1.CourseService/GetCourse";
inline constexpr const char* kDiagnose = "/cogd.v1.DiagnosisService/Diagnose";
inline constexpr const char* kRecordResponses = "/cogd.v1.ResponseService/RecordResponses";
inline constexpr const char* kMaths = R"({"courseId": "maths"})";

inline void PrintTo(const HttpResult& result, std::ostream* stream) {
  *stream << result.status << ' ' << result.body.substr(0, 1000);
}

inline ::testing::Matcher<HttpResult> Is(int status, const std::string& words = "") {
  return ::testing::AllOf(::testing::Field("status", &HttpResult::status, status),
                          ::testing::Field("body", &HttpResult::body, ::testing::HasSubstr(words)));
}

// The trained course "maths", on a server with both ports.
class WithHttp : public WithAModel {
 protected:
  WithHttp() { Restart(); }

  void Restart(const ServerOptions& options = {}, std::vector<std::string> allowed_origins = {}) {
    http.reset();
    ReplaceServer(options);
    http = Must(HttpServer::Start({"127.0.0.1:0", std::move(allowed_origins)}, options, *server));
  }

  HttpResult Ask(const std::string& request) const { return HttpClient(http->port()).Ask(request); }

  HttpResult Post(const std::string& path, const std::string& body,
                  std::string headers = "") const {
    if (!token.empty()) headers += "Authorization: Bearer " + token + "\r\n";
    return Ask(HttpRequest("POST", path, body, headers));
  }

  std::unique_ptr<HttpServer> http;
};

}  // namespace cogd
