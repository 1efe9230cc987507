#include "server/http/json_codec.h"

#include <algorithm>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>

#include <absl/container/inlined_vector.h>
#include <absl/status/status_macros.h>
#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <google/protobuf/json/json.h>
#include <nlohmann/json.hpp>

#include "server/http/json_values.h"
#include "server/http/json_writer.h"
#include "server/rpc/admission/request_counts.h"
#include "validation/errors.h"

namespace cogd {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::FieldDescriptor;

// Several times as deep as any request of the API.
constexpr size_t kMaxJsonDepth = 32;

std::string_view TextOf(const grpc::ByteBuffer& bytes) {
  grpc::Slice slice;
  std::ignore = bytes.TrySingleSlice(&slice);
  return {reinterpret_cast<const char*>(slice.begin()), slice.size()};
}

bool IsFieldMask(const FieldDescriptor* field) {
  const Descriptor* type = field == nullptr ? nullptr : field->message_type();
  return type != nullptr && type->well_known_type() == Descriptor::WELLKNOWNTYPE_FIELDMASK;
}

// Finds the course and counts the values as ScanRequest does, and builds nothing. It also
// finds the first value that does not suit its field.
class JsonScanner final : public nlohmann::json::json_sax_t {
 public:
  explicit JsonScanner(const Descriptor& type)
      : type_(&type), course_field_(type.FindFieldByName("course_id")), counts_(type) {}

  RequestScan Scan(std::string_view text) && {
    if (!nlohmann::json::sax_parse(text, this)) return {.fault = fault_};
    RequestScan scan{.memory_bytes = counts_.MemoryBytes(std::ssize(text)),
                     .fault = counts_.Check()};
    scan.fault.Update(fault_);
    if (course_field_ != nullptr) scan.course_id = std::move(course_id_);
    return scan;
  }

  bool null() override { return AddScalar(); }
  bool boolean(bool /*value*/) override { return AddValue(JsonKind::kBoolean); }
  bool number_integer(number_integer_t /*value*/) override { return AddValue(JsonKind::kNumber); }
  bool number_unsigned(number_unsigned_t /*value*/) override { return AddValue(JsonKind::kNumber); }
  bool number_float(number_float_t /*value*/, const string_t& /*text*/) override {
    return AddValue(JsonKind::kNumber);
  }
  bool binary(binary_t& /*value*/) override { return AddScalar(); }
  bool string(string_t& value) override {
    if (!AddValue(JsonKind::kString, value)) return false;
    if (course_field_ != nullptr && field() == course_field_) course_id_ = value;
    // In JSON, one string holds all the paths of a field mask.
    if (IsFieldMask(field())) counts_.AddPlainValues(std::ranges::count(value, ',') + 1);
    return true;
  }

  bool start_object(size_t /*size*/) override {
    if (levels_.empty()) return Enter({.type = type_});
    ++levels_.back().count;
    counts_.AddValue(field(), /*is_empty=*/true);
    return Enter({.type = field() == nullptr ? nullptr : field()->message_type()});
  }
  bool key(string_t& name) override {
    Level& level = levels_.back();
    if (level.type == nullptr) return true;
    level.field = level.type->FindFieldByCamelcaseName(name);
    if (level.field == nullptr) level.field = level.type->FindFieldByName(name);
    if (course_field_ == nullptr || level.field != course_field_) return true;
    // The course that is authorised must be the one that is parsed.
    return !std::exchange(has_course_, true) || Refuse(BadField("course_id", "is given twice"));
  }
  bool start_array(size_t /*size*/) override {
    if (levels_.empty()) return RefuseOtherThanObject();
    ++levels_.back().count;
    if (field() != nullptr && field()->is_packable()) counts_.AddValue(field(), /*is_empty=*/true);
    return Enter({.field = field()});
  }
  bool end_object() override { return Leave(); }
  bool end_array() override { return Leave(); }

  bool parse_error(size_t /*position*/, const std::string& /*token*/,
                   const nlohmann::json::exception& error) override {
    const std::string_view message = error.what();  // It starts with the exception's id.
    return Refuse(absl::InvalidArgumentError(
        absl::StrCat("the request is not JSON: ", message.substr(message.find(' ') + 1))));
  }

 private:
  // An object or an array. The members are null where they are unknown.
  struct Level {
    const Descriptor* type = nullptr;
    const FieldDescriptor* field = nullptr;  // That of the next value.
    int64_t count = 0;                       // Of the values that have begun.
  };

  const FieldDescriptor* field() const { return levels_.back().field; }

  bool AddScalar(bool is_empty = true) {
    if (levels_.empty()) return RefuseOtherThanObject();
    ++levels_.back().count;
    if (field() == nullptr || !field()->is_packable()) counts_.AddValue(field(), is_empty);
    return true;
  }

  bool AddValue(JsonKind kind, std::string_view text = "") {
    if (!AddScalar(text.empty())) return false;
    if (field() == nullptr || !fault_.ok()) return true;
    const std::string fault = FaultOfValue(*field(), kind, text);
    if (!fault.empty()) fault_ = BadField(Path(), fault);
    return true;
  }

  // Of the current value, whose field must be known, as in "responses[3].studentId".
  std::string Path() const {
    std::string path;
    for (const Level& level : levels_) {
      if (level.type == nullptr) {
        absl::StrAppend(&path, "[", level.count - 1, "]");
      } else {
        absl::StrAppend(&path, path.empty() ? "" : ".", level.field->json_name());
      }
    }
    return path;
  }

  bool Enter(const Level& level) {
    levels_.push_back(level);
    return levels_.size() <= kMaxJsonDepth ||
           Refuse(absl::InvalidArgumentError(
               absl::StrCat("the request is nested more than ", kMaxJsonDepth, " levels deep")));
  }

  bool Leave() {
    levels_.pop_back();
    return true;
  }

  bool RefuseOtherThanObject() {
    return Refuse(absl::InvalidArgumentError("the request must be a JSON object, such as {}"));
  }

  bool Refuse(absl::Status fault) {
    fault_ = std::move(fault);
    return false;
  }

  const Descriptor* type_;
  const FieldDescriptor* course_field_;
  RequestCounts counts_;
  absl::InlinedVector<Level, 8> levels_;
  bool has_course_ = false;
  std::string course_id_;
  absl::Status fault_;
};

}  // namespace

RequestScan ScanJson(grpc::ByteBuffer& bytes, const Descriptor& type) {
  return JsonScanner(type).Scan(TextOf(bytes));
}

absl::Status ParseJson(grpc::ByteBuffer& bytes, google::protobuf::Message& request) {
  // Protobuf's strict mode would refuse the path "*" in a field mask.
  const absl::Status status = google::protobuf::json::JsonStringToMessage(TextOf(bytes), &request);
  if (status.ok()) return absl::OkStatus();
  std::string message(status.message());
  absl::RemoveExtraAsciiWhitespace(&message);  // Protobuf adds spaces at random.
  return absl::InvalidArgumentError(message);
}

absl::StatusOr<grpc::Slice> SerialiseJson(const google::protobuf::Message& reply) {
  std::string text;
  ABSL_RETURN_IF_ERROR(AppendJson(reply, text));
  return grpc::Slice(text);
}

}  // namespace cogd
