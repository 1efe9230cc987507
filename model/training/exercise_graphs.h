#pragma once

#include <span>

#include "model/sparse_rows.h"

// Graphs over exercises, from who practised what. Each links an exercise to a few nearest ones,
// is symmetric, and is normalised as D^-1/2 W D^-1/2. Neither forms a dense matrix.
// scores: students by exercises, each row in the order answered.
namespace cogd {

// Near means attempted by the same students: the cosine, with students weighted 1 / √answers.
SparseRows CoAttemptGraph(const SparseRows& scores, int exercise_count);

// Near means answered one soon after the other.
SparseRows SuccessionGraph(const SparseRows& scores, int exercise_count);

SparseRows MeanGraph(std::span<const SparseRows> graphs, int exercise_count);

}  // namespace cogd
