include(GoogleTest)

# Optimising the tests' own code would take longer than it saves.
add_compile_options(-O0)
add_compile_definitions(COGD_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
include_directories(${PROJECT_SOURCE_DIR})

# cogd_test(NAME [ONE_PROCESS] SOURCES ... LIBRARIES ...)
# With ONE_PROCESS all cases are one test to CTest, so that they can share a Postgres.
function(cogd_test name)
  cmake_parse_arguments(ARG "ONE_PROCESS" "" "SOURCES;LIBRARIES" ${ARGN})
  add_executable(${name} ${ARG_SOURCES})
  target_link_libraries(${name} PRIVATE ${ARG_LIBRARIES} GTest::gmock GTest::gtest_main)
  # Tests run side by side, where threads that spin while they wait would starve each other.
  set(properties TIMEOUT 900 ENVIRONMENT OMP_WAIT_POLICY=passive)
  if(ARG_ONE_PROCESS)
    add_test(NAME ${name} COMMAND ${name})
    # These are long, so they start first and have more time.
    set_tests_properties(${name} PROPERTIES ${properties} COST 100 TIMEOUT 1200)
  else()
    gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 PROPERTIES ${properties})
  endif()
endfunction()

cogd_test(model_test
  SOURCES
    model/concept_tree_test.cc
    model/data_set_test.cc
    model/diagnosis_test.cc
    model/evaluation_test.cc
    model/explanation_test.cc
    model/filter_test.cc
    model/forward_evaluation_test.cc
    model/group_summary_test.cc
    model/history_test.cc
    model/labelling_test.cc
    model/likelihood_test.cc
    model/live_course_test.cc
    model/mastery_test.cc
    model/merge_attempts_test.cc
    model/model_bytes_test.cc
    model/posterior_test.cc
    model/prerequisites_test.cc
    model/random_model.cc
    model/recipe_test.cc
    model/relabel_test.cc
    model/trainer_input_test.cc
    model/tree_solver_test.cc
  LIBRARIES cogd_evaluation cogd_format cogd_labelling)
target_include_directories(model_test SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})

cogd_test(text_test
  SOURCES model/text_test.cc
  LIBRARIES cogd_text)

cogd_test(selection_test
  SOURCES
    model/random_model.cc
    model/selection/cancellation_test.cc
    model/selection/constraints_test.cc
    model/selection/hard_cases_test.cc
    model/selection/information_gain_test.cc
    model/selection/learning_test.cc
    model/selection/new_exercises_test.cc
    model/selection/review_test.cc
    model/selection/selection_test.cc
    model/selection/stored_student_test.cc
  LIBRARIES cogd_evaluation)

add_library(random_encoder model/random_encoder.cc)
target_include_directories(random_encoder SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})

cogd_test(training_test
  SOURCES
    model/bank_test.cc
    model/calibration_test.cc
    model/comparison_test.cc
    model/content_test.cc
    model/corrector_test.cc
    model/curriculum.cc
    model/curriculum_test.cc
    model/dcd_test.cc
    model/dynamics_test.cc
    model/encoder_test.cc
    model/exercise_checks_test.cc
    model/gate_test.cc
    model/gradients_test.cc
    model/label_inference_test.cc
    model/pipeline_test.cc
    model/random_model.cc
    model/tensor_test.cc
    model/thin_data_test.cc
    model/tracing_test.cc
    model/warm_start_test.cc
  LIBRARIES cogd_checks cogd_format cogd_gate cogd_networks cogd_training random_encoder torch)
add_dependencies(training_test cogd-networks)

add_executable(stage_benchmark benchmarks/stage_benchmark.cc)
target_link_libraries(stage_benchmark PRIVATE cogd_evaluation cogd_training random_encoder)
add_dependencies(stage_benchmark cogd-networks)

add_executable(curriculum_benchmark benchmarks/curriculum_benchmark.cc model/curriculum.cc)
target_link_libraries(curriculum_benchmark PRIVATE cogd_selection cogd_training)
add_dependencies(curriculum_benchmark cogd-networks)

# Without libFuzzer's main, it is only kept compiling.
add_library(model_bytes_fuzz_target OBJECT fuzz/model_bytes.cc)
target_link_libraries(model_bytes_fuzz_target PUBLIC cogd_format cogd_selection)
target_include_directories(model_bytes_fuzz_target SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
if(CMAKE_CXX_FLAGS MATCHES fuzzer-no-link)
  add_executable(model_bytes_fuzzer $<TARGET_OBJECTS:model_bytes_fuzz_target>)
  target_link_libraries(model_bytes_fuzzer PRIVATE cogd_format cogd_selection -fsanitize=fuzzer)

  # This build has no cli/, so the readers are compiled here.
  foreach(package absl expat libzip re2 utf8_range)
    find_package(${package} CONFIG REQUIRED)
  endforeach()
  find_package(Iconv REQUIRED)
  file(GLOB readers ../cli/tables/*.cc)
  add_executable(tables_fuzzer fuzz/tables.cc ${readers} ../cli/output/cell_guard.cc
                               ../validation/errors.cc)
  target_compile_options(tables_fuzzer PRIVATE -O1)
  target_link_libraries(tables_fuzzer
    PRIVATE absl::status_macros absl::statusor absl::time expat::expat Iconv::Iconv libzip::zip
            re2::re2 utf8_range::utf8_validity -fsanitize=fuzzer)
endif()

if(COGD_MODEL_ONLY)
  return()
endif()

find_package(libpqxx CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)
find_program(COGD_GRPCURL grpcurl REQUIRED)

add_library(test_support support/citus.cc support/held_lock.cc support/http_client.cc support/pgbouncer.cc
                         support/process.cc support/test_database.cc)
target_link_libraries(test_support PUBLIC cogd_storage GTest::gmock PRIVATE libpqxx::pqxx)
target_compile_definitions(test_support PUBLIC COGD_GRPCURL="${COGD_GRPCURL}")

cogd_test(storage_test ONE_PROCESS
  SOURCES
    storage/corrections_test.cc
    storage/database_test.cc
    storage/deletion_test.cc
    storage/jobs_test.cc
    storage/keys_test.cc
    storage/lock_order_test.cc
    storage/managed_test.cc
    storage/plans_test.cc
    storage/repeats_test.cc
    storage/responses_test.cc
    storage/training_data_test.cc
    storage/undo_test.cc
  LIBRARIES test_support)

add_library(large_course server/large_course.cc)
target_link_libraries(large_course PUBLIC test_support cogd_format cogd_proto)

cogd_test(server_test ONE_PROCESS
  SOURCES
    model/random_model.cc
    server/access_test.cc
    server/adaptive_test.cc
    server/changes_test.cc
    server/conventions_test.cc
    server/corrections_test.cc
    server/exams_test.cc
    server/feed_test.cc
    server/identity_test.cc
    server/inheritance_test.cc
    server/isolation_test.cc
    server/labelling_test.cc
    server/learning_test.cc
    server/live_test.cc
    server/lost_writes_test.cc
    server/models_test.cc
    server/overload_test.cc
    server/reading_test.cc
    server/records_test.cc
    server/safe_defaults_test.cc
    server/scope_test.cc
    server/sharing_test.cc
    server/student_cache_test.cc
    server/students_test.cc
    server/teaching_test.cc
    server/uploads_test.cc
    server/worker_test.cc
    server/writing_test.cc
  LIBRARIES large_course cogd_rpc cogd_worker)

cogd_test(http_test ONE_PROCESS
  SOURCES http/connect_test.cc http/listener_test.cc http/parity_test.cc http/xapi_test.cc
          model/random_model.cc
  LIBRARIES test_support cogd_http nlohmann_json::nlohmann_json)

cogd_test(cli_test
  SOURCES
    cli/exports_test.cc
    cli/files_test.cc
    cli/layouts_test.cc
    cli/platforms_test.cc
    cli/record_files_test.cc
    cli/report_test.cc
    cli/workbook_test.cc
    cli/tables_test.cc
  LIBRARIES test_support cogd_files cogd_report nlohmann_json::nlohmann_json)

add_library(tables_fuzz_target OBJECT fuzz/tables.cc)
target_link_libraries(tables_fuzz_target PUBLIC cogd_tables)

cogd_test(end_to_end_test
  SOURCES
    end_to_end/access_test.cc
    end_to_end/accuracy_test.cc
    end_to_end/partial_credit_test.cc
    end_to_end/adaptive_test.cc
    end_to_end/check_test.cc
    end_to_end/commands_test.cc
    end_to_end/defaults_test.cc
    end_to_end/encoder_test.cc
    end_to_end/evaluate_test.cc
    end_to_end/exams_test.cc
    end_to_end/forward_test.cc
    end_to_end/http_test.cc
    end_to_end/import_test.cc
    end_to_end/installation_test.cc
    end_to_end/labelling_test.cc
    end_to_end/management_test.cc
    end_to_end/manual_test.cc
    end_to_end/mastery_test.cc
    end_to_end/monitoring_test.cc
    end_to_end/practice_test.cc
    end_to_end/proxy_test.cc
    end_to_end/records_test.cc
    end_to_end/repeats_test.cc
    end_to_end/response_fields_test.cc
    end_to_end/scale_test.cc
    end_to_end/service_test.cc
    end_to_end/stored_data_test.cc
    end_to_end/teaching_test.cc
    end_to_end/text_accuracy_test.cc
    end_to_end/young_course_test.cc
  LIBRARIES test_support cogd_commands random_encoder nlohmann_json::nlohmann_json)

target_compile_definitions(end_to_end_test
  PRIVATE COGD_BINARY_DIR="${PROJECT_BINARY_DIR}" COGD_CMAKE="${CMAKE_COMMAND}")

# `./dev test` provides this Python and the package.
add_test(NAME python_test
  COMMAND python -B -m pytest -q -rs -p no:cacheprovider ${PROJECT_SOURCE_DIR}/clients/python/tests)
set_tests_properties(python_test PROPERTIES COST 100 TIMEOUT 600 ENVIRONMENT OMP_WAIT_POLICY=passive
  ENVIRONMENT_MODIFICATION PATH=path_list_prepend:$<TARGET_FILE_DIR:cogd>)

add_subdirectory(console)

cogd_test(fault_test
  SOURCES
    faults/citus_test.cc
    faults/host_faults_test.cc
    faults/other_postgres_test.cc
    faults/random_kills_test.cc
    faults/single_faults_test.cc
  LIBRARIES test_support cogd_proto libpqxx::pqxx)

# Other programs' tests again, with a cluster for their database.
function(run_on_citus program left_out)
  list(JOIN left_out : filter)
  add_test(NAME ${program}_on_citus COMMAND sh -c [[
    test -n "$COGD_CITUS_BIN" && exec "$0" "$1"
    echo "COGD_CITUS_BIN does not name a Postgres with Citus"; exit 77
  ]] $<TARGET_FILE:${program}> --gtest_filter=-${filter})
  set_tests_properties(${program}_on_citus PROPERTIES SKIP_RETURN_CODE 77 COST 100 TIMEOUT 3600
    ENVIRONMENT "COGD_TEST_ON_CITUS=1;OMP_WAIT_POLICY=passive")
endfunction()

# Those left out have a Postgres of their own, look at its insides, or give the role settings that
# cogd refuses on Citus.
run_on_citus(storage_test "Embedded.*;Plans.*;*.CallsShareTheConnections*;\
*.LiveReadFetchesNoRow*;*.ImportThatChangesOneOfMany*;Managed.Values*;Managed.Writes*;\
Managed.Publishing*")
# These others have a Postgres of their own too, or pause a job by a trigger on the coordinator.
run_on_citus(server_test "LostWrites.*;Outage.*;*.AnswersUpToTheLastMoment*;\
*.ErasuresRestartAJobOnlyOnce*;*.SmallJobPassesALargeOne*")
# These need no database, or name a data folder.
run_on_citus(end_to_end_test "RealData.*;Fit.*;Evaluate.*;Forward.*;Encoder*;*PublishedEncoder.*;\
Installation.*;Demo.*;Manual.*;BehindNginx.*;Guarded.*;*.SecondServerIsRefused*")

add_executable(training_benchmark
  benchmarks/fit_cost.cc benchmarks/releases.cc benchmarks/training_benchmark.cc)
target_link_libraries(training_benchmark PRIVATE test_support cogd_launcher cogd_files)

add_executable(service_benchmarks
  benchmarks/capacity.cc
  benchmarks/groups.cc
  benchmarks/histories.cc
  benchmarks/http.cc benchmarks/statements.cc
  benchmarks/ingestion.cc
  benchmarks/installation.cc
  benchmarks/isolation.cc
  benchmarks/lists.cc
  benchmarks/load.cc
  benchmarks/overload.cc
  benchmarks/service_benchmarks.cc
  benchmarks/serving.cc)
target_link_libraries(service_benchmarks PRIVATE large_course cogd_files nlohmann_json::nlohmann_json)
target_compile_options(service_benchmarks PRIVATE -O2)
