#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "model/evaluation/figures.h"
#include "model/evaluation/folds.h"
#include "model/parameters/model.h"

namespace cogd {

enum class Strategy : uint8_t {
  kAdaptive,
  kFixed,  // What selection gives before any answer: the best order for the population.
  kRandom,
};

// How well a test of some length knew the students. A figure is NaN if nothing measures it.
struct ReplayFigures {
  // Of the predictions of all answers that the test did not ask.
  double auc;
  double rmse;
  // Of those that no test could ask, so that every strategy is judged on the same answers.
  double auc_reserved;
  double rmse_reserved;
  double proficiency_rmse;
  int students;
};

// How many of a student's answers a test may ask. A fifth is reserved.
inline int64_t AskableCount(int64_t answers) { return answers * 4 / 5; }

// Tests held-out students on the exercises that they have answered, and answers as they did. It
// takes at most 2,000 students, of those who have enough answers for the longest test.
// `fold` is from MakeStudentFold, and `lengths` ascend. Returns figures by length.
std::vector<ReplayFigures> Replay(const Model& model, const Fold& fold, Strategy strategy,
                                  std::span<const int> lengths, const TrueProficiency& truth,
                                  uint64_t seed);

}  // namespace cogd
