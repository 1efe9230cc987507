#pragma once

#include <vector>

#include "model/student/student.h"

namespace cogd {

struct AnswerEffect {
  int observation;  // Its place among the observations.
  double effect;    // The proficiency, less what it would be without this answer.
  bool is_on_concept;
};

// How each answer bears on the proficiency in a node, first those on it and then the others, each
// with the largest effect first. An answer costs a diagnosis, so of very many only the latest and
// nearest to the node are examined.
std::vector<AnswerEffect> ExplainProficiency(const Student& student, int node, AsOf at = {});

}  // namespace cogd
