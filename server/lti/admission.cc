#include "server/lti/admission.h"

#include <utility>
#include <vector>

#include <absl/status/status_macros.h>
#include <absl/strings/str_cat.h>

#include "server/lti/roster.h"
#include "storage/courses/groups.h"
#include "validation/checks.h"

namespace cogd::lti {
namespace {

absl::StatusOr<std::string> GroupOf(const Platform& platform, const Launch& launch) {
  if (launch.class_id.empty()) return absl::FailedPreconditionError("the launch names no class");
  std::string id = absl::StrCat(platform.settings.platform_id(), ":", launch.class_id);
  ABSL_RETURN_IF_ERROR(CheckId("the id of the class's group", id));
  return id;
}

storage::GroupChange Naming(const Launch& launch) {
  storage::GroupChange change;
  if (!launch.class_name.empty() && CheckText("", launch.class_name, kMaxNameBytes).ok()) {
    change.name = launch.class_name;
  }
  return change;
}

absl::StatusOr<Admission> AdmitInstructor(storage::Database& database, const Platform& platform,
                                          const Launch& launch) {
  ABSL_ASSIGN_OR_RETURN(const std::string group_id, GroupOf(platform, launch));
  Admission admission{SignIn(platform, group_id, "")};
  storage::GroupChange change = Naming(launch);
  if (launch.roster_url.empty() || platform.settings.token_url().empty()) {
    admission.notice =
        "The platform gives no roster, so a student joins this class by opening cogd.";
  } else if (auto roster = FetchRoster(platform, launch.roster_url); roster.ok()) {
    change.student_ids = std::move(roster->student_ids);
    if (roster->without_id > 0) {
      admission.notice = absl::StrCat("The platform sends no student id for ", roster->without_id,
                                      " of the learners, so they are left out.");
    }
  } else {
    admission.notice =
        absl::StrCat("The list of students may be out of date: ", roster.status().message(), ".");
  }
  ABSL_RETURN_IF_ERROR(
      storage::UpdateGroup(database, platform.course_id, group_id, change).status());
  return admission;
}

absl::StatusOr<Admission> AdmitLearner(storage::Database& database, const Platform& platform,
                                       const Launch& launch) {
  const std::string student_id = launch.user.StudentId(platform.settings.student_key());
  if (!CheckId("", student_id).ok()) {
    return absl::FailedPreconditionError(
        "the platform does not send the claim that is registered as a student's id");
  }
  if (const absl::StatusOr<std::string> group_id = GroupOf(platform, launch); group_id.ok()) {
    storage::GroupChange change = Naming(launch);
    change.added_ids = {student_id};
    // The student's own page needs no group, so a full one does not matter.
    storage::UpdateGroup(database, platform.course_id, *group_id, change).IgnoreError();
  }
  return Admission{SignIn(platform, "", student_id)};
}

}  // namespace

absl::StatusOr<Admission> Admit(storage::Database& database, const Login& login,
                                const Launch& launch) {
  const Platform& platform = *login.platform;
  // Twice the time allows for servers whose clocks differ.
  ABSL_ASSIGN_OR_RETURN(const bool is_new, storage::UseNonce(database, platform.course_id,
                                                             login.nonce, 2 * kLoginLifetime));
  if (!is_new) return absl::UnauthenticatedError("the launch has been used already");
  if (launch.role == ClassRole::kNone) {
    return absl::PermissionDeniedError(
        "the platform names you neither an instructor nor a learner of this class");
  }
  return (launch.role == ClassRole::kInstructor ? AdmitInstructor : AdmitLearner)(database,
                                                                                  platform, launch);
}

}  // namespace cogd::lti
