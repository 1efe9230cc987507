// The HTTP port behind a real nginx that has nothing but `proxy_pass`.
#include <filesystem>
#include <format>
#include <memory>
#include <string>

#include "tests/end_to_end/service.h"
#include "tests/support/eventually.h"

namespace cogd {
namespace {

class BehindNginx : public Service {
 protected:
  static std::string Nginx() {
    return std::filesystem::exists("/usr/sbin/nginx") ? "/usr/sbin/nginx" : "nginx";
  }

  void SetUp() override {
    if (!HasCurl() || RunToEnd({Nginx(), "-v"}).code != 0) {
      GTEST_SKIP() << "this needs nginx and curl";
    }
  }

  void ServeWithProxy(const Words& flags = {}) {
    Serve(Words{"--data-dir", folder / "data", "--http-listen", "127.0.0.1:0"} + flags);
    const std::string settings = std::format(R"(
daemon off;
master_process off;
pid nginx.pid;
events {{}}
http {{
  access_log off;
  client_body_temp_path body; proxy_temp_path proxy;
  fastcgi_temp_path fastcgi; uwsgi_temp_path uwsgi; scgi_temp_path scgi;
  server {{
    listen unix:{0};
    location /cogd/ {{ proxy_pass {1}/; }}
    location /named/ {{ proxy_pass {1}/; proxy_set_header Host $host; }}
  }}
}})",
                                             socket, server->AwaitLog("HTTP at "));
    nginx = std::make_unique<Process>(Words{Nginx(), "-e", "stderr", "-p", folder / "", "-c",
                                            folder.Write("nginx.conf", settings)});
    ASSERT_TRUE(Eventually([&] { return Fetch("/cogd/", {}).ends_with("200"); })) << nginx->Log();
  }

  // The body, and then the status.
  std::string Fetch(const std::string& path, const Words& headers, Words flags = {}) const {
    for (const std::string& header : headers) flags.insert(flags.end(), {"--header", header});
    return RunToEnd(Words{"curl", "--silent", "--noproxy", "*", "--write-out", "%{http_code}",
                          "--unix-socket", socket, "http://school.example:8443" + path} +
                    flags)
        .out;
  }

  std::string CallFrom(const std::string& origin, const Words& headers,
                       const std::string& location = "/cogd/") const {
    return Fetch(location + "cogd.v1.CourseService/ListCourses",
                 headers + Words{"Origin: " + origin, "Content-Type: application/json"},
                 {"--data", "{}"});
  }

  // What the console's calls have where the browser sends Sec-Fetch-Site, and where it does not.
  const Words secure_console = {"Sec-Fetch-Site: same-origin", "Cogd-Same-Origin: 1"};
  const Words plain_console = {"Cogd-Same-Origin: 1"};
  const std::string socket = folder / "nginx.sock";
  std::unique_ptr<Process> nginx;
};

TEST_F(BehindNginx, ConsoleWorksWithoutAFlagAndOtherSitesAreRefused) {
  using ::testing::EndsWith;
  ServeWithProxy();
  for (const std::string location : {"/cogd/", "/named/"}) {
    SCOPED_TRACE(location);
    for (const char* file : {"", "console.js", "console.css", "openapi.json"}) {
      EXPECT_THAT(Fetch(location + file, {"Origin: http://school.example:8443"}), EndsWith("200"));
    }
    EXPECT_EQ(CallFrom("https://school.example:8443", secure_console, location), "{}200");
    EXPECT_EQ(CallFrom("http://localhost:8443", secure_console, location), "{}200");
    EXPECT_EQ(CallFrom("http://192.0.2.1:8443", plain_console, location), "{}200");

    EXPECT_THAT(CallFrom("https://other.example", {"Sec-Fetch-Site: cross-site"}, location),
                EndsWith("403"));
    EXPECT_THAT(CallFrom("http://192.0.2.2", {}, location), EndsWith("403"));
    EXPECT_THAT(Fetch(location + "cogd.v1.CourseService/ListCourses",
                      {"Origin: http://192.0.2.2", "Access-Control-Request-Method: POST",
                       "Access-Control-Request-Headers: cogd-same-origin,content-type"},
                      {"--request", "OPTIONS"}),
                EndsWith("403"));
    // This is also what a page sends that has come by DNS rebinding.
    EXPECT_THAT(
        CallFrom("http://school.example:8443", plain_console, location),
        ::testing::AllOf(EndsWith("403"),
                         ::testing::HasSubstr("--http-allow-origin http://school.example:8443")));
  }
}

TEST_F(BehindNginx, WithTokensTheConsoleWorksUnderAnyName) {
  OutputOf({"cogd", "migrate", "--data-dir", folder / "data"});
  const std::string token = OutputOf({"cogd", "tokens", "create", "--role", "read", "--all-courses",
                                      "--data-dir", folder / "data"});
  ServeWithProxy({"--require-tokens"});
  const Words signed_in = {"Authorization: Bearer " + token.substr(0, token.find('\n'))};
  EXPECT_THAT(CallFrom("http://school.example:8443", plain_console), ::testing::EndsWith("401"));
  EXPECT_EQ(CallFrom("http://school.example:8443", plain_console + signed_in), "{}200");
  EXPECT_THAT(CallFrom("http://other.example", signed_in), ::testing::EndsWith("403"));
}

}  // namespace
}  // namespace cogd
