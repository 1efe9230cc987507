#include "server/rpc/admission/access.h"

#include <algorithm>
#include <string>

#include <absl/base/no_destructor.h>
#include <absl/container/flat_hash_map.h>
#include <absl/status/status_macros.h>
#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>

namespace cogd {
namespace {

using GrantPointer = std::shared_ptr<const storage::Grant>;

absl::StatusOr<GrantPointer> Authenticate(const LiveTokens& tokens, std::string_view value) {
  constexpr std::string_view kScheme = "Bearer ";
  if (!absl::StartsWithIgnoreCase(value, kScheme)) {
    return absl::UnauthenticatedError(
        "this server needs a token; send \"authorization: Bearer TOKEN\", or use --token");
  }
  GrantPointer grant = tokens.Find(absl::StripAsciiWhitespace(value.substr(kScheme.size())));
  if (grant == nullptr) return absl::UnauthenticatedError("the token is unknown or revoked");
  return grant;
}

}  // namespace

std::optional<storage::Role> RoleFor(const google::protobuf::Descriptor& request) {
  using enum storage::Role;
  static const absl::NoDestructor<absl::flat_hash_map<std::string_view, storage::Role>> rules({
      {"GetCourse", kRead},
      {"ListCourses", kRead},
      {"GetConceptTree", kRead},
      {"ListPrerequisites", kRead},
      {"GetAccess", kRead},
      {"GetGroup", kRead},
      {"ListGroups", kRead},
      {"GetGroupSummary", kRead},
      {"ListResponses", kRead},
      {"ListResponseChanges", kRead},
      {"ListImports", kRead},
      {"FindUnansweredExercises", kRead},
      {"BatchGetExercises", kRead},
      {"ListExercises", kRead},
      {"SuggestExercisesToLabel", kRead},
      {"ListSuspectLabels", kRead},
      {"CheckExercises", kRead},
      {"GetCoverage", kRead},
      {"BatchGetProficiency", kRead},
      {"ListProficiency", kRead},
      {"ListProficiencySnapshots", kRead},
      {"GetProficiencyHistory", kRead},
      {"GetMasteredConcepts", kRead},
      {"ExplainProficiency", kRead},
      {"PredictScores", kRead},
      {"Diagnose", kRead},
      {"SelectNextExercises", kRead},
      {"GetJob", kRead},
      {"WatchJob", kRead},
      {"ListJobs", kRead},
      {"GetModel", kRead},
      {"ListModels", kRead},
      {"GetTrainingRecord", kRead},
      {"UpdateConceptTree", kWrite},
      {"UpdatePrerequisites", kWrite},
      {"UpdateGroup", kWrite},
      {"DeleteGroup", kWrite},
      {"RecordResponses", kWrite},
      {"ImportResponses", kWrite},
      {"VoidResponses", kWrite},
      {"CreateImport", kWrite},
      {"FinishImport", kWrite},
      {"UndoImport", kWrite},
      {"UpdateLabels", kWrite},
      {"UpdateExercises", kWrite},
      {"StartTraining", kWrite},
      {"CancelJob", kWrite},
      {"CreateCourse", kAdmin},
      {"UpdateCourse", kAdmin},
      {"DeleteCourse", kAdmin},
      {"EraseStudent", kAdmin},
      {"ActivateModel", kAdmin},
  });
  const auto found = rules->find(absl::StripSuffix(request.name(), "Request"));
  return found == rules->end() ? std::nullopt : std::optional(found->second);
}

absl::StatusOr<GrantPointer> Authorise(const LiveTokens* tokens, std::string_view authorization,
                                       const google::protobuf::Descriptor& request,
                                       std::optional<std::string_view> course_id) {
  if (tokens == nullptr) {
    static const absl::NoDestructor<GrantPointer> everything(
        std::make_shared<storage::Grant>(storage::Role::kAdmin));
    return *everything;
  }
  ABSL_ASSIGN_OR_RETURN(GrantPointer grant, Authenticate(*tokens, authorization));
  const std::optional<storage::Role> needed = RoleFor(request);
  if (!needed) return absl::PermissionDeniedError("no role may make this call");
  if (course_id && grant->course_ids && std::ranges::count(*grant->course_ids, *course_id) == 0) {
    return absl::PermissionDeniedError("the token is not for this course");
  }
  if (grant->role < *needed) {
    return absl::PermissionDeniedError(absl::StrCat("this call needs the role ", NameOf(*needed),
                                                    ", and the token has ", NameOf(grant->role)));
  }
  return grant;
}

}  // namespace cogd
