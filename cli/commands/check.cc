#include <format>
#include <iostream>
#include <string>
#include <vector>

#include <absl/status/status_macros.h>
#include <absl/strings/str_join.h>

#include "cli/client/client.h"
#include "cli/commands/commands.h"
#include "cogd/v1/exercise.grpc.pb.h"

namespace cogd {
namespace {

std::string EvidenceFor(v1::ExerciseFlag flag, const v1::ExerciseCheck& check) {
  switch (flag) {
    case v1::EXERCISE_FLAG_WRONG_KEY:
      if (!check.likely_key().empty()) return "the likely key is " + check.likely_key();
      return std::format("stronger students score less (slope {:.2f}, standard error {:.2f})",
                         check.slope().value(), check.slope().standard_error());
    case v1::EXERCISE_FLAG_NEAR_DUPLICATE:
      return std::format("text is {:.0f}% like that of {}", 100 * check.similarity(),
                         check.duplicate_exercise_id());
    case v1::EXERCISE_FLAG_DRIFTED:
      return std::format("difficulty changed by {:+.2f} (standard error {:.2f}) at {}",
                         check.drift().value(), check.drift().standard_error(),
                         TimeText(check.drift_time()));
    case v1::EXERCISE_FLAG_DISTRACTOR:
      return "stronger students prefer " + check.suspect_choice();
    case v1::EXERCISE_FLAG_WEAK:
      return std::format("scores hardly rise with ability (slope {:.2f})", check.slope().value());
    case v1::EXERCISE_FLAG_MISFIT:
      return std::format("scores lie {:.2f} from the curve of its parameters", check.rmsd());
    default:
      return std::format("mean score is {:.2f} in {} answers", check.mean_score(),
                         check.answer_count());
  }
}

void AddCheck(const v1::ExerciseCheck& check, TableWriter& table) {
  std::vector<std::string> names;
  std::vector<std::string> evidence;
  for (int i = 0; i < check.flags_size(); ++i) {
    names.push_back(EnumText(v1::ExerciseFlag_Name(check.flags(i)), "EXERCISE_FLAG_"));
    evidence.push_back(EvidenceFor(check.flags(i), check));
  }
  table.Add({check.exercise_id(), check.difficulty(), check.discrimination(), check.answer_count(),
             check.has_mean_score() ? check.mean_score() : kNoValue, absl::StrJoin(names, " "),
             absl::StrJoin(evidence, "; ")});
}

}  // namespace

absl::Status PrintExerciseChecks(const ClientOptions& options, bool flagged_only) {
  TableWriter table(std::cout, options.format,
                    {"exercise_id", "difficulty", "discrimination", "answers", "mean_score",
                     "flags", "evidence"});
  v1::CheckExercisesRequest request;
  request.set_course_id(options.course_id);
  request.set_flagged_only(flagged_only);
  ABSL_RETURN_IF_ERROR(Client(options.server)
                           .ForEachPageOf(&v1::ExerciseService::Stub::CheckExercises, request,
                                          [&](const v1::CheckExercisesResponse& page) {
                                            for (const auto& check : page.checks())
                                              AddCheck(check, table);
                                          }));
  return table.Finish();
}

}  // namespace cogd
