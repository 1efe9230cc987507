#include "server/http/json_values.h"

#include <absl/strings/str_cat.h>
#include <absl/time/civil_time.h>
#include <re2/re2.h>

namespace cogd {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::FieldDescriptor;

constexpr std::string_view kTimeForm =
    R"(must be a string with the date, the time and the zone, as in "2026-09-01T08:30:00Z")";

std::string FaultOfTime(std::string_view text) {
  static constexpr LazyRE2 kTime = {R"((\d{4})-(\d\d)-(\d\d)T(\d\d):(\d\d):(\d\d)(?:\.\d{1,9})?)"
                                    R"((?:Z|[+-](?:[01]\d|2[0-3]):[0-5]\d))"};
  int year = 0;
  int month = 0;
  int day = 0;
  int hour = 0;
  int minute = 0;
  int second = 0;
  if (!RE2::FullMatch(text, *kTime, &year, &month, &day, &hour, &minute, &second)) {
    return std::string(kTimeForm);
  }
  if (hour > 23 || minute > 59 || second > 59) {
    return absl::StrCat("is \"", text, "\", and there is no such time of day");
  }
  // A day beyond its month's end moves to another month.
  if (year == 0 || absl::CivilDay(year, month, day).month() != month) {
    return absl::StrCat("is \"", text,
                        "\", and there is no such date; write the year, the month, then the day");
  }
  return "";
}

std::string FaultOfMessage(const Descriptor& type, JsonKind kind, std::string_view text) {
  const bool is_string = kind == JsonKind::kString;
  switch (type.well_known_type()) {
    case Descriptor::WELLKNOWNTYPE_TIMESTAMP:
      if (kind == JsonKind::kNumber) return absl::StrCat(kTimeForm, "; convert a Unix time first");
      return FaultOfTime(text);
    case Descriptor::WELLKNOWNTYPE_DURATION:
      return is_string ? "" : R"(must be a string of seconds, as in "30s")";
    case Descriptor::WELLKNOWNTYPE_FIELDMASK:
      return is_string ? "" : "must be a string of the fields' names, with commas between them";
    default:
      return "must be an object, in braces";
  }
}

}  // namespace

std::string FaultOfValue(const FieldDescriptor& field, JsonKind kind, std::string_view text) {
  switch (field.cpp_type()) {
    case FieldDescriptor::CPPTYPE_MESSAGE:
      return FaultOfMessage(*field.message_type(), kind, text);
    case FieldDescriptor::CPPTYPE_STRING:
      return kind == JsonKind::kString ? "" : "must be a string; put it in quotes";
    case FieldDescriptor::CPPTYPE_BOOL:
      return kind == JsonKind::kNumber ? "must be true or false" : "";
    case FieldDescriptor::CPPTYPE_ENUM:
      return kind == JsonKind::kBoolean ? "must be the name of a value, in quotes" : "";
    default:
      return kind == JsonKind::kBoolean ? "must be a number; send 1 for true and 0 for false" : "";
  }
}

}  // namespace cogd
