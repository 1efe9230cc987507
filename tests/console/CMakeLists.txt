find_program(COGD_NODE node REQUIRED)

foreach(name logic screens firefox platforms real_data)
  add_test(NAME Console.${name} COMMAND ${COGD_NODE} ${CMAKE_CURRENT_SOURCE_DIR}/${name}_test.js)
  set_tests_properties(Console.${name} PROPERTIES
    TIMEOUT 1200
    SKIP_RETURN_CODE 77
    ENVIRONMENT OMP_WAIT_POLICY=passive
    ENVIRONMENT_MODIFICATION PATH=path_list_prepend:${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
endforeach()
