#include "model/training/label_inference.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <iterator>
#include <memory>
#include <optional>
#include <stdexcept>
#include <utility>

#include "model/labelling/label_folds.h"
#include "model/networks/networks.h"
#include "model/training/label_sources/graph_prior.h"
#include "model/training/label_sources/source_scores.h"
#include "model/training/optional_stage.h"

namespace cogd {
namespace {

// Where the stages end, as shares of the inference.
constexpr double kDcdEnd = 0.4;
constexpr double kSourcesEnd = 0.6;

// One run of the sources, with one fold of the labels hidden.
struct ValidationRun {
  LabelFold fold;
  size_t check_count;  // How many of the fold's first labels the sources are judged by.
  bool has_own_evidence;
  SourceScores source_scores;

  std::vector<int> Exercises() const {
    std::vector<int> exercises(fold.size());
    std::ranges::transform(fold, exercises.begin(), &HiddenExercise::exercise);
    return exercises;
  }
};

// The sources that read texts. A tuned encoder gives away the labels that it was taught, so those
// exercises are read without the tuning, and judge no source.
class TextSources {
 public:
  explicit TextSources(const InferenceTask& task)
      : content_(&task.content),
        plain_(task.content, task.content.embeddings, task.data.tree,
               task.options.inference.content) {
    if (task.content.tuned.column_count == 0) return;
    tuned_.emplace(task.content, task.content.tuned, task.data.tree,
                   task.options.inference.tuned_content);
  }

  const ContentSources& ForUntaught() const { return tuned_ ? *tuned_ : plain_; }
  const ContentSources& For(const LabelFold& fold) const {
    return WasTaught(fold) ? plain_ : ForUntaught();
  }
  bool WasTaught(const LabelFold& fold) const { return content_->was_taught[fold[0].exercise]; }

  // Moves the labels that a tuning was not taught to a first fold of their own.
  std::vector<LabelFold> Separate(std::vector<LabelFold> folds) const {
    if (!tuned_) return folds;
    const auto is_untaught = [&](const HiddenExercise& each) {
      return !content_->was_taught[each.exercise];
    };
    LabelFold untaught;
    for (LabelFold& fold : folds) {
      std::ranges::copy_if(fold, std::back_inserter(untaught), is_untaught);
      std::erase_if(fold, is_untaught);
    }
    folds.insert(folds.begin(), std::move(untaught));
    std::erase_if(folds, [](const LabelFold& fold) { return fold.empty(); });
    return folds;
  }

 private:
  const Content* content_;
  ContentSources plain_;
  std::optional<ContentSources> tuned_;
};

// DCD keeps a number for each exercise and leaf, and has hardly any weight unless hidden labels
// show that it deserves more.
bool IsDcdWorthwhile(const InferenceTask& task, std::span<const LabelFold> folds) {
  const DataSet& data = task.data;
  const InferenceOptions& options = task.options.inference;
  const int leaves = data.tree.leaf_count();
  return task.options.recipe.has_dcd_stage && data.CountLabelled() < data.exercises.size() &&
         !folds.empty() && folds[0].size() >= options.min_dcd_checks &&
         leaves <= options.max_dcd_leaves &&
         int64_t{data.exercises.size()} * leaves <= std::ssize(data.scores.entries);
}

std::shared_ptr<const SparseRows> DcdScores(const InferenceTask& task,
                                            std::span<const Labels> shown) {
  const DataSet& data = task.data;
  const TrainingOptions& options = task.options;
  task.report("dcd", 0);
  const DcdSolution dcd = LoadNetworks().train_dcd(
      {data.scores, data.tree, shown.first(data.exercises.size()), options.recipe.dcd,
       options.device, options.seed, [&](double done) { task.report("dcd", kDcdEnd * done); }});
  if (!dcd.relevance.allFinite()) throw std::runtime_error("DCD diverged");
  Shortlists lists(data.exercises.size());
  for (int exercise = 0; exercise < dcd.relevance.rows(); ++exercise) {
    for (int leaf = 0; leaf < dcd.relevance.cols(); ++leaf) {
      lists.Offer(exercise,
                  {leaf, std::log1p(dcd.relevance(exercise, leaf) / options.inference.dcd_floor)});
    }
  }
  return std::move(lists).Finish();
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

// Every source but the answer evidence, for at least these exercises.
SourceScores AskSources(const InferenceTask& task, const ContentSources& content,
                        std::span<const Labels> shown, std::span<const int> exercises,
                        std::shared_ptr<const SparseRows> dcd) {
  const InferenceOptions& options = task.options.inference;
  const int leaf_count = task.data.tree.leaf_count();
  SourceScores source_scores(task.content, shown, leaf_count, options.source_weights.frequency);
  source_scores.Add({std::move(dcd), options.source_weights.dcd});
  for (const SparseRows& graph : task.graphs) {
    ConceptSource source = GraphPrior(graph, shown, leaf_count, task.options.graphs);
    source.default_weight = DefaultGraphWeight(task.data, options);
    source_scores.Add(std::move(source));
  }
  for (ConceptSource& source : content.Ask(shown, exercises)) source_scores.Add(std::move(source));
  return source_scores;
}

double LabelsPerExercise(std::span<const Labels> labels) {
  double given = 1;
  double labelled = 1;
  for (const Labels& own : labels) {
    given += static_cast<double>(own.given.size());
    labelled += own.given.empty() ? 0 : 1;
  }
  return given / labelled;
}

// The few labels that a tuning leaves to judge by would move the priors mostly by chance.
WeighingOptions WeighingAfterTuning(const InferenceTask& task) {
  const InferenceOptions& inference = task.options.inference;
  WeighingOptions options = inference.weighing;
  options.relative_deviation *= inference.tuned_deviation_share;
  options.min_deviation *= inference.tuned_deviation_share;
  const int leaves = task.data.tree.leaf_count();
  const auto untaught = std::ranges::count(CountLabels(task.content.labels, leaves), 0);
  options.confidence.bias = inference.tuned_bias;
  options.confidence.bias.mean += inference.untaught_bias * static_cast<double>(untaught) / leaves;
  return options;
}

Weighing Weigh(const InferenceTask& task, std::span<const ValidationRun> runs,
               const Eigen::VectorXd& default_weights) {
  std::vector<Check> checks;
  for (const ValidationRun& run : runs) {
    for (const HiddenExercise& hidden : std::span(run.fold).first(run.check_count)) {
      checks.push_back({&run.source_scores, hidden, task.content.labels[hidden.exercise].given});
    }
  }
  WeighingOptions options = task.content.tuned.column_count > 0 ? WeighingAfterTuning(task)
                                                                : task.options.inference.weighing;
  const int count = task.content.exercises.size();
  double by_content = 0;
  for (int exercise = 0; exercise < count; ++exercise) {
    if (task.content.Describes(exercise)) by_content += task.options.inference.content_bias / count;
  }
  // A guess is right if it is any one of the exercise's concepts. Sources of content learn all of
  // them together and so gain little from that, which is why the two are not added.
  options.confidence.bias.mean +=
      std::max(by_content, std::log(LabelsPerExercise(task.content.labels)));
  return WeighSources(checks, default_weights, task.data.tree.leaf_count(), options);
}

std::vector<std::vector<ConceptWeight>> InferFirst(int count, const InferenceTask& task,
                                                   const SourceScores& source_scores,
                                                   const Weighing& weighing) {
  std::vector<std::vector<ConceptWeight>> inferred(count);
#pragma omp parallel for schedule(dynamic, 256)
  for (int exercise = 0; exercise < count; ++exercise) {
    inferred[exercise] =
        weighing.Infer(source_scores, exercise, task.content.labels[exercise].ruled_out);
  }
  return inferred;
}

SparseRows ChooseCandidates(const InferenceTask& task, const SourceScores& source_scores,
                            const Eigen::VectorXd& weights) {
  const EvidenceOptions& options = task.options.inference.evidence;
  std::vector<std::vector<Entry>> rows(task.data.exercises.size());
#pragma omp parallel for schedule(dynamic, 256)
  for (int exercise = 0; exercise < task.data.exercises.size(); ++exercise) {
    std::vector<ConceptWeight> listed = source_scores.Probabilities(exercise, weights);
    std::ranges::stable_sort(listed, std::greater(), &ConceptWeight::weight);
    for (const auto& [leaf, chance] : listed) {
      const size_t wanted = chance >= options.min_candidate_share * listed[0].weight
                                ? options.max_candidates
                                : options.min_candidates;
      if (rows[exercise].size() < wanted) rows[exercise].push_back({leaf, 0});
    }
  }
  SparseRows candidates;
  for (const std::vector<Entry>& row : rows) candidates.AddRow(row);
  return candidates;
}

// The share of the unlabelled exercises' probability that has moved to other concepts.
double ShareMoved(const Model& before, std::span<const std::vector<ConceptWeight>> after) {
  double moved = 0;
  double count = 0;
  for (size_t exercise = 0; exercise < after.size(); ++exercise) {
    if (!before.exercises[exercise].labels.given.empty()) continue;
    count += 1;
    const std::vector<ConceptWeight>& earlier = before.exercises[exercise].inferred;
    for (const auto& [leaf, chance] : after[exercise]) {
      const auto found = std::ranges::find(earlier, leaf, &ConceptWeight::dimension);
      moved += std::max(0.0, chance - (found == earlier.end() ? 0 : found->weight));
    }
  }
  return moved / std::max(count, 1.0);
}

// Adds the answer evidence as the last source, and returns it. It rests on guesses at the other
// exercises' concepts, and those rest on the labels, so a hidden label must be hidden from all of
// them.
std::shared_ptr<const SparseRows> AddAnswerEvidence(const InferenceTask& task, Weighing weighing,
                                                    Calibration& calibration,
                                                    SourceScores& source_scores) {
  const InferenceOptions& options = task.options.inference;
  const SparseRows candidates = ChooseCandidates(task, source_scores, weighing.weights);
  auto scores = std::make_shared<const SparseRows>();
  source_scores.Add({scores, options.source_weights.answers});
  weighing.weights.conservativeResize(weighing.weights.size() + 1);
  weighing.weights.tail(1).setConstant(options.guessing_weight);
  for (int round = 0; round < options.evidence_rounds; ++round) {
    std::vector<std::vector<ConceptWeight>> guesses =
        InferFirst(task.data.exercises.size(), task, source_scores, weighing);
    if (round > 0 && ShareMoved(calibration.model(), guesses) < options.settled_share) break;
    calibration.SetConcepts(std::move(guesses));
    for (int step = 0; step < options.iterations_per_round; ++step) calibration.Iterate();
    const AnswerBeliefs& beliefs = calibration.beliefs();
    scores = std::make_shared<const SparseRows>(
        AnswerEvidence({calibration.model(), task.data.scores, beliefs.precisions, beliefs.shifts,
                        candidates, task.options.calibration.discrimination, options.evidence}));
    source_scores.ReplaceLast(scores);
  }
  return scores;
}

void AddAnswerEvidenceToAll(const InferenceTask& task, Calibration& calibration,
                            std::span<ValidationRun> runs, SourceScores& source_scores) {
  const Weighing weighing = Weigh(task, runs, source_scores.DefaultWeights());
  const Calibration untouched = calibration;
  task.report("calibration", kSourcesEnd);
  const std::shared_ptr<const SparseRows> answers =
      AddAnswerEvidence(task, weighing, calibration, source_scores);
  double done = 0;
  for (ValidationRun& run : runs) {
    task.report("calibration",
                std::lerp(kSourcesEnd, 1.0, ++done / static_cast<double>(runs.size() + 1)));
    if (run.has_own_evidence) {
      Calibration blind = untouched;
      blind.HideLabels(run.Exercises());
      AddAnswerEvidence(task, weighing, blind, run.source_scores);
    } else {
      run.source_scores.Add({answers});
    }
    run.source_scores.KeepOnly(run.Exercises());
  }
}

std::vector<ValidationRun> CrossValidate(const InferenceTask& task, const TextSources& texts,
                                         std::span<const LabelFold> folds,
                                         const std::shared_ptr<const SparseRows>& dcd,
                                         bool uses_answers) {
  const int answered = task.data.exercises.size();
  // Without unlabelled exercises, the evidence has no guesses that could hand a label back.
  const bool has_guesses = uses_answers && task.data.CountLabelled() < answered;
  std::vector<ValidationRun> runs;
  size_t checks_left = task.options.inference.max_checks;
  for (const LabelFold& fold : folds) {
    const size_t check_count = texts.WasTaught(fold) ? 0 : std::min(checks_left, fold.size());
    checks_left -= check_count;
    // A fold that judges no source only finds suspect labels. The shared evidence is enough there.
    const bool has_own_evidence = has_guesses && check_count > 0;
    std::vector<int> exercises = FirstDocuments(has_own_evidence ? answered : 0);
    for (const HiddenExercise& hidden : fold) {
      if (!has_own_evidence || hidden.exercise >= answered) exercises.push_back(hidden.exercise);
    }
    // DCD is too costly to train for each fold. It is blind to the first, and silent in the others.
    SourceScores source_scores =
        AskSources(task, texts.For(fold), LabelsWithout(task.content.labels, fold), exercises,
                   runs.empty() ? dcd : std::make_shared<SparseRows>());
    if (!has_own_evidence) source_scores.KeepOnly(exercises);
    runs.push_back({fold, check_count, has_own_evidence, std::move(source_scores)});
  }
  return runs;
}

}  // namespace

InferredLabels InferLabels(const InferenceTask& task, Calibration* calibration) {
  const std::vector<Labels>& labels = task.content.labels;
  const TextSources texts(task);
  const std::vector<LabelFold> folds = texts.Separate(MakeLabelFolds(
      labels, task.data.tree.leaf_count(), task.options.inference.fold_count, task.options.seed));
  InferredLabels inferred;
  auto dcd = std::make_shared<const SparseRows>();
  if (IsDcdWorthwhile(task, folds)) {
    RunOptionalStage("dcd", inferred.left_out,
                     [&] { dcd = DcdScores(task, LabelsWithout(labels, folds[0])); });
  }

  task.report("graph", kDcdEnd);
  const int count = task.content.exercises.size();
  std::vector<ValidationRun> runs = CrossValidate(task, texts, folds, dcd, calibration != nullptr);
  SourceScores source_scores =
      AskSources(task, texts.ForUntaught(), labels, FirstDocuments(count), dcd);
  if (calibration != nullptr) AddAnswerEvidenceToAll(task, *calibration, runs, source_scores);

  const Weighing weighing = Weigh(task, runs, source_scores.DefaultWeights());
  inferred.concepts = InferFirst(count, task, source_scores, weighing);
  for (const ValidationRun& run : runs) {
    for (size_t i = 0; i < run.fold.size(); ++i) {
      const auto [exercise, weight] = run.fold[i];
      inferred.concepts[exercise] =
          weighing.Infer(run.source_scores, exercise, labels[exercise].ruled_out);
      if (i < run.check_count) inferred.checked_labels += weight;
    }
  }
  return inferred;
}

}  // namespace cogd
