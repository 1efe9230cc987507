#include "server/rpc/admission/access.h"

#include <memory>
#include <set>
#include <string>
#include <vector>

#include "cogd/v1/options.pb.h"
#include "storage/admin/tokens.h"
#include "tests/server/with_tokens.h"
#include "tests/support/eventually.h"
#include "tests/support/process.h"
#include "validation/checks.h"

namespace cogd {
namespace {

using absl::StatusCode;
using google::protobuf::MethodDescriptor;
using storage::Role;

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
      if (field.name() == "course_ids") assumed = kMaxBatchIds;
      if (field.name() == "right_choices") assumed = 100;
      EXPECT_EQ(field.options().GetExtension(v1::max_rows), assumed) << field.full_name();
    }
  }
}

TEST_F(Access, EveryWriteSaysThatItChangesTheCourseUnlessNoCacheHoldsWhatItChanges) {
  const std::set<std::string_view> uncached = {
      "CreateCourse",      "UpdateGroup",    "DeleteGroup",  "RecordResponses", "ImportResponses",
      "VoidResponses",     "CreateImport",   "FinishImport", "StartTraining",   "CancelJob",
      "RecordStatements",  "UpdatePlatform", "GetPlatforms", "DeletePlatform",  "CreateToken",
      "ListTokens",        "RevokeToken",    "PreviewFile",  "ImportFile",      "ReserveExercise",
      "UpdateStudentNames"};
  for (const MethodDescriptor* method : AllMethods()) {
    EXPECT_EQ(method->options().GetExtension(v1::rules).changes_course(),
              RoleFor(*method) != Role::kRead && !uncached.contains(method->name()))
        << method->name();
  }
}

TEST_F(Access, EachRoleMayDoItsPartAndNoMore) {
  const std::set<std::string_view> for_admins = {
      "CreateCourse", "UpdateCourse",   "DeleteCourse", "EraseStudent", "ActivateModel",
      "GetPlatforms", "DeletePlatform", "CreateToken",  "ListTokens",   "RevokeToken"};
  const auto is_reading = ::testing::ContainsRegex(
      "^(Get|List|BatchGet|Watch|Predict|Diagnose|Explain|Select|Suggest|Check|Find|Score|"
      "Measure|Search)");
  std::vector<const MethodDescriptor*> methods = AllMethods();
  // Deleting the course revokes its tokens.
  std::ranges::stable_partition(methods,
                                [](const auto* each) { return each->name() != "DeleteCourse"; });
  for (const Role role : {Role::kRead, Role::kWrite, Role::kAdmin}) {
    SignIn({role, {{"maths"}}});
    for (const MethodDescriptor* method : methods) {
      const std::string name(method->name());
      const bool is_allowed =
          name != "UpdatePlatform" &&  // It needs a token for all courses.
          (role == Role::kAdmin || (!for_admins.contains(name) &&
                                    (role == Role::kWrite || ::testing::Value(name, is_reading))));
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
