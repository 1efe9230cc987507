#include "cli/client/importer.h"

#include <algorithm>
#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include <absl/status/status_macros.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include "cli/client/send_records.h"
#include "cli/client/stored_answers.h"
#include "cogd/v1/course.grpc.pb.h"
#include "cogd/v1/import.grpc.pb.h"

namespace cogd {
namespace {

v1::AttemptPolicy PolicyMessage(std::optional<AttemptPolicy> policy) {
  return policy ? static_cast<v1::AttemptPolicy>(*policy) : v1::ATTEMPT_POLICY_UNSPECIFIED;
}

std::string SourceOf(const CourseFiles& files) {
  if (!files.options.name.empty()) return files.options.name;
  std::vector<std::string> names;
  for (const std::string& path :
       {files.responses, files.labels, files.concepts, files.exercises, files.prerequisites}) {
    const std::string name = Quoted(std::filesystem::path(path).filename().string());
    if (!path.empty()) names.push_back(name.substr(1, name.size() - 2));
  }
  names.erase(std::ranges::unique(names).begin(), names.end());
  return absl::StrJoin(names, ", ");
}

// One import of files that have been read to their ends.
class Importer {
 public:
  Importer(const Client& client, std::string course_id, const ImportOptions& import,
           CourseInput& input, ShowSent show)
      : client_(&client),
        course_id_(std::move(course_id)),
        import_(&import),
        input_(&input),
        show_(show) {}

  absl::StatusOr<ImportOutcome> Run() {
    ABSL_RETURN_IF_ERROR(CheckAgainstCourse());
    ABSL_RETURN_IF_ERROR(import_->is_dry_run ? CountOnly() : Store());
    if (std::optional<CheckedResponses>& responses = input_->responses) {
      if (tally_.duplicate > 0) {
        input_->account.Warn(responses->file().rows().name(),
                             absl::StrCat("dropped ", Counted(tally_.duplicate, "response"),
                                          " as duplicates of stored ones"));
      }
      responses->ReportRepeats(input_->account);
      tally_.duplicate += responses->copy_count();
    }
    tally_.rejected += bad_row_count_;
    return ImportOutcome{import_id_, tally_};
  }

 private:
  bool has_prerequisites() const { return !import_->files.prerequisites.empty(); }

  // NOT_FOUND if the course is new.
  absl::Status CheckPolicy() const {
    ABSL_ASSIGN_OR_RETURN(const auto found,
                          client_->Get(&v1::CourseService::Stub::GetCourse, course_id_));
    const v1::AttemptPolicy present = found.course().settings().attempt_policy();
    const v1::AttemptPolicy wanted = PolicyMessage(import_->policy);
    if (!import_->policy || present == wanted) return absl::OkStatus();
    const auto name = [](v1::AttemptPolicy each) {
      return EnumText(v1::AttemptPolicy_Name(each), "ATTEMPT_POLICY_");
    };
    return absl::FailedPreconditionError(absl::StrCat(
        "course \"", course_id_, "\" exists with the attempt policy ", name(present),
        ", so nothing was imported; change the policy with `cogd courses update --attempt-policy ",
        name(wanted), "`, or import without --attempt-policy"));
  }

  absl::Status CheckAgainstCourse() {
    absl::Status policy = CheckPolicy();
    is_new_ = absl::IsNotFound(policy);
    if (!is_new_ && !policy.ok()) return policy;
    if (std::optional<CheckedResponses>& responses = input_->responses) {
      bad_row_count_ = responses->faults().count();
      if (import_->is_strict) {
        ABSL_RETURN_IF_ERROR(responses->faults().All(responses->file().rows()));
      }
      ABSL_RETURN_IF_ERROR(
          CheckAgainstStoredAnswers(*client_, course_id_, import_->files, *responses));
    }
    // A course may start with its labels alone.
    if (!input_->responses) {
      const auto found = client_->Get(&v1::CourseService::Stub::GetCourse, course_id_);
      if (is_new_ || (found.ok() && found->course().response_count() == 0)) return absl::OkStatus();
    }
    ABSL_ASSIGN_OR_RETURN(const auto unmatched,
                          FindUnanswered(*client_, course_id_, input_->ExercisesWithOnlyLabels()));
    input_->WarnOfUnmatchedLabels(unmatched);
    return absl::OkStatus();
  }

  absl::Status CountOnly() {
    if (!input_->responses) return absl::OkStatus();
    return input_->responses->ForEach([&](const CheckedResponse&) {
      ++tally_.accepted;
      return absl::OkStatus();
    });
  }

  // It is only tried for a new course, because a token may be allowed to write but not to create.
  absl::Status CreateCourse() const {
    v1::CreateCourseRequest request;
    request.set_course_id(course_id_);
    request.mutable_settings()->set_attempt_policy(PolicyMessage(import_->policy));
    const absl::Status created =
        client_->Call(&v1::CourseService::Stub::CreateCourse, request).status();
    return absl::IsAlreadyExists(created) ? CheckPolicy() : created;
  }

  absl::Status Store() {
    ABSL_RETURN_IF_ERROR(is_new_ ? CreateCourse() : absl::OkStatus());
    v1::CreateImportRequest start;
    start.set_course_id(course_id_);
    start.set_source(SourceOf(import_->files));
    start.set_overlap(static_cast<v1::Overlap>(import_->overlap));
    // An id names one answer, even if cogd derived it and then exported it.
    if (input_->responses && input_->responses->all_have_event_ids()) {
      start.set_overlap(v1::OVERLAP_COPIES);
    }
    ABSL_ASSIGN_OR_RETURN(const auto started,
                          client_->Call(&v1::ImportService::Stub::CreateImport, start));
    import_id_ = started.import_id();

    if (const absl::Status status = SendCatalogue(); !status.ok()) return UndoBecause(status);
    absl::Status status = SendAnswers();
    if (status.ok()) status = Finish();
    // They come last, because an undo would not take them back.
    if (const auto& responses = input_->responses; responses && status.ok()) {
      return SendStudentNames(*client_, course_id_, responses->file().student_names());
    }
    return status.ok() || MayStayUnfinished() ? status : UndoBecause(status);
  }

  // With --overlap attempts, a second run would store the rows of the first run again.
  bool MayStayUnfinished() const {
    return !import_->is_strict && import_->overlap != Overlap::kAttempts;
  }

  absl::Status SendAnswers() {
    std::optional<CheckedResponses>& responses = input_->responses;
    if (!responses) return absl::OkStatus();
    absl::Status sent = SendResponses(*client_, course_id_, import_id_, *responses, tally_, show_);
    if (!sent.ok() && tally_.done_line && MayStayUnfinished()) {
      return {sent.code(),
              absl::StrCat(sent.message(), "; the good rows up to line ", *tally_.done_line,
                           " are stored, and importing again is safe")};
    }
    if (sent.ok() && import_->is_strict && tally_.conflicting + tally_.rejected > 0) {
      return responses->faults().All(responses->file().rows());
    }
    return sent;
  }

  absl::Status Finish() const {
    v1::FinishImportRequest finish;
    finish.set_course_id(course_id_);
    finish.set_import_id(import_id_);
    finish.set_accepted_count(tally_.accepted);
    return client_->Call(&v1::ImportService::Stub::FinishImport, finish).status();
  }

  absl::Status SendCatalogue() const {
    if (input_->has_new_tree) {
      absl::Status sent =
          SendConcepts(*client_, course_id_, import_id_, input_->given.tree, input_->records);
      if (absl::IsFailedPrecondition(sent) && has_prerequisites()) {
        // The stored prerequisites may be what the new tree does not fit.
        ABSL_RETURN_IF_ERROR(SendPrerequisites(*client_, course_id_, import_id_, {}));
        sent = SendConcepts(*client_, course_id_, import_id_, input_->given.tree, input_->records);
      }
      ABSL_RETURN_IF_ERROR(sent);
    }
    if (has_prerequisites()) {
      ABSL_RETURN_IF_ERROR(SendPrerequisites(*client_, course_id_, import_id_,
                                             input_->records.catalogue.prerequisites));
    }
    ABSL_RETURN_IF_ERROR(SendExercises(*client_, course_id_, import_id_, input_->records));
    return SendLabels(*client_, course_id_, import_id_, input_->given);
  }

  absl::Status UndoBecause(const absl::Status& cause) const {
    v1::UndoImportRequest request;
    request.set_course_id(course_id_);
    request.set_import_id(import_id_);
    if (client_->Call(&v1::ImportService::Stub::UndoImport, request).ok()) return cause;
    return {cause.code(),
            absl::StrCat(cause.message(), "; some of the import may be stored, so run ",
                         UndoCommand(course_id_, import_id_))};
  }

  const Client* client_;
  std::string course_id_;
  const ImportOptions* import_;
  CourseInput* input_;
  ShowSent show_;
  bool is_new_ = false;
  int64_t import_id_ = 0;
  int64_t bad_row_count_ = 0;
  ImportTally tally_;
};

}  // namespace

absl::StatusOr<CourseInput> ReadImport(const Client& client, const std::string& course_id,
                                       const CourseFiles& files) {
  const auto stored_tree = [&]() -> absl::StatusOr<ConceptTree> {
    absl::StatusOr<ConceptTree> tree = client.FetchTree(course_id);
    if (absl::IsNotFound(tree.status())) return ConceptTree();
    return tree;
  };
  ABSL_ASSIGN_OR_RETURN(CourseInput input, ReadCourseInput(files, stored_tree));
  // A bank is all that an adaptive test needs.
  if (input.records.exercise_fields.parameters && !input.has_new_tree) {
    ABSL_ASSIGN_OR_RETURN(const ConceptTree stored, stored_tree());
    if (stored.node_count() == 0)
      input.AddOnlyConcept(files.options.name.empty() ? files.exercises : files.options.name);
  }
  return input;
}

absl::StatusOr<ImportOutcome> RunImport(const Client& client, const std::string& course_id,
                                        const ImportOptions& import, CourseInput& input,
                                        ShowSent show) {
  return Importer(client, course_id, import, input, show).Run();
}

std::string UndoCommand(const std::string& course_id, int64_t import_id) {
  return absl::StrCat("`cogd imports undo --course ", Quoted(course_id), " --import-id ", import_id,
                      "`");
}

}  // namespace cogd
