cogd_library(cogd_launcher .
  SOURCES resident_memory.cc trainer.cc
  USES cogd_format absl::cleanup absl::status_macros absl::statusor absl::strings)
