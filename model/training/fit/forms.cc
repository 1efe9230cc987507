#include "model/training/fit/forms.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <numeric>

namespace cogd {

std::vector<int> FormsOf(const SparseRows& scores, int exercise_count) {
  constexpr int kMaxForms = 32;           // With form 0, which is for those who fit no other.
  constexpr double kMinSimilarity = 0.7;  // Jaccard's, with the form's first paper.
  constexpr int kMinStudents = 30;
  constexpr double kMinShareInForms = 0.75;
  // The longest papers come first, so that one with omitted answers does not found a form.
  std::vector<int> students(scores.row_count());
  std::iota(students.begin(), students.end(), 0);
  std::ranges::stable_sort(students, {}, [&](int each) { return -std::ssize(scores.Row(each)); });

  std::vector<int> forms(students.size());
  std::vector<uint32_t> forms_by_exercise(exercise_count);
  std::vector<int64_t> lengths = {0};
  std::array<int, kMaxForms> sizes = {};
  for (const int student : students) {
    const std::span<const Entry> paper = scores.Row(student);
    std::array<int, kMaxForms> shared = {};
    for (const Entry& answer : paper) {
      for (uint32_t rest = forms_by_exercise[answer.column]; rest != 0; rest &= rest - 1) {
        ++shared[std::countr_zero(rest)];
      }
    }
    int& own = forms[student];
    double best = kMinSimilarity;
    for (int form = 1; form < std::ssize(lengths); ++form) {
      const auto either = static_cast<double>(lengths[form] + std::ssize(paper) - shared[form]);
      if (shared[form] < best * either) continue;
      best = shared[form] / either;
      own = form;
    }
    if (own == 0 && lengths.size() < kMaxForms) {
      own = static_cast<int>(lengths.size());
      lengths.push_back(std::ssize(paper));
      for (const Entry& answer : paper) forms_by_exercise[answer.column] |= uint32_t{1} << own;
    }
    ++sizes[own];
  }
  for (int& form : forms) {
    if (sizes[form] < kMinStudents) form = 0;
  }
  const auto outside = static_cast<double>(std::ranges::count(forms, 0));
  if (outside > (1 - kMinShareInForms) * scores.row_count()) std::ranges::fill(forms, 0);
  return forms;
}

}  // namespace cogd
