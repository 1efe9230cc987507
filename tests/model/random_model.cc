#include "tests/model/random_model.h"

#include <algorithm>
#include <cmath>
#include <string>

#include "model/parameters/relevance.h"

namespace cogd {

Model RandomModel(std::mt19937& random) {
  constexpr int kLeaves = 6;
  std::normal_distribution<> normal;
  std::vector<Concept> concepts = {{"c0"}, {"c1"}};
  for (int leaf = 0; leaf < kLeaves; ++leaf) {
    concepts.push_back({"k" + std::to_string(leaf), leaf < 3 ? "c0" : "c1"});
  }
  Model model;
  model.tree = ConceptTree(concepts);
  const auto draw = [&] { return normal(random); };
  model.population = Population::Prior(model.tree);
  for (FactorVector& loadings : model.population.loadings) {
    loadings.tail<3>() = 0.5 * Eigen::Vector3d::NullaryExpr(draw);
  }
  model.typical = {Eigen::VectorXd::Ones(kLeaves + 1),
                   Eigen::VectorXd::NullaryExpr(kLeaves + 1, draw), 0.5};
  model.unknown_exercise = {.curve = model.typical.Curve({{kLeaves, 1.0}}),
                            .inferred = LikeliestConcepts(Eigen::VectorXd::Ones(kLeaves), {})};
  for (int number = 0; number < 30; ++number) {
    const int leaf = number % kLeaves;
    Exercise exercise{.inferred = {{leaf, 0.6}, {(leaf + 1) % kLeaves, 0.25}},
                      .response_count = 100};
    if (number < 12) exercise.labels.given = {leaf};
    exercise.curve = {RelevanceOf(exercise.labels, exercise.inferred, kLeaves),
                      std::uniform_real_distribution<>(0.15, 3)(random), 2 * draw(), 0.05};
    const ResponseCurve& curve = exercise.curve;
    exercise.bank_entry.parameters = {
        curve.discrimination, 0, {curve.difficulty / curve.discrimination}};
    if (number % 3 > 0) exercise.curve.style = {draw() / 2, 0, draw() / 4, draw() / 4};
    model.exercise_ids.Add("e" + std::to_string(number));
    model.exercises.push_back(exercise);
    model.neighbours.AddRow({{{(number + 6) % 30, 0.5}, {(number + 24) % 30, 0.5}}});
  }
  model.record = {.losses = {0.7, 0.6}, .bins = {{{}, {12, 0.15, 0.25}}}};
  return model;
}

Model EvenModel(int leaf_count, int exercises_per_leaf) {
  Model model;
  std::vector<Concept> concepts;
  for (int leaf = 0; leaf < leaf_count; ++leaf) {
    concepts.push_back({"k" + std::to_string(leaf)});
    for (int place = 0; place < exercises_per_leaf; ++place) {
      model.exercise_ids.Add(concepts.back().id + "-" + std::to_string(place));
      model.exercises.push_back(
          {.curve = {{{leaf, 1.0}}, 1, 6.0 * place / (exercises_per_leaf - 1) - 3},
           .labels = {{leaf}},
           .response_count = 100});
    }
  }
  model.tree = ConceptTree(concepts);
  model.population = Population::Prior(model.tree);
  model.population.parts[leaf_count].variance = 0.5;
  model.typical = {Eigen::VectorXd::Ones(leaf_count + 1), Eigen::VectorXd::Zero(leaf_count + 1)};
  model.unknown_exercise.curve = model.typical.Curve({{leaf_count, 1.0}});
  return model;
}

Model LearningModel() {
  Model model = EvenModel(4, 20);
  Rates& rates = model.dynamics.rates;
  for (const RateField<double>& field : kRateFields<>) rates.*field.member = field.start;
  rates.lasting_per_answer = 0.1;
  rates.lasting_per_pause = 0.05;
  rates.learning = 0.3;
  rates.forgetting = 0.3;
  rates.memory_variance = 1;
  rates.memory_boost = 1;
  model.dynamics.typical_pause = 30;
  model.dynamics.concepts.resize(5);
  return model;
}

Eigen::MatrixXd CovarianceOf(const Population& population) {
  const int size = population.dimension_count();
  Eigen::MatrixXd covariance(size, size);
  for (int row = 0; row < size; ++row) {
    for (int column = 0; column < size; ++column)
      covariance(row, column) = population.Covariance(row, column);
  }
  return covariance;
}

LabelsByExercise LabelsOf(const Model& model) {
  LabelsByExercise labels;
  for (const std::string& id : model.exercise_ids.ids()) {
    if (const Labels& own = model.FindExercise(id).labels; own != Labels{}) labels[id] = own;
  }
  return labels;
}

std::vector<Response> RandomResponses(const Model& model, int count, std::mt19937& random) {
  std::vector<Response> attempts;
  for (const std::string& id : model.exercise_ids.ids()) {
    attempts.push_back({id, static_cast<double>(random() % 2)});
  }
  std::ranges::shuffle(attempts, random);
  attempts.resize(count);
  return attempts;
}

}  // namespace cogd
