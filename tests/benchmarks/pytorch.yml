# What published_recipe.py needs. Apart from environment.yml, since only `./dev bench` runs it.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.13
  - pytorch=2.14.*=cpu_mkl*
