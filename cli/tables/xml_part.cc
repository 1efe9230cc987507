#include "cli/tables/xml_part.h"

#include <absl/strings/str_cat.h>
#include <expat.h>
#include <zip.h>

namespace cogd {
namespace {

std::string_view WithoutPrefix(std::string_view name) { return name.substr(name.find(':') + 1); }

XmlHandlers& HandlersAt(void* place) { return *static_cast<XmlHandlers*>(place); }

absl::Status DamageError(std::string_view cause) {
  return absl::InvalidArgumentError(absl::StrCat("the workbook is damaged: ", cause));
}

}  // namespace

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
  XML_SetElementHandler(
      part.parser_.get(),
      [](void* handlers, const char* element, const char** attributes) {
        HandlersAt(handlers).start({WithoutPrefix(element), attributes});
      },
      [](void* handlers, const char* element) {
        if (const auto& end = HandlersAt(handlers).end) end(WithoutPrefix(element));
      });
  XML_SetCharacterDataHandler(part.parser_.get(), [](void* handlers, const char* text, int size) {
    if (const auto& take = HandlersAt(handlers).text) take({text, text + size});
  });
  return part;
}

absl::StatusOr<bool> XmlPart::ParseBlock(XmlHandlers& handlers) {
  std::string block(1 << 14, '\0');
  const auto count = static_cast<int>(zip_fread(part_.get(), block.data(), block.size()));
  if (count < 0) return DamageError(zip_file_strerror(part_.get()));
  bytes_left_ -= count;
  if (bytes_left_ < 0) return DamageError(name_ + " is larger than it says");
  XML_SetUserData(parser_.get(), &handlers);
  if (XML_Parse(parser_.get(), block.data(), count, count == 0 ? 1 : 0) != XML_STATUS_OK) {
    return DamageError(absl::StrCat(name_, ": ", XML_ErrorString(XML_GetErrorCode(parser_.get()))));
  }
  return count > 0;
}

}  // namespace cogd
