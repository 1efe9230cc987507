#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string_view>

#include "model/networks/corrector/train_corrector.h"
#include "model/networks/tensor/device.h"
#include "model/recipe/recipe.h"
#include "model/training/authors.h"
#include "model/training/fit/calibration.h"
#include "model/training/fit/dynamics_options.h"
#include "model/training/fit/styles.h"
#include "model/training/label_sources/answer_evidence.h"
#include "model/training/label_sources/content_sources.h"
#include "model/training/label_sources/exercise_graphs.h"
#include "model/training/label_sources/weighing.h"
#include "model/training/unanswered.h"

namespace cogd {

// The weight of each source of labels while there are too few given labels to fit it. A higher
// weight trusts that source more on a course with hardly any labels.
struct DefaultSourceWeights {
  double frequency = 0.2;
  double dcd = 0.05;
  double graph = 0.7;
  double answers = 0.07;
};

struct InferenceOptions {
  // Each fold of hidden labels costs one more run of the sources. With fewer folds, each hides more
  // of the labels, and so makes the sources look worse than they are.
  int fold_count = 5;
  // The most hidden labels that the sources are judged by. More narrow the interval of the hit
  // rate, and each fold that they come from costs the first iterations of calibration again.
  size_t max_checks = 600;
  // The answer evidence is computed this many times, each after some iterations of calibration.
  // Later rounds build on the guesses of earlier ones, which helps on a fixed test.
  int evidence_rounds = 3;
  int iterations_per_round = 2;
  // The rounds end early once less than this share of the guesses' probability moves.
  double settled_share = 0.1;
  // The weight of the answer evidence in those guesses. A higher one lets them move sooner.
  double guessing_weight = 0.7;
  // The graphs' default weight falls to 0 as students answer this share of all exercises, since a
  // student who answers everything shows no topic by it. Hidden labels can raise the weight again.
  double max_answered_share = 0.6;
  // Added to the prior bias of the confidence if all exercises have text or embeddings, which are
  // right more often than answers are at the same probability. A higher one claims more.
  double content_bias = 0.45;
  // Added to DCD's relevance before its logarithm. A higher floor limits how firmly DCD can rule a
  // concept out.
  float dcd_floor = 0.02;
  // DCD runs only if the first fold hides this many labels to judge it by, and the tree has at most
  // this many leaves. Its cost grows with them.
  size_t min_dcd_checks = 20;
  int max_dcd_leaves = 64;

  DefaultSourceWeights source_weights;
  ContentOptions content;
  // A tuned encoder has learnt from the examples already, and so its cosine takes over from them.
  ContentOptions tuned_content = {
      .examples = 8, .chapter = 10, .text_cosine = 4, .containment = 1, .embedding_cosine = 19};
  double tuned_deviation_share = 0.3;   // Of the weights' prior deviations.
  Gaussian tuned_bias = {-0.35, 0.12};  // The confidence's prior, in the place of its own.
  // Added to that for the share of leaves without a label, whose exercises a tuning draws to
  // others.
  double untaught_bias = -0.8;
  EvidenceOptions evidence;
  WeighingOptions weighing;
};

struct TrainingOptions {
  Device device = Device::kAuto;
  uint64_t seed = 0;
  Recipe recipe;
  bool only_predicts = false;  // Leaves out the exercises' statistics, neighbours and bank.

  Encodings encodings;

  InferenceOptions inference;
  GraphOptions graphs;
  CalibrationOptions calibration;
  StyleOptions styles;
  DynamicsOptions dynamics;
  AuthorOptions authors;
  CorrectorOptions corrector;
  UnansweredOptions unanswered;
};

// Gets the name of the present stage and the share of the whole training that is done.
using ProgressReport = std::function<void(std::string_view stage, double done)>;

}  // namespace cogd
