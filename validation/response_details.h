#pragma once

#include <string_view>
#include <vector>

#include <absl/status/status.h>
#include <absl/status/status_macros.h>

#include "model/course/response.h"
#include "validation/checks.h"
#include "validation/errors.h"

// The optional fields of a response, as users name and give them.
namespace cogd {

// `names`, followed by those of the details.
inline std::vector<std::string_view> WithDetailNames(std::vector<std::string_view> names) {
  const Response any;
  ForEachField(
      [&](const ResponseField& field, const auto&) {
        if (field.is_detail) names.push_back(field.name);
      },
      any);
  return names;
}

// Returns INVALID_ARGUMENT unless the detail may have this value.
template <typename Member>
absl::Status SetDetail(const ResponseField& field, Member& member, double value) {
  ABSL_RETURN_IF_ERROR(CheckNumber(field.name, value, field.least, field.most));
  SetFieldValue(member, value);
  return FieldValue(member) == value ? absl::OkStatus()
                                     : BadField(field.name, "is not a whole number");
}

}  // namespace cogd
