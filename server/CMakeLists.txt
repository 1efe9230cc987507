find_package(nlohmann_json CONFIG REQUIRED)
find_package(prometheus-cpp CONFIG REQUIRED)
find_package(utf8_range CONFIG REQUIRED)

add_library(cogd_server
  admission.cc
  course_view.cc
  errors.cc
  live_tokens.cc
  model_cache.cc
  monitoring/endpoint.cc
  monitoring/gauges.cc
  monitoring/log.cc
  monitoring/metrics.cc
  recent_courses.cc
  training/heartbeat.cc
  training/job.cc
  training/trainer.cc
  training/worker.cc
  validation.cc)
target_link_libraries(cogd_server
  PUBLIC cogd_storage absl::flat_hash_map absl::log_globals prometheus-cpp::pull
         utf8_range::utf8_validity
  PRIVATE nlohmann_json::nlohmann_json)

add_library(cogd_rpc
  rpc/access.cc
  rpc/call.cc
  rpc/call_metrics.cc
  rpc/course_service.cc
  rpc/diagnosis_service.cc
  rpc/evidence.cc
  rpc/exercise_messages.cc
  rpc/exercise_service.cc
  rpc/page.cc
  rpc/response_messages.cc
  rpc/response_service.cc
  rpc/selection_messages.cc
  rpc/server.cc
  rpc/status.cc
  rpc/training_service.cc)
target_link_libraries(cogd_rpc PUBLIC cogd_server cogd_proto PRIVATE gRPC::grpc++_reflection)
target_precompile_headers(cogd_rpc PRIVATE <grpcpp/grpcpp.h> <google/protobuf/message.h> <Eigen/Core>
                                           <absl/status/status_macros.h>)
