#pragma once

#include <cstdlib>
#include <filesystem>
#include <string>

namespace cogd {

// Where a public data set is, if it is anywhere.
inline std::string FolderOf(const std::string& name) {
  const char* chosen = std::getenv("COGD_DATA");
  return std::filesystem::path(COGD_SOURCE_DIR) / (chosen != nullptr ? chosen : "../shared/data") /
         name;
}

}  // namespace cogd
