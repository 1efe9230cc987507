#pragma once

#include <bit>
#include <cstdint>
#include <optional>

#include <google/protobuf/io/coded_stream.h>

#include "model/course/response.h"

// A response's fields in few bytes, for an import's spool and for Postgres. Each field that has a
// value is two varints: its tag, and its bits as a double. Databases hold these bytes.
namespace cogd {

// A round number has its zeros in the low bits, so rotating it makes its varint short.
inline constexpr int kPackedRotation = 16;

template <typename Member>
void PackField(const ResponseField& field, const Member& member,
               google::protobuf::io::CodedOutputStream& out) {
  const std::optional<double> value = FieldValue(member);
  if (!value) return;
  out.WriteVarint32(field.tag);
  out.WriteVarint64(std::rotl(std::bit_cast<uint64_t>(*value), kPackedRotation));
}

// Reads up to the end of the input, or up to and including a tag of 0. It skips unknown tags.
template <typename Key>
void UnpackFields(google::protobuf::io::CodedInputStream& in, BasicResponse<Key>& response) {
  uint32_t tag = 0;
  uint64_t bits = 0;
  const auto set = [&](const ResponseField& field, auto& member) {
    if (field.tag != tag) return;
    SetFieldValue(member, std::bit_cast<double>(std::rotr(bits, kPackedRotation)));
  };
  while (in.ReadVarint32(&tag) && tag != 0 && in.ReadVarint64(&bits)) ForEachField(set, response);
}

}  // namespace cogd
