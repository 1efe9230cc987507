# What `./dev fuzz` needs beside the toolchain.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - clang-22=22.1
  - clangxx=22.1
  - compiler-rt=22.1
  - llvm-openmp=22.1
