find_package(jwt-cpp CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(prometheus-cpp CONFIG REQUIRED)
find_package(re2 CONFIG REQUIRED)
find_package(ZLIB REQUIRED)
find_path(BOOST_INCLUDE_DIR boost/beast.hpp REQUIRED)

# Each library uses only those above it.
cogd_library(cogd_monitoring monitoring
  SOURCES endpoint.cc gauges.cc log.cc metrics.cc
  USES cogd_launcher cogd_storage absl::log_globals prometheus-cpp::pull)
target_link_libraries(cogd_monitoring PRIVATE nlohmann_json::nlohmann_json)

cogd_library(cogd_lti lti
  SOURCES admission.cc launch.cc platform.cc roster.cc signing.cc users.cc
  USES cogd_proto cogd_storage cogd_web nlohmann_json::nlohmann_json)
target_link_libraries(cogd_lti PRIVATE jwt-cpp::jwt-cpp OpenSSL::Crypto re2::re2)

cogd_library(cogd_cache cache
  SOURCES course_queries.cc course_view.cc exercise_index.cc
          kept_student.cc live_courses.cc live_reader.cc
          live_tokens.cc model_cache.cc recent_courses.cc student_cache.cc
  USES cogd_checks cogd_labelling cogd_live cogd_lti cogd_monitoring absl::flat_hash_map)

cogd_library(cogd_feed feed
  SOURCES follower.cc mastery_changes.cc served_students.cc
  USES cogd_cache)

cogd_library(cogd_worker worker
  SOURCES diagnosis_stream.cc encoding.cc heartbeat.cc job.cc kept_readings.cc worker.cc
  USES cogd_encoder cogd_feed cogd_gate cogd_queries)

cogd_library(cogd_rpc rpc
  SOURCES admission/access.cc admission/read_gate.cc admission/request_counts.cc
          admission/request_scan.cc admission/scope.cc admission/shares.cc
          admission/thread_pool.cc calls/call.cc
          calls/call_flow.cc calls/call_metrics.cc calls/call_reactor.cc calls/codec.cc
          calls/server.cc calls/service.cc calls/status.cc
          services/course_service.cc services/diagnosis_service.cc services/exam_service.cc
          services/exercise_service.cc services/feed_service.cc
          services/group_service.cc services/import_service.cc services/page.cc
          services/query_input.cc services/response_service.cc services/training_service.cc
          services/platform_service.cc services/statements.cc services/token_service.cc
          services/exercise_search.cc services/student_service.cc services/uploads.cc
  USES cogd_client cogd_feed cogd_gate cogd_queries cogd_xapi)
target_link_libraries(cogd_rpc PRIVATE gRPC::grpc++_reflection)

cogd_library(cogd_http http
  SOURCES connect_call.cc errors.cc http_server.cc inflater.cc json_codec.cc json_values.cc
          json_writer.cc listener.cc openapi.cc origins.cc http_call.cc lti_pages.cc xapi_call.cc
  USES cogd_rpc)
target_link_libraries(cogd_http PRIVATE nlohmann_json::nlohmann_json OpenSSL::SSL re2::re2
                                        ZLIB::ZLIB)
target_include_directories(cogd_http SYSTEM PRIVATE ${BOOST_INCLUDE_DIR})
target_compile_definitions(cogd_http PRIVATE COGD_VERSION="${PROJECT_VERSION}")
set_source_files_properties(http/listener.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

embed(cogd_http ConsolePage console_bundle ${PROJECT_BINARY_DIR}/console/index.html)
embed(cogd_http ConsoleScript console_bundle ${PROJECT_BINARY_DIR}/console/console.js)
embed(cogd_http ConsoleStyle console_bundle ${PROJECT_BINARY_DIR}/console/console.css)
embed(cogd_http CommentedDescriptors commented_descriptors ${PROJECT_BINARY_DIR}/proto/commented.binpb)
