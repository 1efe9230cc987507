cogd_library(cogd_launcher .
  SOURCES resident_memory.cc source_places.cc starvation.cc trainer.cc
  USES cogd_format cogd_validation absl::cleanup absl::status_macros absl::statusor absl::strings
       absl::time)
