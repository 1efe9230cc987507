#pragma once

#include <string_view>
#include <vector>

#include <absl/status/status_macros.h>
#include <absl/status/statusor.h>
#include <absl/strings/str_cat.h>
#include <google/protobuf/field_mask.pb.h>
#include <google/protobuf/util/time_util.h>

#include "server/rpc/calls/call.h"
#include "server/rpc/calls/method.h"
#include "storage/courses/courses.h"
#include "validation/checks.h"
#include "validation/errors.h"

// What the services share. Each handler validates, calls storage or the model, and converts. The
// lengths of a request's own lists have been checked before it was parsed, in request_scan.cc.
namespace cogd {

std::vector<Method> CourseMethods();
std::vector<Method> ResponseMethods();
std::vector<Method> ImportMethods();
std::vector<Method> ExerciseMethods();
std::vector<Method> DiagnosisMethods();
std::vector<Method> GroupMethods();
std::vector<Method> TrainingMethods();

inline absl::Status CheckIds(std::string_view field,
                             const google::protobuf::RepeatedPtrField<std::string>& ids) {
  for (int i = 0; i < ids.size(); ++i) {
    // The place is formatted only for an error, because that costs more than the check.
    if (!CheckId(field, ids[i]).ok()) return CheckId(absl::StrCat(field, "[", i, "]"), ids[i]);
  }
  return absl::OkStatus();
}

// Says why the course has no model, from its latest jobs.
absl::Status NoModelError(storage::Database& database, const storage::Course& course);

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
