#include "server/rpc/server.h"

#include <chrono>
#include <utility>

#include <absl/strings/str_cat.h>
#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/grpcpp.h>

#include "grpc/health/v1/health.pb.h"
#include "server/rpc/call_metrics.h"
#include "server/rpc/handlers.h"

namespace cogd {
namespace {

constexpr int kMaxRequestBytes = 16 << 20;  // A full batch with the longest ids takes half of it.
constexpr int kMaxIdleThreads = 64;
constexpr std::chrono::seconds kDrainTime(5);

}  // namespace

Server::Server(std::string database_url)
    : database_(std::move(database_url)), models_(database_), recent_courses_(database_) {}

absl::StatusOr<std::unique_ptr<Server>> Server::Start(const std::string& address,
                                                      std::string database_url, Metrics& metrics) {
  std::unique_ptr<Server> server(new Server(std::move(database_url)));
  grpc::EnableDefaultHealthCheckService(true);
  grpc::reflection::InitProtoReflectionServerBuilderPlugin();
  // Nothing else refers to these descriptors, so the linker would drop them.
  google::protobuf::LinkMessageReflection<grpc::health::v1::HealthCheckRequest>();

  grpc::ServerBuilder builder;
  builder.AddListeningPort(address, grpc::InsecureServerCredentials(), &server->port_);
  // By default a second server would silently share the port.
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  // With the default of two, a busy server would start and end a thread for most calls.
  builder.SetSyncServerOption(grpc::ServerBuilder::MAX_POLLERS, kMaxIdleThreads);
  builder.SetMaxReceiveMessageSize(kMaxRequestBytes);
  std::vector<std::unique_ptr<grpc::experimental::ServerInterceptorFactoryInterface>> interceptors;
  interceptors.push_back(MakeCallMetrics(metrics));
  builder.experimental().SetInterceptorCreators(std::move(interceptors));
  for (const auto make : {MakeCourseService, MakeResponseService, MakeExerciseService,
                          MakeDiagnosisService, MakeTrainingService}) {
    server->services_.push_back(
        make({&server->database_, &server->models_, &server->recent_courses_, &metrics}));
    builder.RegisterService(server->services_.back().get());
  }
  server->server_ = builder.BuildAndStart();
  if (server->server_ == nullptr) {
    return absl::UnavailableError(
        absl::StrCat("cannot listen on ", address, "; choose a free HOST:PORT with --listen"));
  }
  return server;
}

Server::~Server() {
  if (server_ == nullptr) return;
  server_->GetHealthCheckService()->Shutdown();
  server_->Shutdown(std::chrono::system_clock::now() + kDrainTime);
}

}  // namespace cogd
