#include "server/http/json_writer.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <string_view>
#include <vector>

#include <absl/status/status_macros.h>
#include <absl/strings/escaping.h>
#include <absl/strings/str_cat.h>
#include <google/protobuf/json/json.h>
#include <google/protobuf/util/time_util.h>
#include <google/protobuf/wrappers.pb.h>

namespace cogd {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::FieldDescriptor;
using google::protobuf::Message;
using google::protobuf::Reflection;

absl::Status AppendByProtobuf(const Message& message, std::string& text) {
  std::string printed;
  ABSL_RETURN_IF_ERROR(google::protobuf::json::MessageToJsonString(message, &printed));
  text += printed;
  return absl::OkStatus();
}

void AppendQuoted(std::string_view plain, std::string& text) {
  text.push_back('"');
  text.append(plain).push_back('"');
}

absl::Status AppendText(const std::string& value, std::string& text) {
  const auto is_plain = [](char each) {
    return each >= ' ' && each <= '~' && each != '"' && each != '\\' && each != '<' && each != '>';
  };
  if (std::ranges::all_of(value, is_plain)) {
    AppendQuoted(value, text);
    return absl::OkStatus();
  }
  google::protobuf::StringValue wrapped;
  wrapped.set_value(value);
  return AppendByProtobuf(wrapped, text);
}

template <typename Number>
void AppendNumber(Number number, std::string& text) {
  if (!std::isfinite(number)) {
    const std::string_view infinity = number > 0 ? "Infinity" : "-Infinity";
    AppendQuoted(std::isnan(number) ? "NaN" : infinity, text);
    return;
  }
  std::array<char, 32> digits{};
  const char* end = std::to_chars(digits.begin(), digits.end(), number).ptr;
  text.append(digits.data(), end - digits.data());
}

// `index` counts only in a repeated field.
// NOLINTNEXTLINE(misc-no-recursion): it goes only as deep as the protos nest their messages.
absl::Status AppendValue(const Message& message, const Reflection& reflection,
                         const FieldDescriptor* field, int index, std::string& text) {
  const auto value = [&](auto single, auto repeated) {
    return field->is_repeated() ? (reflection.*repeated)(message, field, index)
                                : (reflection.*single)(message, field);
  };
  using R = Reflection;
  switch (field->cpp_type()) {
    case FieldDescriptor::CPPTYPE_DOUBLE:
      AppendNumber(value(&R::GetDouble, &R::GetRepeatedDouble), text);
      break;
    case FieldDescriptor::CPPTYPE_FLOAT:
      AppendNumber(value(&R::GetFloat, &R::GetRepeatedFloat), text);
      break;
    case FieldDescriptor::CPPTYPE_INT32:
      AppendNumber(value(&R::GetInt32, &R::GetRepeatedInt32), text);
      break;
    case FieldDescriptor::CPPTYPE_UINT32:
      AppendNumber(value(&R::GetUInt32, &R::GetRepeatedUInt32), text);
      break;
    case FieldDescriptor::CPPTYPE_INT64:
      AppendQuoted(absl::StrCat(value(&R::GetInt64, &R::GetRepeatedInt64)), text);
      break;
    case FieldDescriptor::CPPTYPE_UINT64:
      AppendQuoted(absl::StrCat(value(&R::GetUInt64, &R::GetRepeatedUInt64)), text);
      break;
    case FieldDescriptor::CPPTYPE_BOOL:
      text += value(&R::GetBool, &R::GetRepeatedBool) ? "true" : "false";
      break;
    case FieldDescriptor::CPPTYPE_ENUM: {
      const int number = value(&R::GetEnumValue, &R::GetRepeatedEnumValue);
      const auto* known = field->enum_type()->FindValueByNumber(number);
      known != nullptr ? AppendQuoted(known->name(), text) : AppendNumber(number, text);
      break;
    }
    case FieldDescriptor::CPPTYPE_STRING: {
      const std::string bytes = value(&R::GetString, &R::GetRepeatedString);
      if (field->type() == FieldDescriptor::TYPE_STRING) return AppendText(bytes, text);
      AppendQuoted(absl::Base64Escape(bytes), text);
      break;
    }
    case FieldDescriptor::CPPTYPE_MESSAGE:
      return AppendJson(field->is_repeated() ? reflection.GetRepeatedMessage(message, field, index)
                                             : reflection.GetMessage(message, field),
                        text);
  }
  return absl::OkStatus();
}

}  // namespace

// NOLINTNEXTLINE(misc-no-recursion): see AppendValue.
absl::Status AppendJson(const Message& message, std::string& text) {
  using google::protobuf::util::TimeUtil;
  const Descriptor& type = *message.GetDescriptor();
  if (type.well_known_type() != Descriptor::WELLKNOWNTYPE_UNSPECIFIED) {
    const auto* time = google::protobuf::DynamicCastMessage<google::protobuf::Timestamp>(&message);
    if (time == nullptr || !TimeUtil::IsTimestampValid(*time)) {
      return AppendByProtobuf(message, text);
    }
    AppendQuoted(TimeUtil::ToString(*time), text);
    return absl::OkStatus();
  }
  const Reflection& reflection = *message.GetReflection();
  std::vector<const FieldDescriptor*> fields;
  reflection.ListFields(message, &fields);
  text.push_back('{');
  for (const FieldDescriptor* field : fields) {
    if (field != fields.front()) text.push_back(',');
    AppendQuoted(field->json_name(), text);
    text.push_back(':');
    if (field->is_repeated()) text.push_back('[');
    const int count = field->is_repeated() ? reflection.FieldSize(message, field) : 1;
    for (int index = 0; index < count; ++index) {
      if (index > 0) text.push_back(',');
      ABSL_RETURN_IF_ERROR(AppendValue(message, reflection, field, index, text));
    }
    if (field->is_repeated()) text.push_back(']');
  }
  text.push_back('}');
  return absl::OkStatus();
}

}  // namespace cogd
