#pragma once

#include "model/course/catalogue.h"
#include "model/parameters/expected_score.h"
#include "model/parameters/model.h"

namespace cogd {

struct AuthorOptions {
  double error_variance = kAuthorsErrorVariance;
  // That belief, and the belief that authors have no bias, is worth this many exercises.
  double prior_exercises = 5;
};

// Applies what authors say to a trained model. An unanswered exercise gets its chance of a guess.
// Each difficulty moves towards its author's, the more so the fewer answers it rests on. The
// answered exercises show how biased and how accurate the course's authors are.
void ApplyAuthorsRecords(Model& model, const Catalogue& catalogue, const AuthorOptions& options);

}  // namespace cogd
