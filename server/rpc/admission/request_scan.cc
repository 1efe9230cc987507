#include "server/rpc/admission/request_scan.h"

#include <utility>

#include <google/protobuf/io/coded_stream.h>
#include <grpcpp/support/proto_buffer_reader.h>

#include "server/rpc/admission/request_counts.h"

namespace cogd {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::FieldDescriptor;

// See https://protobuf.dev/programming-guides/encoding/.
enum WireType : uint8_t { kVarint = 0, kFixed64 = 1, kDelimited = 2, kFixed32 = 5 };

class Scanner {
 public:
  Scanner(grpc::ByteBuffer& bytes, const Descriptor& type)
      : size_(static_cast<int>(bytes.Length())),
        reader_(&bytes),
        input_(&reader_),
        type_(&type),
        course_field_(type.FindFieldByName("course_id")),
        counts_(type) {}

  RequestScan Scan() && {
    const bool is_well_formed = ScanMessage(*type_, size_);
    RequestScan scan{.memory_bytes = counts_.MemoryBytes(size_),
                     .fault = is_well_formed ? counts_.Check() : UnparsableError()};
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
    counts_.AddValue(field, /*is_empty=*/length == 0);
    if (field == nullptr) return input_.Skip(length);
    if (field == course_field_) return input_.ReadString(&course_id_, length);
    if (length == 0 || field->message_type() == nullptr) return input_.Skip(length);
    return ScanMessage(*field->message_type(), length);
  }
  // NOLINTEND(misc-no-recursion)

  bool SkipNumber(uint32_t wire_type) {
    counts_.AddPlainValues(1);
    if (uint64_t number = 0; wire_type == kVarint) return input_.ReadVarint64(&number);
    if (wire_type == kFixed64) return input_.Skip(sizeof(uint64_t));
    return wire_type == kFixed32 && input_.Skip(sizeof(uint32_t));
  }

  const int size_;
  grpc::ProtoBufferReader reader_;
  google::protobuf::io::CodedInputStream input_;
  const Descriptor* type_;
  const FieldDescriptor* course_field_;
  RequestCounts counts_;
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
