# The oldest Postgres that cogd supports. The tests find it through COGD_OLD_POSTGRES_BIN.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - postgresql=14
