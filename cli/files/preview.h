#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "cli/files/platforms.h"
#include "cli/tables/table_file.h"

namespace cogd {

inline constexpr int kMaxPreviewColumns = 4000;

// What a file looks like before anyone has said how to read it. upload.proto describes the parts.
struct FilePreview {
  struct Column {
    std::string heading;
    std::vector<std::string> cells;
    int64_t number_count = 0;
    int64_t text_count = 0;
    double highest = 0;
  };

  std::vector<std::string> sheets;
  std::vector<Column> columns;
  int64_t row_count = 0;
  const Platform* platform = nullptr;
};

absl::StatusOr<FilePreview> Preview(const std::string& path, const FileOptions& options);

}  // namespace cogd
