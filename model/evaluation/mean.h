#pragma once

#include <limits>

namespace cogd {

// A running mean. Its value is NaN if nothing was added.
class Mean {
 public:
  void Add(double sum, double count = 1) {
    sum_ += sum;
    count_ += count;
  }
  void Count(bool holds) { Add(holds ? 1 : 0); }
  void Add(const Mean& other) { Add(other.sum_, other.count_); }
  double value() const {
    return count_ > 0 ? sum_ / count_ : std::numeric_limits<double>::quiet_NaN();
  }

 private:
  double sum_ = 0;
  double count_ = 0;
};

}  // namespace cogd
