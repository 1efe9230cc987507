#pragma once

#include <span>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include "model/course/labels.h"
#include "model/training/label_sources/concept_source.h"
#include "model/training/label_sources/content.h"

namespace cogd {

// What the sources say about the exercises when they are shown one set of labels.
class Opinions {
 public:
  // `content` must outlive this. The first source is how common each concept is among `shown`.
  Opinions(const Content& content, std::span<const Labels> shown, int leaf_count,
           double frequency_weight);

  // Adds a source, and returns it so that its scores can be replaced.
  ConceptSource& Add(ConceptSource source) { return sources_.emplace_back(std::move(source)); }
  // Frees the scores of all other exercises.
  void KeepOnly(std::span<const int> exercises);

  Eigen::VectorXd DefaultWeights() const;
  // The leaves that a source could point to: those that have a label, and for an exercise with
  // text or an embedding, those that have one too.
  const std::vector<int>& Candidates(int exercise) const;
  // [candidates, sources]
  Eigen::MatrixXf Scores(int exercise) const;
  // By leaf: softmax(Σ_s weight_s score_s) over the candidates. Another leaf gets only the small
  // chance that the labels have missed it.
  Eigen::VectorXd Probabilities(int exercise, const Eigen::VectorXd& weights) const;

 private:
  const Content* content_;
  Eigen::VectorXf frequency_;  // By leaf.
  double frequency_weight_;
  double missed_chance_;
  std::vector<int> labelled_leaves_;
  std::vector<int> labelled_or_described_leaves_;
  std::vector<ConceptSource> sources_;
};

Eigen::VectorXf Softmax(const Eigen::VectorXf& logits);

}  // namespace cogd
