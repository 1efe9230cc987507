#pragma once

#include <cstddef>
#include <span>

#include "model/course/sparse_rows.h"
#include "model/text/features.h"

// Graphs over exercises, from who practised what or from their text. Each links an exercise to a
// few nearest ones, is symmetric, and is normalised as D^-1/2 W D^-1/2. None forms a dense matrix.
// scores: students by exercises, each row in the order answered.
namespace cogd {

struct GraphOptions {
  // More neighbours carry a label further, and across more boundaries between concepts.
  size_t co_attempt_neighbours = 8;
  size_t succession_neighbours = 6;
  size_t text_neighbours = 8;
  // An exercise's text is compared with those that share its rarest features: this many features,
  // this many exercises for each, and then the best of those in full. More of each miss fewer
  // neighbours, and cost time.
  size_t rare_features = 48;
  size_t exercises_per_feature = 48;
  size_t text_candidates = 24;
  // Answers up to this many places apart link their exercises. A wider window copes with mixed
  // practice, and blurs the end of a topic.
  int succession_window = 6;
  // The score of a concept that no label reaches, as a part of an even share. A higher floor lets
  // the other sources overrule the graph more easily.
  float floor = 0.03;
  // A label stops spreading where it is below this share of what an exercise gets from all labels.
  // A lower share reaches further, and costs time.
  float min_passed_share = 0.01;
};

// Near means attempted by the same students: the cosine, with students weighted 1 / √answers.
SparseRows CoAttemptGraph(const SparseRows& scores, int exercise_count,
                          const GraphOptions& options = {});

// Near means answered one soon after the other.
SparseRows SuccessionGraph(const SparseRows& scores, int exercise_count,
                           const GraphOptions& options = {});

// Near means a high cosine of the features, whose first rows are the exercises'.
SparseRows TextGraph(const Features& features, int exercise_count,
                     const GraphOptions& options = {});

// The mean, for each exercise, of the graphs in which it has links. A graph may lack the last rows.
SparseRows MeanGraph(std::span<const SparseRows> graphs, int exercise_count);

}  // namespace cogd
