# Everything that builds, runs and tests cogd. `./dev` creates it on first use.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - cli11=2.7
  - cmake=4.4
  - eigen=5.0
  - expat=2
  - grpcurl=1.9
  - gtest=1.18
  - gxx=15.3
  - indicators=2.3
  - libabseil=20260526
  - libgrpc=1.83
  - libiconv=1.18
  - libpqxx=8.0
  - libprotobuf=7.35
  - libtorch=2.14.*=cpu_mkl*
  - libutf8proc=2.11
  - libzip=1.12
  - ninja=1.13
  - nlohmann_json=3.12
  - openssl=3
  - postgresql=18
  - prometheus-cpp=1.3
  - re2=2025.11
  - sysroot_linux-64=2.34  # The oldest glibc that an installation runs on.
  - xxhash=0.8
  - zlib=1.3
