#include <cstdint>
#include <iostream>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <absl/status/status_macros.h>
#include <absl/strings/str_cat.h>
#include <google/protobuf/util/time_util.h>

#include "cli/client.h"
#include "cli/commands/commands.h"
#include "cli/input_files.h"
#include "cogd/v1/course.grpc.pb.h"
#include "cogd/v1/exercise.grpc.pb.h"
#include "cogd/v1/response.grpc.pb.h"
#include "server/validation.h"

namespace cogd {
namespace {

constexpr int kMaxListedRows = 100;
constexpr int kUpdatesPerCall = 2000;

// Empty for a course that does not exist yet.
absl::StatusOr<ConceptTree> FetchTree(const Client& client, const std::string& course_id) {
  v1::GetConceptTreeRequest request;
  request.set_course_id(course_id);
  const auto reply = client.Call(&v1::CourseService::Stub::GetConceptTree, request);
  if (absl::IsNotFound(reply.status())) return ConceptTree();
  ABSL_RETURN_IF_ERROR(reply.status());
  std::vector<Concept> concepts;
  for (const v1::Concept& node : reply->concepts()) {
    concepts.push_back({node.concept_id(), node.parent_id(), node.name()});
  }
  return BuildTree(std::move(concepts), [](int) { return "the server's tree"; });
}

absl::Status CreateCourseIfNew(const Client& client, const std::string& course_id) {
  v1::CreateCourseRequest request;
  request.set_course_id(course_id);
  const absl::Status status = client.Call(&v1::CourseService::Stub::CreateCourse, request).status();
  return absl::IsAlreadyExists(status) ? absl::OkStatus() : status;
}

absl::Status SendTree(const Client& client, const std::string& course_id, const ConceptTree& tree) {
  v1::UpdateConceptTreeRequest request;
  request.set_course_id(course_id);
  for (const auto& [id, parent_id, name] : tree.concepts()) {
    v1::Concept* node = request.add_concepts();
    node->set_concept_id(id);
    node->set_parent_id(parent_id);
    node->set_name(name);
  }
  return client.Call(&v1::CourseService::Stub::UpdateConceptTree, request).status();
}

absl::Status SendLabels(const Client& client, const std::string& course_id, const ConceptTree& tree,
                        const LabelsByExercise& labels) {
  for (auto next = labels.begin(); next != labels.end();) {
    v1::UpdateLabelsRequest request;
    request.set_course_id(course_id);
    for (; next != labels.end() && request.updates_size() < kUpdatesPerCall; ++next) {
      v1::LabelUpdate& update = *request.add_updates();
      update.set_exercise_id(next->first);
      for (const int leaf : next->second.given) {
        update.mutable_labels()->add_concept_ids(tree.LeafId(leaf));
      }
    }
    ABSL_RETURN_IF_ERROR(client.Call(&v1::ExerciseService::Stub::UpdateLabels, request).status());
  }
  return absl::OkStatus();
}

v1::Response ToProto(const storage::Response& response) {
  v1::Response message;
  message.set_student_id(response.student_id);
  message.set_exercise_id(response.exercise_id);
  message.set_score(response.score);
  message.set_max_score(response.max_score);
  message.set_event_id(response.event_id);
  if (response.occurred_at) {
    *message.mutable_occurred_at() = google::protobuf::util::TimeUtil::MicrosecondsToTimestamp(
        absl::ToUnixMicros(*response.occurred_at));
  }
  return message;
}

struct Tally {
  int64_t accepted = 0;
  int64_t duplicate = 0;
  int64_t conflicting = 0;
  int64_t rejected = 0;

  int64_t not_stored() const { return conflicting + rejected; }

  void Count(v1::ResponseResult::Outcome outcome, std::string_view reason, const CsvReader& file,
             int64_t line) {
    if (outcome == v1::ResponseResult::OUTCOME_ACCEPTED) {
      ++accepted;
    } else if (outcome == v1::ResponseResult::OUTCOME_DUPLICATE) {
      ++duplicate;
    } else {
      ++(outcome == v1::ResponseResult::OUTCOME_CONFLICTING ? conflicting : rejected);
      if (not_stored() > kMaxListedRows) return;
      std::cerr << Printable(absl::StrCat(file.Place(line), ": ", reason)) << '\n';
    }
  }
};

struct Batch {
  v1::ImportResponsesRequest request;
  std::vector<int64_t> lines;
  absl::Status fault;  // Why the file cannot be read beyond this batch.
};

Batch ReadBatch(CsvReader& file, Tally& tally) {
  Batch batch;
  while (batch.request.responses_size() < kMaxBatchRows) {
    const absl::StatusOr<bool> has_row = file.Next();
    batch.fault = has_row.status();
    if (!has_row.value_or(false)) break;
    if (const absl::StatusOr<storage::Response> response = ParseResponse(file); response.ok()) {
      *batch.request.add_responses() = ToProto(*response);
      batch.lines.push_back(file.line());
    } else {
      tally.Count(v1::ResponseResult::OUTCOME_REJECTED, response.status().message(), file,
                  file.line());
    }
  }
  return batch;
}

absl::Status SendResponses(const Client& client, const std::string& course_id, CsvReader& file,
                           Tally& tally) {
  grpc::ClientContext context;
  const auto stream = v1::ResponseService::Stub(client.channel()).ImportResponses(&context);
  absl::Status status;
  int64_t acknowledged_line = 0;
  while (status.ok()) {
    Batch batch = ReadBatch(file, tally);
    status = batch.fault;
    if (batch.lines.empty()) break;
    batch.request.set_course_id(course_id);
    v1::ImportResponsesResponse reply;
    if (!stream->Write(batch.request) || !stream->Read(&reply)) break;
    for (int i = 0; i < reply.results_size(); ++i) {
      tally.Count(reply.results(i).outcome(), reply.results(i).reason(), file, batch.lines.at(i));
    }
    acknowledged_line = batch.lines.back();
  }
  stream->WritesDone();
  status.Update(client.ToStatus(stream->Finish()));
  if (status.ok() || acknowledged_line == 0) return status;
  return {status.code(), absl::StrCat(status.message(), "; the good rows up to line ",
                                      acknowledged_line, " are stored")};
}

// What can be read and checked before anything is sent.
struct Inputs {
  ConceptTree tree;
  LabelsByExercise labels;
  std::optional<CsvReader> responses;
};

absl::StatusOr<Inputs> OpenInputs(const Client& client, const std::string& course_id,
                                  const CourseFiles& files) {
  Inputs inputs;
  if (!files.responses.empty()) {
    ABSL_ASSIGN_OR_RETURN(inputs.responses, OpenResponses(files.responses));
  }
  if (!files.concepts.empty()) {
    ABSL_ASSIGN_OR_RETURN(inputs.tree, ReadConcepts(files.concepts));
  } else if (!files.labels.empty()) {
    ABSL_ASSIGN_OR_RETURN(inputs.tree, FetchTree(client, course_id));
  }
  if (!files.labels.empty()) {
    ABSL_ASSIGN_OR_RETURN(inputs.labels, ReadLabels(files.labels, inputs.tree));
  }
  return inputs;
}

}  // namespace

absl::Status Import(const ClientOptions& options, const CourseFiles& files) {
  if (files.responses.empty() && files.labels.empty() && files.concepts.empty()) {
    return absl::InvalidArgumentError(
        "nothing to import: give --responses, --labels or --concepts");
  }
  const Client client(options.server);
  const std::string& course_id = options.course_id;
  ABSL_ASSIGN_OR_RETURN(Inputs inputs, OpenInputs(client, course_id, files));

  ABSL_RETURN_IF_ERROR(CreateCourseIfNew(client, course_id));
  if (!files.concepts.empty()) {
    ABSL_RETURN_IF_ERROR(SendTree(client, course_id, inputs.tree));
  }
  ABSL_RETURN_IF_ERROR(SendLabels(client, course_id, inputs.tree, inputs.labels));
  Tally tally;
  if (inputs.responses) {
    ABSL_RETURN_IF_ERROR(SendResponses(client, course_id, *inputs.responses, tally));
  }

  TableWriter table(
      std::cout, options.format,
      {"concepts", "labelled_exercises", "accepted", "duplicate", "conflicting", "rejected"});
  table.Add({files.concepts.empty() ? 0 : inputs.tree.node_count(), std::ssize(inputs.labels),
             tally.accepted, tally.duplicate, tally.conflicting, tally.rejected});
  ABSL_RETURN_IF_ERROR(table.Finish());
  if (tally.not_stored() == 0) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat(
      tally.not_stored(), " of the rows of ", files.responses, " could not be stored",
      tally.not_stored() > kMaxListedRows ? absl::StrCat(" (", kMaxListedRows, " are listed)") : "",
      "; all others are"));
}

}  // namespace cogd
