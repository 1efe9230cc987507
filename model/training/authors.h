#pragma once

#include "model/course/catalogue.h"
#include "model/parameters/model.h"

namespace cogd {

struct AuthorOptions {
  // How far authors' difficulties are believed to lie from the true ones, as a variance in logits.
  // A lower one trusts authors more on a course with few answers.
  double error_variance = 0.25;
  // That belief, and the belief that authors have no bias, is worth this many exercises.
  double prior_exercises = 5;
};

// Applies what authors say to a trained model. An unanswered exercise gets its chance of a guess.
// Each difficulty moves towards its author's, the more so the fewer answers it rests on. The
// answered exercises show how biased and how accurate the course's authors are.
void ApplyAuthorsRecords(Model& model, const Catalogue& catalogue, const AuthorOptions& options);

}  // namespace cogd
