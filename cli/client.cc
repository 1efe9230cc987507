#include "cli/client.h"

#include <utility>

#include <absl/strings/str_cat.h>
#include <grpcpp/create_channel.h>

namespace cogd {

Client::Client(std::string address) : address_(std::move(address)) {
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(-1);
  channel_ = grpc::CreateCustomChannel(address_, grpc::InsecureChannelCredentials(), arguments);
}

absl::Status Client::ToStatus(const grpc::Status& status) const {
  // An error from cogd itself always has details.
  if (status.error_code() == grpc::StatusCode::UNAVAILABLE && status.error_details().empty()) {
    return absl::UnavailableError(absl::StrCat("no answer from ", address_,
                                               "; is `cogd serve` running there? (",
                                               status.error_message(), ")"));
  }
  return {static_cast<absl::StatusCode>(status.error_code()), status.error_message()};
}

}  // namespace cogd
