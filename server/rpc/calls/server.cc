#include "server/rpc/calls/server.h"

#include <algorithm>
#include <chrono>
#include <map>
#include <thread>
#include <utility>

#include <absl/strings/str_cat.h>
#include <arpa/inet.h>
#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/grpcpp.h>

#include "grpc/health/v1/health.pb.h"
#include "server/rpc/calls/call_metrics.h"
#include "server/rpc/calls/service.h"
#include "server/rpc/services/handlers.h"

namespace cogd {
namespace {

// The memory of requests in flight. docs/operations.md adds it up.
constexpr int kCallReadSlots = 4;
constexpr int kStreamReadSlots = 2;
constexpr int kLargeRequestMegabytes = 64;
constexpr int kUploadThreads = 2;
constexpr int kMaxReflectionThreads = 64;

std::shared_ptr<grpc::ServerCredentials> CredentialsFor(const TlsOptions& tls) {
  if (tls.certificate.empty()) return grpc::InsecureServerCredentials();
  grpc::SslServerCredentialsOptions options(
      tls.client_authority.empty() ? GRPC_SSL_DONT_REQUEST_CLIENT_CERTIFICATE
                                   : GRPC_SSL_REQUEST_AND_REQUIRE_CLIENT_CERTIFICATE_AND_VERIFY);
  options.pem_root_certs = tls.client_authority;
  options.pem_key_cert_pairs.push_back({tls.key, tls.certificate});
  return grpc::SslServerCredentials(options);
}

int CoreCount() { return static_cast<int>(std::thread::hardware_concurrency()); }

// Enough to keep every connection and every core busy.
int PoolSize(const ServerOptions& options) {
  return std::max(options.max_connections, 2 * CoreCount());
}

void LimitMemory(const ServerOptions& options, grpc::ServerBuilder& builder) {
  builder.SetMaxReceiveMessageSize(kMaxRequestBytes);
  // Probing would widen the window to megabytes, which any call could fill before it is read.
  builder.AddChannelArgument(GRPC_ARG_HTTP2_BDP_PROBE, 0);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_STREAM_LOOKAHEAD_BYTES, kUnreadBytesPerCall);
  // A client that calls faster than it can be refused must keep the backlog itself.
  builder.AddChannelArgument(GRPC_ARG_MAX_CONCURRENT_STREAMS, MaxOpenCalls(options));
  // The quota is the last resort, because gRPC keeps it by cancelling calls of any course.
  builder.SetResourceQuota(
      grpc::ResourceQuota().Resize(kMaxTransportBytes).SetMaxThreads(kMaxReflectionThreads));
}

void ManageConnections(const ServerOptions& options, grpc::ServerBuilder& builder) {
  // By default a second server would silently share the port.
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  // Without keepalives, a client that has vanished would count as an open stream for two hours.
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, 60'000);
  // By default gRPC drops a client that pings more often than every five minutes.
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS, 500);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_PERMIT_WITHOUT_CALLS, 1);
  // gRPC takes INT_MAX to mean no limit.
  builder.AddChannelArgument(GRPC_ARG_MAX_CONNECTION_AGE_MS,
                             static_cast<int>(std::min<int64_t>(
                                 absl::ToInt64Milliseconds(options.max_connection_age), INT_MAX)));
}

std::unique_ptr<Backend> MakeBackend(const ServerOptions& options, const std::string& database_url,
                                     Metrics& metrics) {
  const storage::Database database(database_url, options.max_connections);
  // NOLINTNEXTLINE(modernize-make-unique): the members cannot be moved.
  return std::unique_ptr<Backend>(new Backend{
      .database = database,
      .call_reads = ReadGate(kCallReadSlots, MaxOpenCalls(options)),
      .stream_reads = ReadGate(kStreamReadSlots, MaxOpenCalls(options)),
      .calls = Shares(options.max_calls, "calls"),
      .streams = Shares(options.max_calls, "streams"),
      .large_requests = Shares(kLargeRequestMegabytes, "MB of large requests"),
      .models = ModelCache(options.model_cache_bytes),
      .live = LiveCourses(database, options.live_cache_bytes, options.student_cache_bytes),
      .metrics = &metrics,
      .logs_every_call = options.logs_every_call,
      .pool = ThreadPool(PoolSize(options), CoreCount()),
      .upload_pool = ThreadPool(kUploadThreads, kUploadThreads)});
}

}  // namespace

bool IsLoopback(const std::string& address) {
  const std::string host = address.substr(0, address.rfind(':'));
  in_addr number{};
  return address.starts_with("unix:") || host == "localhost" || host == "[::1]" ||
         (inet_pton(AF_INET, host.c_str(), &number) == 1 && host.starts_with("127."));
}

absl::Status CheckExposure(const ServerOptions& options) {
  const bool is_guarded = !options.tls.certificate.empty() && options.requires_tokens;
  if (is_guarded || options.allows_insecure || IsLoopback(options.address)) return absl::OkStatus();
  return absl::FailedPreconditionError(
      absl::StrCat(options.address,
                   " is not loopback, so it needs --tls-cert, --tls-key and --require-tokens; "
                   "if something else guards it, say so with --allow-insecure"));
}

Server::Server(const ServerOptions& options, const std::string& database_url, Metrics& metrics)
    : maintenance_(database_url, /*max_connections=*/2),
      metrics_courses_(options.metrics_courses),
      backend_(MakeBackend(options, database_url, metrics)) {
  backend_->follower = std::make_unique<Follower>(database_url, backend_->models, backend_->live);
}

absl::StatusOr<std::unique_ptr<Server>> Server::Start(const ServerOptions& options,
                                                      const std::string& database_url,
                                                      Metrics& metrics) {
  ABSL_RETURN_IF_ERROR(CheckExposure(options));
  std::unique_ptr<Server> server(new Server(options, database_url, metrics));
  if (options.requires_tokens) {
    ABSL_ASSIGN_OR_RETURN(server->backend_->tokens, LiveTokens::Start(server->maintenance_));
  }
  grpc::EnableDefaultHealthCheckService(true);
  grpc::reflection::InitProtoReflectionServerBuilderPlugin();
  // Nothing else refers to these descriptors, so the linker would drop them.
  google::protobuf::LinkMessageReflection<grpc::health::v1::HealthCheckRequest>();

  grpc::ServerBuilder builder;
  builder.AddListeningPort(options.address, CredentialsFor(options.tls), &server->port_);
  ManageConnections(options, builder);
  LimitMemory(options, builder);
  std::vector<std::unique_ptr<grpc::experimental::ServerInterceptorFactoryInterface>> interceptors;
  interceptors.push_back(MakeMetricsInterceptors(metrics));
  builder.experimental().SetInterceptorCreators(std::move(interceptors));
  const std::map<std::string, std::vector<Method>> services = {
      {"cogd.v1.CourseService", CourseMethods()},
      {"cogd.v1.ResponseService", ResponseMethods()},
      {"cogd.v1.ImportService", ImportMethods()},
      {"cogd.v1.ExerciseService", ExerciseMethods()},
      {"cogd.v1.DiagnosisService", DiagnosisMethods()},
      {"cogd.v1.ExamService", ExamMethods()},
      {"cogd.v1.FeedService", FeedMethods()},
      {"cogd.v1.GroupService", GroupMethods()},
      {"cogd.v1.PlatformService", PlatformMethods()},
      {"cogd.v1.StudentService", StudentMethods()},
      {"cogd.v1.TokenService", TokenMethods()},
      {"cogd.v1.TrainingService", TrainingMethods()}};
  for (const auto& [name, methods] : services) {
    server->services_.push_back(MakeService(*server->backend_, name, methods, server->routes_));
    builder.RegisterService(server->services_.back().get());
  }
  server->backend_->connect_to_self = [own = server.get()] {
    grpc::ChannelArguments arguments;
    arguments.SetMaxReceiveMessageSize(-1);
    return own->server_->InProcessChannel(arguments);
  };
  server->server_ = builder.BuildAndStart();
  if (server->server_ == nullptr) {
    return absl::UnavailableError(absl::StrCat(
        "cannot listen on ", options.address, "; choose a free HOST:PORT with --listen",
        options.tls.certificate.empty() ? "" : ", and check that --tls-key belongs to --tls-cert"));
  }
  for (const auto& [name, methods] : services) {
    server->server_->GetHealthCheckService()->SetServingStatus(name, true);
  }
  return server;
}

void Server::Report(Gauges& gauges) const {
  const storage::PoolUse pool = backend_->database.MeasureUse();
  gauges.Add("cogd_pool_busy_connections", "Connections to Postgres that calls are using.",
             pool.busy);
  gauges.Add("cogd_pool_limit_connections", "The most that they may use.", pool.limit);
  gauges.Add("cogd_pool_waiting_calls", "Calls that wait for a connection.", pool.waiting);
  const std::string admitted = "Calls or streams that are working or waiting their turn.";
  gauges.Add("cogd_admitted", admitted, backend_->calls.taken(), {{"kind", "calls"}});
  gauges.Add("cogd_admitted", admitted, backend_->streams.taken(), {{"kind", "streams"}});
  gauges.Add("cogd_admitted_limit", "The most of either kind.", backend_->calls.limit());
  backend_->models.Report(gauges);
  backend_->live.Report(gauges);
  ReadInstallation(maintenance_, metrics_courses_, gauges);
}

const Route* Server::FindRoute(std::string_view path) const {
  const auto found = routes_.find(path);
  return found == routes_.end() ? nullptr : found->second.get();
}

Server::~Server() { Shutdown(); }

void Server::Shutdown() {
  if (server_ == nullptr) return;
  backend_->is_stopping = true;
  server_->GetHealthCheckService()->Shutdown();
  server_->Shutdown(std::chrono::system_clock::now() + kDrainTime);
}

}  // namespace cogd
