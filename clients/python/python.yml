# What builds and tests the package. `./dev test` and `./dev example` create it on first use.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - grpcio-status=1.78
  - grpcio-tools=1.78
  - hatchling=1.32
  - mypy-protobuf=3.5
  - pandas=3.0
  - pip
  - pytest=9
  - python=3.12
