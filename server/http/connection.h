#pragma once

#include <algorithm>
#include <atomic>
#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <utility>

#include <absl/strings/str_cat.h>
#include <absl/time/clock.h>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/ssl/stream.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/thread_pool.hpp>
#include <boost/beast/core/bind_handler.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/message_generator.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>
#include <re2/re2.h>

#include "server/http/errors.h"
#include "server/http/exchange.h"
#include "server/http/inflater.h"
#include "server/http/listener.h"
#include "server/rpc/admission/shares.h"
#include "server/rpc/calls/transport.h"

// Boost takes long to compile, so only listener.cc includes this.
namespace cogd {

// What the connections of a listener share.
struct ConnectionContext {
  ListenerOptions options;
  Listener::Handler handle;
  std::shared_ptr<boost::asio::io_context> io = std::make_shared<boost::asio::io_context>();
  std::optional<boost::asio::ssl::context> tls;
  std::atomic<size_t> body_bytes = 0;  // Of the bodies that are being received or unpacked.
  std::atomic<bool> is_draining = false;
  // Scanning megabytes of JSON takes long, so large bodies are handed over on a thread of their
  // own.
  boost::asio::thread_pool large_bodies{1};
};

// One client's connection, which is also the exchange of its current request. Its private methods
// run on the socket's strand. It lives while it has a read, a write or an unanswered request.
// NOLINTNEXTLINE(misc-multiple-inheritance): the second base only lets it keep itself alive.
class Connection final : public Exchange, public std::enable_shared_from_this<Connection> {
 public:
  using Socket = boost::asio::ip::tcp::socket;

  // A surplus connection is one beyond the limit. It gets one reply, and reading its body fails.
  // The handler thus words the refusal, with the headers that let a browser's page read it.
  Connection(Socket socket, std::string peer, ConnectionContext& context, bool is_surplus)
      : socket_(std::move(socket)),
        peer_(std::move(peer)),
        context_(&context),
        is_surplus_(is_surplus) {
    if (context.tls) tls_.emplace(socket_, *context.tls);
  }

  void Start() { Post(&Connection::Greet); }
  void CloseSoon() { Post(&Connection::Close); }
  void CloseSoonIfIdle() { Post(&Connection::CloseIfIdle); }
  // Since when it has had no request to work on; the greatest time while it has one.
  std::atomic<Clock::time_point>& idle_since() { return idle_since_; }

  std::string_view method() const override { return parser_->get().method_string(); }
  std::string_view path() const override {
    const std::string_view target = parser_->get().target();
    return target.substr(0, target.find('?'));
  }
  std::string_view query() const override {
    const std::string_view target = parser_->get().target();
    return target.substr(std::min(target.size(), path().size() + 1));
  }
  std::string_view Header(std::string_view name) const override { return parser_->get()[name]; }
  std::optional<uint64_t> BodyBytes() const override {
    return is_gzip_ ? std::nullopt : declared_bytes_;
  }
  const std::string& peer() const override { return peer_; }
  const std::atomic<bool>& is_abandoned() const override { return is_abandoned_; }

  void SetReplyHeader(std::string_view name, std::string_view value) override {
    response_.set(name, value);
  }
  void SetDeadline(Clock::time_point deadline) override {
    deadline_ = deadline;
    WaitUntil(deadline);
  }
  void ReadBody(BodyTaker take) override { Post(&Connection::BeginBody, std::move(take)); }
  void Reply(HttpReply reply) override { Post(&Connection::OnReply, std::move(reply)); }

 private:
  using Error = boost::system::error_code;
  using Parser = boost::beast::http::request_parser<boost::beast::http::string_body>;
  using Response = boost::beast::http::response<boost::beast::http::string_body>;
  using Output = boost::beast::http::message_generator;

  enum class Stage : uint8_t { kIdle, kHeaders, kHandling, kBody, kWriting, kLingering, kClosed };

  static constexpr size_t kMaxHeaderBytes = 32 << 10;
  static constexpr size_t kReadBytes = 32 << 10;
  // A body must arrive, and a reply be taken, at 16 kB a second on average.
  static constexpr std::chrono::microseconds kTimePerByte{61};

  template <typename Step, typename... Arguments>
  auto Then(Step step, Arguments... arguments) {
    return boost::beast::bind_front_handler(step, shared_from_this(), std::move(arguments)...);
  }

  template <typename Step, typename... Arguments>
  void Post(Step step, Arguments... arguments) {
    // The step may let the listener stop before `post` has returned to this thread.
    const std::shared_ptr<boost::asio::io_context> kept_alive = context_->io;
    boost::asio::post(socket_.get_executor(), Then(step, std::move(arguments)...));
  }

  void Greet() {
    AllowStall();
    if (!tls_) {
      AwaitRequest();
      return;
    }
    tls_->async_handshake(boost::asio::ssl::stream_base::server, Then(&Connection::OnHandshake));
  }

  void OnHandshake(Error error) { error || stage_ == Stage::kClosed ? Close() : AwaitRequest(); }

  void AwaitRequest() {
    stage_ = Stage::kIdle;
    idle_since_ = Clock::now();
    deadline_ = Clock::time_point::max();
    parser_ = std::make_unique<Parser>();
    parser_->header_limit(kMaxHeaderBytes);
    parser_->body_limit(boost::none);  // BeginBody and ParseBody check it, after the token.
    WaitUntil(Clock::now() + context_->options.max_idle_time);
    context_->is_draining ? Linger() : ParseHeaders();
  }

  void Receive() {
    if (std::exchange(is_receiving_, true)) return;
    if (tls_ && stage_ != Stage::kLingering) {
      tls_->async_read_some(buffer_.prepare(kReadBytes), Then(&Connection::OnReceived));
    } else {
      socket_.async_read_some(buffer_.prepare(kReadBytes), Then(&Connection::OnReceived));
    }
  }

  void OnReceived(Error error, size_t bytes) {
    is_receiving_ = false;
    buffer_.commit(bytes);
    if (error) {
      is_abandoned_ = true;
      // A client that has only stopped sending still gets its reply.
      if (stage_ != Stage::kHandling && stage_ != Stage::kWriting) Close();
    } else if (stage_ == Stage::kIdle || stage_ == Stage::kHeaders) {
      ParseHeaders();
    } else if (stage_ == Stage::kBody) {
      AllowTimeFor(bytes);
      ParseBody();
    } else if (stage_ == Stage::kLingering) {
      buffer_.clear();
      Receive();
    }
  }

  // Gives the parser what has arrived. It stops at the end of the headers, unless it is eager.
  Error Parse() {
    Error error;
    if (buffer_.size() > 0) buffer_.consume(parser_->put(buffer_.data(), error));
    return error == boost::beast::http::error::need_more ? Error() : error;
  }

  void ParseHeaders() {
    if (stage_ == Stage::kIdle && buffer_.size() > 0) {
      stage_ = Stage::kHeaders;
      AllowStall();
    }
    const Error error = Parse();
    if (error == boost::beast::http::error::header_limit) {
      Send(ErrorReply(431, absl::InvalidArgumentError("the headers are larger than 32 kB")));
    } else if (error) {
      Send(ErrorReply(absl::InvalidArgumentError(absl::StrCat(
          "the request is not HTTP/1.1: ", error.message(), "; gRPC has a port of its own"))));
    } else if (!parser_->is_header_done()) {
      Receive();
    } else {
      Handle();
    }
  }

  void Handle() {
    stage_ = Stage::kHandling;
    idle_since_ = Clock::time_point::max();
    declared_bytes_.reset();
    if (!parser_->chunked()) declared_bytes_ = parser_->content_length().value_or(0);
    is_gzip_ = boost::beast::iequals(Header("content-encoding"), "gzip");
    if (!path().starts_with('/')) SplitAbsoluteTarget();
    WaitUntil(deadline_);
    unanswered_ = shared_from_this();
    context_->handle(*this);
  }

  // A target may be a whole URL, whose host then replaces the header (RFC 9112, 3.2.2).
  void SplitAbsoluteTarget() {
    static constexpr LazyRE2 kUrl = {"(?i)https?://([^/?]+)/?(.*)"};
    std::string host;
    std::string rest;
    if (!RE2::FullMatch(std::string_view(parser_->get().target()), *kUrl, &host, &rest)) return;
    parser_->get().set("Host", host);
    parser_->get().target("/" + rest);
  }

  void BeginBody(BodyTaker take) {
    if (stage_ != Stage::kHandling) {
      take(absl::CancelledError("the connection has closed"));
      return;
    }
    take_body_ = std::move(take);
    stage_ = Stage::kBody;
    parser_->eager(true);
    if (is_surplus_) {
      EndBody(OverloadError(absl::StrCat(context_->options.max_connections, " HTTP connections")));
      return;
    }
    if (declared_bytes_ > kMaxRequestBytes) {
      EndBody(TooLargeError());
      return;
    }
    AllowStall();
    if (!parser_->is_done() && parser_->get().version() == 11 &&
        boost::beast::iequals(Header("expect"), "100-continue")) {
      output_ = std::make_unique<Output>(Response(boost::beast::http::status::continue_, 11));
      Write();
    } else {
      ParseBody();
    }
  }

  static absl::Status TooLargeError() {
    return absl::ResourceExhaustedError(absl::StrCat(
        "the request is larger than ", kMaxRequestBytes >> 20, " MB; send it in several calls"));
  }

  void ParseBody() {
    const Error error = parser_->is_done() ? Error() : Parse();
    std::string& body = parser_->get().body();
    const absl::Status status =
        CountBody(body.size() - counted_bytes_, parser_->is_done() && !is_gzip_);
    if (error) {
      EndBody(absl::InvalidArgumentError("the request's body cannot be read: " + error.message()));
    } else if (!status.ok()) {
      EndBody(status);
    } else if (!parser_->is_done()) {
      Receive();
    } else if (is_gzip_ && !body.empty()) {
      inflater_ = std::make_unique<Inflater>(std::exchange(body, {}));
      InflateBody();
    } else {
      EndWholeBody();
    }
  }

  void InflateBody() {
    if (!inflater_) return;  // The body has been given up since the last step.
    std::string& body = parser_->get().body();
    const size_t earlier_bytes = body.size();
    const absl::StatusOr<bool> has_more = inflater_->Step(body);
    absl::Status status = has_more.status();
    status.Update(CountBody(body.size() - earlier_bytes, !has_more.value_or(true)));
    if (!status.ok()) {
      EndBody(status);
    } else if (*has_more) {
      AllowStall();
      Post(&Connection::InflateBody);
    } else {
      EndWholeBody();
    }
  }

  // Counts the bytes by which the body has grown, and checks the limits.
  absl::Status CountBody(size_t added, bool is_whole) {
    counted_bytes_ += added;
    const size_t all_bytes = context_->body_bytes += added;
    if (parser_->get().body().size() > kMaxRequestBytes) return TooLargeError();
    if (!is_whole && all_bytes > kMaxTransportBytes && counted_bytes_ > kUnreadBytesPerCall) {
      return OverloadError(absl::StrCat(kMaxTransportBytes >> 20U, " MB of unread requests"));
    }
    return absl::OkStatus();
  }

  void EndWholeBody() {
    // Reading on is the way to learn that the client has gone.
    if (buffer_.size() == 0) Receive();
    EndBody(std::move(parser_->get().body()));
  }

  void EndBody(absl::StatusOr<std::string> body) {
    std::string().swap(parser_->get().body());
    inflater_.reset();
    if (stage_ == Stage::kBody) {
      stage_ = Stage::kHandling;
      WaitUntil(deadline_);
    }
    const bool is_large = body.ok() && body->size() > kUnreadBytesPerCall;
    auto hand_over = [context = context_, bytes = std::exchange(counted_bytes_, 0),
                      take = std::exchange(take_body_, nullptr), body = std::move(body)]() mutable {
      context->body_bytes -= bytes;
      take(std::move(body));
    };
    is_large ? boost::asio::post(context_->large_bodies, std::move(hand_over)) : hand_over();
  }

  void OnReply(HttpReply reply) {
    unanswered_.reset();
    if (stage_ == Stage::kHandling) Send(std::move(reply));
  }

  bool MayStayOpen() const {
    return parser_->is_done() && parser_->keep_alive() && !is_abandoned_ && !is_surplus_ &&
           !context_->is_draining &&
           absl::FromChrono(Clock::now() - opened_at_) < context_->options.max_connection_age;
  }

  void Send(HttpReply reply) {
    stage_ = Stage::kWriting;
    deadline_ = Clock::time_point::max();
    Response response = std::exchange(response_, {});
    response.result(reply.status);
    if (parser_->is_header_done()) response.version(parser_->get().version());
    response.keep_alive(MayStayOpen());
    response.set("Date",
                 absl::FormatTime("%a, %d %b %Y %H:%M:%S GMT", absl::Now(), absl::UTCTimeZone()));
    if (reply.status == 401) response.set("WWW-Authenticate", "Bearer");
    if (!reply.content_type.empty()) {
      response.set("Content-Type", reply.content_type);
      response.content_length(reply.body.size());
    }
    if (method() != "HEAD") response.body() = std::move(reply.body);
    output_ = std::make_unique<Output>(std::move(response));
    AllowStall();
    Write();
  }

  void Write() {
    Error error;
    const auto bytes = output_->prepare(error);
    tls_ ? tls_->async_write_some(bytes, Then(&Connection::OnWritten))
         : socket_.async_write_some(bytes, Then(&Connection::OnWritten));
  }

  void OnWritten(Error error, size_t bytes) {
    if (error || stage_ == Stage::kClosed) {
      Close();
      return;
    }
    output_->consume(bytes);
    if (!output_->is_done()) {
      AllowTimeFor(bytes);
      Write();
      return;
    }
    const bool stays_open = output_->keep_alive() && !is_abandoned_;
    output_.reset();
    if (stage_ == Stage::kBody) {
      ParseBody();  // That was "100 Continue".
    } else {
      stays_open ? AwaitRequest() : Linger();
    }
  }

  // Closing a socket with unread input resets it, and the client may then lose the reply. So this
  // says that nothing more will come, and discards the input for a while.
  void Linger() {
    stage_ = Stage::kLingering;
    idle_since_ = Clock::now();
    AllowStall();
    if (!tls_) {
      StopSending(Error());
      return;
    }
    SSL_set_shutdown(tls_->native_handle(), SSL_RECEIVED_SHUTDOWN);  // No answer is needed.
    tls_->async_shutdown(Then(&Connection::StopSending));
  }

  void StopSending(Error error) {
    std::ignore = socket_.shutdown(Socket::shutdown_send, error);
    const bool may_get_input = !parser_->is_done() || buffer_.size() > 0;
    may_get_input && !context_->is_draining ? Receive() : Close();
  }

  void WaitUntil(Clock::time_point time) {
    timer_.expires_at(time);
    if (time != Clock::time_point::max()) timer_.async_wait(Then(&Connection::OnTimer));
  }

  void AllowStall() { WaitUntil(std::min(deadline_, Clock::now() + context_->options.max_stall)); }

  void AllowTimeFor(size_t bytes) {
    WaitUntil(std::min({deadline_, Clock::now() + context_->options.max_stall,
                        timer_.expiry() + static_cast<int64_t>(bytes) * kTimePerByte}));
  }

  void OnTimer(Error error) {
    if (error || Clock::now() < timer_.expiry()) return;
    if (stage_ == Stage::kHandling) {
      // The call may be waiting for a thread, and the client need not wait with it.
      is_abandoned_ = true;
      Send(ErrorReply(DeadlineError()));
    } else if (stage_ == Stage::kBody && !output_) {
      EndBody(absl::DeadlineExceededError("the request's body arrives too slowly"));
    } else {
      Close();
    }
  }

  void CloseIfIdle() {
    if (stage_ == Stage::kIdle || stage_ == Stage::kHeaders || stage_ == Stage::kLingering) Close();
  }

  void Close() {
    stage_ = Stage::kClosed;
    is_abandoned_ = true;
    Error ignored;
    std::ignore = socket_.close(ignored);
    timer_.cancel();
    if (take_body_) EndBody(absl::CancelledError("the connection has closed"));
  }

  Socket socket_;
  std::optional<boost::asio::ssl::stream<Socket&>> tls_;
  boost::asio::steady_timer timer_{socket_.get_executor()};
  const std::string peer_;
  ConnectionContext* context_;
  const bool is_surplus_;
  const Clock::time_point opened_at_ = Clock::now();
  std::atomic<Clock::time_point> idle_since_ = opened_at_;
  std::atomic<bool> is_abandoned_ = false;
  Stage stage_ = Stage::kIdle;

  boost::beast::flat_buffer buffer_;
  bool is_receiving_ = false;
  std::unique_ptr<Parser> parser_;
  std::optional<uint64_t> declared_bytes_;
  bool is_gzip_ = false;
  std::unique_ptr<Inflater> inflater_;  // While a body that has arrived is being unpacked.
  size_t counted_bytes_ = 0;            // This connection's part of the context's body_bytes.
  BodyTaker take_body_;
  Clock::time_point deadline_ = Clock::time_point::max();
  std::shared_ptr<Connection> unanswered_;  // Itself, until the handler has replied.

  Response response_;
  std::unique_ptr<Output> output_;
};

}  // namespace cogd
