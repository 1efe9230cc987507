#include "model/networks/dcd/batches.h"

#include <algorithm>
#include <numeric>
#include <random>

namespace cogd {
namespace {

std::vector<int> SampleStudents(const SparseRows& scores, int exercise_count, int wanted,
                                std::mt19937_64& random) {
  std::vector<int> students(scores.row_count());
  std::iota(students.begin(), students.end(), 0);
  std::ranges::shuffle(students, random);
  std::vector<int> sample;
  std::vector<bool> is_covered(exercise_count);
  for (const int student : students) {
    bool covers_more = false;
    for (const Entry& entry : scores.Row(student)) {
      covers_more |= !is_covered[entry.column];
      is_covered[entry.column] = true;
    }
    if (covers_more || (std::ssize(sample) < wanted && !scores.Row(student).empty())) {
      sample.push_back(student);
    }
  }
  return sample;
}

}  // namespace

std::vector<StudentBatch> DealBatches(const SparseRows& scores, int exercise_count,
                                      const DcdOptions& options, uint64_t seed) {
  std::mt19937_64 random(seed);
  const std::vector<int> students =
      SampleStudents(scores, exercise_count, options.max_students, random);
  std::vector<StudentBatch> batches(std::min<size_t>(students.size(), options.steps_per_epoch));
  std::bernoulli_distribution is_held_out(options.validation_share);
  for (size_t place = 0; place < students.size(); ++place) {
    std::vector<Entry> training;
    std::vector<Entry> validation;
    for (const Entry& entry : scores.Row(students[place])) {
      (is_held_out(random) ? validation : training).push_back(entry);
    }
    if (training.empty()) training.swap(validation);
    StudentBatch& batch = batches[place % batches.size()];
    batch.training.AddRow(training);
    batch.validation.AddRow(validation);
  }
  return batches;
}

}  // namespace cogd
