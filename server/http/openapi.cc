#include "server/http/openapi.h"

#include <map>
#include <stdexcept>
#include <string_view>
#include <vector>

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>
#include <google/protobuf/descriptor.h>
#include <google/protobuf/descriptor.pb.h>
#include <nlohmann/json.hpp>

#include "server/http/embedded_files.h"
#include "server/rpc/admission/access.h"

namespace cogd {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::EnumDescriptor;
using google::protobuf::FieldDescriptor;
using google::protobuf::MethodDescriptor;
using Json = nlohmann::json;

// The parts that come from the Connect protocol and not from the protos.
constexpr std::string_view kOutline = R"json({
  "openapi": "3.1.0",
  "info": {
    "title": "cogd",
    "description": "The unary RPCs of cogd, by the Connect protocol. A reply leaves out the fields that have their default value, such as 0, false or an empty list. The exceptions say so in their descriptions.",
    "license": {"name": "Apache License 2.0", "identifier": "Apache-2.0"}
  },
  "servers": [{"url": "."}],
  "security": [{"token": []}, {}],
  "components": {
    "securitySchemes": {
      "token": {"type": "http", "scheme": "bearer", "description": "A token from `cogd tokens create`, if the server requires tokens."}
    },
    "parameters": {
      "Timeout": {"name": "Connect-Timeout-Ms", "in": "header", "description": "The call's deadline, in milliseconds from its arrival.",
                  "schema": {"type": "integer", "minimum": 1, "maximum": 9999999999}}
    },
    "responses": {
      "Error": {"description": "The call failed.", "content": {"application/json": {"schema": {"$ref": "#/components/schemas/connect.Error"}}}}
    },
    "schemas": {
      "connect.Error": {
        "type": "object",
        "additionalProperties": true,
        "required": ["code", "message"],
        "properties": {
          "code": {"type": "string", "description": "The gRPC status code in lower case, such as `not_found`."},
          "message": {"type": "string", "description": "The cause, and its place in the request."},
          "details": {"type": "array", "items": {
            "type": "object",
            "additionalProperties": true,
            "properties": {
              "type": {"type": "string", "description": "`google.rpc.ErrorInfo` or `google.rpc.BadRequest`."},
              "value": {"type": "string", "description": "That message in binary, as unpadded base64."},
              "debug": {"type": "object", "description": "That message in JSON."}
            }
          }}
        }
      }
    }
  }
})json";

template <typename Element>
std::string CommentOf(const Element& element) {
  google::protobuf::SourceLocation location;
  if (!element.GetSourceLocation(&location)) return "";
  // Lines are joined, and paragraphs stay apart.
  return absl::StrReplaceAll(absl::StripAsciiWhitespace(location.leading_comments),
                             {{"\n\n ", "\n\n"}, {"\n - ", "\n- "}, {"\n ", " "}});
}

Json ReferenceTo(std::string_view schema) {
  return {{"$ref", absl::StrCat("#/components/schemas/", schema)}};
}

Json Typed(const char* type, const char* format) { return {{"type", type}, {"format", format}}; }

Json SchemaOf(const EnumDescriptor& type) {
  Json schema = {{"type", "string"}};
  std::string description = CommentOf(type) + "\n";
  for (int index = 0; index < type.value_count(); ++index) {
    const auto& value = *type.value(index);
    schema["enum"].push_back(value.name());
    absl::StrAppend(&description, "\n- `", value.name(), "`: ", CommentOf(value));
  }
  schema["description"] = description;
  return schema;
}

// Adds the schemas of the types that it is asked about, and of those that they use.
class Schemas {
 public:
  explicit Schemas(Json& schemas) : schemas_(&schemas) {}

  // NOLINTBEGIN(misc-no-recursion): each type is visited once.
  Json Of(const Descriptor& type) {
    switch (type.well_known_type()) {
      case Descriptor::WELLKNOWNTYPE_TIMESTAMP:
        return Typed("string", "date-time");
      case Descriptor::WELLKNOWNTYPE_DURATION:
        return {{"type", "string"}, {"pattern", R"(^-?[0-9]+(\.[0-9]{1,9})?s$)"}};
      case Descriptor::WELLKNOWNTYPE_FIELDMASK:
        return Typed("string", "field-mask");
      default:
        break;
    }
    if (!schemas_->contains(type.full_name())) {
      Json& schema = (*schemas_)[type.full_name()];
      // A later release may add fields to a reply, and some generators refuse them unless told so.
      schema = {{"type", "object"},
                {"description", CommentOf(type)},
                {"additionalProperties", !type.name().ends_with("Request")}};
      for (int index = 0; index < type.field_count(); ++index) {
        schema["properties"][type.field(index)->json_name()] = Of(*type.field(index));
      }
    }
    return ReferenceTo(type.full_name());
  }

 private:
  Json Of(const FieldDescriptor& field) {
    Json schema;
    if (field.is_map()) {
      schema = {{"type", "object"},
                {"additionalProperties", OfValue(*field.message_type()->map_value())}};
    } else if (field.is_repeated()) {
      schema = {{"type", "array"}, {"items", OfValue(field)}};
    } else {
      schema = OfValue(field);
    }
    const bool is_optional = field.has_presence() && field.message_type() == nullptr;
    schema["description"] =
        CommentOf(field) +
        (is_optional ? "\n\nIts absence is not the same as 0, false or empty." : "");
    return schema;
  }

  // See https://protobuf.dev/programming-guides/json/.
  Json OfValue(const FieldDescriptor& field) {
    switch (field.cpp_type()) {
      case FieldDescriptor::CPPTYPE_INT32:
        return Typed("integer", "int32");
      case FieldDescriptor::CPPTYPE_UINT32:
        return Typed("integer", "uint32");
      case FieldDescriptor::CPPTYPE_INT64:
        return Typed("string", "int64");
      case FieldDescriptor::CPPTYPE_UINT64:
        return Typed("string", "uint64");
      case FieldDescriptor::CPPTYPE_DOUBLE:
        return Typed("number", "double");
      case FieldDescriptor::CPPTYPE_FLOAT:
        return Typed("number", "float");
      case FieldDescriptor::CPPTYPE_BOOL:
        return {{"type", "boolean"}};
      case FieldDescriptor::CPPTYPE_STRING:
        if (field.type() == FieldDescriptor::TYPE_BYTES) return Typed("string", "byte");
        return {{"type", "string"}};
      case FieldDescriptor::CPPTYPE_ENUM:
        (*schemas_)[field.enum_type()->full_name()] = SchemaOf(*field.enum_type());
        return ReferenceTo(field.enum_type()->full_name());
      default:
        return Of(*field.message_type());
    }
  }
  // NOLINTEND(misc-no-recursion)

  Json* schemas_;
};

Json OperationOf(const MethodDescriptor& rpc, Schemas& schemas) {
  const auto content = [&](const Descriptor& type) {
    return Json{{"application/json", {{"schema", schemas.Of(type)}}}};
  };
  std::string description = CommentOf(rpc);
  if (const std::optional<storage::Role> role = RoleFor(rpc)) {
    absl::StrAppend(&description, "\n\nA token needs the role `", NameOf(*role), "`.");
  }
  const Json reply = {{"description", "The reply."}, {"content", content(*rpc.output_type())}};
  return {{"operationId", rpc.name()},
          {"summary", rpc.name()},
          {"description", description},
          {"tags", Json::array({rpc.service()->name()})},
          {"parameters", Json::array({{{"$ref", "#/components/parameters/Timeout"}}})},
          {"requestBody", {{"required", true}, {"content", content(*rpc.input_type())}}},
          {"responses", {{"200", reply}, {"default", {{"$ref", "#/components/responses/Error"}}}}}};
}

void AddService(const google::protobuf::ServiceDescriptor& service, Json& document) {
  Schemas schemas(document["components"]["schemas"]);
  document["tags"].push_back({{"name", service.name()}, {"description", CommentOf(service)}});
  for (int index = 0; index < service.method_count(); ++index) {
    const MethodDescriptor& rpc = *service.method(index);
    if (rpc.client_streaming() || rpc.server_streaming()) continue;
    document["paths"][absl::StrCat("/", service.full_name(), "/", rpc.name())]["post"] =
        OperationOf(rpc, schemas);
  }
}

}  // namespace

std::string DescribeInOpenApi() {
  google::protobuf::FileDescriptorSet files;
  if (!files.ParseFromString(CommentedDescriptors())) {
    throw std::logic_error("the embedded descriptors are damaged");
  }
  Json document = Json::parse(kOutline);
  document["info"]["version"] = COGD_VERSION;
  google::protobuf::DescriptorPool pool;
  for (const google::protobuf::FileDescriptorProto& source : files.file()) {
    const google::protobuf::FileDescriptor& file = *pool.BuildFile(source);
    for (int index = 0; index < file.service_count(); ++index) {
      AddService(*file.service(index), document);
    }
  }
  return document.dump(2) + "\n";
}

}  // namespace cogd
