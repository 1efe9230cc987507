#include "model/student/inverse.h"

#include <algorithm>
#include <cstddef>
#include <memory>
#include <vector>

#include "model/course/cancellation.h"
#include "model/course/vectorised.h"

namespace cogd {
namespace {

// Columns are padded and aligned to this many numbers, so that no loop has a remainder.
constexpr Eigen::Index kLanes = 4;
constexpr size_t kAlignment = kLanes * sizeof(double);
constexpr Eigen::Index kEntriesBetweenChecks = 1 << 21;

// Sweeping every pivot turns a symmetric matrix into minus its inverse (Goodnight, 1979). It works
// on the lower triangle. `line` is room for one more column.
COGD_VECTORISED
void Sweep(double* __restrict matrix, double* __restrict line, Eigen::Index rows, Eigen::Index size,
           Eigen::Index first_pivot, Eigen::Index end_pivot) {
  for (Eigen::Index pivot = first_pivot; pivot < end_pivot; ++pivot) {
    const double* own_column = matrix + pivot * rows;
    for (Eigen::Index at = 0; at < pivot; ++at) line[at] = matrix[at * rows + pivot];
    for (Eigen::Index at = pivot; at < size; ++at) line[at] = own_column[at];
    const double scale = 1 / line[pivot];
    for (Eigen::Index at = 0; at < size; ++at) {
      double* column = matrix + at * rows;
      const double factor = scale * line[at];
      for (Eigen::Index first = at & -kLanes; first < rows; first += kLanes) {
#pragma GCC unroll 4
        for (Eigen::Index lane = 0; lane < kLanes; ++lane) {
          column[first + lane] -= factor * line[first + lane];
        }
      }
    }
    for (Eigen::Index at = 0; at < pivot; ++at) matrix[at * rows + pivot] = scale * line[at];
    for (Eigen::Index at = pivot; at < size; ++at) matrix[pivot * rows + at] = scale * line[at];
    matrix[pivot * rows + pivot] = -scale;
  }
}

}  // namespace

void Invert(Eigen::MatrixXd& positive_definite) {
  const Eigen::Index size = positive_definite.rows();
  const Eigen::Index rows = (size + kLanes - 1) / kLanes * kLanes;
  std::vector<double> storage(rows * (size + 1) + kLanes);
  void* start = storage.data();
  size_t bytes = storage.size() * sizeof(double);
  auto* aligned = static_cast<double*>(std::align(kAlignment, 1, start, bytes));
  auto swept = Eigen::MatrixXd::Map(aligned, rows, size);
  swept.topRows(size) = positive_definite;
  const Eigen::Index pivots = 1 + kEntriesBetweenChecks / (swept.size() + 1);
  for (Eigen::Index first = 0; first < size; first += pivots) {
    ThrowIfCancelled();
    Sweep(aligned, aligned + swept.size(), rows, size, first, std::min(first + pivots, size));
  }
  positive_definite = (-swept.topRows(size)).selfadjointView<Eigen::Lower>();
}

}  // namespace cogd
