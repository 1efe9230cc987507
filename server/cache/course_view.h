#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "model/parameters/model.h"
#include "model/selection/curve_table.h"
#include "server/cache/exercise_index.h"
#include "storage/courses/catalog.h"
#include "storage/courses/courses.h"
#include "storage/postgres/database.h"

namespace cogd {

// A model as it is stored.
struct TrainedModel {
  int64_t version;
  Model model;
  AttemptPolicy attempt_policy;  // The one that it was trained under.
};

// DATA_LOSS if its bytes are damaged.
absl::StatusOr<TrainedModel> LoadModel(storage::Database& database, int64_t course_key,
                                       int64_t version);

// If that model is damaged, it loads the last good one before it.
absl::StatusOr<TrainedModel> LoadLastGood(storage::Database& database,
                                          const storage::Course& course, int64_t version);

// One of a course's models, adapted to the course's current concepts, labels and records.
// Immutable.
struct CourseView {
  int64_t postgres_run = 0;  // In which it was read.
  storage::CourseContent catalog;
  // Version 0 is the prior model. Null if the course has neither a stored model nor concepts.
  std::shared_ptr<const TrainedModel> trained;
  int64_t model_version = 0;
  std::optional<Model> model;             // `trained` with the current labels applied.
  CurveTable curves;                      // The curves of `model`.
  std::vector<std::string> exercise_ids;  // Those that are trained or in `catalog`, sorted.
  // Few calls need the index, so ExerciseIndex makes it on first use.
  std::unique_ptr<std::once_flag> is_indexed = std::make_unique<std::once_flag>();
  mutable std::vector<IndexedExercise> index;

  // NOLINTNEXTLINE(bugprone-unchecked-optional-access): only for a view that has a model.
  const Model& frozen_model() const { return *model; }

  // Only for a view that has a model.
  const std::vector<IndexedExercise>& ExerciseIndex() const;

  // An estimate of the memory that it holds.
  int64_t CountBytes() const;
};

// Loads the view of a model. If that model is damaged, the last good one before it is used instead.
// `earlier`, unless null, is a view of the same model under older concepts and labels.
absl::StatusOr<CourseView> LoadView(storage::Database& database, const storage::Course& course,
                                    int64_t version, const CourseView* earlier);

}  // namespace cogd
