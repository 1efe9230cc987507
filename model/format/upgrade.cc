#include "model/format/upgrade.h"

#include <array>
#include <string>
#include <type_traits>
#include <vector>

#include "model/format/checks.h"
#include "model/format/factor_analysis.h"

namespace cogd {
namespace {

// Takes fields off the front of the bytes. A list or a text starts with its length.
class FieldReader {
 public:
  explicit FieldReader(std::string_view bytes) : rest_(bytes) {}

  template <typename... Fields>
  void Read(Fields&&... fields) {
    (ReadOne(fields), ...);
  }

  template <typename T>
  T Get() {
    T value{};
    Read(value);
    return value;
  }

  uint64_t Count() {
    const auto count = Get<uint64_t>();
    Require(count <= rest_.size(), "they end early");
    return count;
  }

  bool IsAtEnd() const { return rest_.empty(); }

 private:
  template <typename T>
  void ReadOne(T& field) {
    if constexpr (requires { field.emplace_back(); } || std::is_same_v<T, std::string>) {
      field.clear();
      for (uint64_t left = Count(); left > 0; --left)
        field.push_back(Get<typename T::value_type>());
    } else if constexpr (requires { requires T::SizeAtCompileTime == Eigen::Dynamic; }) {
      const auto values = Get<std::vector<typename T::Scalar>>();
      field = T::Map(values.data(), std::ssize(values), 1);
    } else if constexpr (requires { field.begin(); }) {
      for (auto& each : field) Read(each);
    } else if constexpr (std::is_same_v<T, ConceptWeight>) {
      Read(field.dimension, field.weight);
    } else if constexpr (std::is_same_v<T, Concept>) {
      Read(field.id, field.parent_id, field.name);
    } else if constexpr (std::is_same_v<T, LeftOutStage>) {
      Read(field.stage, field.cause);
    } else if constexpr (std::is_same_v<T, Corrector::Network>) {
      Read(field.layers);
    } else if constexpr (std::is_same_v<T, Corrector::Layer>) {
      Read(field.weights, field.biases);
    } else {
      static_assert(std::is_trivially_copyable_v<T>);
      Require(sizeof field <= rest_.size(), "they end early");
      rest_.copy(reinterpret_cast<char*>(&field), sizeof field);
      rest_.remove_prefix(sizeof field);
    }
  }

  std::string_view rest_;
};

void ReadExercise(FieldReader& in, Exercise& exercise) {
  ResponseCurve& curve = exercise.curve;
  in.Read(curve.relevance, curve.discrimination, curve.difficulty, curve.difficulty_variance,
          curve.style, exercise.labels.given, exercise.labels.ruled_out, exercise.inferred,
          exercise.response_count);
}

// These had a population of their own, with all that chapters share in the factors.
void ReadDynamics(FieldReader& in, Model& model) {
  constexpr int kRateCount = 28;
  Dynamics& dynamics = model.dynamics;
  for (int rate = 0; rate < kRateCount; ++rate) in.Read(dynamics.rates.*kRateFields<>[rate].member);
  in.Read(dynamics.typical_pause);
  Population& population = model.population;
  for (Population::Part& part : population.parts) part.variance = Population::kNoVariance;
  dynamics.concepts.resize(population.dimension_count());
  for (int dimension = 0; dimension < population.dimension_count(); ++dimension) {
    in.Read(population.loadings[dimension], population.parts[dimension].variance,
            dynamics.concepts[dimension]);
  }
  in.Read(dynamics.corrector.lowest, dynamics.corrector.highest, dynamics.corrector.networks);
  for (Exercise& exercise : model.exercises) in.Read(exercise.curve.carry_over);
}

void ReadRestOfFormat4(FieldReader& in, Model& model, bool has_parts) {
  constexpr int kFactors = 7;
  TrainingRecord& record = model.record;
  const bool has_dynamics = in.Get<uint8_t>() != 0;
  if (has_dynamics) ReadDynamics(in, model);
  in.Read(record.checked_labels);
  for (Exercise& exercise : model.exercises) {
    exercise.has_content = in.Get<uint8_t>() != 0;
    auto& [mean_score, slope, slope_error, drift, drift_error, drift_micros, duplicate_of,
           similarity] = exercise.statistics;
    in.Read(exercise.curve.guess, mean_score, slope, slope_error, drift, drift_error, drift_micros,
            duplicate_of, similarity);
  }
  if (has_parts) {
    Population still = Population::Prior(model.tree);
    for (FactorVector& loadings : still.loadings) in.Read(loadings.head<kFactors>());
    for (Population::Part& part : still.parts) in.Read(part.variance);
    if (!has_dynamics) model.population = std::move(still);
  }
  // It counted every repeat and no steps of a score, so the next training must start cold.
  std::array<uint64_t, 3> cold_start{};
  in.Read(record.doubt, record.style_scale, record.style_variance, cold_start, record.left_out);
  for (uint64_t left = in.Count(); left > 0; --left) {
    PrerequisiteEvidence& evidence =
        record.prerequisites[{in.Get<std::string>(), in.Get<std::string>()}];
    in.Read(evidence.verdict, evidence.students, evidence.concept_score,
            evidence.prerequisite_score, evidence.correlation);
  }
}

}  // namespace

Model UpgradeModel(uint32_t version, std::string_view fields) {
  FieldReader in(fields);
  Model model{.tree = ConceptTree(in.Get<std::vector<Concept>>()), .pools_repeats = false};
  const int size = GeneralDimension(model.tree) + 1;
  const auto covariance = in.Get<Eigen::VectorXd>();
  const bool has_parts = version == 4 && covariance.size() == 0;
  Require(has_parts || covariance.size() == int64_t{size} * size, "a matrix does not fit the tree");
  model.population = has_parts ? Population::Prior(model.tree)
                               : Factorise(model.tree, covariance.reshaped(size, size));
  in.Read(model.typical.discrimination, model.typical.difficulty,
          model.typical.difficulty_variance);
  ReadExercise(in, model.unknown_exercise);
  for (const std::string& id : in.Get<std::vector<std::string>>()) {
    model.exercise_ids.Add(id);
    ReadExercise(in, model.exercises.emplace_back());
  }
  in.Read(model.neighbours.starts, model.neighbours.entries, model.record.losses,
          model.record.bins);
  if (version == 4) ReadRestOfFormat4(in, model, has_parts);
  Require(in.IsAtEnd(), "they go on after their end");
  return model;
}

void DeriveBank(Model& model) {
  for (Exercise& exercise : model.exercises) {
    const ResponseCurve& curve = exercise.curve;
    const double slope =
        curve.discrimination * std::sqrt(model.population.Variance(curve.relevance));
    if (exercise.response_count == 0 || slope <= 0) continue;
    const double logit = curve.Logit(Gaussian{model.dynamics.rates.start_level, 0}).mean;
    exercise.bank_entry.parameters = {slope, curve.guess, {-logit / slope}};
  }
}

}  // namespace cogd
