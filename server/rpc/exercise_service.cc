#include <algorithm>
#include <set>
#include <string>
#include <vector>

#include <absl/container/flat_hash_set.h>
#include <absl/strings/str_cat.h>

#include "cogd/v1/exercise.grpc.pb.h"
#include "server/rpc/exercise_basis.h"
#include "server/rpc/handlers.h"
#include "server/rpc/page.h"
#include "storage/catalog.h"

namespace cogd {
namespace {

absl::StatusOr<std::set<int>> ToLeaves(const ConceptTree& tree, std::string_view field,
                                       const v1::ConceptIds& list) {
  std::set<int> leaves;
  for (int i = 0; i < list.concept_ids_size(); ++i) {
    const absl::StatusOr<int> leaf = LeafForLabel(tree, list.concept_ids(i));
    ABSL_RETURN_IF_ERROR(At(absl::StrCat(field, ".concept_ids"), i, leaf.status()));
    leaves.insert(*leaf);
  }
  return leaves;
}

absl::Status Apply(const v1::LabelUpdate& update, const ConceptTree& tree, Labels& labels) {
  ABSL_ASSIGN_OR_RETURN(const std::set<int> given, ToLeaves(tree, "labels", update.labels()));
  ABSL_ASSIGN_OR_RETURN(const std::set<int> ruled_out,
                        ToLeaves(tree, "ruled_out", update.ruled_out()));
  for (const int leaf : ruled_out) {
    if (!given.contains(leaf)) continue;
    return BadField("ruled_out", absl::StrCat("names \"", tree.LeafId(leaf), "\", as labels does"));
  }
  if (update.has_labels()) labels.given.assign(given.begin(), given.end());
  if (update.has_ruled_out()) labels.ruled_out.assign(ruled_out.begin(), ruled_out.end());
  std::erase_if(labels.given, [&](int leaf) { return ruled_out.contains(leaf); });
  std::erase_if(labels.ruled_out, [&](int leaf) { return given.contains(leaf); });
  return absl::OkStatus();
}

Exercise FindExercise(const CourseView& view, const std::string& id) {
  if (view.model) return view.model->FindExercise(id);
  const auto labels = view.catalog.labels.find(id);
  return {.labels = labels == view.catalog.labels.end() ? Labels{} : labels->second};
}

v1::Exercise Describe(const CourseView& view, const std::string& id) {
  const ConceptTree& tree = view.catalog.tree;
  const Exercise exercise = FindExercise(view, id);
  v1::Exercise message;
  message.set_exercise_id(id);
  for (const ConceptWeight& part : exercise.Concepts()) {
    v1::ExerciseConcept& entry = *message.add_concepts();
    entry.set_concept_id(tree.LeafId(part.dimension));
    entry.set_probability(part.weight);
    entry.set_source(exercise.labels.given.empty() ? v1::ExerciseConcept::SOURCE_INFERRED
                                                   : v1::ExerciseConcept::SOURCE_GIVEN);
  }
  for (const int leaf : exercise.labels.ruled_out) {
    message.add_ruled_out_concept_ids(tree.LeafId(leaf));
  }
  if (view.model) {
    message.set_difficulty(exercise.curve.difficulty);
    message.set_discrimination(exercise.curve.discrimination);
  }
  message.set_answer_count(exercise.response_count);
  message.set_basis(BasisOf(exercise));
  return message;
}

absl::StatusOr<std::shared_ptr<const CourseView>> ViewOf(const Backend& backend,
                                                         std::string_view course_id) {
  ABSL_ASSIGN_OR_RETURN(const storage::Course course, backend.FindCourse(course_id));
  return backend.models->Get(course);
}

absl::Status Handle(const Backend& backend, const v1::UpdateLabelsRequest& request,
                    v1::UpdateLabelsResponse& reply) {
  ABSL_RETURN_IF_ERROR(CheckId("course_id", request.course_id()));
  ABSL_RETURN_IF_ERROR(CheckCount("updates", request.updates_size(), kMaxBatchRows));
  std::vector<std::string> ids;
  absl::flat_hash_set<std::string_view> seen;
  for (int i = 0; i < request.updates_size(); ++i) {
    const std::string& id = request.updates(i).exercise_id();
    ABSL_RETURN_IF_ERROR(At("updates", i, CheckId("exercise_id", id)));
    if (!seen.insert(id).second) {
      return At("updates", i,
                BadField("exercise_id", absl::StrCat("\"", id,
                                                     "\" has an earlier update too; put "
                                                     "all its concepts in one")));
    }
    ids.push_back(id);
  }
  const auto edit = [&](const ConceptTree& tree, LabelsByExercise& labels) -> absl::Status {
    for (int i = 0; i < request.updates_size(); ++i) {
      ABSL_RETURN_IF_ERROR(At("updates", i, Apply(request.updates(i), tree, labels[ids[i]])));
    }
    return absl::OkStatus();
  };
  ABSL_ASSIGN_OR_RETURN(const int64_t watermark,
                        storage::EditLabels(*backend.database, request.course_id(), ids, edit));
  backend.recent_courses->Forget(request.course_id());
  reply.set_watermark(watermark);
  return absl::OkStatus();
}

absl::Status Handle(const Backend& backend, const v1::BatchGetExercisesRequest& request,
                    v1::BatchGetExercisesResponse& reply) {
  ABSL_RETURN_IF_ERROR(CheckIds("exercise_ids", request.exercise_ids()));
  ABSL_ASSIGN_OR_RETURN(const auto view, ViewOf(backend, request.course_id()));
  for (const std::string& id : request.exercise_ids()) *reply.add_exercises() = Describe(*view, id);
  reply.set_model_version(view->model_version);
  return absl::OkStatus();
}

absl::Status Handle(const Backend& backend, const v1::ListExercisesRequest& request,
                    v1::ListExercisesResponse& reply) {
  ABSL_ASSIGN_OR_RETURN(const Page page, Page::Of(request));
  ABSL_ASSIGN_OR_RETURN(const auto view, ViewOf(backend, request.course_id()));
  const auto first = std::ranges::upper_bound(view->exercise_ids, page.after().id);
  std::vector<std::string> ids(
      first, std::ranges::next(first, page.fetch_limit(), view->exercise_ids.end()));
  reply.set_next_page_token(
      page.Cut(ids, [](const std::string& last) { return Cursor{.id = last}; }));
  for (const std::string& id : ids) *reply.add_exercises() = Describe(*view, id);
  reply.set_model_version(view->model_version);
  return absl::OkStatus();
}

class ExerciseService final : public v1::ExerciseService::Service {
 public:
  explicit ExerciseService(Backend backend) : backend_(backend) {}

  COGD_UNARY_METHOD(UpdateLabels)
  COGD_UNARY_METHOD(BatchGetExercises)
  COGD_UNARY_METHOD(ListExercises)

 private:
  Backend backend_;
};

}  // namespace

std::unique_ptr<grpc::Service> MakeExerciseService(Backend backend) {
  return std::make_unique<ExerciseService>(backend);
}

}  // namespace cogd
