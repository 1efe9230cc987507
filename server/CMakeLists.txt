find_package(nlohmann_json CONFIG REQUIRED)
find_package(prometheus-cpp CONFIG REQUIRED)

# Each library uses only those above it.
cogd_library(cogd_monitoring monitoring
  SOURCES endpoint.cc gauges.cc log.cc metrics.cc
  USES cogd_launcher cogd_storage absl::log_globals prometheus-cpp::pull)
target_link_libraries(cogd_monitoring PRIVATE nlohmann_json::nlohmann_json)

cogd_library(cogd_cache cache
  SOURCES course_view.cc live_tokens.cc model_cache.cc recent_courses.cc
  USES cogd_monitoring cogd_selection absl::flat_hash_map)

cogd_library(cogd_worker worker
  SOURCES diagnoses.cc heartbeat.cc job.cc worker.cc
  USES cogd_gate cogd_monitoring)

cogd_library(cogd_rpc rpc
  SOURCES access.cc call.cc call_metrics.cc call_reactor.cc check_messages.cc course_service.cc
          diagnosis_service.cc evidence.cc exercise_messages.cc exercise_service.cc
          explanation_messages.cc group_service.cc group_summary_messages.cc
          history_messages.cc import_service.cc page.cc prediction_messages.cc
          prerequisite_messages.cc
          proficiency_messages.cc read_gate.cc record_messages.cc request_scan.cc
          response_messages.cc response_service.cc selection_messages.cc server.cc service.cc
          shares.cc status.cc thread_pool.cc training_service.cc
  USES cogd_cache cogd_checks cogd_labelling cogd_proto)
target_link_libraries(cogd_rpc PRIVATE gRPC::grpc++_reflection)
target_precompile_headers(cogd_rpc PRIVATE <grpcpp/grpcpp.h> <google/protobuf/message.h> <Eigen/Core>
                                           <absl/status/status_macros.h>)
