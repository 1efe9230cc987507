// HTTP/1.1 itself, and clients that are slow, idle or too many.
#include "server/http/listener.h"

#include <atomic>
#include <deque>
#include <random>
#include <string>
#include <thread>

#include <absl/synchronization/notification.h>

#include "server/http/errors.h"
#include "tests/http/with_http.h"
#include "tests/support/eventually.h"
#include "tests/support/process.h"

namespace cogd {
namespace {

using std::chrono_literals::operator""ms;

// It echoes each body. A request for /hold is left in `held` for the test to answer, and one
// for /block stops its thread.
class Listening : public ::testing::Test {
 protected:
  Listening() { Listen({}); }

  void Listen(ListenerOptions options) {
    options.address = "127.0.0.1:0";
    if (options.max_connections == 0) options.max_connections = 1000;
    listener = Must(Listener::Start(options, [this](Exchange& exchange) { Handle(exchange); }));
    port = listener->port();
  }

  void Handle(Exchange& exchange) {
    if (exchange.Header("hurry") == "yes") exchange.SetDeadline(Exchange::Clock::now() + 50ms);
    exchange.ReadBody([&](absl::StatusOr<std::string> body) {
      if (absl::IsResourceExhausted(body.status())) ++overloads;
      if (body.ok() && exchange.path() == "/block") {
        is_blocked = true;
        may_go_on.WaitForNotification();
      }
      if (!body.ok()) {
        exchange.Reply(ErrorReply(body.status()));
      } else if (exchange.path() == "/hold") {
        held = &exchange;
      } else {
        exchange.Reply({200, "text/plain", *std::move(body)});
      }
    });
  }

  Exchange& AwaitHeld() {
    if (!Eventually([&] { return held != nullptr; })) throw std::runtime_error("none is held");
    return *held.exchange(nullptr);
  }

  bool HasNoConnections() const {
    return Eventually([&] { return listener->ConnectionCount() == 0; });
  }

  std::atomic<Exchange*> held = nullptr;
  std::atomic<bool> is_blocked = false;
  std::atomic<int> overloads = 0;
  absl::Notification may_go_on;
  std::unique_ptr<Listener> listener;
  int port = 0;
};

constexpr const char* kChunked =
    "POST / HTTP/1.1\r\nHost: localhost\r\nTransfer-Encoding: chunked\r\n\r\n";

TEST_F(Listening, RequestsMayBeSplitOrJoinedAnywhere) {
  const std::string requests = HttpRequest("POST", "/", "one") + HttpRequest("GET", "/") +
                               kChunked + "2\r\ntw\r\n1\r\no\r\n0\r\n\r\n" +
                               HttpRequest("POST", "/", "last", "Connection: close\r\n");
  std::mt19937 random(1);
  for (int round = 0; round < 50; ++round) {
    HttpClient client(port);
    for (size_t sent = 0, size = 0; sent < requests.size(); sent += size) {
      size = 1 + random() % (1 + 10 * round);
      client.Send(requests.substr(sent, size));
    }
    for (const char* body : {"one", "", "two", "last"}) {
      EXPECT_THAT(client.Receive(), ::testing::FieldsAre(200, ::testing::_, body));
    }
    EXPECT_THAT(client.Receive(), Is(0));
  }
}

TEST_F(Listening, ClientThatAsksIsToldToContinue) {
  HttpClient client(port);
  EXPECT_THAT(
      client.Ask(HttpRequest("POST", "/", "", "Content-Length: 2\r\nExpect: 100-continue\r\n")),
      Is(100));
  EXPECT_THAT(client.Ask("ok"), Is(200, "ok"));
}

TEST_F(Listening, MalformedOrEndlessInputIsRefused) {
  const std::string endless(1 << 20, 'a');
  const std::vector<std::tuple<std::string, int, std::string>> cases = {
      {"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n", 400, "gRPC has a port of its own"},
      {HttpRequest("POST", "/", "", "Content-Length: -1\r\n"), 400, "Content-Length"},
      {HttpRequest("POST", "/", "", "Transfer-Encoding: chunked\r\n"), 400, "not HTTP/1.1"},
      {"GET /" + endless, 431, "32 kB"},
      {HttpRequest("GET", "/", "", "Cookie: " + endless + "\r\n"), 431, "32 kB"},
      {kChunked + std::string("xyz\r\n"), 400, "chunk"},
      {kChunked + ("1;" + endless), 400, "chunk"},
      {kChunked + ("0\r\nA: " + endless), 400, "limit"},
      {HttpRequest("GET", "/", "", Repeated("A: b\r\n", 100'000)), 431, "32 kB"},
      {kChunked + Repeated("100000\r\n" + endless + "\r\n", 17), 429, "16 MB"},
      {kChunked + ("ffffffffffff\r\n" + Repeated(endless, 17)), 429, "16 MB"}};
  for (const auto& [request, status, cause] : cases) {
    HttpClient client(port);
    EXPECT_THAT(client.Ask(request), Is(status, cause)) << request.substr(0, 100);
    EXPECT_THAT(client.Receive(), Is(0));
  }
  EXPECT_TRUE(HasNoConnections());
}

TEST_F(Listening, IdleAndSlowClientsAreDropped) {
  Listen({.max_idle_time = 200ms});
  EXPECT_THAT(HttpClient(port).Receive(), Is(0));
  Listen({.max_stall = 200ms});
  EXPECT_THAT(HttpClient(port).Ask(HttpRequest("POST", "/", "", "Content-Length: 9\r\n")),
              Is(504, "too slowly"));
  for (const std::string& start :
       {std::string("GET /"), HttpRequest("POST", "/", "", "Content-Length: 1000000\r\n")}) {
    const HttpClient dripping(port);
    dripping.Send(start);
    EXPECT_TRUE(Eventually([&] { return !dripping.Send("a"); }));
  }
  const HttpClient not_reading(port);
  not_reading.Send(HttpRequest("POST", "/", std::string(16 << 20, 'a')));
  EXPECT_TRUE(HasNoConnections());
}

TEST_F(Listening, BodiesThatNeverEndCannotTakeAllMemory) {
  Listen({.max_stall = std::chrono::minutes(10)});
  const std::string unfinished =
      HttpRequest("POST", "/", std::string(15 << 20, 'a'), "Content-Length: 16000000\r\n");
  std::deque<HttpClient> clients;
  // This is well over the limit, because the last bodies may still be in the kernel's buffers.
  for (int count = 0; count < 36; ++count) clients.emplace_back(port).Send(unfinished);
  EXPECT_THAT(HttpClient(port).Ask(HttpRequest("POST", "/", "small")), Is(200));
  int refusals = 0;
  for (HttpClient& client : clients) {
    const HttpResult result = client.Ask(std::string(16'000'000 - (15 << 20), 'a'));
    EXPECT_THAT(result, ::testing::AnyOf(Is(200), Is(429, "384 MB")));
    refusals += result.status == 429 ? 1 : 0;
  }
  EXPECT_THAT(refusals, ::testing::AllOf(::testing::Gt(0), ::testing::Lt(20)));
}

TEST_F(Listening, UnpackedBodiesCountTowardsTheirMemory) {
  const std::string body = Gzipped(std::string(15 << 20, 'a'));
  std::deque<HttpClient> clients;
  // The first of these stops the thread that takes large bodies, so the others stay in memory.
  for (int count = 0; count < 30; ++count) {
    clients.emplace_back(port).Send(HttpRequest("POST", "/block", body, kInGzip));
  }
  HttpClient small(port);
  EXPECT_THAT(small.Ask(HttpRequest("POST", "/", Gzipped("small"), kInGzip)), Is(200, "small"));
  EXPECT_TRUE(Eventually([&] { return overloads > 0; }));
  may_go_on.Notify();
  for (HttpClient& client : clients) {
    EXPECT_THAT(client.Receive(), ::testing::AnyOf(Is(200), Is(429, "384 MB")));
  }
}

TEST_F(Listening, ConnectionBeyondTheLimitIsRefusedUnlessAnotherIsIdle) {
  Listen({.max_connections = 1});
  HttpClient first(port);
  first.Send(HttpRequest("GET", "/hold"));
  Exchange& exchange = AwaitHeld();
  EXPECT_THAT(HttpClient(port).Ask(HttpRequest("GET", "/")), Is(429, "1 HTTP connections"));
  exchange.Reply({204});
  EXPECT_THAT(first.Receive(), Is(204));
  EXPECT_TRUE(
      Eventually([&] { return HttpClient(port).Ask(HttpRequest("GET", "/")).status == 200; }));
  EXPECT_THAT(first.Receive(), Is(0));
}

TEST_F(Listening, DeadlineIsReportedWhileTheHandlerStillWaits) {
  HttpClient client(port);
  EXPECT_THAT(client.Ask(HttpRequest("GET", "/", "", "Hurry: yes\r\nContent-Length: 1\r\n")),
              Is(504));
  HttpClient other(port);
  other.Send(HttpRequest("GET", "/hold", "", "Hurry: yes\r\n"));
  EXPECT_THAT(other.Receive(), Is(504, "deadline"));
  Exchange& exchange = AwaitHeld();
  EXPECT_TRUE(exchange.is_abandoned());
  exchange.Reply({204});
  EXPECT_THAT(other.Receive(), Is(0));
}

TEST_F(Listening, ChildProcessInheritsNoSocket) {
  const std::vector<std::string> find_sockets = {"find", "/proc/self/fd/", "-lname", "socket:*"};
  HttpClient client(port);
  ASSERT_THAT(client.Ask(HttpRequest("GET", "/")), Is(200));
  const std::string while_listening = OutputOf(find_sockets);
  listener.reset();
  EXPECT_EQ(while_listening, OutputOf(find_sockets));
}

TEST_F(Listening, SlowScanOfALargeBodyHoldsUpNoOtherConnection) {
  std::deque<HttpClient> clients;
  for (unsigned count = 0; count <= std::thread::hardware_concurrency(); ++count) {
    clients.emplace_back(port).Send(HttpRequest("POST", "/block", std::string(300'000, 'a')));
  }
  EXPECT_TRUE(Eventually([&] { return is_blocked.load(); }));
  for (int round = 0; round < 100; ++round) {
    EXPECT_THAT(HttpClient(port).Ask(HttpRequest("GET", "/")), Is(200));
  }
  may_go_on.Notify();
  for (HttpClient& client : clients) EXPECT_THAT(client.Receive(), Is(200));
}

TEST_F(Listening, OldConnectionIsClosedAfterItsReply) {
  Listen({.max_connection_age = absl::ZeroDuration()});
  EXPECT_EQ(HttpClient(port).Ask(HttpRequest("GET", "/")).headers.at("connection"), "close");
}

TEST_F(Listening, ShutdownLetsARequestEndAndThenAbandonsTheRest) {
  HttpClient idle(port);
  HttpClient quick(port);
  HttpClient endless(port);
  quick.Send(HttpRequest("GET", "/hold"));
  Exchange& quick_exchange = AwaitHeld();
  endless.Send(HttpRequest("GET", "/hold"));
  Exchange& endless_exchange = AwaitHeld();
  const std::jthread stopper([&] { listener.reset(); });
  EXPECT_THAT(idle.Receive(), Is(0));
  EXPECT_THROW(HttpClient{port}, std::runtime_error);
  quick_exchange.Reply({204});
  EXPECT_THAT(quick.Receive(), Is(204));
  EXPECT_THAT(endless.Receive(), Is(0));
  EXPECT_TRUE(endless_exchange.is_abandoned());
  endless_exchange.Reply({204});
}

TEST_F(Listening, AddressThatIsTakenOrMalformedIsNamed) {
  for (const std::string& address : {absl::StrCat("127.0.0.1:", port), std::string("8080"),
                                     std::string("127.0.0.1:65536"), std::string("unix:/s")}) {
    EXPECT_THAT(Listener::Start({address}, nullptr).status(),
                FailsWith(absl::StatusCode::kUnavailable, "cannot serve HTTP on " + address));
  }
}

}  // namespace
}  // namespace cogd
