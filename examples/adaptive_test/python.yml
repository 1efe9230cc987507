# What the example needs. `./dev test` and `./dev example` create it on first use.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - grpcio-tools=1.78
  - python=3.12
