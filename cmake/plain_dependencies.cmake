# The model's dependencies, for a machine that has PyTorch from pip and no network.

find_package(Python3 REQUIRED COMPONENTS Interpreter)
execute_process(
  COMMAND ${Python3_EXECUTABLE} -c
          "import torch; print(torch.__path__[0], int(torch.compiled_with_cxx11_abi()), sep=';')"
  OUTPUT_VARIABLE facts OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
list(POP_FRONT facts COGD_TORCH_FOLDER string_abi)
set(TORCH_CXX_FLAGS -D_GLIBCXX_USE_CXX11_ABI=${string_abi})

# Torch's own configuration would demand the whole CUDA toolkit, although we compile no kernel.
# Nothing refers to libtorch itself, but it is what loads the CUDA backend.
set(libraries ${COGD_TORCH_FOLDER}/lib)
add_library(torch INTERFACE IMPORTED)
target_include_directories(torch INTERFACE ${COGD_TORCH_FOLDER}/include
                                           ${COGD_TORCH_FOLDER}/include/torch/csrc/api/include)
target_link_libraries(torch INTERFACE
  "-Wl,--push-state,--no-as-needed,${libraries}/libtorch.so,--pop-state"
  ${libraries}/libtorch_cpu.so ${libraries}/libc10.so)
target_link_options(torch INTERFACE LINKER:-rpath,${libraries} LINKER:--allow-shlib-undefined)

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
