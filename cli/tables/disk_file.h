#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <memory>
#include <string>
#include <string_view>

#include <absl/status/statusor.h>

namespace cogd {

// A file that can be read at any place, and any number of times. Copies share the open file.
class DiskFile {
 public:
  // "-" is standard input. A pipe is first read to its end, into a temporary file.
  static absl::StatusOr<DiskFile> Open(const std::string& path);
  // An empty file in $TMPDIR that has no name, and so is gone however the program ends.
  static absl::StatusOr<DiskFile> Temporary(std::string name);

  absl::Status Append(std::string_view bytes);
  // Appends up to `count` bytes to `out`. There are fewer only at the end of the file.
  absl::Status Read(int64_t offset, size_t count, std::string& out) const;
  // A temporary copy in UTF-8. A byte that `encoding` does not have stays invalid in it.
  absl::StatusOr<DiskFile> Decoded(const std::string& encoding) const;

  // What messages call the file.
  const std::string& name() const { return name_; }
  void set_name(std::string_view name) { name_ = name; }
  int64_t size() const { return size_; }
  // For libraries that open files themselves.
  std::string SystemPath() const;

 private:
  DiskFile(std::string name, FILE* file);

  absl::StatusOr<DiskFile> Drained() const;

  std::string name_;
  std::shared_ptr<FILE> file_;
  int64_t size_ = 0;
};

}  // namespace cogd
