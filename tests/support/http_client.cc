#include "tests/support/http_client.h"

#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <stdexcept>
#include <utility>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>
#include <netinet/in.h>

namespace cogd {

std::string HttpRequest(std::string_view method, std::string_view path, std::string_view body,
                        std::string_view headers) {
  const auto unless_given = [&](std::string_view name, std::string_view value) {
    return absl::StrContains(headers, name) ? "" : absl::StrCat(name, value, "\r\n");
  };
  return absl::StrCat(method, " ", path, " HTTP/1.1\r\n", unless_given("Host: ", "localhost"),
                      unless_given("Content-Type: ", "application/json"),
                      unless_given("Content-Length: ", absl::StrCat(body.size())), headers, "\r\n",
                      body);
}

HttpClient::HttpClient(int port) : socket_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  const sockaddr_in address = {AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
  if (connect(socket_, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) {
    close(socket_);
    throw std::runtime_error("cannot connect");
  }
}

HttpClient::~HttpClient() { close(socket_); }

bool HttpClient::Send(std::string_view bytes) const {
  return send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL) == std::ssize(bytes);
}

bool HttpClient::ReceiveMore() {
  std::array<char, 64 << 10> part;
  const ssize_t size = recv(socket_, part.data(), part.size(), 0);
  if (size > 0) received_.append(part.data(), size);
  return size > 0;
}

HttpResult HttpClient::Receive() {
  constexpr std::string_view kBlankLine = "\r\n\r\n";
  while (!absl::StrContains(received_, kBlankLine)) {
    if (!ReceiveMore()) return {};
  }
  const std::string head = received_.substr(0, received_.find(kBlankLine));
  HttpResult result{std::stoi(head.substr(head.find(' ')))};
  for (const std::string_view line : absl::StrSplit(head, "\r\n")) {
    const std::pair<std::string, std::string> header =
        absl::StrSplit(line, absl::MaxSplits(": ", 1));
    result.headers[absl::AsciiStrToLower(header.first)] = header.second;
  }
  const size_t start = head.size() + kBlankLine.size();
  const auto length = result.headers.find("content-length");
  const size_t size = length == result.headers.end() ? 0 : std::stoul(length->second);
  while (received_.size() < start + size) {
    if (!ReceiveMore()) return {};
  }
  result.body = received_.substr(start, size);
  received_.erase(0, start + size);
  return result;
}

}  // namespace cogd
