#include "server/rpc/admission/access.h"

#include <memory>
#include <set>
#include <sstream>
#include <string>
#include <vector>

#include <grpcpp/generic/generic_stub.h>

#include "cogd/v1/options.pb.h"
#include "storage/admin/tokens.h"
#include "tests/server/with_a_model.h"
#include "tests/support/eventually.h"
#include "tests/support/process.h"
#include "validation/checks.h"

namespace cogd {
namespace {

using absl::StatusCode;
using google::protobuf::Message;
using google::protobuf::MethodDescriptor;
using storage::Role;

// The trained course "maths" belongs to one tenant, and the empty course "music" to another.
class Access : public WithAModel {
 protected:
  struct Outcome {
    absl::Status status;
    std::string everything;  // All that the caller receives.
  };

  Access() {
    Call(&Courses::CreateCourse, "course_id: 'music'");
    ReplaceServer({.requires_tokens = true});
  }

  void SignIn(const storage::Grant& grant) {
    token = Must(storage::CreateToken(database, "", grant)).secret;
    ASSERT_TRUE(Eventually([&] { return StatusOf(&Courses::ListCourses).ok(); }));
  }

  // Asks the server, so that no service can be forgotten here.
  std::vector<const MethodDescriptor*> AllMethods() const {
    std::vector<const MethodDescriptor*> methods;
    std::istringstream names(OutputOf({COGD_GRPCURL, "-plaintext", Address(), "list"}));
    for (std::string name; names >> name;) {
      if (name.starts_with("grpc.")) continue;  // Health and reflection.
      const auto* service =
          google::protobuf::DescriptorPool::generated_pool()->FindServiceByName(name);
      for (int i = 0; i < service->method_count(); ++i) methods.push_back(service->method(i));
    }
    EXPECT_GE(methods.size(), 33);
    return methods;
  }

  // Sends one request with nothing but the course, and reads at most one reply.
  Outcome Probe(const MethodDescriptor& method, const std::string& course_id) {
    auto* factory = google::protobuf::MessageFactory::generated_factory();
    const std::unique_ptr<Message> request(factory->GetPrototype(method.input_type())->New());
    const std::unique_ptr<Message> reply(factory->GetPrototype(method.output_type())->New());
    if (const auto* field = method.input_type()->FindFieldByName("course_id")) {
      request->GetReflection()->SetString(request.get(), field, course_id);
    }
    grpc::ClientContext context;
    Prepare(context);
    grpc::CompletionQueue queue;
    const auto call = grpc::TemplatedGenericStub<Message, Message>(channel).PrepareUnaryCall(
        &context, absl::StrCat("/", method.service()->full_name(), "/", method.name()), *request,
        &queue);
    grpc::Status status;
    call->StartCall();
    call->Finish(reply.get(), &status, nullptr);
    void* tag = nullptr;
    bool is_ok = false;
    queue.Next(&tag, &is_ok);
    return {ToStatus(status),
            status.error_message() + status.error_details() + reply->SerializeAsString()};
  }
};

TEST_F(Access, EveryMethodHasARuleAndNeedsAKnownToken) {
  for (const MethodDescriptor* method : AllMethods()) {
    SCOPED_TRACE(method->name());
    EXPECT_TRUE(RoleFor(*method).has_value());
    for (const char* wrong : {"", "guess"}) {
      token = wrong;
      EXPECT_THAT(Probe(*method, "maths").status, FailsWith(StatusCode::kUnauthenticated, "token"));
    }
  }
}

TEST(MethodRules, MethodWithoutARoleIsRefusedEvenWhereNoTokenIsNeeded) {
  const auto* pool = google::protobuf::DescriptorPool::generated_pool();
  const MethodDescriptor& with_role = *pool->FindMethodByName("cogd.v1.CourseService.DeleteCourse");
  const MethodDescriptor& without = *pool->FindMethodByName("grpc.health.v1.Health.Check");
  EXPECT_EQ(Authorise(nullptr, "", with_role, "maths").status(), absl::OkStatus());
  EXPECT_THAT(Authorise(nullptr, "", without, "maths").status(),
              FailsWith(StatusCode::kPermissionDenied, "no role"));
}

TEST_F(Access, EveryListOfARequestHasTheLimitThatClientsAssume) {
  for (const MethodDescriptor* method : AllMethods()) {
    for (int index = 0; index < method->input_type()->field_count(); ++index) {
      const google::protobuf::FieldDescriptor& field = *method->input_type()->field(index);
      if (!field.is_repeated()) continue;
      int assumed = kMaxBatchRows;
      if (field.name() == "student_ids" || field.name() == "exercise_ids") assumed = kMaxBatchIds;
      if (field.name().starts_with("concept")) assumed = ConceptTree::kMaxConcepts;
      if (field.name() == "kinds") assumed = 16;  // Clients send each kind of event once.
      EXPECT_EQ(field.options().GetExtension(v1::max_rows), assumed) << field.full_name();
    }
  }
}

TEST_F(Access, EveryWriteSaysThatItChangesTheCourseUnlessNoCacheHoldsWhatItChanges) {
  const std::set<std::string_view> uncached = {
      "CreateCourse",  "UpdateGroup",  "DeleteGroup",  "RecordResponses", "ImportResponses",
      "VoidResponses", "CreateImport", "FinishImport", "StartTraining",   "CancelJob"};
  for (const MethodDescriptor* method : AllMethods()) {
    EXPECT_EQ(method->options().GetExtension(v1::rules).changes_course(),
              RoleFor(*method) != Role::kRead && !uncached.contains(method->name()))
        << method->name();
  }
}

TEST_F(Access, EachRoleMayDoItsPartAndNoMore) {
  const std::set<std::string_view> for_admins = {"CreateCourse", "UpdateCourse", "DeleteCourse",
                                                 "EraseStudent", "ActivateModel"};
  const auto is_reading = ::testing::ContainsRegex(
      "^(Get|List|BatchGet|Watch|Predict|Diagnose|Explain|Select|Suggest|Check|Find)");
  for (const Role role : {Role::kRead, Role::kWrite, Role::kAdmin}) {
    SignIn({role, {{"maths"}}});
    for (const MethodDescriptor* method : AllMethods()) {
      const std::string name(method->name());
      const bool is_allowed = role == Role::kAdmin || ::testing::Value(name, is_reading) ||
                              (role == Role::kWrite && !for_admins.contains(name));
      EXPECT_NE(absl::IsPermissionDenied(Probe(*method, "maths").status), is_allowed)
          << name << " as " << NameOf(role);
    }
  }
}

TEST_F(Access, CallerLearnsItsRole) {
  SignIn({Role::kRead, {{"music"}}});
  EXPECT_EQ(Call(&Courses::GetAccess).role(), v1::ROLE_READ);
  SignIn({Role::kWrite});
  EXPECT_EQ(Call(&Courses::GetAccess).role(), v1::ROLE_WRITE);
}

TEST_F(Access, TokenForOneCourseCanNeitherReadNorDetectAnother) {
  SignIn({Role::kAdmin, {{"music"}}});
  const auto probe_all = [&] {
    std::vector<std::string> seen;
    for (const MethodDescriptor* method : AllMethods()) {
      const Outcome outcome = Probe(*method, "maths");
      EXPECT_EQ(absl::IsPermissionDenied(outcome.status),
                method->input_type()->FindFieldByName("course_id") != nullptr);
      EXPECT_THAT(outcome.everything, ::testing::Not(::testing::HasSubstr("maths")));
      seen.push_back(outcome.everything);
    }
    return seen;
  };
  const std::vector<std::string> while_it_exists = probe_all();
  EXPECT_EQ(RunSql(url, "DELETE FROM courses WHERE course_id = 'maths' RETURNING response_count"),
            "3");
  EXPECT_EQ(probe_all(), while_it_exists);
}

TEST_F(Access, ImportIsCheckedForEachBatchAndEndsWithItsToken) {
  const auto import_twice = [&](const std::string& second, const auto& in_between) {
    grpc::ClientContext context;
    Prepare(context);
    const auto stream = Responses(channel).ImportResponses(&context);
    v1::ImportResponsesResponse reply;
    stream->Write(Parse<v1::ImportResponsesRequest>("course_id: 'music'"));
    EXPECT_TRUE(stream->Read(&reply));
    in_between();
    stream->Write(Parse<v1::ImportResponsesRequest>(second));
    EXPECT_FALSE(stream->Read(&reply));
    return ToStatus(stream->Finish()).code();
  };
  SignIn({Role::kWrite, {{"music"}}});
  EXPECT_EQ(import_twice("course_id: 'maths'", [] {}), StatusCode::kPermissionDenied);
  const auto revoke = [&] {
    Must(storage::RevokeToken(database, 1));
    EXPECT_TRUE(
        Eventually([&] { return absl::IsUnauthenticated(StatusOf(&Courses::ListCourses)); }));
  };
  EXPECT_EQ(import_twice("course_id: 'music'", revoke), StatusCode::kUnauthenticated);
}

TEST_F(Access, SecretIsNotStored) {
  SignIn({});
  EXPECT_EQ(Call(&Courses::ListCourses).courses_size(), 2);
  const std::string row = RunSql(url, "SELECT tokens::text FROM tokens");
  EXPECT_THAT(row, ::testing::Not(::testing::HasSubstr(token.substr(token.size() - 16))));
  token = RunSql(url, "SELECT secret_hash FROM tokens");
  EXPECT_EQ(StatusOf(&Courses::ListCourses).code(), StatusCode::kUnauthenticated);
}

TEST(Exposure, BeyondLoopbackNeedsTlsAndTokensOrTheFlag) {
  for (const char* near : {"127.0.0.1:1", "127.8.0.1:1", "localhost:1", "[::1]:1", "unix:/s"}) {
    EXPECT_EQ(CheckExposure({.address = near}), absl::OkStatus());
  }
  const TlsOptions tls = {"certificate", "key"};
  const auto is_refused = FailsWith(StatusCode::kFailedPrecondition, "--allow-insecure");
  for (const char* far : {"0.0.0.0:1", "[::]:1", "192.0.2.1:1", "127.0.0.1.example:1", ":1"}) {
    EXPECT_THAT(CheckExposure({far}), is_refused);
    EXPECT_THAT(CheckExposure({far, tls}), is_refused);
    EXPECT_THAT(CheckExposure({.address = far, .requires_tokens = true}), is_refused);
    EXPECT_EQ(CheckExposure({far, tls, /*requires_tokens=*/true}), absl::OkStatus());
    EXPECT_EQ(CheckExposure({.address = far, .allows_insecure = true}), absl::OkStatus());
  }
}

TEST_F(Access, NewScaleNeedsAnAdminAndANewTermNeedsBothCourses) {
  SignIn({Role::kWrite});
  EXPECT_THAT(StatusOf(&Training::StartTraining, "new_scale: true"),
              FailsWith(StatusCode::kPermissionDenied, "a new scale needs the role admin"));
  Call(&Training::StartTraining);
  SignIn({Role::kAdmin, {{"next", "music"}}});
  for (const std::string source : {"maths", "none"}) {
    EXPECT_THAT(
        StatusOf(&Courses::CreateCourse, "course_id: 'next' source_course_id: '" + source + "'"),
        FailsWith(StatusCode::kPermissionDenied, "not for the source course"));
  }
  Call(&Courses::CreateCourse, "course_id: 'next' source_course_id: 'music'");
}

}  // namespace
}  // namespace cogd
