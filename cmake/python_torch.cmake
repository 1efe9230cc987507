# LibTorch from the PyTorch that pip has installed.

find_package(Python3 REQUIRED COMPONENTS Interpreter)
execute_process(
  COMMAND ${Python3_EXECUTABLE} -W ignore -c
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
