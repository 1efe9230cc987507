#include "cli/tables/xml_part.h"

#include <algorithm>

#include <absl/strings/str_cat.h>
#include <expat.h>
#include <zip.h>

namespace cogd {
namespace {

// The parser keeps every open element in memory, and the whole of a tag.
constexpr int kMaxDepth = 64;
constexpr int64_t kMaxTagMegabytes = 16;

std::string_view WithoutPrefix(std::string_view name) { return name.substr(name.find(':') + 1); }

absl::Status DamageError(std::string_view cause) {
  return absl::InvalidArgumentError(absl::StrCat("the workbook is damaged: ", cause));
}

}  // namespace

absl::Status WorkbookLimitError(int64_t limit, std::string_view things) {
  return absl::InvalidArgumentError(absl::StrCat("the workbook is over the limit of ", limit, " ",
                                                 things, "; save the sheet as CSV"));
}

std::string_view XmlElement::operator[](std::string_view attribute) const {
  for (const char* const* pair = attributes; *pair != nullptr; pair += 2) {
    if (WithoutPrefix(pair[0]) == attribute) return pair[1];
  }
  return {};
}

absl::StatusOr<XmlPart> XmlPart::Open(const DiskFile& archive, const std::string& name,
                                      int max_megabytes) {
  XmlPart part;
  part.name_ = name;
  zip* opened = zip_open(archive.SystemPath().c_str(), ZIP_RDONLY, nullptr);
  if (opened == nullptr) return DamageError("it is not a whole zip archive");
  part.archive_.reset(opened, zip_discard);
  zip_stat_t facts;
  if (zip_stat(opened, name.c_str(), ZIP_FL_NOCASE, &facts) != 0) {
    return absl::NotFoundError(absl::StrCat("the workbook has no part ", name));
  }
  if (facts.size > static_cast<uint64_t>(max_megabytes) << 20) {
    return absl::InvalidArgumentError(absl::StrCat("the workbook's part ", name, " is over ",
                                                   max_megabytes, " MB; save the sheet as CSV"));
  }
  part.bytes_left_ = static_cast<int64_t>(facts.size);
  zip_file* file = zip_fopen_index(opened, facts.index, 0);
  if (file == nullptr) return DamageError(zip_strerror(opened));
  part.part_.reset(file, zip_fclose);

  part.parser_.reset(XML_ParserCreate(nullptr), XML_ParserFree);
  part.SetCallbacks();
  return part;
}

void XmlPart::SetCallbacks() {
  static constexpr auto kHearFrom = [](void* self) -> XmlPart& {
    XmlPart& part = *static_cast<XmlPart*>(self);
    part.unreported_bytes_ = 0;
    return part;
  };
  XML_SetElementHandler(
      parser_.get(),
      [](void* self, const char* element, const char** attributes) {
        XmlPart& part = kHearFrom(self);
        part.max_depth_ = std::max(part.max_depth_, ++part.depth_);
        part.handlers_->start({WithoutPrefix(element), attributes});
      },
      [](void* self, const char* element) {
        XmlPart& part = kHearFrom(self);
        --part.depth_;
        if (const auto& end = part.handlers_->end) end(WithoutPrefix(element));
      });
  XML_SetCharacterDataHandler(parser_.get(), [](void* self, const char* text, int size) {
    if (const auto& take = kHearFrom(self).handlers_->text) take({text, text + size});
  });
  // A workbook may have no DTD (ECMA-376, part 2), whose entities could multiply its size.
  XML_SetStartDoctypeDeclHandler(parser_.get(),
                                 [](void* self, const char*, const char*, const char*, int) {
                                   XML_StopParser(kHearFrom(self).parser_.get(), XML_FALSE);
                                 });
}

absl::StatusOr<bool> XmlPart::ParseBlock(XmlHandlers& handlers) {
  std::string block(1 << 14, '\0');
  const auto count = static_cast<int>(zip_fread(part_.get(), block.data(), block.size()));
  if (count < 0) return DamageError(zip_file_strerror(part_.get()));
  bytes_left_ -= count;
  if (bytes_left_ < 0) return DamageError(name_ + " is larger than it says");
  unreported_bytes_ += count;
  handlers_ = &handlers;
  XML_SetUserData(parser_.get(), this);
  if (XML_Parse(parser_.get(), block.data(), count, count == 0 ? 1 : 0) != XML_STATUS_OK) {
    const XML_Error error = XML_GetErrorCode(parser_.get());
    return DamageError(absl::StrCat(
        name_, ": ", error == XML_ERROR_ABORTED ? "it has a DOCTYPE" : XML_ErrorString(error)));
  }
  if (max_depth_ > kMaxDepth) return WorkbookLimitError(kMaxDepth, "levels of nested XML");
  if (unreported_bytes_ > kMaxTagMegabytes << 20) {
    return WorkbookLimitError(kMaxTagMegabytes, "MB in one XML tag");
  }
  return count > 0;
}

}  // namespace cogd
