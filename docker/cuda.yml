# What builds and runs cogd-train for NVIDIA GPUs.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - cmake=4.4
  - cuda-libraries-dev
  - cuda-nvcc
  - cuda-nvtx-dev
  - cuda-version=12.9
  - eigen=5.0
  - gxx=14
  - libtorch=2.10.*=cuda*
  - msgpack-cxx=7.0
  - ninja=1.13
  - xxhash=0.8
