#pragma once

#include <span>
#include <vector>

#include "model/evaluation/figures.h"
#include "model/evaluation/folds.h"
#include "model/parameters/model.h"
#include "model/recipe/estimates.h"

// Judges a model on new students, whose every answer is predicted from their earlier answers alone.
namespace cogd {

// The expected scores, student after student. Every answer is predicted, but only those that count
// under `policy` are evidence for later ones.
std::vector<double> PredictNextAnswers(const Model& model, std::span<const HeldOutStudent> students,
                                       AttemptPolicy policy);

// Asks a model for comparison, which is trained on `fold`, for the same predictions.
Queries ToForwardQueries(const Fold& fold, std::span<const HeldOutStudent> students);

struct ForwardFigures : PredictionFigures {
  double first_auc;  // Of each student's first attempts at an exercise.
};

ForwardFigures MeasureForward(std::span<const double> predictions,
                              std::span<const HeldOutStudent> students);

// Compares each true value with the diagnosis as of its time, from the answers up to then.
ProficiencyErrors MeasurePath(const Model& model, std::span<const HeldOutStudent> students,
                              AttemptPolicy policy, const TrueProficiency& truth);

}  // namespace cogd
