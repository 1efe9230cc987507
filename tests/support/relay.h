#pragma once

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <stop_token>
#include <string>
#include <thread>
#include <vector>

#include <netinet/in.h>

namespace cogd {

// Passes TCP connections on to a port of this machine, and fails as a network can.
class Relay {
 public:
  explicit Relay(const std::string& address)
      : target_(std::stoi(address.substr(address.rfind(':') + 1))) {
    sockaddr_in own = Loopback(0);
    socklen_t size = sizeof own;
    auto* generic = reinterpret_cast<sockaddr*>(&own);
    if (bind(listener_, generic, size) != 0 || listen(listener_, SOMAXCONN) != 0 ||
        getsockname(listener_, generic, &size) != 0) {
      throw std::runtime_error("the relay cannot listen");
    }
    address_ = "127.0.0.1:" + std::to_string(ntohs(own.sin_port));
    thread_ = std::jthread([this](const std::stop_token& stop) {
      while (!stop.stop_requested()) PassOn();
    });
  }
  Relay(const Relay&) = delete;
  Relay& operator=(const Relay&) = delete;
  ~Relay() {
    thread_ = {};
    for (const int each : opened_) close(each);
  }

  const std::string& address() const { return address_; }

  // Once the clients have sent this many more bytes, the connections that are open pass nothing
  // more, but are not closed. Later connections work.
  void GoSilentAfter(int64_t bytes) { bytes_left_ = bytes; }

 private:
  static sockaddr_in Loopback(int port) { return {AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}}; }

  int Own(int descriptor) { return opened_.emplace_back(descriptor); }

  void PassOn() {
    if (bytes_left_ <= 0) {
      bytes_left_ = INT64_MAX;
      watched_.resize(1);
    }
    if (poll(watched_.data(), watched_.size(), 10) <= 0) return;
    for (size_t place = 1; place < watched_.size(); ++place) {
      if (watched_[place].revents != 0) Copy(place);
    }
    if (watched_[0].revents == 0) return;
    watched_.push_back({Own(accept4(listener_, nullptr, nullptr, SOCK_CLOEXEC)), POLLIN});
    watched_.push_back({Own(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)), POLLIN});
    const sockaddr_in target = Loopback(target_);
    if (connect(watched_.back().fd, reinterpret_cast<const sockaddr*>(&target), sizeof target) !=
        0) {
      shutdown(watched_[watched_.size() - 2].fd, SHUT_RDWR);
    }
  }

  void Copy(size_t place) {
    const bool is_client = place % 2 == 1;
    pollfd& from = watched_[place];
    pollfd& to = watched_[is_client ? place + 1 : place - 1];
    std::array<char, 16384> bytes{};
    const ssize_t size = read(from.fd, bytes.data(), bytes.size());
    if (size > 0 && send(to.fd, bytes.data(), size, MSG_NOSIGNAL) == size) {
      if (is_client) bytes_left_ -= size;
      return;
    }
    shutdown(to.fd, SHUT_RDWR);
    from = to = {-1};
  }

  int target_;
  std::vector<int> opened_;
  int listener_ = Own(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
  std::vector<pollfd> watched_ = {{listener_, POLLIN}};  // Then each client, and its server.
  std::string address_;
  std::atomic<int64_t> bytes_left_ = INT64_MAX;
  std::jthread thread_;
};

}  // namespace cogd
