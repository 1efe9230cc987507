find_package(CLI11 CONFIG REQUIRED)
find_package(indicators CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)

add_library(cogd_files
  files/cell_guard.cc
  files/cells.cc
  files/csv_reader.cc
  files/input_files.cc
  files/label_file.cc
  files/made_event_ids.cc
  files/output_files.cc
  files/response_file.cc
  files/time_parser.cc
  report/charts.cc
  report/class_summary.cc
  report/report.cc
  spread_table.cc
  table_writer.cc)
target_link_libraries(cogd_files PUBLIC cogd_server absl::flat_hash_map PRIVATE nlohmann_json::nlohmann_json)
target_include_directories(cogd_files SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
target_precompile_headers(cogd_files PRIVATE <format> <Eigen/Core> <absl/status/status_macros.h>)

add_library(cogd_commands
  client.cc
  commands/courses.cc
  commands/database.cc
  commands/evaluate.cc
  commands/evaluate_adaptive.cc
  commands/fit.cc
  commands/import.cc
  commands/labels.cc
  commands/next.cc
  commands/queries.cc
  commands/report.cc
  commands/responses.cc
  commands/serve.cc
  commands/simulate.cc
  commands/tokens.cc
  commands/training.cc
  offline_training.cc
  open_database.cc
  progress_bar.cc
  send_responses.cc)
target_link_libraries(cogd_commands PUBLIC cogd_files PRIVATE cogd_rpc indicators::indicators)
target_precompile_headers(cogd_commands PRIVATE <grpcpp/grpcpp.h> <google/protobuf/message.h>
                                                <Eigen/Core> <absl/status/status_macros.h>)

add_executable(cogd
  flags/command_line.cc
  flags/diagnosis_flags.cc
  flags/management_flags.cc
  flags/offline_flags.cc
  flags/service_flags.cc
  main.cc)
target_link_libraries(cogd PRIVATE cogd_commands absl::log_initialize CLI11::CLI11)
target_compile_definitions(cogd PRIVATE COGD_VERSION="${PROJECT_VERSION}")
# It only reads flags, and CLI11 takes long to optimise.
target_compile_options(cogd PRIVATE -O0)
