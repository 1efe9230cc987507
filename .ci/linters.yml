# What `./dev lint` runs. Apart from environment.yml, so that a first build does not wait for it.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - buf=1.66
  - clang-22=22.1
  - clang-format=22.1
  - clang-tools=22.1
  - docker-compose=5.5
  - googleapis-common-protos=1.75
  - hatchling=1.32
  - kustomize=5.8
  - mypy=2.3
  - nodejs
  - pandas-stubs=3.0
  - pip
  - ruff=0.16
  - shellcheck=0.11
  - types-protobuf=7.34
  - yamllint=1.38
  - pip:
      - types-grpcio==1.85.*
      - types-grpcio-status==1.*
