#pragma once

#include <memory>
#include <string>

#include <zlib.h>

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

inline std::string Gzipped(std::string plain) {
  z_stream stream = {};
  deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, MAX_WBITS + 16, MAX_MEM_LEVEL,
               Z_DEFAULT_STRATEGY);
  std::string packed(deflateBound(&stream, plain.size()), '\0');
  stream.next_in = reinterpret_cast<Bytef*>(plain.data());
  stream.avail_in = plain.size();
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = packed.size();
  EXPECT_EQ(deflate(&stream, Z_FINISH), Z_STREAM_END);
  packed.resize(stream.total_out);
  deflateEnd(&stream);
  return packed;
}

inline constexpr const char* kInGzip = "Content-Encoding: gzip\r\n";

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
