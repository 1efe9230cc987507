#include "server/http/http_server.h"

#include <functional>
#include <map>
#include <utility>

#include <absl/status/status_macros.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <re2/re2.h>

#include "server/http/connect_call.h"
#include "server/http/embedded_files.h"
#include "server/http/errors.h"
#include "server/http/listener.h"
#include "server/http/lti_pages.h"
#include "server/http/openapi.h"
#include "server/http/origins.h"
#include "server/http/xapi_call.h"
#include "server/rpc/calls/call.h"

namespace cogd {

namespace {

// The console may load only its own script and style, and call only its own server.
constexpr std::string_view kContentPolicy =
    "default-src 'none'; script-src 'self'; style-src 'self'; font-src data:; img-src data:; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; "
    "require-trusted-types-for 'script'; frame-ancestors ";

constexpr LazyRE2 kXapiPath = {"/xapi/([^/]+)/*(.*?)/?"};
constexpr LazyRE2 kLtiPath = {"/lti/([^/]+)/(login|launch|keys)"};

void AnswerPreflight(Exchange& exchange) {
  exchange.SetReplyHeader("Access-Control-Allow-Methods", "GET, POST, PUT");
  // The site is trusted, so it may send any header, such as those of its tracing.
  exchange.SetReplyHeader("Access-Control-Allow-Headers",
                          exchange.Header("access-control-request-headers"));
  exchange.SetReplyHeader("Access-Control-Max-Age", "7200");
  exchange.Reply({204});
}

void RefuseMethod(Exchange& exchange, std::string_view allowed) {
  exchange.SetReplyHeader("Allow", allowed);
  exchange.Reply(ErrorReply(405, absl::UnimplementedError(absl::StrCat(
                                     exchange.path(), " takes only ", allowed, " requests"))));
}

}  // namespace

class HttpServer::Router {
 public:
  Router(Server& server, OriginRules rules)
      : server_(&server),
        rules_(std::move(rules)),
        metrics_(*server.backend().metrics),
        lti_(server.backend()) {}

  void Handle(Exchange& exchange) {
    exchange.SetReplyHeader("X-Content-Type-Options", "nosniff");
    exchange.SetReplyHeader("Vary", "Origin");
    const std::string_view origin = exchange.Header("origin");
    const absl::Status refusal =
        rules_.Check(exchange.Header("host"), origin, IsFromOwnPage(exchange));
    if (refusal.ok() && !origin.empty()) {
      exchange.SetReplyHeader("Access-Control-Allow-Origin", origin);
      exchange.SetReplyHeader("Access-Control-Expose-Headers", "X-Request-Id");
    }
    const std::string_view method = exchange.method();
    const auto file = files_.find(exchange.path());
    std::string_view course;
    std::string_view page;
    if (file != files_.end() && (method == "GET" || method == "HEAD")) {
      RestrictPage(exchange, ParseForm(exchange.query())["lti"]);
      // The files hold no data, and a console whose calls are refused needs them to say so.
      ServeFile(exchange, file->second);
    } else if (RE2::FullMatch(exchange.path(), *kLtiPath, &course, &page)) {
      // These come from a platform's page, and signatures guard them.
      RestrictPage(exchange, PercentDecoded(course));
      lti_.Handle(exchange, PercentDecoded(course), page);
    } else if (!refusal.ok()) {
      exchange.Reply(ErrorReply(refusal));
    } else if (method == "OPTIONS") {
      AnswerPreflight(exchange);
    } else if (RE2::FullMatch(exchange.path(), *kXapiPath, &course, &page)) {
      StartXapiCall(exchange, *server_, PercentDecoded(course), page, metrics_);
    } else if (const Route* route = server_->FindRoute(exchange.path())) {
      method == "POST" ? StartConnectCall(exchange, server_->backend(), *route, metrics_)
                       : RefuseMethod(exchange, "POST");
    } else if (file != files_.end()) {
      RefuseMethod(exchange, "GET, HEAD");
    } else {
      exchange.Reply(ErrorReply(
          404, absl::UnimplementedError(absl::StrCat("there is nothing at ", exchange.path(),
                                                     "; /openapi.json lists the RPCs"))));
    }
  }

 private:
  struct StaticFile {
    std::string_view content_type;
    std::string_view content;
    std::string etag = absl::StrCat("\"", absl::Hex(std::hash<std::string_view>()(content)), "\"");
  };

  // Only the platforms of the course, if there is one, may frame the page.
  void RestrictPage(Exchange& exchange, std::string_view course_id) const {
    exchange.SetReplyHeader("Content-Security-Policy",
                            absl::StrCat(kContentPolicy, lti_.FramersOf(course_id)));
    exchange.SetReplyHeader("Referrer-Policy", "no-referrer");
  }

  static void ServeFile(Exchange& exchange, const StaticFile& file) {
    // The browser asks each time whether its copy is current, so it sees an upgrade at once.
    exchange.SetReplyHeader("Cache-Control", "no-cache");
    exchange.SetReplyHeader("ETag", file.etag);
    exchange.Reply(absl::StrContains(exchange.Header("if-none-match"), file.etag)
                       ? HttpReply{304}
                       : HttpReply{200, file.content_type, std::string(file.content)});
  }

  Server* server_;
  const OriginRules rules_;
  CallMetrics metrics_;
  LtiPages lti_;
  const std::string openapi_ = DescribeInOpenApi();
  const std::map<std::string_view, StaticFile> files_ = {
      {"/", {"text/html; charset=utf-8", ConsolePage()}},
      {"/console.js", {"text/javascript; charset=utf-8", ConsoleScript()}},
      {"/console.css", {"text/css; charset=utf-8", ConsoleStyle()}},
      {"/openapi.json", {kJsonType, openapi_}}};
};

absl::Status CheckHttpOptions(const HttpOptions& http, ServerOptions options) {
  for (const std::string& origin : http.allowed_origins) {
    if (IsOrigin(origin)) continue;
    return absl::InvalidArgumentError(absl::StrCat(
        "--http-allow-origin \"", origin,
        "\" must be as in https://school.example or http://localhost:3000: in lower case, and "
        "without a path, a wildcard or a default port"));
  }
  options.address = http.address;
  return CheckExposure(options);
}

HttpServer::HttpServer() = default;
HttpServer::~HttpServer() = default;

absl::StatusOr<std::unique_ptr<HttpServer>> HttpServer::Start(const HttpOptions& http,
                                                              const ServerOptions& options,
                                                              Server& server) {
  ABSL_RETURN_IF_ERROR(CheckHttpOptions(http, options));
  std::unique_ptr<HttpServer> result(new HttpServer);
  result->max_connections_ = MaxOpenCalls(options);
  result->router_ =
      std::make_unique<Router>(server, OriginRules{.allowed_origins = http.allowed_origins,
                                                   .is_loopback = IsLoopback(http.address),
                                                   .has_tls = !options.tls.certificate.empty(),
                                                   .requires_tokens = options.requires_tokens});
  ABSL_ASSIGN_OR_RETURN(
      result->listener_,
      Listener::Start({.address = http.address,
                       .tls = options.tls,
                       .max_connections = result->max_connections_,
                       .max_connection_age = options.max_connection_age,
                       .max_idle_time = absl::ToChronoMilliseconds(http.max_idle_time)},
                      std::bind_front(&Router::Handle, result->router_.get())));
  return result;
}

void HttpServer::BeginShutdown() { listener_->BeginShutdown(); }

int HttpServer::port() const { return listener_->port(); }

void HttpServer::Report(Gauges& gauges) const {
  gauges.Add("cogd_http_connections", "Open connections to the HTTP port.",
             listener_->ConnectionCount());
  gauges.Add("cogd_http_limit_connections", "The most that it serves at once.", max_connections_);
}

}  // namespace cogd
