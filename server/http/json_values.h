#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include <google/protobuf/descriptor.h>

namespace cogd {

enum class JsonKind : uint8_t { kBoolean, kNumber, kString };

// Says what is wrong with a value of this field and how to write it, or returns "". Protobuf's
// parser only names the token that it expected, and it moves 30 February to March. `text` is that
// of a string.
std::string FaultOfValue(const google::protobuf::FieldDescriptor& field, JsonKind kind,
                         std::string_view text);

}  // namespace cogd
