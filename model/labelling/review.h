#pragma once

#include <cstdint>
#include <vector>

#include "model/parameters/model.h"

// How far a model's labels, given and inferred, can be trusted.
namespace cogd {

// Whether one concept is clearly the likeliest. In a course without labels all are equally likely,
// and the first must not be credited with every exercise.
bool HasLikeliest(const Exercise& exercise);

// Whether the exercise has no labels, and its likeliest concept is more likely wrong than right.
bool IsUnsure(const Exercise& exercise);

// A labelled exercise whose likeliest concept, judged without its labels, is none of them.
struct Suspect {
  int exercise;
  double given_probability;  // The sum of its labels' probabilities.
  ConceptWeight likelier;

  double Odds() const { return likelier.weight / given_probability; }
};

// The suspects come with the highest odds first. Ties keep the order of the exercises. Those that
// are retired or have been checked are left out.
std::vector<Suspect> FindSuspects(const Model& model);

// Counts the exercises of one leaf, or of the whole course.
struct Coverage {
  int64_t labelled = 0;
  int64_t inferred = 0;  // Unlabelled exercises whose likeliest concept is this leaf.
  int64_t unsure = 0;    // Those of the inferred exercises that are unsure.
  int64_t answers = 0;   // Answers to the labelled and the inferred exercises.
  // Whether a labelled exercise was trained on. Without text, nothing else ties a concept to
  // answers.
  bool is_anchored = false;
  double hit_rate = 0;  // The expected share of the inferred that are right; 0 if there are none.
  // The 90% interval of that share. It is wide if few labels were there to check the inference.
  double hit_rate_lower = 0;
  double hit_rate_upper = 0;
};

struct CourseCoverage {
  std::vector<Coverage> by_leaf;
  Coverage whole;  // It counts each exercise once, and is anchored if every leaf is.
};

CourseCoverage MeasureCoverage(const Model& model);

}  // namespace cogd
