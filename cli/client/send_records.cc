#include "cli/client/send_records.h"

#include <cstddef>
#include <utility>

#include "cogd/v1/course.grpc.pb.h"
#include "cogd/v1/exercise.grpc.pb.h"
#include "cogd/v1/student.grpc.pb.h"
#include "messages/record_messages.h"

namespace cogd {
namespace {

// Well below a server's limits for one request.
constexpr size_t kRecordBytesPerCall = 8 << 20;
constexpr int kRecordsPerCall = 2000;

void FillRecord(const RecordFiles& records, v1::Concept& node) {
  const ConceptRecord& record = RecordOf(records.catalogue.concepts, node.concept_id());
  if (records.concept_fields.description) node.set_description(record.description);
  if (records.concept_fields.embedding) {
    *node.mutable_embedding() = EmbeddingMessage(record.embedding);
  }
}

google::protobuf::FieldMask MaskOf(const ExerciseFields& fields) {
  google::protobuf::FieldMask mask;
  for (const auto& [path, is_given] :
       {std::pair("text", fields.text), std::pair("url", fields.url),
        std::pair("status", fields.status), std::pair("choices", fields.choices),
        std::pair("difficulty", fields.difficulty), std::pair("embedding", fields.embedding),
        std::pair("parameters", fields.parameters)}) {
    if (is_given) mask.add_paths(path);
  }
  return mask;
}

}  // namespace

absl::Status SendConcepts(const Client& client, const std::string& course_id, int64_t import_id,
                          const ConceptTree& tree, const RecordFiles& records) {
  v1::UpdateConceptTreeRequest bare;
  bare.set_course_id(course_id);
  bare.set_import_id(import_id);
  for (const auto& [id, parent_id, name] : tree.concepts()) {
    v1::Concept* node = bare.add_concepts();
    node->set_concept_id(id);
    node->set_parent_id(parent_id);
    node->set_name(name);
  }
  // Each call has the whole tree, and the records of as many concepts as fit.
  for (int next = 0; next < tree.node_count();) {
    v1::UpdateConceptTreeRequest request = bare;
    for (size_t bytes = 0; next < tree.node_count() && bytes < kRecordBytesPerCall; ++next) {
      FillRecord(records, *request.mutable_concepts(next));
      bytes += request.concepts(next).ByteSizeLong();
    }
    ABSL_RETURN_IF_ERROR(
        client.Call(&v1::CourseService::Stub::UpdateConceptTree, request).status());
  }
  return absl::OkStatus();
}

absl::Status SendExercises(const Client& client, const std::string& course_id, int64_t import_id,
                           const RecordFiles& records) {
  const auto& exercises = records.catalogue.exercises;
  for (auto next = exercises.begin(); next != exercises.end();) {
    v1::UpdateExercisesRequest request;
    request.set_course_id(course_id);
    request.set_import_id(import_id);
    *request.mutable_update_mask() = MaskOf(records.exercise_fields);
    for (size_t bytes = 0; next != exercises.end() && bytes < kRecordBytesPerCall &&
                           request.updates_size() < kRecordsPerCall;
         ++next) {
      v1::ExerciseUpdate& update = *request.add_updates();
      update.set_exercise_id(next->first);
      // Without a mask, a record's status would be taken for a change.
      if (!request.update_mask().paths().empty()) {
        *update.mutable_record() = RecordMessage(next->second);
      }
      bytes += update.ByteSizeLong();
    }
    ABSL_RETURN_IF_ERROR(
        client.Call(&v1::ExerciseService::Stub::UpdateExercises, request).status());
  }
  return absl::OkStatus();
}

absl::Status SendPrerequisites(const Client& client, const std::string& course_id,
                               int64_t import_id, const std::vector<Prerequisite>& prerequisites) {
  v1::UpdatePrerequisitesRequest request;
  request.set_course_id(course_id);
  request.set_import_id(import_id);
  for (const auto& [concept_id, prerequisite_id] : prerequisites) {
    v1::Prerequisite& message = *request.add_prerequisites();
    message.set_concept_id(concept_id);
    message.set_prerequisite_id(prerequisite_id);
  }
  return client.Call(&v1::CourseService::Stub::UpdatePrerequisites, request).status();
}

absl::Status SendLabels(const Client& client, const std::string& course_id, int64_t import_id,
                        const LabelFile& file) {
  const LabelsByExercise& labels = file.labels;
  const auto fill = [&](const std::vector<int>& leaves, v1::ConceptIds* list) {
    for (const int leaf : leaves) list->add_concept_ids(file.tree.LeafId(leaf));
  };
  for (auto next = labels.begin(); next != labels.end();) {
    v1::UpdateLabelsRequest request;
    request.set_course_id(course_id);
    request.set_import_id(import_id);
    for (; next != labels.end() && request.updates_size() < kRecordsPerCall; ++next) {
      v1::LabelUpdate& update = *request.add_updates();
      update.set_exercise_id(next->first);
      fill(next->second.given, update.mutable_labels());
      if (file.has_ruled_out) fill(next->second.ruled_out, update.mutable_ruled_out());
    }
    ABSL_RETURN_IF_ERROR(client.Call(&v1::ExerciseService::Stub::UpdateLabels, request).status());
  }
  return absl::OkStatus();
}

absl::Status SendStudentNames(const Client& client, const std::string& course_id,
                              const std::map<std::string, std::string>& names) {
  for (auto next = names.begin(); next != names.end();) {
    v1::UpdateStudentNamesRequest request;
    request.set_course_id(course_id);
    for (; next != names.end() && request.names_size() < kMaxBatchRows; ++next) {
      v1::StudentName& name = *request.add_names();
      name.set_student_id(next->first);
      name.set_display_name(next->second);
    }
    ABSL_RETURN_IF_ERROR(
        client.Call(&v1::StudentService::Stub::UpdateStudentNames, request).status());
  }
  return absl::OkStatus();
}

}  // namespace cogd
