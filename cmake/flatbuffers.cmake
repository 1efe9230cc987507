# cogd_flatbuffers(TARGET SCHEMA.fbs...)
#
# Generates the C++ code of schemas, which are given relative to the current folder, for the sources
# of TARGET alone. They include that of model/format/x.fbs as "model/format/x_generated.h", and a
# schema includes another as "model/format/x.fbs". Call it once for a target, with all its schemas.
function(cogd_flatbuffers target)
  set(includes ${PROJECT_BINARY_DIR}/flatbuffers/${target})
  list(TRANSFORM ARGN PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/ OUTPUT_VARIABLE schemas)
  set(headers "")
  foreach(schema IN LISTS schemas)
    file(RELATIVE_PATH spelling ${PROJECT_SOURCE_DIR} ${schema})
    string(REGEX REPLACE "[.]fbs$" _generated.h header ${includes}/${spelling})
    cmake_path(GET header PARENT_PATH folder)
    add_custom_command(
      OUTPUT ${header}
      COMMAND flatbuffers::flatc --cpp --cpp-std c++17 --scoped-enums --keep-prefix
              --warnings-as-errors -I ${PROJECT_SOURCE_DIR} -o ${folder} ${schema}
      DEPENDS ${schemas}
      VERBATIM)
    list(APPEND headers ${header})
  endforeach()
  add_custom_target(${target}_schemas DEPENDS ${headers})
  add_dependencies(${target} ${target}_schemas)
  add_dependencies(generated_headers ${target}_schemas)
  target_include_directories(${target} SYSTEM PRIVATE ${includes})
  target_link_libraries(${target} PRIVATE flatbuffers::flatbuffers)
endfunction()
