#pragma once

#include <map>
#include <string>
#include <string_view>

namespace cogd {

struct HttpResult {
  int status = 0;                              // 0 if the server closed the connection instead.
  std::map<std::string, std::string> headers;  // By their names in lower case.
  std::string body;
};

// The text of a request. `headers` are whole lines, and replace the default Host and Content-Type.
std::string HttpRequest(std::string_view method, std::string_view path, std::string_view body = "",
                        std::string_view headers = "");

// One connection to a port on loopback. It sends bytes as they are, so it can also misbehave.
class HttpClient {
 public:
  explicit HttpClient(int port);
  HttpClient(const HttpClient&) = delete;
  HttpClient& operator=(const HttpClient&) = delete;
  ~HttpClient();

  // Returns false if the server has closed the connection.
  bool Send(std::string_view bytes) const;
  // Waits for the next reply.
  HttpResult Receive();

  HttpResult Ask(std::string_view request) {
    Send(request);
    return Receive();
  }

 private:
  bool ReceiveMore();

  int socket_;
  std::string received_;
};

}  // namespace cogd
