# The model's dependencies other than LibTorch, for a machine that has no network.

# Finds the folder in COGD_SOURCES that holds `file`, whatever its name and version.
function(find_source result file)
  file(GLOB found ${COGD_SOURCES}/*/${file})
  if(NOT found)
    message(FATAL_ERROR "no folder in ${COGD_SOURCES} has ${file}")
  endif()
  list(GET found 0 path)
  string(REGEX REPLACE "/${file}$" "" folder ${path})
  set(${result} ${folder} PARENT_SCOPE)
endfunction()

find_source(eigen Eigen/Core)
add_library(Eigen3::Eigen INTERFACE IMPORTED)
target_include_directories(Eigen3::Eigen INTERFACE ${eigen})

find_source(msgpack include/msgpack.hpp)
set(MSGPACK_INCLUDE_DIR ${msgpack}/include)

find_source(XXHASH_INCLUDE_DIR xxhash.h)

if(BUILD_TESTING)
  find_source(googletest googlemock/CMakeLists.txt)
  set(INSTALL_GTEST OFF CACHE BOOL "")
  add_subdirectory(${googletest} googletest EXCLUDE_FROM_ALL)
endif()
