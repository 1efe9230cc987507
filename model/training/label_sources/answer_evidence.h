#pragma once

#include <cstdint>

#include <Eigen/Core>

#include "model/course/sparse_rows.h"
#include "model/items/discrimination_prior.h"
#include "model/parameters/model.h"

namespace cogd {

struct EvidenceOptions {
  // An exercise's candidates are the likeliest concepts by the other sources: at least the first
  // number of them, and up to the second if they have this share of the likeliest one's chance.
  // More let the answers overrule those sources further, and cost time.
  size_t min_candidates = 5;
  size_t max_candidates = 64;
  double min_candidate_share = 0.02;
  // The most answers to one exercise that are used. More would cost time, and would rarely change
  // the likeliest concept.
  int64_t max_answers = 2000;
  // Each answer costs time for every candidate. In a large course, exercises use fewer answers so
  // that answers times candidates stay within this budget, but never fewer than `min_answers`.
  int64_t max_answers_times_candidates = 20'000'000;
  int64_t min_answers = 100;
  // Beyond this many answers, evidence grows only with their square root, since no model fits real
  // answers exactly. A higher value makes the inferred probabilities more extreme.
  float trusted_answers = 100;
};

struct EvidenceTask {
  const Model& model;
  const SparseRows& scores;
  // The sites of the students' posteriors, by entry of `scores`.
  const Eigen::ArrayXf& precisions;
  const Eigen::ArrayXf& shifts;
  const SparseRows& candidates;  // Leaves by exercise. The values are not used.
  DiscriminationPrior discrimination;
  EvidenceOptions options;
};

// For each exercise and candidate, how much likelier the exercise's answers are if it tests that
// concept alone than if it tests the general ability, as a logarithm. Each answer is predicted from
// the student's posterior *without* that answer, and the exercise's a and b are integrated out by
// Laplace's method, so its present concept has no edge.
SparseRows AnswerEvidence(const EvidenceTask& task);

}  // namespace cogd
