#pragma once

#include <span>
#include <vector>

#include "model/student/diagnosis.h"

namespace cogd {

struct AnswerEffect {
  int observation;  // Its place among the observations.
  double effect;    // The proficiency, less what it would be without this answer.
  bool is_on_concept;
};

// How each answer bears on the proficiency in a node, the largest effect first. Each costs a
// diagnosis, so of very many answers only the latest and nearest to the node are examined. No
// observation may be later than `at`.
std::vector<AnswerEffect> ExplainProficiency(const Model& model,
                                             std::span<const Observation> observations, int node,
                                             AsOf at = {});

}  // namespace cogd
