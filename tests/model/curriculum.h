#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <random>
#include <string>
#include <vector>

#include "model/course/data_set.h"
#include "model/parameters/model.h"

// Students who learn only what they are ready for, by rules that share nothing with the model's.
namespace cogd {

enum class Learning : uint8_t {
  kSudden,   // A concept is known or not, and each exercise may be the one that teaches it.
  kGradual,  // Each exercise closes a share of the gap to full skill.
};

struct Curriculum {
  struct Item {
    int leaf;
    double guess;
    double slip;
  };

  static constexpr int kConcepts = 20;
  static constexpr int kExercisesPerConcept = 25;

  // `guess` is the mean chance that a pupil without any skill is right.
  Curriculum(Learning kind, double guess, uint64_t seed);

  Learning learning;
  ConceptTree tree;
  std::vector<std::vector<int>> needs;  // By leaf. Each needs only earlier ones.
  Catalogue catalogue;
  LabelsByExercise labels;
  std::vector<Item> items;  // By the number in their ids.
};

class Pupil {
 public:
  Pupil(const Curriculum& curriculum, uint64_t seed);

  // Returns whether the answer is right.
  bool Answer(int exercise);
  bool AnswerAnyOn(int leaf);
  // Whether the expected score on the concept's exercises is at or above the default threshold.
  bool HasMastered(int leaf) const;
  int CountMastered() const;

  const std::vector<Response>& responses() const { return responses_; }
  int Below(int limit) { return std::uniform_int_distribution(0, limit - 1)(random_); }

 private:
  bool Happens(double chance) { return std::bernoulli_distribution(chance)(random_); }
  bool IsReadyFor(int leaf) const;
  double ChanceAt(int exercise) const;

  const Curriculum* curriculum_;
  std::mt19937_64 random_;
  double pace_;
  std::vector<double> skills_;  // By leaf, 0 to 1.
  std::vector<Response> responses_;
};

// The answers of pupils who went through a part of the curriculum, mostly in its order.
DataSet PastPupils(const Curriculum& curriculum, int count);

// Trained on `past`, as a server would serve it.
Model ModelOf(const DataSet& past);

struct Schooling {
  double exercises = 0;     // The mean number for each pupil,
  int median = 0;           // and the median.
  double false_share = 0;   // Of the concepts that were declared mastered, those that were not.
  double capped_share = 0;  // Of the pupils, those who were stopped at kMaxExercises.

  static constexpr int kMaxExercises = 1500;
};

// Gives a pupil one more exercise, or returns false to declare all concepts mastered.
using Teacher = std::function<bool(Pupil&)>;

// Every pupil gets a copy of the teacher.
Schooling Teach(const Curriculum& curriculum, const Teacher& teacher, int pupils);

Teacher ThreeRightInARow();
// These two cannot tell when to stop, so they are told as soon as the pupil has truly mastered all.
Teacher InRandomOrder();
Teacher ByPractice(const Model& model);
Teacher ByLearning(const Model& model);

}  // namespace cogd
