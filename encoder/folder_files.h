#pragma once

#include <cstdint>
#include <filesystem>
#include <stdexcept>
#include <string>
#include <string_view>

#include <nlohmann/json.hpp>

// Reads the files of an encoder's folder. A fault is thrown as a std::runtime_error.
namespace cogd {

uint64_t HashBytes(std::string_view bytes, uint64_t seed = 0);

class FolderFiles {
 public:
  explicit FolderFiles(std::filesystem::path folder) : folder_(std::move(folder)) {}

  bool Has(const std::string& name) const { return exists(folder_ / name); }
  std::string Read(const std::string& name);
  nlohmann::json ReadJson(const std::string& name) { return nlohmann::json::parse(Read(name)); }

  // The file that was read last, and so the one that a fault is about.
  const std::filesystem::path& last_path() const { return last_path_; }
  uint64_t last_hash() const { return last_hash_; }
  // Of all that was read.
  uint64_t hash() const { return hash_; }

 private:
  std::filesystem::path folder_;
  std::filesystem::path last_path_;
  uint64_t last_hash_ = 0;
  uint64_t hash_ = 0;
};

// `setting` is the name under which the file has the value.
void RequireSupported(std::string_view setting, const nlohmann::json& value,
                      const nlohmann::json& supported);

}  // namespace cogd
