find_package(GTest CONFIG REQUIRED)
include(GoogleTest)

# cogd_test(NAME SOURCES ... LIBRARIES ...)
function(cogd_test name)
  cmake_parse_arguments(ARG "" "" "SOURCES;LIBRARIES" ${ARGN})
  add_executable(${name} ${ARG_SOURCES})
  target_link_libraries(${name} PRIVATE ${ARG_LIBRARIES} GTest::gmock GTest::gtest_main)
  # Optimising the tests' own code would take longer than it saves.
  target_compile_options(${name} PRIVATE -O0)
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 PROPERTIES TIMEOUT 300)
endfunction()

cogd_test(model_test
  SOURCES
    model/concept_tree_test.cc
    model/data_set_test.cc
    model/diagnosis_test.cc
    model/model_bytes_test.cc
    model/posterior_test.cc
    model/random_model.cc
    model/relabel_test.cc
  LIBRARIES cogd_model)

cogd_test(training_test
  SOURCES
    model/dcd_test.cc
    model/label_inference_test.cc
    model/pipeline_test.cc
  LIBRARIES cogd_training torch)
