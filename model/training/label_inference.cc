#include "model/training/label_inference.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "model/networks/dcd/train_dcd.h"
#include "model/training/label_sources/graph_prior.h"
#include "model/training/label_sources/label_folds.h"
#include "model/training/label_sources/opinions.h"

namespace cogd {
namespace {

// Where the stages end, as shares of the inference.
constexpr double kDcdEnd = 0.4;
constexpr double kSourcesEnd = 0.6;

// One run of the sources, with one fold of the labels hidden.
struct Rehearsal {
  LabelFold fold;
  size_t check_count;  // How many of the fold's first labels the sources are judged by.
  Opinions opinions;

  std::vector<int> Exercises() const {
    std::vector<int> exercises(fold.size());
    std::ranges::transform(fold, exercises.begin(), &HiddenExercise::exercise);
    return exercises;
  }
};

SparseRows DcdScores(const InferenceTask& task, std::span<const Labels> shown) {
  const DataSet& data = task.data;
  const TrainingOptions& options = task.options;
  const int64_t pairs = int64_t{data.exercises.size()} * data.tree.leaf_count();
  if (!options.recipe.has_dcd_stage || pairs == 0 || pairs > options.inference.max_dcd_pairs) {
    return {};
  }
  task.report("dcd", 0);
  const DcdSolution dcd = TrainDcd({data.scores, data.tree, shown.first(data.exercises.size()),
                                    options.recipe.dcd, ResolveDevice(options.device), options.seed,
                                    [&](double done) { task.report("dcd", kDcdEnd * done); }});
  return Shortlist((dcd.relevance.array() + options.inference.dcd_floor).log());
}

double DefaultGraphWeight(const DataSet& data, const InferenceOptions& options) {
  double squares = 0;
  for (int student = 0; student < data.scores.row_count(); ++student) {
    squares += std::pow(data.scores.Row(student).size(), 2);
  }
  // Students count by their answers, as they do in the graphs.
  const double share =
      squares / static_cast<double>(data.scores.entries.size()) / data.exercises.size();
  return options.source_weights.graph *
         std::max(0.0, 1 - std::pow(share / options.max_answered_share, 2));
}

// Every source but the answer evidence.
Opinions AskSources(const InferenceTask& task, std::span<const Labels> shown, SparseRows dcd) {
  const InferenceOptions& options = task.options.inference;
  const ConceptTree& tree = task.data.tree;
  Opinions opinions(task.content, shown, tree.leaf_count(), options.source_weights.frequency);
  opinions.Add({std::move(dcd), options.source_weights.dcd});
  for (const SparseRows& graph : task.graphs) {
    opinions.Add({Shortlist(GraphPrior(graph, shown, tree.leaf_count(), task.options.graphs)),
                  DefaultGraphWeight(task.data, options)});
  }
  for (ConceptSource& source : ContentSources(task.content, tree, shown, options.content)) {
    opinions.Add(std::move(source));
  }
  return opinions;
}

Weighing Weigh(const InferenceTask& task, std::span<const Rehearsal> rehearsals,
               const Eigen::VectorXd& default_weights) {
  std::vector<Check> checks;
  for (const Rehearsal& rehearsal : rehearsals) {
    for (const HiddenExercise& hidden : std::span(rehearsal.fold).first(rehearsal.check_count)) {
      checks.push_back({&rehearsal.opinions, hidden, task.content.labels[hidden.exercise].given});
    }
  }
  WeighingOptions options = task.options.inference.weighing;
  const int count = task.content.exercises.size();
  for (int exercise = 0; exercise < count; ++exercise) {
    if (!task.content.Describes(exercise)) continue;
    options.confidence.bias.mean += task.options.inference.content_bias / count;
  }
  return WeighSources(checks, default_weights, task.data.tree.leaf_count(), options);
}

std::vector<std::vector<ConceptWeight>> InferFirst(int count, const InferenceTask& task,
                                                   const Opinions& opinions,
                                                   const Weighing& weighing) {
  std::vector<std::vector<ConceptWeight>> inferred(count);
#pragma omp parallel for schedule(dynamic, 256)
  for (int exercise = 0; exercise < count; ++exercise) {
    inferred[exercise] =
        weighing.Infer(opinions, exercise, task.content.labels[exercise].ruled_out);
  }
  return inferred;
}

// Adds the answer evidence as the last source, and returns it. It rests on guesses at the other
// exercises' concepts, and those rest on the labels, so a hidden label must be hidden from all of
// them.
SparseRows AddAnswerEvidence(const InferenceTask& task, Weighing weighing, Calibration& calibration,
                             Opinions& opinions) {
  const InferenceOptions& options = task.options.inference;
  ConceptSource& answers = opinions.Add({{}, options.source_weights.answers});
  weighing.weights.conservativeResize(weighing.weights.size() + 1);
  weighing.weights.tail(1).setConstant(options.guessing_weight);
  for (int round = 0; round < options.evidence_rounds; ++round) {
    calibration.SetConcepts(InferFirst(task.data.exercises.size(), task, opinions, weighing));
    for (int iteration = 1; iteration < options.iterations_per_round; ++iteration) {
      calibration.Iterate(nullptr);
      calibration.Extrapolate();
    }
    const Model before = calibration.model();
    AnswerEvidence evidence(before, task.options.calibration.discrimination, options.evidence);
    calibration.Iterate(&evidence);
    calibration.Extrapolate();
    answers.scores = Shortlist(evidence.Scores());
  }
  return answers.scores;
}

void AddAnswerEvidenceToAll(const InferenceTask& task, Calibration& calibration,
                            std::span<Rehearsal> rehearsals, Opinions& opinions) {
  const Weighing weighing = Weigh(task, rehearsals, opinions.DefaultWeights());
  const Calibration untouched = calibration;
  task.report("calibration", kSourcesEnd);
  const SparseRows answers = AddAnswerEvidence(task, weighing, calibration, opinions);
  double done = 0;
  for (Rehearsal& rehearsal : rehearsals) {
    task.report("calibration",
                std::lerp(kSourcesEnd, 1.0, ++done / static_cast<double>(rehearsals.size() + 1)));
    if (rehearsal.check_count > 0) {
      Calibration blind = untouched;
      blind.HideLabels(rehearsal.Exercises());
      AddAnswerEvidence(task, weighing, blind, rehearsal.opinions);
    } else {
      // This fold judges no source. For finding suspect labels, the shared evidence is enough.
      rehearsal.opinions.Add({answers});
    }
    rehearsal.opinions.KeepOnly(rehearsal.Exercises());
  }
}

}  // namespace

InferredLabels InferLabels(const InferenceTask& task, Calibration* calibration) {
  const InferenceOptions& options = task.options.inference;
  const std::vector<Labels>& labels = task.content.labels;
  const std::vector<LabelFold> folds =
      MakeLabelFolds(labels, task.data.tree.leaf_count(), options.fold_count, task.options.seed);
  // DCD is too costly to train for each fold. It is blind to the first, and silent in the others.
  const SparseRows dcd = DcdScores(task, folds.empty() ? labels : LabelsWithout(labels, folds[0]));

  task.report("graph", kDcdEnd);
  std::vector<Rehearsal> rehearsals;
  size_t checks_left = options.max_checks;
  for (const LabelFold& fold : folds) {
    Rehearsal& rehearsal = rehearsals.emplace_back(
        fold, std::min(checks_left, fold.size()),
        AskSources(task, LabelsWithout(labels, fold), rehearsals.empty() ? dcd : SparseRows()));
    checks_left -= rehearsal.check_count;
    if (calibration == nullptr || rehearsal.check_count == 0) {
      rehearsal.opinions.KeepOnly(rehearsal.Exercises());
    }
  }
  Opinions opinions = AskSources(task, labels, dcd);
  if (calibration != nullptr) AddAnswerEvidenceToAll(task, *calibration, rehearsals, opinions);

  const Weighing weighing = Weigh(task, rehearsals, opinions.DefaultWeights());
  InferredLabels inferred{InferFirst(task.content.exercises.size(), task, opinions, weighing)};
  for (const Rehearsal& rehearsal : rehearsals) {
    for (size_t i = 0; i < rehearsal.fold.size(); ++i) {
      const auto [exercise, weight] = rehearsal.fold[i];
      inferred.concepts[exercise] =
          weighing.Infer(rehearsal.opinions, exercise, labels[exercise].ruled_out);
      if (i < rehearsal.check_count) inferred.checked_labels += weight;
    }
  }
  return inferred;
}

}  // namespace cogd
