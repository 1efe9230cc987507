#pragma once

#include <Eigen/Core>
#include <unsupported/Eigen/AutoDiff>

// Dual numbers. A formula that is a template over its scalar gives its value with doubles, and its
// exact derivatives too with these. Their arithmetic returns expressions, so `auto` must not hold
// it.
namespace cogd {

template <typename T, int Size>
using Dual = Eigen::AutoDiffScalar<Eigen::Matrix<T, Size, 1>>;

// Has room for the derivatives by all rates of a course, or by all parameters of an exercise.
inline constexpr int kJetSize = 28;
using Jet = Dual<double, kJetSize>;

inline double ValueOf(double number) { return number; }
inline double ValueOf(const Jet& number) { return number.value(); }

}  // namespace cogd
