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
  - kustomize=5.8
  - mypy=2.3
  - nodejs
  - ruff=0.16
  - shellcheck=0.11
  - types-protobuf=7.34
  - yamllint=1.38
