#include "encoder/folder_files.h"

#include <cerrno>
#include <cstring>
#include <fstream>

#include <absl/strings/str_cat.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

namespace cogd {

uint64_t HashBytes(std::string_view bytes, uint64_t seed) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

std::string FolderFiles::Read(const std::string& name) {
  last_path_ = folder_ / name;
  std::ifstream in(last_path_, std::ios::binary);
  std::string bytes(in ? file_size(last_path_) : 0, '\0');
  if (!in.read(bytes.data(), std::ssize(bytes))) throw std::runtime_error(std::strerror(errno));
  last_hash_ = HashBytes(bytes);
  hash_ = HashBytes(absl::StrCat(last_hash_), hash_);
  return bytes;
}

void RequireSupported(std::string_view setting, const nlohmann::json& value,
                      const nlohmann::json& supported) {
  if (value == supported) return;
  throw std::runtime_error(
      absl::StrCat(setting, " is ", value.dump(), ", and cogd supports only ", supported.dump()));
}

}  // namespace cogd
