#include "validation/errors.h"

#include <optional>
#include <string>

#include <absl/strings/cord.h>
#include <absl/strings/str_cat.h>

namespace cogd {

absl::Status BadField(std::string_view field, std::string_view fault) {
  absl::Status status = absl::InvalidArgumentError(absl::StrCat(field, " ", fault));
  status.SetPayload(kFieldPayload, absl::Cord(field));
  return status;
}

absl::Status At(std::string_view place, const absl::Status& status) {
  if (status.ok()) return status;
  absl::Status placed(status.code(), absl::StrCat(place, ": ", status.message()));
  std::string field(place);
  if (const std::optional<absl::Cord> inner = status.GetPayload(kFieldPayload)) {
    absl::StrAppend(&field, ".", *inner);
  }
  placed.SetPayload(kFieldPayload, absl::Cord(field));
  return placed;
}

absl::Status At(std::string_view list, int index, const absl::Status& status) {
  return status.ok() ? status : At(absl::StrCat(list, "[", index, "]"), status);
}

absl::Status WithReason(std::string_view reason, absl::Status status) {
  status.SetPayload(kReasonPayload, absl::Cord(reason));
  return status;
}

}  // namespace cogd
