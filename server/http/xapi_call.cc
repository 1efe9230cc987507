#include "server/http/xapi_call.h"

#include <tuple>
#include <utility>

#include <absl/strings/escaping.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <nlohmann/json.hpp>

#include "cogd/v1/platform.pb.h"
#include "server/http/errors.h"
#include "server/http/http_call.h"
#include "validation/checks.h"
#include "web/urls.h"

namespace cogd {
namespace {

constexpr std::string_view kStatementsRpc = "/cogd.v1.PlatformService/RecordStatements";

// Only xAPI takes Basic, which a browser would remember and send for any site's page.
std::string BearerForBasic(std::string_view authorization) {
  constexpr std::string_view kScheme = "Basic ";
  std::string pair;
  if (!absl::StartsWithIgnoreCase(authorization, kScheme) ||
      !absl::Base64Unescape(authorization.substr(kScheme.size()), &pair)) {
    return "";
  }
  return "Bearer " + pair.substr(pair.find(':') + 1);
}

HttpReply ToXapiReply(bool is_put, const grpc::Status& status, std::string_view bytes) {
  if (!status.ok()) {
    HttpReply refusal = ErrorReply(status);
    if (refusal.status == 409) refusal.status = 503;  // Open edX takes 409 to mean "delivered".
    return refusal;
  }
  if (is_put) return {204};
  v1::RecordStatementsResponse reply;
  std::ignore = reply.ParseFromString(bytes);
  return {200, kJsonType, nlohmann::json(reply.statement_ids()).dump()};
}

void ReceiveStatements(Exchange& exchange, Server& server, std::string course_id,
                       CallMetrics& metrics) {
  const bool is_put = exchange.method() == "PUT";
  v1::RecordStatementsRequest request;
  if (is_put) request.set_statement_id(ParseForm(exchange.query())["statementId"]);
  absl::Status fault = CheckId("the course's id", course_id);
  if (is_put) fault.Update(CheckId("statementId", request.statement_id()));
  if (!fault.ok()) {
    exchange.Reply(ErrorReply(fault));
    return;
  }
  request.set_course_id(std::move(course_id));
  const auto to_request = [request](std::string body) mutable {
    v1::RecordStatementsRequest whole = std::move(request);
    whole.set_statements(std::move(body));
    return whole.SerializeAsString();
  };
  StartHttpCall(exchange, server.backend(), *server.FindRoute(kStatementsRpc),
                {.codec = &kBinaryCodec,
                 .authorization = BearerForBasic(exchange.Header("authorization")),
                 .to_request = to_request,
                 .to_reply = std::bind_front(ToXapiReply, is_put)},
                CallTimer(metrics, *metrics.Find(kStatementsRpc)));
}

}  // namespace

void StartXapiCall(Exchange& exchange, Server& server, std::string course_id,
                   std::string_view resource, CallMetrics& metrics) {
  exchange.SetReplyHeader("X-Experience-API-Version", "1.0.3");
  const std::string_view method = exchange.method();
  if (resource == "statements" && (method == "POST" || method == "PUT")) {
    ReceiveStatements(exchange, server, std::move(course_id), metrics);
  } else if (resource == "about" && (method == "GET" || method == "HEAD")) {
    exchange.Reply({200, kJsonType, R"({"version":["1.0.3"]})"});
  } else if (resource.starts_with("statements/")) {
    exchange.Reply(
        ErrorReply(absl::NotFoundError("the endpoint must be /xapi/COURSE, without /statements")));
  } else {
    exchange.Reply(ErrorReply(absl::UnimplementedError(
        "cogd is no record store; it only receives statements, by POST or PUT to "
        "/xapi/COURSE/statements")));
  }
}

}  // namespace cogd
