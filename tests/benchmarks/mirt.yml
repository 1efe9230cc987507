# The rival of `./dev bench --exam`.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - r-mirt=1.46
