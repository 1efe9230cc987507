find_package(CLI11 CONFIG REQUIRED)
find_package(indicators CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)

add_library(cogd_files
  cells.cc
  csv_reader.cc
  input_files.cc
  output_files.cc
  spread_table.cc
  table_writer.cc)
target_link_libraries(cogd_files PUBLIC cogd_server PRIVATE absl::flat_hash_map nlohmann_json::nlohmann_json)

add_library(cogd_commands
  client.cc
  commands/evaluate.cc
  commands/evaluate_adaptive.cc
  commands/fit.cc
  commands/import.cc
  commands/next.cc
  commands/queries.cc
  commands/serve.cc
  commands/simulate.cc
  commands/train.cc
  offline_training.cc
  progress_bar.cc)
target_link_libraries(cogd_commands PUBLIC cogd_files PRIVATE cogd_rpc indicators::indicators)

add_executable(cogd main.cc)
target_link_libraries(cogd PRIVATE cogd_commands absl::log_globals absl::log_initialize CLI11::CLI11)
set_property(SOURCE main.cc PROPERTY COMPILE_DEFINITIONS COGD_VERSION="${PROJECT_VERSION}")
