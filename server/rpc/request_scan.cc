#include "server/rpc/request_scan.h"

#include <string_view>
#include <utility>

#include <absl/container/inlined_vector.h>
#include <absl/strings/str_cat.h>
#include <google/protobuf/io/coded_stream.h>
#include <grpcpp/support/proto_buffer_reader.h>

#include "cogd/v1/exercise.pb.h"
#include "validation/checks.h"

namespace cogd {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::FieldDescriptor;

// A selection at all of its limits has under half as many. Labels do not count, because only a
// request's size limits them.
constexpr int64_t kMaxValues = 1'000'000;
constexpr int64_t kBytesPerValue = 48;
// The parsed message, the handler's own copy, and the statement for Postgres.
constexpr int64_t kCopiesOfContent = 3;

// See https://protobuf.dev/programming-guides/encoding/.
enum WireType : uint8_t { kVarint = 0, kFixed64 = 1, kDelimited = 2, kFixed32 = 5 };

int MaxRowsOf(std::string_view list) {
  if (list == "student_ids" || list == "exercise_ids") return kMaxBatchIds;
  if (list == "concepts" || list == "concept_ids") return ConceptTree::kMaxConcepts;
  return kMaxBatchRows;
}

class Scanner {
 public:
  Scanner(grpc::ByteBuffer& bytes, const Descriptor& type)
      : size_(static_cast<int>(bytes.Length())),
        reader_(&bytes),
        input_(&reader_),
        type_(&type),
        course_field_(type.FindFieldByName("course_id")),
        rows_(type.field_count()) {}

  RequestScan Scan() && {
    const bool is_well_formed = ScanMessage(*type_, size_);
    RequestScan scan{
        .memory_bytes = kCopiesOfContent * size_ + kBytesPerValue * (values_ + labels_),
        .fault = is_well_formed ? CheckCounts() : UnparsableError()};
    if (course_field_ != nullptr && is_well_formed) scan.course_id = std::move(course_id_);
    return scan;
  }

 private:
  // NOLINTBEGIN(misc-no-recursion): no message of the API contains its own type.
  bool ScanMessage(const Descriptor& type, int length) {
    const auto outer_limit = input_.PushLimit(length);
    while (input_.BytesUntilLimit() > 0) {
      const uint32_t tag = input_.ReadTag();
      if (tag == 0) return false;
      const bool is_read = (tag & 7U) == kDelimited
                               ? ScanDelimited(type.FindFieldByNumber(static_cast<int>(tag >> 3U)))
                               : SkipNumber(tag & 7U);
      if (!is_read) return false;
    }
    input_.PopLimit(outer_limit);
    return true;
  }

  // `field` is null if it is unknown.
  bool ScanDelimited(const FieldDescriptor* field) {
    int length = 0;
    if (!input_.ReadVarintSizeAsInt(&length) || length > input_.BytesUntilLimit()) return false;
    const Descriptor* owner = field == nullptr ? nullptr : field->containing_type();
    ++(owner == label_list_ && length > 0 ? labels_ : values_);
    if (field == nullptr) return input_.Skip(length);
    if (field == course_field_) return input_.ReadString(&course_id_, length);
    if (owner == type_ && field->is_repeated()) ++rows_[field->index()];
    if (length == 0 || field->message_type() == nullptr) return input_.Skip(length);
    return ScanMessage(*field->message_type(), length);
  }
  // NOLINTEND(misc-no-recursion)

  bool SkipNumber(uint32_t wire_type) {
    ++values_;
    if (uint64_t number = 0; wire_type == kVarint) return input_.ReadVarint64(&number);
    if (wire_type == kFixed64) return input_.Skip(sizeof(uint64_t));
    return wire_type == kFixed32 && input_.Skip(sizeof(uint32_t));
  }

  absl::Status CheckCounts() const {
    for (int field = 0; field < type_->field_count(); ++field) {
      if (rows_[field] == 0) continue;
      const std::string_view list = type_->field(field)->name();
      ABSL_RETURN_IF_ERROR(CheckCount(list, rows_[field], MaxRowsOf(list)));
    }
    if (values_ <= kMaxValues) return absl::OkStatus();
    return absl::InvalidArgumentError(absl::StrCat(
        "the request has ", values_, " values in all; send at most ", kMaxValues, " at once"));
  }

  const int size_;
  grpc::ProtoBufferReader reader_;
  google::protobuf::io::CodedInputStream input_;
  const Descriptor* type_;
  const FieldDescriptor* course_field_;
  const Descriptor* label_list_ = v1::ConceptIds::descriptor();
  absl::InlinedVector<int64_t, 16> rows_;  // By the index of the request's field.
  int64_t values_ = 0;
  int64_t labels_ = 0;
  std::string course_id_;
};

}  // namespace

RequestScan ScanRequest(grpc::ByteBuffer& bytes, const Descriptor& type) {
  return Scanner(bytes, type).Scan();
}

absl::Status UnparsableError() {
  return absl::InvalidArgumentError("the request cannot be parsed; is an id not UTF-8?");
}

}  // namespace cogd
