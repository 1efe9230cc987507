#include "server/cache/course_view.h"

#include <algorithm>
#include <iterator>
#include <ranges>
#include <utility>

#include <absl/status/status_macros.h>
#include <absl/strings/str_cat.h>

#include "model/format/model_bytes.h"
#include "model/parameters/prior_model.h"
#include "model/parameters/relabel.h"
#include "server/monitoring/log.h"
#include "storage/training/models.h"
#include "validation/errors.h"

namespace cogd {
namespace {

constexpr int kMaxFallbacks = 100;
// The overhead of an id or a small list in a container.
constexpr int64_t kEntryBytes = 64;

int64_t BytesOf(const ConceptTree& tree) {
  int64_t bytes = 0;
  for (const Concept& node : tree.concepts()) {
    bytes += 5 * kEntryBytes + 3 * std::ssize(node.id) + std::ssize(node.name);
  }
  return bytes;
}

int64_t BytesOf(const Model& model) {
  size_t bytes = model.population.parts.size() * (sizeof(Population::Part) + sizeof(FactorVector)) +
                 model.neighbours.entries.size() * sizeof(Entry) +
                 model.exercises.capacity() * sizeof(Exercise);
  for (const Exercise& each : model.exercises) {
    bytes += kEntryBytes +
             (each.inferred.size() + each.curve.relevance.size()) * sizeof(ConceptWeight) +
             (each.curve.family.parameters.size() + 2 * each.bank_entry.parameters.steps.size()) *
                 sizeof(double) +
             each.options.size() * sizeof(OptionStatistics) +
             each.curve.embedding.size() * sizeof(float);
  }
  for (const std::string& id : model.exercise_ids.ids()) bytes += 2 * (kEntryBytes + id.size());
  return static_cast<int64_t>(bytes) + BytesOf(model.tree);
}

}  // namespace

absl::StatusOr<TrainedModel> LoadModel(storage::Database& database, int64_t course_key,
                                       int64_t version) {
  ABSL_ASSIGN_OR_RETURN(const std::string bytes,
                        storage::ReadModelBytes(database, course_key, version));
  absl::StatusOr<Model> model =
      Catching(absl::StatusCode::kDataLoss, [&] { return DecodeModel(bytes); });
  if (!model.ok()) {
    return absl::DataLossError(absl::StrCat("model ", version, ": ", model.status().message()));
  }
  ABSL_ASSIGN_OR_RETURN(const storage::ModelSummary summary,
                        storage::GetModel(database, course_key, version));
  return TrainedModel{version, *std::move(model), summary.attempt_policy};
}

absl::StatusOr<TrainedModel> LoadLastGood(storage::Database& database,
                                          const storage::Course& course, int64_t version) {
  absl::StatusOr<TrainedModel> wanted = LoadModel(database, course.key, version);
  if (!absl::IsDataLoss(wanted.status())) return wanted;
  ABSL_ASSIGN_OR_RETURN(const std::vector<storage::ModelSummary> earlier,
                        storage::ListModels(database, course.key, version, kMaxFallbacks));
  for (const storage::ModelSummary& each : earlier) {
    absl::StatusOr<TrainedModel> fallback = LoadModel(database, course.key, each.version);
    if (absl::IsDataLoss(fallback.status()) || absl::IsFailedPrecondition(fallback.status())) {
      continue;
    }
    // If no earlier model can serve instead, each failing call reports the damage.
    Log(absl::LogSeverity::kError, "a model is damaged",
        {{"course", course.id}, {"error", wanted.status().message()}});
    return fallback;
  }
  return wanted;
}

const std::vector<IndexedExercise>& CourseView::ExerciseIndex() const {
  std::call_once(*is_indexed, [this] { index = IndexExercises(frozen_model()); });
  return index;
}

int64_t CourseView::CountBytes() const {
  int64_t bytes = BytesOf(catalog.tree) +
                  3 * kEntryBytes *
                      (std::ssize(catalog.labels) + std::ssize(catalog.records.exercises) +
                       2 * std::ssize(catalog.records.prerequisites));
  for (const std::string& id : exercise_ids) bytes += 5 * kEntryBytes + 3 * std::ssize(id);
  return model ? bytes + BytesOf(*model) + BytesOf(trained->model) : bytes;
}

absl::StatusOr<CourseView> LoadView(storage::Database& database, const storage::Course& course,
                                    int64_t version, const CourseView* earlier) {
  CourseView view{.postgres_run = course.postgres_run};
  if (version != 0 && earlier != nullptr && earlier->postgres_run == course.postgres_run) {
    view.trained = earlier->trained;
  } else if (version != 0) {
    ABSL_ASSIGN_OR_RETURN(TrainedModel trained, LoadLastGood(database, course, version));
    view.trained = std::make_shared<const TrainedModel>(std::move(trained));
  }
  ABSL_ASSIGN_OR_RETURN(view.catalog, storage::ReadCourseContent(database, course.id));
  if (version == 0 && view.catalog.tree.leaf_count() > 0) {
    // `course` may be older than the catalogue, whose revision a change of policy raises.
    ABSL_ASSIGN_OR_RETURN(const storage::Course latest, storage::GetCourse(database, course.id));
    view.trained = std::make_shared<const TrainedModel>(0, PriorModel(view.catalog.tree),
                                                        latest.settings.attempt_policy);
  }
  if (view.trained == nullptr) {
    std::ranges::set_union(std::views::keys(view.catalog.labels),
                           std::views::keys(view.catalog.records.exercises),
                           std::back_inserter(view.exercise_ids));
    return view;
  }
  view.model_version = view.trained->version;
  view.model =
      Relabel(view.trained->model, view.catalog.tree, view.catalog.labels, view.catalog.records);
  view.curves = CurveTable(*view.model);
  view.exercise_ids = view.model->exercise_ids.ids();
  std::ranges::sort(view.exercise_ids);
  return view;
}

}  // namespace cogd
