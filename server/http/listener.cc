#include "server/http/listener.h"

#include <fcntl.h>

#include <array>
#include <stdexcept>
#include <thread>
#include <tuple>
#include <utility>
#include <vector>

#include <absl/status/status_macros.h>
#include <absl/strings/numbers.h>
#include <absl/strings/strip.h>
#include <boost/asio/strand.hpp>

#include "server/http/connection.h"
#include "server/monitoring/log.h"

namespace cogd {
namespace {

namespace asio = boost::asio;
using asio::ip::tcp;

// Beyond the limit, this many connections are told so. Any more are closed unanswered.
constexpr int kMaxSurplusConnections = 128;
// A connection that has been idle for this long makes room for a new one.
constexpr std::chrono::seconds kMinIdleTime(1);
constexpr std::chrono::milliseconds kPauseAfterFailedAccept(100);

// A trainer that inherited a socket would keep it open after the server has closed it.
void KeepFromChildren(int socket) { fcntl(socket, F_SETFD, FD_CLOEXEC); }

// Throws if a part is not valid.
void LoadTls(const TlsOptions& tls, asio::ssl::context& context) {
  SSL_CTX_set_min_proto_version(context.native_handle(), TLS1_2_VERSION);
  SSL_CTX_set_cipher_list(context.native_handle(), "ECDHE+AESGCM:ECDHE+CHACHA20");
  // Without this, OpenSSL fails a client with a certificate that resumes its session.
  constexpr std::array<unsigned char, 4> kSessionContext = {'c', 'o', 'g', 'd'};
  SSL_CTX_set_session_id_context(context.native_handle(), kSessionContext.data(),
                                 kSessionContext.size());
  context.use_certificate_chain(asio::buffer(tls.certificate));
  context.use_private_key(asio::buffer(tls.key), asio::ssl::context::pem);
  if (tls.client_authority.empty()) return;
  context.add_certificate_authority(asio::buffer(tls.client_authority));
  context.set_verify_mode(asio::ssl::verify_peer | asio::ssl::verify_fail_if_no_peer_cert);
}

// Throws if the address is not valid.
tcp::endpoint Resolve(asio::io_context& io, std::string_view address) {
  const size_t colon = address.rfind(':');
  uint32_t port = 0;
  if (colon == std::string_view::npos || colon == 0 ||
      !absl::SimpleAtoi(address.substr(colon + 1), &port) || port > UINT16_MAX) {
    throw std::invalid_argument("it is not HOST:PORT");
  }
  const std::string_view host =
      absl::StripSuffix(absl::StripPrefix(address.substr(0, colon), "["), "]");
  return *tcp::resolver(io)
              .resolve(host, absl::StrCat(port), tcp::resolver::numeric_service)
              .begin();
}

}  // namespace

// Its private methods run on its strand.
class Listener::Acceptor {
 public:
  // Throws if it cannot listen.
  Acceptor(const ListenerOptions& options, Handler handle)
      : context_{options, std::move(handle)},
        acceptor_(asio::make_strand(io_), Resolve(io_, options.address)),
        port_(acceptor_.local_endpoint().port()) {
    if (!options.tls.certificate.empty()) {
      LoadTls(options.tls, context_.tls.emplace(asio::ssl::context::tls_server));
    }
    KeepFromChildren(acceptor_.native_handle());
    Accept();
    threads_.resize(std::thread::hardware_concurrency());
    for (std::jthread& thread : threads_) thread = std::jthread([this] { io_.run(); });
  }

  void BeginShutdown() {
    if (context_.is_draining.exchange(true)) return;
    asio::post(acceptor_.get_executor(), [this] { Drain(); });
  }

  int port() const { return port_; }
  int ConnectionCount() const { return count_; }

 private:
  using Clock = Exchange::Clock;

  void Accept() {
    acceptor_.async_accept(asio::any_io_executor(asio::make_strand(io_)), peer_,
                           boost::beast::bind_front_handler(&Acceptor::OnAccept, this));
  }

  void OnAccept(boost::system::error_code error, tcp::socket socket) {
    if (!acceptor_.is_open()) return;
    if (error) {
      Log(absl::LogSeverity::kWarning, "cannot accept an HTTP connection: " + error.message());
      timer_.expires_after(kPauseAfterFailedAccept);
      timer_.async_wait(boost::beast::bind_front_handler(&Acceptor::AfterPause, this));
      return;
    }
    const int limit = context_.options.max_connections;
    const bool is_surplus = count_ >= limit && !CloseLongestIdle();
    if (count_ < limit + kMaxSurplusConnections) {
      KeepFromChildren(socket.native_handle());
      std::ignore = socket.set_option(tcp::no_delay(true), error);
      Open(std::move(socket), is_surplus);
    }
    Accept();
  }

  void AfterPause(boost::system::error_code /*error*/) {
    if (acceptor_.is_open()) Accept();
  }

  void Open(tcp::socket socket, bool is_surplus) {
    ++count_;
    const std::string peer = absl::StrCat("http:", peer_.address().to_string(), ":", peer_.port());
    // The threads must outlast a connection that only waits for its handler's reply.
    const auto destroy = [this, work = asio::make_work_guard(io_)](Connection* ended) mutable {
      delete ended;
      --count_;
      if (context_.is_draining) asio::post(acceptor_.get_executor(), [this] { EndDrainIfDone(); });
      work.reset();
    };
    const std::shared_ptr<Connection> connection(
        new Connection(std::move(socket), peer, context_, is_surplus), destroy);
    if (std::ssize(connections_) > 2 * int64_t{count_}) {
      std::erase_if(connections_, [](const auto& each) { return each.expired(); });
    }
    connections_.push_back(connection);
    connection->Start();
  }

  template <typename Visit>
  void ForEachConnection(const Visit& visit) {
    for (const std::weak_ptr<Connection>& each : connections_) {
      if (const std::shared_ptr<Connection> connection = each.lock()) visit(connection);
    }
  }

  bool CloseLongestIdle() {
    std::shared_ptr<Connection> longest;
    Clock::time_point earliest = Clock::now() - kMinIdleTime;
    ForEachConnection([&](const std::shared_ptr<Connection>& connection) {
      if (const Clock::time_point since = connection->idle_since(); since < earliest) {
        earliest = since;
        longest = connection;
      }
    });
    if (longest == nullptr) return false;
    longest->idle_since() = Clock::time_point::max();  // It must not be chosen again.
    longest->CloseSoonIfIdle();
    return true;
  }

  void Drain() {
    acceptor_.close();
    ForEachConnection([](const auto& connection) { connection->CloseSoonIfIdle(); });
    timer_.expires_after(kDrainTime);
    timer_.async_wait([this](boost::system::error_code /*error*/) {
      ForEachConnection([](const auto& connection) { connection->CloseSoon(); });
    });
    EndDrainIfDone();
  }

  void EndDrainIfDone() {
    if (count_ == 0) timer_.cancel();
  }

  ConnectionContext context_;
  asio::io_context& io_ = *context_.io;
  tcp::acceptor acceptor_;
  const int port_;
  asio::steady_timer timer_{acceptor_.get_executor()};
  tcp::endpoint peer_;  // Of the connection that was accepted last.
  std::vector<std::weak_ptr<Connection>> connections_;
  std::atomic<int> count_ = 0;
  std::vector<std::jthread> threads_;  // They end when there is no work left.
};

Listener::Listener(std::unique_ptr<Acceptor> acceptor) : acceptor_(std::move(acceptor)) {}

// NOLINTNEXTLINE(bugprone-exception-escape): posting a step fails only if memory has run out.
Listener::~Listener() { BeginShutdown(); }

absl::StatusOr<std::unique_ptr<Listener>> Listener::Start(const ListenerOptions& options,
                                                          Handler handle) try {
  return std::unique_ptr<Listener>(
      new Listener(std::make_unique<Acceptor>(options, std::move(handle))));
} catch (const std::exception& error) {
  const auto* known = dynamic_cast<const boost::system::system_error*>(&error);
  return absl::UnavailableError(
      absl::StrCat("cannot serve HTTP on ", options.address, " (",
                   known != nullptr ? known->code().message() : error.what(),
                   "); choose a free HOST:PORT with --http-listen"));
}

void Listener::BeginShutdown() { acceptor_->BeginShutdown(); }
int Listener::port() const { return acceptor_->port(); }
int Listener::ConnectionCount() const { return acceptor_->ConnectionCount(); }

}  // namespace cogd
