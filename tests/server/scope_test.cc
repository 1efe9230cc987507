#include <map>
#include <set>
#include <string>
#include <vector>

#include <absl/strings/escaping.h>
#include <absl/strings/str_replace.h>

#include "cogd/v1/feed.grpc.pb.h"
#include "cogd/v1/group.grpc.pb.h"
#include "cogd/v1/options.pb.h"
#include "cogd/v1/token.grpc.pb.h"
#include "storage/courses/groups.h"
#include "storage/responses/erasure.h"
#include "tests/server/with_tokens.h"

namespace cogd {
namespace {

using google::protobuf::MethodDescriptor;
using ::testing::HasSubstr;
using ::testing::Not;
using Tokens = v1::TokenService::Stub;

// All that a limited token must not learn has the word "hidden" in it. The hidden students sort
// before, between and after ann and bob, who are the group 7b.
class Scopes : public Access {
 protected:
  Scopes() {
    SignIn({storage::Role::kAdmin});
    for (const std::string id : {"a-hidden", "ann", "az-hidden", "bob", "z-hidden"}) {
      for (int exercise = 0; exercise < 12; ++exercise) {
        Call(&Responses::RecordResponses,
             absl::StrCat("responses { student_id: '", id, "' exercise_id: 'e", exercise,
                          "' score: 1 event_id: '", id, exercise, "' choice: '", id, "' }"));
      }
    }
    Group("7b", {"ann", "bob"});
    Group("hidden-class", {"ann", "a-hidden", "az-hidden", "z-hidden"});
    Call(&Courses::UpdateCourse, "settings { mastery_threshold: 0.5 }");
    Publish();
    Call(&v1::FeedService::Stub::ListDueReviews);  // This waits for the feed.
    // Each student has a review that is due, and an event.
    RunSql(url, R"sql(
        INSERT INTO masteries
        SELECT DISTINCT course_key, student_id, 'k0', true, now(), now() - interval '1 day' FROM responses
        ON CONFLICT DO NOTHING;
        UPDATE masteries SET due_at = now() - interval '1 day';
        INSERT INTO events
        SELECT course_key, last_event + row_number() OVER (), 1, 1, 0, now(), now(), 1, student_id, 'k0'
        FROM masteries JOIN feeds USING (course_key);
        UPDATE feeds SET last_event = (SELECT max(event_number) FROM events))sql");
  }

  void Group(const std::string& id, std::vector<std::string> students) {
    Must(storage::UpdateGroup(database, "maths", id,
                              {.name = id, .student_ids = std::move(students)}));
  }

  // Fills the method's fields by their names. Without a student or a group, it names none.
  static std::string Naming(const MethodDescriptor& method, const std::string& student,
                            const std::string& group) {
    const std::map<std::string_view, std::string> values = {
        {"student_id", "'$s'"},
        {"student_ids", "'$s'"},
        {"pairs", "{ student_id: '$s' exercise_id: 'e2' }"},
        {"group_id", "'$g'"},
        {"focal_group_id", "'$g'"},
        {"concept_id", "'k0'"},
        {"order", "ORDER_PROFICIENCY"},
        {"exercise_ids", "'e1'"},
        {"answers", "{ exercise_id: 'e1' score: 0 event_id: 'z-hidden1' }"},
        {"page_size", "2"},
        {"job_id", "1"}};
    std::string text;
    for (const auto& [name, value] : values) {
      if (method.input_type()->FindFieldByName(name) == nullptr ||
          (student.empty() && absl::StrContains(value, "$s")) ||
          (group.empty() && absl::StrContains(value, "$g")))
        continue;
      absl::StrAppend(&text, name, ": ",
                      absl::StrReplaceAll(value, {{"$s", student}, {"$g", group}}), " ");
    }
    return text;
  }

  // Follows the pages, and decodes their tokens.
  Outcome AllOf(const MethodDescriptor& method, const std::string& student = "",
                const std::string& group = "") {
    const std::string fields = Naming(method, student, group);
    Outcome all = Probe(method, "maths", fields);
    while (!all.next_page_token.empty()) {
      std::string decoded;
      EXPECT_TRUE(absl::WebSafeBase64Unescape(all.next_page_token, &decoded));
      const Outcome page =
          Probe(method, "maths", fields + "page_token: '" + all.next_page_token + "'");
      all = {page.status, all.everything + decoded + page.everything, page.next_page_token};
    }
    return all;
  }

  std::optional<double> CourseMean() {
    const auto summary = Call(&v1::GroupService::Stub::GetGroupSummary, "group_id: '7b'");
    const v1::GroupConcept& chapter = summary.concepts(0);
    return chapter.has_course_proficiency() ? std::optional(chapter.course_proficiency())
                                            : std::nullopt;
  }

  const storage::Grant of_group{.course_ids = {{"maths"}}, .group_ids = {"7b"}};
  const storage::Grant of_student{.course_ids = {{"maths"}}, .student_id = "ann"};
};

TEST_F(Scopes, NoReplyErrorOrPageTokenTellsOfAnotherStudent) {
  const std::vector<const MethodDescriptor*> methods = AllMethods();
  std::set<std::string_view> lists;  // They show the hidden students to a token without limits.
  SignIn({});
  for (const MethodDescriptor* method : methods) {
    if (absl::StrContains(AllOf(*method).everything, "hidden")) lists.insert(method->name());
  }
  EXPECT_THAT(lists,
              ::testing::IsSupersetOf({"ListGroups", "ListProficiency", "ListProficiencySnapshots",
                                       "ListScores", "ListStudents", "ListResponses",
                                       "ListResponseChanges", "ListDueReviews", "ListEvents"}));
  for (const storage::Grant& grant : {of_group, of_student}) {
    SignIn(grant);
    for (const MethodDescriptor* method : methods) {
      SCOPED_TRACE(absl::StrCat(method->name(), " for ", grant.student_id));
      const bool has_rule = method->options().GetExtension(v1::rules).scope() != 0;
      const Outcome unnamed = AllOf(*method);
      const Outcome own = AllOf(*method, "ann");
      EXPECT_EQ(absl::IsPermissionDenied(own.status), !has_rule) << own.status;
      EXPECT_THAT(unnamed.everything + own.everything + AllOf(*method, "", "7b").everything,
                  Not(HasSubstr("hidden")));
      if (has_rule && lists.contains(method->name())) {
        EXPECT_EQ(unnamed.status, absl::OkStatus());
        const bool is_of_groups = method->name() == "ListGroups";
        EXPECT_EQ(absl::StrContains(unnamed.everything, is_of_groups ? "7b" : "bob"),
                  grant.student_id.empty());
      }
      if (Naming(*method, "s", "g") == Naming(*method, "", "")) continue;
      const Outcome other = AllOf(*method, "z-hidden", "hidden-class");
      EXPECT_TRUE(absl::IsPermissionDenied(other.status)) << other.status;
      EXPECT_EQ(other.everything, AllOf(*method, "nobody", "nothing").everything);
    }
  }
}

TEST_F(Scopes, EveryFieldThatHoldsStudentsOrGroupsIsNamedSoThatTheRuleFindsIt) {
  std::set<const google::protobuf::Descriptor*> seen;
  std::vector<const google::protobuf::Descriptor*> open;
  for (const MethodDescriptor* method : AllMethods())
    open.insert(open.end(), {method->input_type(), method->output_type()});
  for (size_t next = 0; next < open.size(); ++next) {
    const google::protobuf::Descriptor* type = open[next];
    for (int i = seen.insert(type).second ? 0 : type->field_count(); i < type->field_count(); ++i) {
      const google::protobuf::FieldDescriptor& field = *type->field(i);
      if (field.message_type() != nullptr) open.push_back(field.message_type());
      if (field.type() != google::protobuf::FieldDescriptor::TYPE_STRING) continue;
      EXPECT_THAT(std::string(field.name()),
                  ::testing::AnyOf(Not(::testing::ContainsRegex("student|group|member")),
                                   ::testing::ContainsRegex("(student|group)_ids?$")));
    }
  }
}

TEST_F(Scopes, GroupsTokenFollowsItsMembers) {
  SignIn(of_group);
  EXPECT_EQ(StatusOf(&Diagnoses::Diagnose, "student_id: 'bob'"), absl::OkStatus());
  Group("7b", {"ann", "cy"});
  EXPECT_EQ(StatusOf(&Diagnoses::Diagnose, "student_id: 'cy'"), absl::OkStatus());
  EXPECT_TRUE(absl::IsPermissionDenied(StatusOf(&Diagnoses::Diagnose, "student_id: 'bob'")));
}

TEST_F(Scopes, CourseMeanNeedsFiveStudentsWhomTheCallerCannotSee) {
  const std::string admin = token;
  const auto add = [&](const std::string& student) {
    const std::string own = std::exchange(token, admin);
    for (int exercise = 0; exercise < 12; ++exercise)
      Answer(student, absl::StrCat("e", exercise), 0);
    token = own;
  };
  for (const char* student : {"ann", "bob", "a-hidden", "az-hidden"}) add(student);
  EXPECT_EQ(CourseMean(), std::nullopt);
  add("z-hidden");
  add("cy");
  EXPECT_NE(CourseMean(), std::nullopt);
  SignIn(of_group);
  EXPECT_EQ(CourseMean(), std::nullopt);
  add("fifth");
  EXPECT_NE(CourseMean(), std::nullopt);
}

TEST_F(Scopes, AdminMakesListsAndRevokesOnlyTokensWithinItsOwn) {
  const absl::Time end = absl::Now() + absl::Hours(1);
  SignIn({.role = storage::Role::kAdmin, .course_ids = {{"maths"}}, .expires_at = end});
  const std::string admin = token;
  for (const char* wider : {"all_courses: true", "course_ids: ['maths', 'music']",
                            "course_ids: 'maths' expire_time { seconds: 9000000000 }"}) {
    EXPECT_TRUE(absl::IsPermissionDenied(
        StatusOf(&Tokens::CreateToken, absl::StrCat("role: ROLE_READ ", wider))))
        << wider;
  }
  EXPECT_THAT(
      StatusOf(&Tokens::CreateToken, "role: ROLE_WRITE course_ids: 'maths' student_id: 'ann'"),
      FailsWith(absl::StatusCode::kInvalidArgument, "role read"));
  for (const char* nobody : {"student_id: ''", "groups {}", "groups { group_ids: '' }"}) {
    EXPECT_TRUE(absl::IsInvalidArgument(StatusOf(
        &Tokens::CreateToken, absl::StrCat("role: ROLE_READ course_ids: 'maths' ", nobody))));
  }
  EXPECT_TRUE(absl::IsNotFound(StatusOf(&Tokens::RevokeToken, "token_id: 1")));
  const auto made =
      Call(&Tokens::CreateToken, "role: ROLE_READ course_ids: 'maths' student_id: 'ann'");
  const auto listed = Call(&Tokens::ListTokens);
  ASSERT_EQ(listed.tokens_size(), 2);
  EXPECT_EQ(listed.tokens(1).expire_time().seconds(), absl::ToUnixSeconds(end));
  token = made.secret();
  EXPECT_EQ(Call(&Courses::GetAccess).student_id(), "ann");
  token = admin;
  Call(&Tokens::RevokeToken, absl::StrCat("token_id: ", made.token_id()));
  token = made.secret();
  EXPECT_TRUE(Eventually([&] { return absl::IsUnauthenticated(StatusOf(&Courses::GetAccess)); }));
}

TEST_F(Scopes, TokenEndsAtItsTimeAndWithItsStudent) {
  SignIn({.expires_at = absl::Now() + absl::Hours(1)});
  RunSql(url, "UPDATE tokens SET expires_at = now()");
  EXPECT_TRUE(Eventually([&] { return absl::IsUnauthenticated(StatusOf(&Courses::GetAccess)); }));
  SignIn(of_student);
  Must(storage::EraseStudent(database, "maths", "ann"));
  EXPECT_EQ(RunSql(url, "SELECT count(*) FROM tokens WHERE student_id <> ''"), "0");
}

}  // namespace
}  // namespace cogd
