#include "model/training/label_sources/exercise_graphs.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <random>
#include <span>
#include <vector>

#include "model/course/similarities.h"

namespace cogd {
namespace {

// `compare(exercise, similarities)` adds up how similar the other exercises are to that one.
template <typename Compare>
SparseRows NearestNeighbourGraph(int exercise_count, size_t neighbours, const Compare& compare) {
  std::vector<std::vector<Entry>> nearest(exercise_count);
#pragma omp parallel
  {
    Similarities similarities(exercise_count);
#pragma omp for schedule(dynamic, 16)
    for (int exercise = 0; exercise < exercise_count; ++exercise) {
      compare(exercise, similarities);
      nearest[exercise] = similarities.TakeNearest(exercise, neighbours);
    }
  }

  std::vector<std::vector<Entry>> links = nearest;
  std::vector<float> degrees(exercise_count);
  for (int exercise = 0; exercise < exercise_count; ++exercise) {
    for (const Entry& link : nearest[exercise]) {
      links[link.column].push_back({exercise, link.value});
      degrees[exercise] += link.value;
      degrees[link.column] += link.value;
    }
  }
  SparseRows graph;
  for (int exercise = 0; exercise < exercise_count; ++exercise) {
    for (Entry& link : links[exercise]) {
      link.value /= std::sqrt(degrees[exercise] * degrees[link.column]);
    }
    graph.AddRow(links[exercise]);
  }
  return graph;
}

// Both rows are in ascending order of columns.
float Dot(std::span<const Entry> a, std::span<const Entry> b) {
  float sum = 0;
  for (size_t i = 0, j = 0; i < a.size() && j < b.size();) {
    const int32_t left = a[i].column;
    const int32_t right = b[j].column;
    if (left == right) sum += a[i].value * b[j].value;
    i += left <= right ? 1 : 0;
    j += right <= left ? 1 : 0;
  }
  return sum;
}

// For each feature, up to `count` of the exercises that have it. They are taken at random, or the
// order of the ids would decide who is found.
std::vector<std::vector<Entry>> SampleByFeature(const Features& features, int exercise_count,
                                                size_t count, std::vector<int>& frequencies) {
  std::vector<std::vector<Entry>> samples(features.column_count);
  std::mt19937 random(exercise_count);
  for (int exercise = 0; exercise < exercise_count; ++exercise) {
    for (const auto& [feature, value] : features.rows.Row(exercise)) {
      const size_t seen = ++frequencies[feature];
      if (seen <= count) {
        samples[feature].push_back({exercise, value});
      } else if (const size_t place = random() % seen; place < count) {
        samples[feature][place] = {exercise, value};
      }
    }
  }
  return samples;
}

}  // namespace

SparseRows CoAttemptGraph(const SparseRows& scores, int exercise_count,
                          const GraphOptions& options) {
  // With each exercise's column scaled to length 1, a cosine is a plain dot product.
  SparseRows attempts = scores;
  std::vector<float> squared_lengths(exercise_count);
  for (int student = 0; student < scores.row_count(); ++student) {
    const int64_t first = scores.starts[student];
    const int64_t count = scores.starts[student + 1] - first;
    for (Entry& entry : std::span(attempts.entries).subspan(first, count)) {
      entry.value = 1 / std::sqrt(static_cast<float>(count));
      squared_lengths[entry.column] += entry.value * entry.value;
    }
  }
  for (Entry& entry : attempts.entries) entry.value /= std::sqrt(squared_lengths[entry.column]);

  const SparseRows by_exercise = attempts.Transposed(exercise_count);
  return NearestNeighbourGraph(exercise_count, options.co_attempt_neighbours,
                               [&](int exercise, Similarities& similarities) {
                                 for (const auto& [student, weight] : by_exercise.Row(exercise)) {
                                   similarities.AddRow(attempts.Row(student), weight);
                                 }
                               });
}

SparseRows SuccessionGraph(const SparseRows& scores, int exercise_count,
                           const GraphOptions& options) {
  // Each value becomes the answer's place in its student's order.
  SparseRows places = scores;
  for (int student = 0; student < scores.row_count(); ++student) {
    for (int64_t at = scores.starts[student]; at < scores.starts[student + 1]; ++at) {
      places.entries[at].value = static_cast<float>(at - scores.starts[student]);
    }
  }
  const SparseRows by_exercise = places.Transposed(exercise_count);
  return NearestNeighbourGraph(
      exercise_count, options.succession_neighbours, [&](int exercise, Similarities& similarities) {
        for (const auto& [student, place] : by_exercise.Row(exercise)) {
          const std::span<const Entry> order = scores.Row(student);
          const auto at = static_cast<int64_t>(place);
          for (int distance = 1; distance <= options.succession_window; ++distance) {
            for (const int64_t other : {at - distance, at + distance}) {
              if (other < 0 || other >= std::ssize(order)) continue;
              similarities.Add(order[other].column, 1 / static_cast<float>(distance));
            }
          }
        }
      });
}

SparseRows TextGraph(const Features& features, int exercise_count, const GraphOptions& options) {
  std::vector<int> frequencies(features.column_count);
  const std::vector<std::vector<Entry>> samples =
      SampleByFeature(features, exercise_count, options.exercises_per_feature, frequencies);
  return NearestNeighbourGraph(
      exercise_count, options.text_neighbours, [&](int exercise, Similarities& similarities) {
        const std::span<const Entry> own = features.rows.Row(exercise);
        std::vector<Entry> rarest(own.begin(), own.end());
        std::ranges::stable_sort(rarest, {},
                                 [&](const Entry& each) { return frequencies[each.column]; });
        rarest.resize(std::min(rarest.size(), options.rare_features));
        for (const auto& [feature, value] : rarest) {
          for (const Entry& other : samples[feature]) {
            similarities.Add(other.column, value * other.value);
          }
        }
        for (const Entry& other : similarities.TakeNearest(exercise, options.text_candidates)) {
          // The square favours the close links over those from a shared turn of phrase.
          const float cosine = Dot(own, features.rows.Row(other.column));
          similarities.Add(other.column, cosine * cosine);
        }
      });
}

SparseRows MeanGraph(std::span<const SparseRows> graphs, int exercise_count) {
  std::vector<float> graph_counts(exercise_count);
  for (const SparseRows& graph : graphs) {
    for (int exercise = 0; exercise < graph.row_count(); ++exercise) {
      if (!graph.Row(exercise).empty()) ++graph_counts[exercise];
    }
  }
  SparseRows mean;
  Similarities sums(exercise_count);
  for (int exercise = 0; exercise < exercise_count; ++exercise) {
    for (const SparseRows& graph : graphs) {
      if (exercise >= graph.row_count()) continue;
      for (const auto& [other, link] : graph.Row(exercise)) {
        sums.Add(other, link / std::sqrt(graph_counts[exercise] * graph_counts[other]));
      }
    }
    std::vector<Entry> links = sums.TakeNearest(exercise, exercise_count);
    for (Entry& link : links) link.value = std::min(link.value, 1.0F);  // Against rounding.
    mean.AddRow(links);
  }
  return mean;
}

}  // namespace cogd
