#include <algorithm>
#include <cstdint>
#include <iostream>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <absl/status/status_macros.h>
#include <absl/strings/str_cat.h>

#include "cli/client/client.h"
#include "cli/client/send_records.h"
#include "cli/client/send_responses.h"
#include "cli/commands/commands.h"
#include "cli/files/label_file.h"
#include "cli/files/record_files.h"
#include "cogd/v1/course.grpc.pb.h"
#include "cogd/v1/exercise.grpc.pb.h"

namespace cogd {
namespace {

constexpr int kUpdatesPerCall = 2000;

absl::Status CreateCourseIfNew(const Client& client, const std::string& course_id,
                               std::optional<AttemptPolicy> policy) {
  const auto wanted =
      policy ? static_cast<v1::AttemptPolicy>(*policy) : v1::ATTEMPT_POLICY_UNSPECIFIED;
  // GetCourse comes first, because a token may be allowed to write but not to create.
  auto found = client.Get(&v1::CourseService::Stub::GetCourse, course_id);
  if (absl::IsNotFound(found.status())) {
    v1::CreateCourseRequest request;
    request.set_course_id(course_id);
    request.mutable_settings()->set_attempt_policy(wanted);
    absl::Status created = client.Call(&v1::CourseService::Stub::CreateCourse, request).status();
    if (!absl::IsAlreadyExists(created)) return created;
    found = client.Get(&v1::CourseService::Stub::GetCourse, course_id);
  }
  ABSL_RETURN_IF_ERROR(found.status());
  const v1::AttemptPolicy present = found->course().settings().attempt_policy();
  if (!policy || present == wanted) return absl::OkStatus();
  const auto name = [](v1::AttemptPolicy each) {
    return EnumText(v1::AttemptPolicy_Name(each), "ATTEMPT_POLICY_");
  };
  return absl::FailedPreconditionError(absl::StrCat(
      "course \"", course_id, "\" exists with the attempt policy ", name(present),
      ", so nothing was imported; change the policy with `cogd courses update --attempt-policy ",
      name(wanted), "`, or import without --attempt-policy"));
}

absl::Status SendLabels(const Client& client, const std::string& course_id, const LabelFile& file) {
  const LabelsByExercise& labels = file.labels;
  const auto fill = [&](const std::vector<int>& leaves, v1::ConceptIds* list) {
    for (const int leaf : leaves) list->add_concept_ids(file.tree.LeafId(leaf));
  };
  for (auto next = labels.begin(); next != labels.end();) {
    v1::UpdateLabelsRequest request;
    request.set_course_id(course_id);
    for (; next != labels.end() && request.updates_size() < kUpdatesPerCall; ++next) {
      v1::LabelUpdate& update = *request.add_updates();
      update.set_exercise_id(next->first);
      fill(next->second.given, update.mutable_labels());
      if (file.has_ruled_out) fill(next->second.ruled_out, update.mutable_ruled_out());
    }
    ABSL_RETURN_IF_ERROR(client.Call(&v1::ExerciseService::Stub::UpdateLabels, request).status());
  }
  return absl::OkStatus();
}

// The inputs that can be read and checked before anything is sent.
struct Inputs {
  RecordFiles records;
  LabelFile given;
  bool has_new_tree = false;
  std::optional<ResponseFile> responses;
};

absl::StatusOr<Inputs> OpenInputs(const Client& client, const std::string& course_id,
                                  const CourseFiles& files) {
  Inputs inputs;
  if (!files.responses.empty()) {
    ABSL_ASSIGN_OR_RETURN(inputs.responses, ResponseFile::Open(files));
  }
  ABSL_ASSIGN_OR_RETURN(inputs.records, ReadRecords(files));
  absl::StatusOr<ConceptTree> tree = inputs.records.tree;
  if (files.concepts.empty() && !files.labels.empty()) {
    tree = client.FetchTree(course_id);
    if (absl::IsNotFound(tree.status())) tree = ConceptTree();
  }
  ABSL_RETURN_IF_ERROR(tree.status());
  inputs.has_new_tree = !files.concepts.empty() || (files.has_q_matrix && tree->node_count() == 0);
  ABSL_ASSIGN_OR_RETURN(inputs.given, ReadLabels(files, *std::move(tree)));
  return inputs;
}

absl::Status PrintTally(const Inputs& inputs, const ImportTally& tally, Format format) {
  ColumnNames columns = {"concepts",  "labelled_exercises", "accepted",
                         "duplicate", "conflicting",        "rejected"};
  std::vector<Cell> row = {
      inputs.has_new_tree ? inputs.given.tree.node_count() : 0,
      std::ranges::count_if(inputs.given.labels,
                            [](const auto& each) { return !each.second.given.empty(); }),
      tally.accepted,
      tally.duplicate,
      tally.conflicting,
      tally.rejected};
  if (const auto& exercises = inputs.records.catalogue.exercises; !exercises.empty()) {
    columns.emplace_back("exercise_records");
    row.emplace_back(std::ssize(exercises));
  }
  TableWriter table(std::cout, format, std::move(columns));
  table.Add(row);
  return table.Finish();
}

}  // namespace

absl::Status Import(const ClientOptions& options, const CourseFiles& files,
                    std::optional<AttemptPolicy> policy) {
  if (files.responses.empty() && files.labels.empty() && files.concepts.empty() &&
      files.exercises.empty()) {
    return absl::InvalidArgumentError(
        "nothing to import: give --responses, --labels, --concepts or --exercises");
  }
  const Client client(options.server);
  const std::string& course_id = options.course_id;
  ABSL_ASSIGN_OR_RETURN(Inputs inputs, OpenInputs(client, course_id, files));

  ABSL_RETURN_IF_ERROR(CreateCourseIfNew(client, course_id, policy));
  if (inputs.has_new_tree) {
    ABSL_RETURN_IF_ERROR(SendConcepts(client, course_id, inputs.given.tree, inputs.records));
  }
  ABSL_RETURN_IF_ERROR(SendExercises(client, course_id, inputs.records));
  ABSL_RETURN_IF_ERROR(SendLabels(client, course_id, inputs.given));
  ImportTally tally;
  if (inputs.responses) {
    ABSL_ASSIGN_OR_RETURN(tally, SendResponses(client, course_id, *inputs.responses));
  }

  ABSL_RETURN_IF_ERROR(PrintTally(inputs, tally, options.format));
  if (inputs.responses) {
    ABSL_RETURN_IF_ERROR(client.NoteLeftOut(course_id));
  }
  const int64_t not_stored = tally.conflicting + tally.rejected;
  if (not_stored == 0) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat(
      not_stored, files.has_wide_responses ? " of the cells" : " of the rows",
      " could not be stored",
      not_stored > kMaxListedRows ? absl::StrCat(" (", kMaxListedRows, " are listed)") : "",
      "; all others are, so correct the file and import it again"));
}

}  // namespace cogd
