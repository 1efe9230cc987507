find_package(nlohmann_json CONFIG REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(utf8proc CONFIG REQUIRED)
find_library(SENTENCEPIECE_LIBRARY sentencepiece REQUIRED)

cogd_library(cogd_encoder .
  SOURCES course_encoding.cc download.cc encoder.cc folder_files.cc lesson.cc tokenizer.cc
          weights_file.cc word_pieces.cc
  USES cogd_labelling cogd_launcher cogd_text cogd_validation cogd_web absl::flat_hash_map
       absl::flat_hash_set nlohmann_json::nlohmann_json)
target_link_libraries(cogd_encoder
  PRIVATE OpenSSL::Crypto utf8proc::utf8proc ${SENTENCEPIECE_LIBRARY})
target_include_directories(cogd_encoder SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
