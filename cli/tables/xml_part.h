#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include <absl/status/statusor.h>

#include "cli/tables/disk_file.h"

struct XML_ParserStruct;
struct zip;
struct zip_file;

namespace cogd {

// The start of an element. Names are without their namespaces' prefixes.
struct XmlElement {
  std::string_view name;
  const char** attributes;

  // Empty if there is no such attribute.
  std::string_view operator[](std::string_view attribute) const;
};

struct XmlHandlers {
  std::function<void(const XmlElement&)> start;
  std::function<void(std::string_view name)> end;
  std::function<void(std::string_view text)> text;
};

// Says that a workbook is past one of its limits, such as 64 "levels of nested XML".
absl::Status WorkbookLimitError(int64_t limit, std::string_view things);

// An XML file within a zip archive, which is parsed a block at a time, in bounded memory.
class XmlPart {
 public:
  // An archive without the part gives NOT_FOUND.
  static absl::StatusOr<XmlPart> Open(const DiskFile& archive, const std::string& name,
                                      int max_megabytes);

  // False after the last block.
  absl::StatusOr<bool> ParseBlock(XmlHandlers& handlers);

 private:
  XmlPart() = default;

  void SetCallbacks();

  std::string name_;
  int64_t bytes_left_ = 0;
  int64_t unreported_bytes_ = 0;  // Read since the parser last reported anything.
  int depth_ = 0;
  int max_depth_ = 0;
  XmlHandlers* handlers_ = nullptr;  // Those of the block that is being parsed.
  std::shared_ptr<zip> archive_;
  std::shared_ptr<zip_file> part_;
  std::shared_ptr<XML_ParserStruct> parser_;
};

}  // namespace cogd
