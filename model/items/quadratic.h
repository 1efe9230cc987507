#pragma once

#include <algorithm>

#include <Eigen/Cholesky>

namespace cogd {

// A log-likelihood around some parameters, to the second order.
template <int Size>
struct Quadratic {
  using Vector = Eigen::Matrix<double, Size, 1>;
  using Matrix = Eigen::Matrix<double, Size, Size>;

  Quadratic() : Quadratic(Size) {}
  explicit Quadratic(Eigen::Index size)
      : slope(Vector::Zero(size)), information(Matrix::Zero(size, size)) {}

  // Adds a term with this slope and information by some number, which has `gradient`.
  void Add(double own_slope, double own_information, const Vector& gradient) {
    slope += own_slope * gradient;
    information.noalias() += (own_information * gradient).lazyProduct(gradient.transpose());
  }

  // Adds independent Gaussian priors on the parameters from `first` on. `offsets` lead to their
  // means.
  void AddPrior(const auto& offsets, const auto& precisions, Eigen::Index first = 0) {
    value -= precisions.dot(offsets.cwiseAbs2()) / 2;
    slope.segment(first, offsets.size()) += precisions.cwiseProduct(offsets);
    information.diagonal().segment(first, offsets.size()) += precisions;
  }

  Quadratic& operator+=(const Quadratic& other) {
    value += other.value;
    slope += other.slope;
    information += other.information;
    return *this;
  }

  // To the maximum, or as far towards it as moves no parameter by more than `longest`.
  Vector NewtonStep(double longest) const {
    const Vector step = information.llt().solve(slope);
    return step / std::max(1.0, step.template lpNorm<Eigen::Infinity>() / longest);
  }

  double value = 0;  // Only those who need it add to it.
  Vector slope;
  Matrix information;
};

}  // namespace cogd
