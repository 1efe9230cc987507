// Every unary RPC of the protos does the same over HTTP as over gRPC.
#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <memory>
#include <random>
#include <set>
#include <string>
#include <vector>

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/time/clock.h>
#include <google/protobuf/descriptor.pb.h>
#include <google/protobuf/json/json.h>
#include <grpcpp/generic/generic_stub.h>
#include <nlohmann/json.hpp>

#include "google/rpc/error_details.pb.h"
#include "server/http/embedded_files.h"
#include "server/http/json_writer.h"
#include "server/rpc/admission/access.h"
#include "storage/admin/tokens.h"
#include "storage/courses/groups.h"
#include "tests/http/with_http.h"
#include "tests/support/awkward_ids.h"

namespace cogd {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;
using google::protobuf::MethodDescriptor;
using nlohmann::json;

std::string PathOf(const MethodDescriptor& rpc) {
  return absl::StrCat("/", rpc.service()->full_name(), "/", rpc.name());
}

// Writes come before the reads that see them, and what deletes comes last.
std::vector<const MethodDescriptor*> UnaryRpcs() {
  google::protobuf::FileDescriptorSet files;
  EXPECT_TRUE(files.ParseFromString(CommentedDescriptors()));
  std::vector<const MethodDescriptor*> rpcs;
  for (const auto& file : files.file()) {
    for (const auto& service : file.service()) {
      for (const auto& method : service.method()) {
        if (method.client_streaming() || method.server_streaming()) continue;
        rpcs.push_back(google::protobuf::DescriptorPool::generated_pool()->FindMethodByName(
            absl::StrCat(file.package(), ".", service.name(), ".", method.name())));
      }
    }
  }
  std::ranges::stable_sort(rpcs, {}, [](const MethodDescriptor* rpc) {
    return std::tuple(rpc->name() == "DeleteCourse", rpc->name().starts_with("Delete"),
                      RoleFor(*rpc) == storage::Role::kRead);
  });
  return rpcs;
}

std::unique_ptr<Message> NewMessage(const google::protobuf::Descriptor& type) {
  return std::unique_ptr<Message>(
      google::protobuf::MessageFactory::generated_factory()->GetPrototype(&type)->New());
}

// A request that succeeds, in Protobuf's text format. Its fields get their values by their names.
std::string GoodRequest(const MethodDescriptor& rpc) {
  const std::map<std::string_view, std::string> whole = {
      {"CreateCourse", "course_id: 'music' settings { retraining { debounce { seconds: 5 } } }"},
      {"UpdateConceptTree", "course_id: 'music' concepts { concept_id: 'scales' name: 'Étude' }"},
      {"UpdateCourse",
       "course_id: 'maths' settings { seed: 9007199254740993 } "
       "update_mask { paths: ['seed', 'retraining.min_new_responses'] }"},
      {"ListDueReviews", "course_id: 'maths' student_id: 'ann'"},
      {"ListEvents", "course_id: 'maths' kinds: KIND_MODEL_ACTIVATED"},
      {"VoidResponses", "course_id: 'maths' student_id: 'bob'"},
      {"RegradeExercise", "course_id: 'maths' exercise_id: 'e3' right_choices: 'B'"},
      {"ListScores", "course_id: 'maths' reporting { levels { name: 'pass' cut_score: 0 } }"},
      {"MeasureBias", "course_id: 'maths' reference_group_id: '7b' focal_group_id: 'empty'"},
      {"EraseStudent", "course_id: 'maths' student_id: 'cy'"},
      {"RecordStatements", "course_id: 'maths' statements: '[{}]'"},
      {"UpdatePlatform",
       "course_id: 'maths' platform { platform_id: 'lms' issuer: 'https://lms.example' client_id: "
       "'c' "
       "deployment_ids: '1' auth_url: 'https://lms.example/a' keys_url: 'https://lms.example/k' "
       "tool_url: 'https://cogd.example' student_key: STUDENT_KEY_SUB }"},
      {"DeletePlatform", "course_id: 'maths' platform_id: 'lms'"},
      {"CreateToken", "role: ROLE_READ course_ids: 'maths' groups { group_ids: '7b' }"},
      {"PreviewFile", "course_id: 'maths' file { name: 'a.csv' content: 'id,q1\\nann,1' }"},
      {"ImportFile",
       "course_id: 'maths' file { name: 'a.csv' content: 'student_id,q1,q2\\nann,1,0' } "
       "layout { kind: KIND_WIDE_RESPONSES } dry_run: true"},
      {"ListStudents", "course_id: 'maths' group_id: '7b' order: ORDER_PROFICIENCY"},
      {"RevokeToken", "token_id: 3"},
      {"CancelJob", "course_id: 'maths' job_id: 2"}};
  if (whole.contains(rpc.name())) return whole.at(rpc.name());
  const std::map<std::string_view, std::string> values = {
      {"course_id", "'maths'"},
      {"student_id", "'ann'"},
      {"student_ids", "['ann', 'nobody']"},
      {"added_student_ids", "['ann', 'bob']"},
      {"group_id", "'7b'"},
      {"concept_id", "'k0'"},
      {"exercise_ids", "['e0', 'e20']"},
      {"candidate_ids", "['e0', 'e20']"},
      {"editor_id", "'me'"},
      {"names", "{ student_id: 'ann' display_name: 'Änn' }"},
      {"job_id", "1"},
      {"import_id", "1"},
      {"model_version", "1"},
      {"source", "'answers.csv'"},
      {"answers", "{ exercise_id: 'e1' score: 0.1 }"},
      {"pairs", "{ student_id: 'ann' exercise_id: 'e2' }"},
      {"prerequisites", "{ concept_id: 'k1' prerequisite_id: 'k0' }"},
      {"updates", "{ exercise_id: 'e29' }"},
      {"responses",
       "[{ student_id: 'ann' exercise_id: 'e3' score: 1 event_id: 'a' choice: 'B' "
       "occurred_at { seconds: 1700000000 nanos: 5000 } }, { score: 2 }]"}};
  std::string text;
  for (int index = 0; index < rpc.input_type()->field_count(); ++index) {
    const std::string_view name = rpc.input_type()->field(index)->name();
    // These calls come before the import is created.
    if (name == "import_id" && rpc.name().starts_with("Update")) continue;
    if (values.contains(name)) absl::StrAppend(&text, name, ": ", values.at(name), " ");
  }
  return text;
}

// Gives one of the request's own fields a value that is likely to be refused.
void Spoil(Message& request, std::mt19937& random) {
  const auto* type = request.GetDescriptor();
  if (type->field_count() == 0) return;
  const FieldDescriptor* field = type->field(static_cast<int>(random() % type->field_count()));
  const google::protobuf::Reflection& fields = *request.GetReflection();
  const std::vector<std::string> ids = AwkwardIds();
  const std::string id = random() % 4 == 0 ? std::string(257, 'y') : ids[random() % ids.size()];
  const bool is_text = field->cpp_type() == FieldDescriptor::CPPTYPE_STRING;
  if (field->is_repeated() && (is_text || field->message_type() != nullptr)) {
    for (int count = random() % 4 == 0 ? 10'001 : 1; count > 0; --count) {
      is_text ? fields.AddString(&request, field, id) : void(fields.AddMessage(&request, field));
    }
  } else if (is_text) {
    fields.SetString(&request, field, id);
  } else if (field->cpp_type() == FieldDescriptor::CPPTYPE_INT32) {
    fields.SetInt32(&request, field, -1);
  } else if (field->cpp_type() == FieldDescriptor::CPPTYPE_INT64) {
    fields.SetInt64(&request, field, INT64_MAX);
  } else {
    fields.ClearField(&request, field);
  }
}

// The times and the ids that a server makes itself differ between two databases.
// NOLINTNEXTLINE(misc-no-recursion): no message of the API contains its own type.
void ForgetWhatVaries(Message& message) {
  const google::protobuf::Reflection& fields = *message.GetReflection();
  std::vector<const FieldDescriptor*> present;
  fields.ListFields(message, &present);
  for (const FieldDescriptor* field : present) {
    if (field->name() == "response_id" || field->name() == "secret")
      fields.SetString(&message, field, "some id");
    if (field->name().ends_with("cursor")) fields.SetString(&message, field, "some cursor");
    if (field->message_type() == nullptr) continue;
    if (field->is_repeated()) {
      for (int index = 0; index < fields.FieldSize(message, field); ++index) {
        ForgetWhatVaries(*fields.MutableRepeatedMessage(&message, field, index));
      }
    } else if (field->name().ends_with("_time") ||
               field->full_name() == "cogd.v1.Event.occurred_at") {
      fields.MutableMessage(&message, field)->Clear();
    } else {
      ForgetWhatVaries(*fields.MutableMessage(&message, field));
    }
  }
}

enum class Door : uint8_t { kGrpc, kJson, kBinary };

class Parity : public WithHttp {
 protected:
  // Each returns "ok", or else the code, the message and the details.
  std::string OverGrpc(const MethodDescriptor& rpc, const Message& request, Message& reply) {
    grpc::ClientContext context;
    Prepare(context);
    grpc::CompletionQueue queue;
    const auto call = grpc::TemplatedGenericStub<Message, Message>(channel).PrepareUnaryCall(
        &context, PathOf(rpc), request, &queue);
    grpc::Status status;
    call->StartCall();
    call->Finish(&reply, &status, nullptr);
    void* tag = nullptr;
    bool is_ok = false;
    queue.Next(&tag, &is_ok);
    if (status.ok()) return "ok";
    std::string refusal =
        absl::StrCat(absl::AsciiStrToLower(absl::StatusCodeToString(ToStatus(status).code())), ": ",
                     status.error_message());
    google::rpc::Status rich;
    EXPECT_TRUE(rich.ParseFromString(status.error_details()));
    for (const auto& detail : rich.details()) {
      absl::StrAppend(&refusal, " ", detail.type_url(), " ", absl::CEscape(detail.value()));
    }
    return refusal;
  }

  std::string OverHttp(Door door, const MethodDescriptor& rpc, const Message& request,
                       Message& reply) {
    std::string body;
    if (door == Door::kJson) Must(google::protobuf::json::MessageToJsonString(request, &body));
    const HttpResult result = door == Door::kJson ? Post(PathOf(rpc), body)
                                                  : Post(PathOf(rpc), request.SerializeAsString(),
                                                         "Content-Type: application/proto\r\n");
    if (result.status == 200) {
      EXPECT_TRUE(door == Door::kJson
                      ? google::protobuf::json::JsonStringToMessage(result.body, &reply).ok()
                      : reply.ParseFromString(result.body));
      return "ok";
    }
    const json error = json::parse(result.body);
    const std::string code = error.at("code");
    const std::map<std::string, int> statuses = {
        {"invalid_argument", 400}, {"failed_precondition", 400},
        {"unauthenticated", 401},  {"permission_denied", 403},
        {"not_found", 404},        {"already_exists", 409},
        {"aborted", 409}};
    EXPECT_EQ(result.status, statuses.at(code));
    std::string refusal = code + ": " + error.at("message").get<std::string>();
    for (const json& detail : error.at("details")) {
      std::string value;
      EXPECT_TRUE(absl::Base64Unescape(detail.at("value").get<std::string>(), &value));
      absl::StrAppend(&refusal, " type.googleapis.com/", detail.at("type").get<std::string>(), " ",
                      absl::CEscape(value));
    }
    return refusal;
  }

  // Makes the same calls on a new copy of the course, and returns a line for each.
  std::vector<std::string> Transcript(Door door) {
    url = MigratedDatabase();
    database = storage::Database(url);
    token.clear();
    Restart();
    Call(&Courses::CreateCourse);
    StoreCourse();
    RunSql(url, "UPDATE responses SET answered_at = '2025-01-01Z'");  // In place of their arrival.
    Must(storage::UpdateGroup(database, "maths", "empty", {}));
    const std::string admin =
        Must(storage::CreateToken(database, "", {storage::Role::kAdmin})).secret;
    const std::string reader =
        Must(storage::CreateToken(database, "", {storage::Role::kRead, {{"art"}}})).secret;
    Restart({.requires_tokens = true});

    std::vector<std::string> lines;
    const auto call = [&](const MethodDescriptor& rpc, const Message& request, std::string secret) {
      token = std::move(secret);
      const std::unique_ptr<Message> reply = NewMessage(*rpc.output_type());
      const std::string outcome = door == Door::kGrpc ? OverGrpc(rpc, request, *reply)
                                                      : OverHttp(door, rpc, request, *reply);
      ForgetWhatVaries(*reply);
      std::string text;
      EXPECT_TRUE(google::protobuf::TextFormat::PrintToString(*reply, &text));
      lines.push_back(absl::StrCat(rpc.name(), " ", outcome, "\n", text));
      return outcome;
    };
    random.seed(1);
    for (const MethodDescriptor* rpc : UnaryRpcs()) {
      SCOPED_TRACE(rpc->name());
      // These may use the course's row as it was cached a moment ago.
      if (rpc->name() == "Diagnose") absl::SleepFor(absl::Milliseconds(150));
      const std::unique_ptr<Message> good = NewMessage(*rpc->input_type());
      EXPECT_TRUE(google::protobuf::TextFormat::ParseFromString(GoodRequest(*rpc), good.get()));
      EXPECT_THAT(call(*rpc, *good, ""), ::testing::StartsWith("unauthenticated"));
      call(*rpc, *good, reader);
      EXPECT_EQ(call(*rpc, *good, admin), "ok");
      call(*rpc, *NewMessage(*rpc->input_type()), admin);
      // Each of these that succeeds waits for all servers.
      const bool is_slow = rpc->name().ends_with("Token") || rpc->name() == "UpdatePlatform";
      for (int round = 0; round < (is_slow ? 2 : 6); ++round) {
        const std::unique_ptr<Message> bad = NewMessage(*rpc->input_type());
        bad->CopyFrom(*good);
        Spoil(*bad, random);
        call(*rpc, *bad, admin);
      }
    }
    return lines;
  }
};

TEST_F(Parity, EveryUnaryRpcGivesTheSameRepliesAndRefusals) {
  const std::vector<std::string> expected = Transcript(Door::kGrpc);
  for (const char* refusal :
       {"permission_denied", "not_found", "invalid_argument", "BadRequest", "has 10001"}) {
    EXPECT_THAT(expected, ::testing::Contains(::testing::HasSubstr(refusal)));
  }
  RecordProperty("calls", static_cast<int>(expected.size()));
  for (const Door door : {Door::kJson, Door::kBinary}) {
    const std::vector<std::string> lines = Transcript(door);
    for (size_t line = 0; line < expected.size(); ++line) EXPECT_EQ(lines.at(line), expected[line]);
  }
}

// Gives random fields of `message` values that are hard to print.
// NOLINTNEXTLINE(misc-no-recursion): it goes only as deep as the protos nest their messages.
void FillAtRandom(Message& message, std::mt19937& random) {
  using Limits = std::numeric_limits<double>;
  using R = google::protobuf::Reflection;
  const auto one_of = [&](const auto& values) { return values[random() % values.size()]; };
  const std::vector<double> numbers = {
      0, 1, -0.1, 1.0 / 3, 1e-7, 1e21, 3e38, Limits::infinity(), -Limits::infinity(), std::nan("")};
  const std::vector<int> counts = {0, 1, 2, -1, 1000, 999'999'999, INT32_MIN};
  const std::vector<std::string> texts = {"",   "a b",  "<i>",    "\"",     "\\",         "\n\x01",
                                          "&'", "\x7F", "\u674E", "\u2028", "\U0001F600", "/>"};
  const google::protobuf::Descriptor& type = *message.GetDescriptor();
  const R& reflection = *message.GetReflection();
  if (type.well_known_type() != google::protobuf::Descriptor::WELLKNOWNTYPE_UNSPECIFIED) {
    reflection.SetInt64(&message, type.FindFieldByName("seconds"), static_cast<int64_t>(random()));
    reflection.SetInt32(&message, type.FindFieldByName("nanos"),
                        one_of(std::vector{0, 1, 1000, 500'000'000}));
    return;
  }
  for (int i = 0; i < 2 * type.field_count(); ++i) {
    const FieldDescriptor* field = type.field(static_cast<int>(random() % type.field_count()));
    const auto put = [&]<typename Value>(void (R::*set)(Message*, const FieldDescriptor*, Value)
                                             const,
                                         decltype(set) add, auto value) {
      (reflection.*(field->is_repeated() ? add : set))(&message, field, static_cast<Value>(value));
    };
    switch (field->cpp_type()) {
      case FieldDescriptor::CPPTYPE_DOUBLE:
        put(&R::SetDouble, &R::AddDouble, one_of(numbers));
        break;
      case FieldDescriptor::CPPTYPE_FLOAT:
        put(&R::SetFloat, &R::AddFloat, one_of(std::vector{0.0, -0.1, 1e-7, 3e38}));
        break;
      case FieldDescriptor::CPPTYPE_INT32:
        put(&R::SetInt32, &R::AddInt32, one_of(counts));
        break;
      case FieldDescriptor::CPPTYPE_INT64:
        put(&R::SetInt64, &R::AddInt64, int64_t{INT32_MAX} * one_of(counts));
        break;
      case FieldDescriptor::CPPTYPE_BOOL:
        put(&R::SetBool, &R::AddBool, random() % 2);
        break;
      case FieldDescriptor::CPPTYPE_ENUM:
        put(&R::SetEnumValue, &R::AddEnumValue, one_of(counts));
        break;
      case FieldDescriptor::CPPTYPE_STRING:
        field->is_repeated() ? reflection.AddString(&message, field, one_of(texts))
                             : reflection.SetString(&message, field, one_of(texts));
        break;
      default:
        FillAtRandom(field->is_repeated() ? *reflection.AddMessage(&message, field)
                                          : *reflection.MutableMessage(&message, field),
                     random);
    }
  }
}

TEST(JsonWriter, RandomRepliesOfEveryRpcSayWhatProtobufPrints) {
  std::mt19937 random(1);
  for (const MethodDescriptor* rpc : UnaryRpcs()) {
    for (int round = 0; round < 10; ++round) {
      const std::unique_ptr<Message> reply = NewMessage(*rpc->output_type());
      FillAtRandom(*reply, random);
      std::string ours;
      std::string theirs;
      Must(AppendJson(*reply, ours));
      Must(google::protobuf::json::MessageToJsonString(*reply, &theirs));
      ASSERT_EQ(json::parse(ours), json::parse(theirs)) << rpc->name();
      ASSERT_EQ(ours.find_first_of("<>"), std::string::npos) << ours;
    }
  }
}

TEST_F(Parity, OpenApiDescribesEveryUnaryRpcAndField) {
  const json document = json::parse(Ask(HttpRequest("GET", "/openapi.json")).body);
  EXPECT_EQ(document.at("paths").size(), UnaryRpcs().size());
  for (const MethodDescriptor* rpc : UnaryRpcs()) {
    const json& operation = document.at("paths").at(PathOf(*rpc)).at("post");
    const std::string reference =
        operation.at("/requestBody/content/application~1json/schema/$ref"_json_pointer);
    const json& schema = document.at(json::json_pointer(reference.substr(1)));
    EXPECT_EQ(schema.value("properties", json::object()).size(), rpc->input_type()->field_count());
    const json& reply = document.at("components").at("schemas").at(rpc->output_type()->full_name());
    EXPECT_EQ(reply.at("additionalProperties"), true);
  }
  EXPECT_EQ(document.at("/servers/0/url"_json_pointer), ".");
  const json leaves = document.flatten();
  for (const auto& [place, value] : leaves.items()) {
    EXPECT_FALSE(place.ends_with("/description") && value.get<std::string>().empty()) << place;
    if (!place.ends_with("/$ref")) continue;
    EXPECT_TRUE(document.contains(json::json_pointer(value.get<std::string>().substr(1)))) << place;
  }
  EXPECT_EQ(document.at("components")
                .at("schemas")
                .at("cogd.v1.Course")
                .at("properties")
                .at("responseCount"),
            (json{{"type", "string"},
                  {"format", "int64"},
                  {"description",
                   "How many responses are stored, including repeated attempts but not "
                   "voided responses."}}));
}

}  // namespace
}  // namespace cogd
