#pragma once

#include <cstdlib>
#include <filesystem>
#include <sstream>
#include <string>

#include "tests/support/temp_folder.h"

namespace cogd {

// Where a public data set is, if it is anywhere.
inline std::string FolderOf(const std::string& name) {
  const char* chosen = std::getenv("COGD_DATA");
  return std::filesystem::path(COGD_SOURCE_DIR) / (chosen != nullptr ? chosen : "../shared/data") /
         name;
}

// Where `cogd encoder download` has put a model, if it has.
inline std::string PublishedEncoderFolder(const std::string& name) {
  const char* chosen = std::getenv("COGD_TEST_ENCODERS");
  return chosen != nullptr ? std::string(chosen) + "/" + name : "";
}

// Copies a data set into `course`, with every exercise labelled with the only concept.
inline void WriteWithOneConcept(const std::string& name, const TempFolder& course) {
  course.Write("responses.csv", ReadFile(FolderOf(name) + "/responses.csv"));
  course.Write("concepts.csv", "concept_id\nall\n");
  std::istringstream lines(ReadFile(FolderOf(name) + "/labels.csv"));
  std::string labels;
  for (std::string line; std::getline(lines, line);) {
    labels += labels.empty() ? line + '\n' : line.substr(0, line.find(',')) + ",all\n";
  }
  course.Write("labels.csv", labels);
}

}  // namespace cogd
