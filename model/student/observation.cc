#include "model/student/observation.h"

#include <functional>
#include <optional>

namespace cogd {

Observation Upcoming(const Model& model, std::string_view exercise_id, AsOf at) {
  const ResponseTime time = at ? ResponseTime::Given(*at) : ResponseTime{};
  if (const std::optional<int> number = model.exercise_ids.Find(exercise_id)) {
    const Exercise& exercise = model.exercises[*number];
    return {&exercise.curve, 0, exercise.response_count > 0, *number, time};
  }
  constexpr uint64_t kSignBit = uint64_t{1} << 63U;
  const auto key = static_cast<int64_t>(std::hash<std::string_view>()(exercise_id) | kSignBit);
  return {&model.unknown_exercise.curve, 0, false, key, time};
}

Observation Observe(const Model& model, const Response& attempt) {
  Observation observation = Upcoming(model, attempt.exercise);
  observation.score = attempt.Fraction();
  observation.time = attempt.time;
  if (attempt.then.curve != nullptr) observation.curve = attempt.then.curve;
  return observation;
}

std::vector<Observation> Observe(const Model& model, std::span<const Response> attempts,
                                 AttemptPolicy policy, AsOf at) {
  std::vector<Observation> observations;
  observations.reserve(attempts.size());
  for (const Response& attempt : attempts) observations.push_back(Observe(model, attempt));
  KeepUntil(observations, at);
  KeepCounted(observations, policy);
  return observations;
}

std::vector<Observation> Observe(const Model& model, std::span<const NumberedResponse> responses) {
  std::vector<Observation> observations;
  observations.reserve(responses.size());
  for (const NumberedResponse& response : responses) {
    observations.push_back({&model.exercises[response.exercise].curve, response.Fraction(), true,
                            response.exercise, response.time});
  }
  return observations;
}

std::vector<Observation> ObserveScores(const Model& model, std::span<const Entry> scores) {
  std::vector<Observation> observations;
  observations.reserve(scores.size());
  for (const auto& [exercise, score] : scores) {
    observations.push_back({&model.exercises[exercise].curve, score, true, exercise});
  }
  return observations;
}

}  // namespace cogd
