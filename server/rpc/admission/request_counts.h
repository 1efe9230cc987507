#pragma once

#include <cstdint>

#include <absl/container/inlined_vector.h>
#include <absl/status/status.h>
#include <google/protobuf/descriptor.h>

namespace cogd {

// What a scan of a request counts, in any encoding, and the limits on it.
class RequestCounts {
 public:
  explicit RequestCounts(const google::protobuf::Descriptor& type);

  // Adds values that are neither labels nor rows of the request, such as numbers.
  void AddPlainValues(int64_t count) { values_ += count; }
  // Adds a string, a message or a whole list of numbers. `field` is null if it is unknown.
  void AddValue(const google::protobuf::FieldDescriptor* field, bool is_empty) {
    const google::protobuf::Descriptor* owner =
        field == nullptr ? nullptr : field->containing_type();
    ++(owner == label_list_ && !is_empty ? labels_ : values_);
    if (owner == type_ && field->is_repeated()) ++rows_[field->index()];
  }

  absl::Status Check() const;
  // An estimate of what parsing and handling a request of this size will need.
  int64_t MemoryBytes(int64_t size) const;

 private:
  const google::protobuf::Descriptor* type_;
  const google::protobuf::Descriptor* label_list_;
  absl::InlinedVector<int64_t, 16> rows_;  // By the index of the request's field.
  int64_t values_ = 0;
  int64_t labels_ = 0;
};

}  // namespace cogd
