#include "server/http/errors.h"

#include <array>
#include <memory>
#include <string>
#include <tuple>

#include <absl/strings/escaping.h>
#include <google/protobuf/json/json.h>
#include <nlohmann/json.hpp>

#include "google/rpc/error_details.pb.h"
#include "server/rpc/calls/status.h"

namespace cogd {
namespace {

using OrderedJson = nlohmann::ordered_json;

struct ConnectCode {
  std::string_view name;
  int http_status;
};

// By gRPC's status code.
constexpr auto kConnectCodes = std::to_array<ConnectCode>({
    {"ok", 200},
    {"canceled", 499},
    {"unknown", 500},
    {"invalid_argument", 400},
    {"deadline_exceeded", 504},
    {"not_found", 404},
    {"already_exists", 409},
    {"permission_denied", 403},
    {"resource_exhausted", 429},
    {"failed_precondition", 400},
    {"aborted", 409},
    {"out_of_range", 400},
    {"unimplemented", 501},
    {"internal", 500},
    {"unavailable", 503},
    {"data_loss", 500},
    {"unauthenticated", 401},
});

OrderedJson DetailOf(const google::protobuf::Any& detail) {
  const std::string type = detail.type_url().substr(detail.type_url().rfind('/') + 1);
  const std::unique_ptr<google::protobuf::Message> message(
      google::protobuf::MessageFactory::generated_factory()
          ->GetPrototype(
              google::protobuf::DescriptorPool::generated_pool()->FindMessageTypeByName(type))
          ->New());
  std::ignore = detail.UnpackTo(message.get());
  std::string readable;
  std::ignore = google::protobuf::json::MessageToJsonString(*message, &readable);
  std::string value = absl::Base64Escape(detail.value());
  std::erase(value, '=');
  return {{"type", type}, {"value", value}, {"debug", OrderedJson::parse(readable)}};
}

OrderedJson ErrorOf(const grpc::Status& status) {
  google::rpc::Status rich;
  std::ignore = rich.ParseFromString(status.error_details());
  OrderedJson error = {{"code", kConnectCodes.at(status.error_code()).name},
                       {"message", status.error_message()}};
  for (const google::protobuf::Any& detail : rich.details()) {
    error["details"].push_back(DetailOf(detail));
  }
  return error;
}

}  // namespace

HttpReply ErrorReply(const grpc::Status& status) {
  return {kConnectCodes.at(status.error_code()).http_status, kJsonType, ErrorOf(status).dump()};
}

HttpReply ErrorReply(const absl::Status& status) { return ErrorReply(ToGrpcStatus(status)); }

HttpReply ErrorReply(int http_status, const absl::Status& status) {
  HttpReply reply = ErrorReply(status);
  reply.status = http_status;
  return reply;
}

std::string EndOfStream(const absl::Status& status) {
  const std::string json = OrderedJson{{"error", ErrorOf(ToGrpcStatus(status))}}.dump();
  std::string envelope = "\x02";  // This flag marks the end, and a big-endian length follows.
  for (const size_t shift : {24U, 16U, 8U, 0U}) envelope += static_cast<char>(json.size() >> shift);
  return envelope + json;
}

}  // namespace cogd
