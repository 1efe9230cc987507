#include "model/parameters/warm_start.h"

#include <span>
#include <string_view>
#include <vector>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "model/course/practice_or_exam.h"
#include "model/parameters/prior_model.h"

namespace cogd {
namespace {

constexpr double kMaxGrowth = 1.25;

// Of what only a cold start uses in full, apart from the tree, the given labels and the answers.
uint64_t Digest(const DataSet& data) {
  uint64_t digest = 2 * static_cast<uint64_t>(data.attempt_policy) + (IsPractice(data) ? 1 : 0);
  const auto add = [&](std::string_view id, std::string_view text, std::span<const float> numbers) {
    if (text.empty() && numbers.empty()) return;
    const std::string_view bytes(reinterpret_cast<const char*>(numbers.data()),
                                 numbers.size_bytes());
    for (const std::string_view each : {id, text, bytes}) {
      digest = XXH64(each.data(), each.size(), digest);
    }
  };
  for (const auto& [id, record] : data.catalogue.exercises) {
    add(id, record.text, record.embedding);
    if (!record.parameters) continue;
    std::vector<float> numbers(record.parameters.steps.begin(), record.parameters.steps.end());
    numbers.push_back(static_cast<float>(record.parameters.discrimination));
    add(id, "anchor", numbers);
  }
  for (const auto& [id, record] : data.catalogue.concepts) {
    add(id, record.description, record.embedding);
  }
  for (const auto& [concept_id, prerequisite_id] : data.catalogue.prerequisites) {
    add(concept_id, prerequisite_id, {});
  }
  return digest;
}

bool IsNear(int64_t now, int64_t then) {
  const double growth = static_cast<double>(now) / static_cast<double>(then);
  return growth <= kMaxGrowth && growth >= 1 / kMaxGrowth;
}

bool HasTheSameLabels(const Model& model, const DataSet& data) {
  const LabelsByExercise labels = data.AllLabels();
  for (int number = 0; const std::string& id : model.exercise_ids.ids()) {
    const Exercise& exercise = model.exercises[number++];
    const auto now = labels.find(id);
    if (exercise.WasSeen() && exercise.labels != (now == labels.end() ? Labels{} : now->second))
      return false;
  }
  return true;
}

}  // namespace

ColdStart DescribeColdStart(const DataSet& data) {
  return {data.CountResponses(), data.exercises.size(), Digest(data)};
}

bool CanStartFrom(const Model& model, const DataSet& data, uint64_t encoder) {
  const ColdStart& then = model.record.cold_start;
  // A model of an earlier format has no record of its cold start.
  if (then.answers == 0 || !model.record.left_out.empty()) return false;
  const ColdStart now = DescribeColdStart(data);
  return now.digest == then.digest && encoder == then.encoder &&
         IsNear(now.answers, then.answers) && IsNear(now.exercises, then.exercises) &&
         model.tree.concepts() == data.tree.concepts() && HasTheSameLabels(model, data);
}

Model RatesAlone(const Model& model) {
  Model alone = PriorModel(model.tree);
  alone.dynamics.rates = model.dynamics.rates;
  return alone;
}

}  // namespace cogd
