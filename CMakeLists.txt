cmake_minimum_required(VERSION 3.22)
project(cogd VERSION 0.3.0 LANGUAGES CXX)

option(COGD_MODEL_ONLY "Build only model/, cogd-train and their tests" OFF)
option(COGD_PYTHON_TORCH "Take LibTorch from the PyTorch that pip has installed" OFF)
option(BUILD_TESTING "Build the tests" ON)
set(COGD_SOURCES "" CACHE PATH "Holds the sources of Eigen, msgpack-cxx, xxHash and GoogleTest")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
# cogd looks for cogd-train beside itself.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
# An installation brings its libraries, here. packaging/ says what goes where.
set(CMAKE_INSTALL_RPATH $ORIGIN/../lib/cogd)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)
set(COGD_POSTGRES_DESTINATION libexec/cogd/postgres)
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers)
# GCC would otherwise collect its own garbage many times in each large unit.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:--param=ggc-min-heapsize=786432>)
# Each target is one unit, which reads its headers and instantiates their templates once.
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)

if(NOT COGD_MODEL_ONLY)
  # Before Torch, which would otherwise find Protobuf in a way that gRPC cannot use.
  find_package(Protobuf CONFIG REQUIRED)
  find_package(gRPC CONFIG REQUIRED)
  find_package(absl CONFIG REQUIRED)
endif()

if(COGD_PYTHON_TORCH)
  include(cmake/python_torch.cmake)
else()
  # Torch's configuration warns if it lacks this profiler, which we do not use.
  set(kineto_LIBRARY unused)
  find_package(Torch 2.4 CONFIG REQUIRED)
  if(TARGET caffe2::mkl)
    # It names folders of the machine that built LibTorch, which would end up as run paths.
    set_property(TARGET caffe2::mkl PROPERTY INTERFACE_LINK_DIRECTORIES "")
  endif()
endif()
if(COGD_SOURCES)
  include(cmake/plain_dependencies.cmake)
else()
  find_package(Eigen3 CONFIG REQUIRED)
  find_path(MSGPACK_INCLUDE_DIR msgpack.hpp REQUIRED)
  find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
  if(BUILD_TESTING)
    find_package(GTest CONFIG REQUIRED)
  endif()
endif()
# Holds the string ABI that LibTorch was built with, which all of our code must share.
string(APPEND CMAKE_CXX_FLAGS " ${TORCH_CXX_FLAGS}")

# What clang-tidy needs before it can read the sources.
add_custom_target(generated_headers)
include(cmake/folder_library.cmake)
add_subdirectory(model)
if(NOT COGD_MODEL_ONLY)
  add_subdirectory(proto)
  add_subdirectory(validation)
  add_subdirectory(messages)
  add_subdirectory(queries)
  add_subdirectory(launcher)
  add_subdirectory(encoder)
  add_subdirectory(storage)
  add_subdirectory(console)
  add_subdirectory(server)
  add_subdirectory(cli)
  add_subdirectory(packaging)
elseif(COGD_PYTHON_TORCH)
  add_subdirectory(packaging/cuda)
endif()

if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()

if(NOT COGD_MODEL_ONLY AND NOT CMAKE_DISABLE_PRECOMPILE_HEADERS)
  include(cmake/precompiled_headers.cmake)
endif()
