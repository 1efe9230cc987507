# PyTorch's own package, whose LibTorch has CUDA. `./dev install --cuda` creates this on first use.
# Run the CUDA tests on a version, with `./dev model-only`, before you name it here.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - pip
  - python=3.12
  - pip:
      - torch==2.11.0
