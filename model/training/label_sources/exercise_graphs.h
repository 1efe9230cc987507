#pragma once

#include <cstddef>
#include <span>

#include "model/course/sparse_rows.h"

// Graphs over exercises, from who practised what. Each links an exercise to a few nearest ones,
// is symmetric, and is normalised as D^-1/2 W D^-1/2. Neither forms a dense matrix.
// scores: students by exercises, each row in the order answered.
namespace cogd {

struct GraphOptions {
  // More neighbours carry a label further, and across more boundaries between concepts.
  size_t co_attempt_neighbours = 8;
  size_t succession_neighbours = 6;
  // Answers up to this many places apart link their exercises. A wider window copes with mixed
  // practice, and blurs the end of a topic.
  int succession_window = 6;
  // The score of a concept that no label reaches, as a part of an even share. A higher floor lets
  // the other sources overrule the graph more easily.
  float floor = 0.03;
};

// Near means attempted by the same students: the cosine, with students weighted 1 / √answers.
SparseRows CoAttemptGraph(const SparseRows& scores, int exercise_count,
                          const GraphOptions& options = {});

// Near means answered one soon after the other.
SparseRows SuccessionGraph(const SparseRows& scores, int exercise_count,
                           const GraphOptions& options = {});

SparseRows MeanGraph(std::span<const SparseRows> graphs, int exercise_count);

}  // namespace cogd
