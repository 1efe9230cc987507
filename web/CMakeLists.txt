find_package(CURL REQUIRED)

cogd_library(cogd_web .
  SOURCES fetch.cc urls.cc
  USES absl::statusor absl::strings absl::time)
target_link_libraries(cogd_web PRIVATE CURL::libcurl)
