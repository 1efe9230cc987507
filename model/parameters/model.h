#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <vector>

#include <Eigen/Core>

#include "model/course/concept_tree.h"
#include "model/course/id_index.h"
#include "model/course/labels.h"
#include "model/course/prerequisites.h"
#include "model/course/sparse_rows.h"
#include "model/items/response_curve.h"
#include "model/parameters/bank_entry.h"
#include "model/parameters/dynamics.h"
#include "model/parameters/exercise_statistics.h"
#include "model/parameters/population.h"
#include "model/parameters/training_record.h"

namespace cogd {

struct Exercise {
  ResponseCurve curve;
  Labels labels;
  // The likeliest leaves with their probabilities, likeliest first. A labelled exercise has them
  // too, for when its labels are cleared.
  std::vector<ConceptWeight> inferred;
  int64_t response_count = 0;  // How many answers it was fitted to; 0 if it had none then.
  bool has_content = false;    // Whether training had its text or its embedding.
  ExerciseStatistics statistics;
  BankEntry bank_entry;
  std::vector<OptionStatistics> options;  // In the order of their names.
  bool is_retired = false;                // Relabel sets this, and it is not stored.

  // Whether training knew anything of this exercise but its labels.
  bool WasSeen() const { return response_count > 0 || has_content; }

  // What to tell users: the given concepts, as certain, or else the inferred ones.
  std::vector<ConceptWeight> Concepts() const;

  bool operator==(const Exercise&) const = default;
};

// What the exercises of each dimension are like, on average.
struct TypicalExercises {
  Eigen::VectorXd discrimination;
  Eigen::VectorXd difficulty;
  double difficulty_variance = 1;  // Of real exercises around their typical one.

  // What to expect of an exercise of which nothing is known but its relevance.
  ResponseCurve Curve(const Relevance& relevance) const {
    return {relevance, Mix(relevance, discrimination), Difficulty(relevance), difficulty_variance};
  }
  double Difficulty(const Relevance& relevance) const { return Mix(relevance, difficulty); }
};

// The scale of proficiency: for each dimension, the exercise that it is the expected score on.
struct Reference {
  Eigen::VectorXd discrimination;
  Eigen::VectorXd difficulty;
  Eigen::VectorXd answers;  // How many it rests on. The more, the less a training moves it.
};

// All that serving needs, and nothing about any one student.
struct Model {
  ConceptTree tree;
  Population population;
  TypicalExercises typical;
  Reference reference;  // If it is empty, the typical exercises are the reference.
  IdIndex exercise_ids;
  std::vector<Exercise> exercises;
  Exercise unknown_exercise;  // Stands for every exercise that is not in `exercise_ids`.
  SparseRows neighbours;      // Links the trained exercises, which come first, to similar ones.
  TrainingRecord record;
  Dynamics dynamics;
  // Whether attempts at one exercise weigh as one answer, where ability stands still. Models of
  // formats 1 and 4 were fitted to each attempt as an answer of its own.
  bool pools_repeats = true;
  BankSummary bank;
  PrerequisiteGraph prerequisites;  // Relabel sets these, and they are not stored.
  // By leaf: how many exercises in use are mainly on it. Empty until CountExercises is called.
  std::vector<int> exercise_counts;

  void CountExercises();
  const Exercise& FindExercise(std::string_view id) const;
  bool HasBank() const;
  bool IsFinite() const;
};

// The index of θ's general dimension.
inline int GeneralDimension(const ConceptTree& tree) { return tree.leaf_count(); }

// Visits the leaves that an exercise is mainly on: those with at least half of its largest weight.
template <typename Visit>
void ForEachMainLeaf(const ConceptTree& tree, const Relevance& relevance, const Visit& visit) {
  double most = 0;
  for (const ConceptWeight& part : relevance) most = std::max(most, part.weight);
  for (const auto& [dimension, weight] : relevance) {
    if (2 * weight >= most && dimension != GeneralDimension(tree)) visit(dimension);
  }
}

}  // namespace cogd
