find_package(utf8_range CONFIG REQUIRED)

cogd_library(cogd_validation .
  SOURCES checks.cc errors.cc records.cc
  USES cogd_course absl::status_macros absl::statusor absl::strings absl::time
       utf8_range::utf8_validity)
