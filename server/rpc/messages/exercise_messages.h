#pragma once

#include <string>

#include "cogd/v1/exercise.pb.h"
#include "model/labelling/review.h"
#include "model/labelling/suggestions.h"
#include "server/cache/model_cache.h"

namespace cogd {

v1::Exercise DescribeExercise(const CourseView& view, const std::string& id);
v1::LabelSuggestion DescribeSuggestion(const CourseView& view, const Model& model,
                                       const Suggestion& suggestion);
v1::SuspectLabel DescribeSuspect(const Model& model, const Suspect& suspect);
void DescribeCoverage(const CourseView& view, v1::GetCoverageResponse& reply);

}  // namespace cogd
