find_package(re2 CONFIG REQUIRED)
find_package(simdjson CONFIG REQUIRED)

cogd_library(cogd_xapi .
  SOURCES plain_text.cc split.cc statement.cc
  USES cogd_messages)
target_link_libraries(cogd_xapi PRIVATE re2::re2 simdjson::simdjson)
target_include_directories(cogd_xapi SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
