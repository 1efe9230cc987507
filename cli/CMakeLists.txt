find_package(CLI11 CONFIG REQUIRED)
find_package(expat CONFIG REQUIRED)
find_package(Iconv REQUIRED)
find_package(indicators CONFIG REQUIRED)
find_package(libzip CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)
find_package(re2 CONFIG REQUIRED)
find_package(utf8proc CONFIG REQUIRED)

# Each library uses only those above it. The first four know nothing of a server.
cogd_library(cogd_output output
  SOURCES cell_guard.cc progress_bar.cc table_writer.cc workbook_writer.cc
  USES cogd_validation)
target_link_libraries(cogd_output
  PRIVATE indicators::indicators libzip::zip nlohmann_json::nlohmann_json)

cogd_library(cogd_tables tables
  SOURCES columns.cc disk_file.cc header_search.cc missing_values.cc number_format.cc sheet_rows.cc
          table_file.cc table_reader.cc text_rows.cc workbook.cc xml_part.cc
  USES cogd_output re2::re2)
target_link_libraries(cogd_tables PRIVATE expat::expat Iconv::Iconv libzip::zip utf8proc::utf8proc)

cogd_library(cogd_files files
  SOURCES account.cc cells.cc checked_responses.cc concept_lists.cc
          concept_names.cc course_input.cc fault_kinds.cc fault_list.cc fold_files.cc group_file.cc
          input_files.cc prerequisite_file.cc preview.cc
          label_file.cc label_list.cc output_files.cc parameter_columns.cc platforms.cc q_matrix.cc
          record_files.cc response_data.cc response_file.cc scores.cc sheet_columns.cc
          sheet_survey.cc sorted_spool.cc suspect_ids.cc time_parser.cc total_columns.cc
          unused_columns.cc
          ungraded_zeros.cc
  USES cogd_evaluation cogd_tables absl::flat_hash_map absl::flat_hash_set)
target_link_libraries(cogd_files PRIVATE utf8proc::utf8proc)
target_include_directories(cogd_files SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})

cogd_library(cogd_report report
  SOURCES bank_sample.cc cohort.cc page.cc
  USES cogd_proto cogd_student cogd_validation)
embed(cogd_report ReportScript console_bundle ${PROJECT_BINARY_DIR}/console/report.js)
embed(cogd_report ReportStyle console_bundle ${PROJECT_BINARY_DIR}/console/console.css)

cogd_library(cogd_client client
  SOURCES client.cc importer.cc send_records.cc send_responses.cc stored_answers.cc
  USES cogd_files cogd_messages)

cogd_library(cogd_commands commands
  SOURCES answer_flags.cc check.cc compare_models.cc courses.cc database.cc encoder.cc evaluate.cc
          evaluate_adaptive.cc evaluate_forward.cc evaluate_live.cc exam_files.cc exam_tables.cc
          exams.cc
          feed.cc fit.cc groups.cc history.cc import.cc labels.cc next.cc
          offline_training.cc open_database.cc past_imports.cc prerequisites.cc queries.cc report.cc
          responses.cc results.cc serve.cc simulate.cc spread_table.cc stop_signals.cc
          students.cc tokens.cc
          platforms.cc training.cc warehouse.cc
  USES cogd_client cogd_http cogd_queries cogd_report cogd_worker)

cogd_library(cogd_flags flags
  SOURCES command_line.cc diagnosis_flags.cc file_flags.cc management_flags.cc offline_flags.cc
          platform_flags.cc service_flags.cc
  USES cogd_commands CLI11::CLI11)
target_compile_definitions(cogd_flags PRIVATE COGD_VERSION="${PROJECT_VERSION}")
# CLI11 takes long to optimise fully. With -O0, the whole program would use these files' slow copies
# of inline functions such as std::string's, because the linker meets them first.
target_compile_options(cogd_flags PRIVATE -O1)

add_executable(cogd flags/main.cc)
target_link_libraries(cogd PRIVATE cogd_flags absl::log_initialize)
target_compile_options(cogd PRIVATE -O1)
