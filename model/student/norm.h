#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "model/student/diagnosis.h"

namespace cogd {

// The proficiency in one concept among the students who have answers on it.
struct Norm {
  int64_t students = 0;
  double mean = 0;
  double squares = 0;  // Around the mean.

  void Add(const Proficiency& student) {
    if (student.answers == 0) return;
    const double step = student.expected - mean;
    mean += step / static_cast<double>(++students);
    squares += step * (student.expected - mean);
  }

  // `proficiency` is that of a student who was added.
  void Remove(double proficiency) {
    if (--students <= 0) {
      *this = {};
      return;
    }
    const double step = proficiency - mean;
    mean -= step / static_cast<double>(students);
    squares = students == 1 ? 0 : std::max(squares - step * (proficiency - mean), 0.0);
  }

  double Deviation() const {
    return std::sqrt(squares / static_cast<double>(std::max<int64_t>(students - 1, 1)));
  }
};

}  // namespace cogd
