set(generated "")

# Generates the messages of ROOT/NAME.proto and, given GRPC, its services.
function(generate root name)
  set(outputs ${CMAKE_CURRENT_BINARY_DIR}/${name}.pb.cc ${CMAKE_CURRENT_BINARY_DIR}/${name}.pb.h)
  set(flags --cpp_out=${CMAKE_CURRENT_BINARY_DIR})
  if("GRPC" IN_LIST ARGN)
    list(APPEND outputs ${CMAKE_CURRENT_BINARY_DIR}/${name}.grpc.pb.cc
                        ${CMAKE_CURRENT_BINARY_DIR}/${name}.grpc.pb.h)
    list(APPEND flags --grpc_out=${CMAKE_CURRENT_BINARY_DIR}
                      --plugin=protoc-gen-grpc=$<TARGET_FILE:gRPC::grpc_cpp_plugin>)
  endif()
  add_custom_command(
    OUTPUT ${outputs}
    COMMAND protobuf::protoc --proto_path=${root} ${flags} ${root}/${name}.proto
    DEPENDS ${root}/${name}.proto
    VERBATIM)
  set(generated ${generated} ${outputs} PARENT_SCOPE)
endfunction()

foreach(name course diagnosis exam exercise feed group import platform response student token
             training)
  generate(${CMAKE_CURRENT_SOURCE_DIR} cogd/v1/${name} GRPC)
endforeach()
generate(${CMAKE_CURRENT_SOURCE_DIR} cogd/v1/check)
generate(${CMAKE_CURRENT_SOURCE_DIR} cogd/v1/coverage)
generate(${CMAKE_CURRENT_SOURCE_DIR} cogd/v1/options)
generate(${CMAKE_CURRENT_SOURCE_DIR} cogd/v1/prerequisite)
generate(${CMAKE_CURRENT_SOURCE_DIR} cogd/v1/record)
generate(${CMAKE_CURRENT_SOURCE_DIR} cogd/v1/score)
generate(${CMAKE_CURRENT_SOURCE_DIR} cogd/v1/selection)
generate(${CMAKE_CURRENT_SOURCE_DIR} cogd/v1/upload)
generate(${CMAKE_CURRENT_SOURCE_DIR} cogd/report/v1/report)
generate(${CMAKE_CURRENT_SOURCE_DIR}/standard google/rpc/error_details)
generate(${CMAKE_CURRENT_SOURCE_DIR}/standard grpc/health/v1/health GRPC)
add_custom_target(generated_protos DEPENDS ${generated})
add_dependencies(generated_headers generated_protos)

# The source of the OpenAPI description.
file(GLOB api cogd/v1/*.proto)
add_custom_command(
  OUTPUT commented.binpb
  COMMAND protobuf::protoc --proto_path=${CMAKE_CURRENT_SOURCE_DIR} --include_imports
          --include_source_info --descriptor_set_out=commented.binpb ${api}
  DEPENDS ${api}
  VERBATIM)
add_custom_target(commented_descriptors DEPENDS commented.binpb)

add_library(cogd_proto ${generated})
add_dependencies(cogd_proto generated_protos)
target_include_directories(cogd_proto SYSTEM PUBLIC ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(cogd_proto PUBLIC gRPC::grpc++ protobuf::libprotobuf)
target_compile_options(cogd_proto PRIVATE -w)
# The services instantiate the same templates, so they are compiled together.
list(FILTER generated INCLUDE REGEX "grpc[.]pb[.]cc$")
set_source_files_properties(${generated} PROPERTIES UNITY_GROUP services)
set_target_properties(cogd_proto PROPERTIES UNITY_BUILD_MODE GROUP)
target_precompile_headers(cogd_proto PRIVATE <grpcpp/grpcpp.h> <google/protobuf/message.h>)
