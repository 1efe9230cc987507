# Reading the libraries' headers takes seconds for each target, so targets with the same flags share
# them in precompiled form. A target that is not named here simply reads its headers itself.

# share_headers(NAME HEADERS ... USES ... [OPTIONS ...] TARGETS ...)
function(share_headers name)
  cmake_parse_arguments(ARG "" "" "HEADERS;USES;OPTIONS;TARGETS" ${ARGN})
  set(source ${PROJECT_BINARY_DIR}/empty.cc)
  file(CONFIGURE OUTPUT ${source} CONTENT "")
  add_library(${name} OBJECT EXCLUDE_FROM_ALL ${source})
  target_link_libraries(${name} PRIVATE Eigen3::Eigen ${ARG_USES})
  target_compile_definitions(${name} PRIVATE EIGEN_DONT_PARALLELIZE)
  target_compile_options(${name} PRIVATE ${ARG_OPTIONS})
  target_precompile_headers(${name}
    PRIVATE <algorithm> <map> <random> <ranges> <Eigen/Core> ${ARG_HEADERS})
  foreach(target IN LISTS ARG_TARGETS)
    target_precompile_headers(${target} REUSE_FROM ${name})
  endforeach()
endfunction()

set(abseil <filesystem> <absl/status/status_macros.h> <absl/status/statusor.h>
           <absl/strings/str_cat.h> <absl/time/time.h>)
set(grpc ${abseil} <grpcpp/grpcpp.h> <google/protobuf/message.h>)
find_package(OpenMP REQUIRED)

share_headers(model_headers
  TARGETS cogd_checks cogd_format cogd_gate cogd_labelling cogd_live cogd_network_loader
          cogd_selection cogd_student cogd_text cogd-train)

share_headers(openmp_headers
  USES OpenMP::OpenMP_CXX
  TARGETS cogd_evaluation cogd_fit cogd_label_sources cogd_training)

share_headers(abseil_headers
  HEADERS ${abseil}
  USES absl::statusor
  TARGETS cogd_cache cogd_encoder cogd_feed cogd_files cogd_launcher cogd_monitoring cogd_output
          cogd_storage cogd_tables cogd_validation)

share_headers(grpc_headers
  HEADERS ${grpc}
  USES gRPC::grpc++ protobuf::libprotobuf
  TARGETS cogd_client cogd_commands cogd_http cogd_messages cogd_queries cogd_report cogd_rpc
          cogd_worker)

if(BUILD_TESTING)
  target_precompile_headers(service_benchmarks REUSE_FROM grpc_headers)

  share_headers(test_headers
    HEADERS <filesystem> <gmock/gmock.h>
    USES GTest::gmock
    OPTIONS -O0
    TARGETS model_test selection_test storage_test test_support text_test training_benchmark
            training_test)

  share_headers(grpc_test_headers
    HEADERS ${grpc} <gmock/gmock.h>
    USES gRPC::grpc++ protobuf::libprotobuf GTest::gmock
    OPTIONS -O0
    TARGETS cli_test end_to_end_test fault_test http_test large_course server_test)
endif()
