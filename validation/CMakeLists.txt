find_package(utf8_range CONFIG REQUIRED)
find_package(utf8proc CONFIG REQUIRED)

cogd_library(cogd_validation .
  SOURCES answer_identity.cc checks.cc errors.cc records.cc search.cc
  USES cogd_course absl::flat_hash_map absl::status_macros absl::statusor absl::strings absl::time
       protobuf::libprotobuf utf8_range::utf8_validity)
target_link_libraries(cogd_validation PRIVATE utf8proc::utf8proc)
target_include_directories(cogd_validation SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
