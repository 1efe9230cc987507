#pragma once

#include <string>
#include <string_view>

#include <absl/status/status.h>
#include <absl/strings/str_cat.h>
#include <absl/time/time.h>
#include <google/protobuf/field_mask.pb.h>
#include <google/protobuf/util/time_util.h>

#include "validation/checks.h"
#include "validation/errors.h"

// Checks and converts the kinds of field that many messages have.
namespace cogd {

inline absl::Status CheckIds(std::string_view field,
                             const google::protobuf::RepeatedPtrField<std::string>& ids) {
  for (int i = 0; i < ids.size(); ++i) {
    // The place is formatted only for an error, because that costs more than the check.
    if (!CheckId(field, ids[i]).ok()) return CheckId(absl::StrCat(field, "[", i, "]"), ids[i]);
  }
  return absl::OkStatus();
}

// For an enum that has the same values in the same order as the proto's, after its UNSPECIFIED.
template <typename Proto, typename Enum>
Proto ToProtoEnum(Enum value) {
  return static_cast<Proto>(static_cast<int>(value) + 1);
}

inline bool NamesEveryField(const google::protobuf::FieldMask& mask) {
  return mask.paths_size() == 1 && mask.paths(0) == "*";
}

inline google::protobuf::Timestamp ToTimestamp(absl::Time time) {
  return google::protobuf::util::TimeUtil::MicrosecondsToTimestamp(absl::ToUnixMicros(time));
}

}  // namespace cogd
