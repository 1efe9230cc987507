#include "server/cache/exercise_index.h"

#include <algorithm>
#include <tuple>

#include "model/labelling/review.h"
#include "validation/search.h"

namespace cogd {

IndexedExercise IndexedExercise::Of(const std::string& id, const Model& model) {
  const Exercise& exercise = model.FindExercise(id);
  IndexedExercise indexed{.sort_key = NaturalKey(id),
                          .id = id,
                          .leaves = exercise.labels.given,
                          .flags = FlagsOf(model, exercise),
                          .is_labelled = !exercise.labels.given.empty(),
                          .is_unsure = IsUnsure(exercise),
                          .is_retired = exercise.is_retired};
  if (!indexed.is_labelled && HasLikeliest(exercise)) {
    indexed.leaves = {exercise.inferred.front().dimension};
  }
  return indexed;
}

bool IndexedExercise::operator<(const IndexedExercise& other) const {
  return std::tie(sort_key, id) < std::tie(other.sort_key, other.id);
}

std::vector<IndexedExercise> IndexExercises(const Model& model) {
  std::vector<IndexedExercise> index;
  for (const std::string& id : model.exercise_ids.ids()) {
    index.push_back(IndexedExercise::Of(id, model));
  }
  for (const Suspect& each : FindSuspects(model)) index[each.exercise].is_suspect = true;
  std::ranges::sort(index, std::less());
  return index;
}

}  // namespace cogd
