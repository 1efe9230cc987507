find_package(CLI11 CONFIG REQUIRED)
find_package(indicators CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)

# Each library uses only those above it. The first three know nothing of a server.
cogd_library(cogd_output output
  SOURCES cell_guard.cc progress_bar.cc spread_table.cc table_writer.cc
  USES cogd_evaluation cogd_validation)
target_link_libraries(cogd_output PRIVATE indicators::indicators nlohmann_json::nlohmann_json)

cogd_library(cogd_files files
  SOURCES cells.cc concept_names.cc csv_reader.cc fault_list.cc fold_files.cc input_files.cc
          label_file.cc made_event_ids.cc output_files.cc record_files.cc response_file.cc
          time_parser.cc
  USES cogd_output absl::flat_hash_map)
target_include_directories(cogd_files SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
set_target_properties(cogd_files PROPERTIES UNITY_BUILD_BATCH_SIZE 0)

cogd_library(cogd_report report
  SOURCES charts.cc class_summary.cc report.cc
  USES cogd_labelling cogd_student cogd_validation)

cogd_library(cogd_client client
  SOURCES client.cc send_records.cc send_responses.cc
  USES cogd_files cogd_rpc)

cogd_library(cogd_commands commands
  SOURCES check.cc contest.cc courses.cc database.cc evaluate.cc evaluate_adaptive.cc evaluate_forward.cc
          fit.cc history.cc import.cc labels.cc next.cc offline_training.cc open_database.cc
          queries.cc report.cc responses.cc serve.cc simulate.cc stop_signals.cc tokens.cc
          training.cc
  USES cogd_client cogd_report cogd_worker)
target_precompile_headers(cogd_commands PRIVATE <grpcpp/grpcpp.h> <google/protobuf/message.h>
                                                <Eigen/Core> <absl/status/status_macros.h>)

cogd_library(cogd_flags flags
  SOURCES command_line.cc diagnosis_flags.cc management_flags.cc offline_flags.cc service_flags.cc
  USES cogd_commands CLI11::CLI11)
target_compile_definitions(cogd_flags PRIVATE COGD_VERSION="${PROJECT_VERSION}")
# It only reads flags, and CLI11 takes long to optimise.
target_compile_options(cogd_flags PRIVATE -O0)

add_executable(cogd flags/main.cc)
target_link_libraries(cogd PRIVATE cogd_flags absl::log_initialize)
target_compile_options(cogd PRIVATE -O0)
