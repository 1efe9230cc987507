#include "server/rpc/admission/request_counts.h"

#include <absl/status/status_macros.h>
#include <absl/strings/str_cat.h>

#include "cogd/v1/exercise.pb.h"
#include "cogd/v1/options.pb.h"
#include "validation/checks.h"

namespace cogd {
namespace {

// A selection at all of its limits has under half as many. Labels do not count, because only a
// request's size limits them.
constexpr int64_t kMaxValues = 1'000'000;
constexpr int64_t kBytesPerValue = 48;
// The parsed message, the handler's own copy, and the statement for Postgres.
constexpr int64_t kCopiesOfContent = 3;

}  // namespace

RequestCounts::RequestCounts(const google::protobuf::Descriptor& type)
    : type_(&type), label_list_(v1::ConceptIds::descriptor()), rows_(type.field_count()) {}

absl::Status RequestCounts::Check() const {
  for (int field = 0; field < type_->field_count(); ++field) {
    if (rows_[field] == 0) continue;
    const google::protobuf::FieldDescriptor& list = *type_->field(field);
    ABSL_RETURN_IF_ERROR(
        CheckCount(list.name(), rows_[field], list.options().GetExtension(v1::max_rows)));
  }
  if (values_ <= kMaxValues) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat(
      "the request has ", values_, " values in all; send at most ", kMaxValues, " at once"));
}

int64_t RequestCounts::MemoryBytes(int64_t size) const {
  return kCopiesOfContent * size + kBytesPerValue * (values_ + labels_);
}

}  // namespace cogd
