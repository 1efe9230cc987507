#pragma once

#include <cstdint>
#include <vector>

#include "model/parameters/model.h"

// How far a model's labels, given and inferred, can be trusted.
namespace cogd {

// Whether it has no labels, and its likeliest concept is more likely wrong than right.
bool IsUnsure(const Exercise& exercise);

// A labelled exercise whose likeliest concept, judged without its labels, is none of them.
struct Suspect {
  int exercise;
  double given_probability;  // Of its labels together.
  ConceptWeight likelier;

  double Odds() const { return likelier.weight / given_probability; }
};

// By falling odds, and then in the order of the exercises.
std::vector<Suspect> FindSuspects(const Model& model);

// The exercises of one leaf, or of several.
struct Coverage {
  int64_t labelled = 0;
  int64_t inferred = 0;  // Unlabelled, with it as their likeliest concept.
  int64_t unsure = 0;    // Of the inferred.
  int64_t answers = 0;   // To both kinds.
  // A label on an exercise that was trained on is all that ties a concept's name to answers.
  bool is_anchored = false;
  double hit_rate = 0;  // The expected share of the inferred that are right; 0 if there are none.
};

struct CourseCoverage {
  std::vector<Coverage> by_leaf;
  Coverage whole;  // It counts each exercise once, and is anchored if every leaf is.
};

CourseCoverage MeasureCoverage(const Model& model);

}  // namespace cogd
