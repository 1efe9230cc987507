#pragma once

#include <memory>
#include <span>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include "model/course/labels.h"
#include "model/items/response_curve.h"
#include "model/training/label_sources/concept_source.h"
#include "model/training/label_sources/content.h"

namespace cogd {

// The sources' scores for one exercise's candidates. Those that no source lists share a row with
// the others that have the same scores, so its size does not follow that of the tree.
struct ScoreTable {
  std::vector<int> leaves;  // Of the first rows.
  Eigen::MatrixXf scores;   // [rows, sources]
  Eigen::VectorXf counts;   // How many candidates each row stands for.

  // By row, for all of its candidates together: softmax(Σ_s weight_s score_s).
  Eigen::VectorXf Chances(const Eigen::VectorXf& weights) const;
};

// What the sources say about the exercises when they are shown one set of labels.
//
// An exercise's *candidates* are the leaves that a source could point to: those that have a label,
// and for an exercise with text or an embedding, those that have one too.
class SourceScores {
 public:
  // `content` must outlive this. The first source is how common each concept is among `shown`.
  SourceScores(const Content& content, std::span<const Labels> shown, int leaf_count,
               double frequency_weight);

  void Add(ConceptSource source);
  void ReplaceLast(std::shared_ptr<const SparseRows> scores) {
    sources_.back().scores = std::move(scores);
  }
  // Frees the scores of all other exercises.
  void KeepOnly(std::span<const int> exercises);

  int leaf_count() const { return static_cast<int>(groups_.size()); }
  Eigen::VectorXd DefaultWeights() const;
  // The candidates among `also_listed` get rows of their own.
  ScoreTable Scores(int exercise, std::span<const int> also_listed = {}) const;
  // Of the listed candidates. A leaf that is no candidate has only the small chance that the labels
  // have missed it.
  std::vector<ConceptWeight> Probabilities(int exercise, const Eigen::VectorXd& weights) const;

 private:
  // Leaves that only the sources' lists tell apart.
  struct Group {
    int member;
    int size;
    bool is_labelled;
    bool is_described;
  };

  void Regroup();

  const Content* content_;
  std::vector<int> label_counts_;  // By leaf.
  double missed_chance_;
  std::vector<int> commonest_;  // Always listed, so that an exercise has likeliest concepts.
  std::vector<int> groups_;     // By leaf: its place in `alike_`.
  std::vector<Group> alike_;
  std::vector<ConceptSource> sources_;
};

}  // namespace cogd
