#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <Eigen/Core>

#include "model/parameters/dynamics.h"
#include "model/student/observation.h"

// What some students' answers say about the exercises and the concepts, while ability changes.
namespace cogd {

// An exercise's b, a, carry-over and v.
inline constexpr int kCurveSize = 3 + kStyleCount;
using CurveVector = Eigen::Matrix<double, kCurveSize, 1>;

CurveVector ParametersOf(const ResponseCurve& curve);

// The Gaussian factor exp(shift · x - xᵀ precision x / 2) of an exercise's parameters x.
struct CurveEvidence {
  Eigen::Matrix<double, kCurveSize, kCurveSize> precision = decltype(precision)::Zero();
  CurveVector shift = CurveVector::Zero();
  int64_t answers = 0;
};

// Of the log likelihood, by a concept's learning and by its forgetting.
struct RateEvidence {
  Eigen::Array2d slope = Eigen::Array2d::Zero();
  Eigen::Array2d information = Eigen::Array2d::Zero();
};

struct PracticeEvidence {
  std::vector<CurveEvidence> curves;   // By exercise.
  std::vector<RateEvidence> concepts;  // By dimension.

  // Returns the log loss of the student's answers, each predicted from the earlier ones.
  double AddStudent(const Dynamics& dynamics, std::span<const Observation> answers);
};

}  // namespace cogd
