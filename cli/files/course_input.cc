#include "cli/files/course_input.h"

#include <ranges>
#include <utility>

#include <absl/status/status_macros.h>
#include <absl/strings/str_cat.h>

#include "cli/files/prerequisite_file.h"
#include "cli/files/suspect_ids.h"

namespace cogd {
namespace {

void WarnOfSuspectIds(CourseInput& input) {
  std::vector<std::string> exercises = input.ExercisesWithOnlyLabels();
  const IdIndex none;
  const IdIndex& answered = input.responses ? input.responses->exercises() : none;
  exercises.insert(exercises.end(), answered.ids().begin(), answered.ids().end());
  for (const std::string& id : std::views::keys(input.records.catalogue.exercises)) {
    if (!answered.Find(id)) exercises.push_back(id);
  }
  std::vector<std::string> concepts;
  if (input.has_new_tree) {
    for (const Concept& node : input.given.tree.concepts()) concepts.push_back(node.id);
  }
  for (const auto& [noun, ids] :
       {std::pair("exercise", &exercises), std::pair("concept", &concepts)}) {
    for (const std::string& warning : SuspectIds(noun, *ids)) input.account.Warn("", warning);
  }
}

}  // namespace

std::vector<std::string> CourseInput::ExercisesWithOnlyLabels() const {
  std::vector<std::string> ids;
  for (const auto& [id, labels] : given.labels) {
    const bool is_answered = responses && responses->exercises().Find(id);
    if (!labels.given.empty() && !is_answered && !records.catalogue.exercises.contains(id))
      ids.push_back(id);
  }
  return ids;
}

void CourseInput::AddOnlyConcept(const std::string& path) {
  given.tree = ConceptTree({{"overall"}});
  has_new_tree = true;
  account.Warn(path, "there are no concepts, so all exercises test the one concept \"overall\"");
}

void CourseInput::WarnOfUnmatchedLabels(const std::vector<std::string>& exercise_ids) {
  if (exercise_ids.empty()) return;
  account.Warn(given.name,
               absl::StrCat("the labels of ", Counted(std::ssize(exercise_ids), "exercise"),
                            " meet no answered exercise; check these ids: ", SomeOf(exercise_ids)));
}

absl::StatusOr<CourseInput> ReadCourseInput(
    const CourseFiles& files, absl::FunctionRef<absl::StatusOr<ConceptTree>()> stored_tree) {
  CourseInput input;
  ABSL_ASSIGN_OR_RETURN(input.records, ReadRecords(files, input.account));
  if (!files.responses.empty()) {
    ABSL_ASSIGN_OR_RETURN(input.responses, CheckedResponses::Read(files, input.account));
  }
  ConceptTree tree = input.records.tree;
  if (files.concepts.empty() &&
      (!files.labels.empty() || !files.platform.empty() || !files.prerequisites.empty())) {
    ABSL_ASSIGN_OR_RETURN(tree, stored_tree());
  }
  const int known_count = tree.node_count();
  ABSL_ASSIGN_OR_RETURN(
      input.given, ReadLabels(files, std::move(tree),
                              input.responses ? &input.responses->file() : nullptr, input.account));
  input.has_new_tree = !files.concepts.empty() || input.given.tree.node_count() > known_count;
  if (!files.prerequisites.empty()) {
    ABSL_ASSIGN_OR_RETURN(input.records.catalogue.prerequisites,
                          ReadPrerequisites(files, input.given.tree));
  }
  WarnOfSuspectIds(input);
  return input;
}

}  // namespace cogd
