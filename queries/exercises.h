#pragma once

#include <string>

#include "cogd/v1/exercise.pb.h"
#include "model/labelling/review.h"
#include "model/labelling/suggestions.h"

namespace cogd {

v1::Exercise DescribeExercise(const Model& model, const std::string& id);
// Where there is no model. Of `exercise`, only the labels and the inferred concepts need be set.
v1::Exercise DescribeExercise(const ConceptTree& tree, const std::string& id,
                              const Exercise& exercise);
v1::LabelSuggestion DescribeSuggestion(const Model& model, const Suggestion& suggestion);
v1::SuspectLabel DescribeSuspect(const Model& model, const Suspect& suspect);

void DescribeCoverage(const Model& model, v1::GetCoverageResponse& reply);
// Where there is no model.
void DescribeCoverage(const ConceptTree& tree, const LabelsByExercise& labels,
                      v1::GetCoverageResponse& reply);

}  // namespace cogd
