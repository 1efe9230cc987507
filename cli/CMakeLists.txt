find_package(CLI11 CONFIG REQUIRED)
find_package(indicators CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)

add_library(cogd_files
  cell_guard.cc
  cells.cc
  csv_reader.cc
  input_files.cc
  label_file.cc
  made_event_ids.cc
  output_files.cc
  report/charts.cc
  report/class_summary.cc
  report/report.cc
  response_file.cc
  spread_table.cc
  table_writer.cc
  time_parser.cc)
target_link_libraries(cogd_files PUBLIC cogd_server absl::flat_hash_map PRIVATE nlohmann_json::nlohmann_json)
target_include_directories(cogd_files SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
target_precompile_headers(cogd_files PRIVATE <format> <Eigen/Core> <absl/status/status_macros.h>)

add_library(cogd_commands
  client.cc
  commands/evaluate.cc
  commands/evaluate_adaptive.cc
  commands/fit.cc
  commands/import.cc
  commands/labels.cc
  commands/next.cc
  commands/queries.cc
  commands/report.cc
  commands/serve.cc
  commands/simulate.cc
  commands/train.cc
  offline_training.cc
  progress_bar.cc
  send_responses.cc)
target_link_libraries(cogd_commands PUBLIC cogd_files PRIVATE cogd_rpc indicators::indicators)
target_precompile_headers(cogd_commands PRIVATE <grpcpp/grpcpp.h> <google/protobuf/message.h>
                                                <Eigen/Core> <absl/status/status_macros.h>)

add_executable(cogd main.cc)
target_link_libraries(cogd PRIVATE cogd_commands absl::log_globals absl::log_initialize CLI11::CLI11)
set_property(SOURCE main.cc PROPERTY COMPILE_DEFINITIONS COGD_VERSION="${PROJECT_VERSION}")
