#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <utility>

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

  // Puts `now` in the place of `before`. Both are of a sample, and each student of that stands for
  // `weight` students.
  void Replace(const Norm& before, const Norm& now, double weight) {
    auto count = static_cast<double>(students);
    double sum = 0;  // Around the old mean, as the squares are.
    for (const auto& [part, times] : {std::pair(before, -weight), std::pair(now, weight)}) {
      const double added = times * static_cast<double>(part.students);
      count += added;
      sum += added * (part.mean - mean);
      squares += times * part.squares + added * std::pow(part.mean - mean, 2);
    }
    students = std::llround(count);
    if (students <= 0) {
      *this = now;
      return;
    }
    mean = std::clamp(mean + sum / count, 0.0, 1.0);
    squares = std::max(squares - sum * sum / count, 0.0);
  }

  double Deviation() const {
    return std::sqrt(squares / static_cast<double>(std::max<int64_t>(students - 1, 1)));
  }
};

}  // namespace cogd
