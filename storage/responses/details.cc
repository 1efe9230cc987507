#include "storage/responses/details.h"

#include <cstdint>
#include <stdexcept>

#include <absl/strings/escaping.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>

#include "validation/packed_fields.h"

namespace cogd::storage {
namespace {

constexpr std::string_view kHexPrefix = "\\x";

}  // namespace

std::string PackDetails(const Response& response) {
  std::string column(kHexPrefix);
  ForEachField(
      [&](const ResponseField& field, const auto& member) {
        if (!field.is_detail || !FieldValue(member)) return;
        std::string bytes;
        google::protobuf::io::StringOutputStream stream(&bytes);
        google::protobuf::io::CodedOutputStream out(&stream);
        PackField(field, member, out);
        out.Trim();
        column += absl::BytesToHexString(bytes);
      },
      response);
  return column;
}

void UnpackDetails(std::string_view column, std::span<Response> responses) {
  column.remove_prefix(kHexPrefix.size());
  if (column.size() < 2 * responses.size()) return;  // There are only the bytes between them.
  std::string bytes;
  if (!absl::HexStringToBytes(column, &bytes)) throw std::runtime_error("a bytea is malformed");
  google::protobuf::io::CodedInputStream in(reinterpret_cast<const uint8_t*>(bytes.data()),
                                            static_cast<int>(bytes.size()));
  for (Response& response : responses) UnpackFields(in, response);
}

}  // namespace cogd::storage
