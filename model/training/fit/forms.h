#pragma once

#include <vector>

#include "model/course/sparse_rows.h"

namespace cogd {

// By student, the number of the form of an exam that they sat. Students whose papers are nearly the
// same share a form. All have form 0 unless most students sat one of a few forms.
std::vector<int> FormsOf(const SparseRows& scores, int exercise_count);

}  // namespace cogd
