#include "model/training/pipeline.h"

#include <cmath>
#include <optional>
#include <stdexcept>
#include <utility>
#include <vector>

#include "model/course/practice_or_exam.h"
#include "model/networks/networks.h"
#include "model/parameters/prior_model.h"
#include "model/parameters/privacy.h"
#include "model/parameters/reference.h"
#include "model/parameters/relevance.h"
#include "model/parameters/warm_start.h"
#include "model/training/carried_labels.h"
#include "model/training/corrector_training.h"
#include "model/training/exercise_faults.h"
#include "model/training/fit/fit_bank.h"
#include "model/training/fit/fit_dynamics.h"
#include "model/training/label_inference.h"
#include "model/training/optional_stage.h"

namespace cogd {
namespace {

// Where the stages end, as shares of the whole.
constexpr double kInferenceEnd = 0.6;
constexpr double kCalibrationEnd = 0.75;
constexpr double kStylesEnd = 0.8;
constexpr double kCorrectorStart = 0.9;

// Fits the exercises, the population and the rates, once the exercises' concepts are known. If a
// stage of a warm fit fails, the model keeps that stage's parameters from `start`. `examples` gets
// those for the corrector's networks.
Model FitParameters(Calibration& calibration, const Model* start, const Rates& earlier_rates,
                    const DataSet& data, std::span<const SparseRows> graphs,
                    const TrainingOptions& options, const ProgressReport& report,
                    CorrectorExamples& examples) {
  const Recipe& recipe = options.recipe;
  const bool is_warm = start != nullptr;
  if (is_warm) calibration.StartFrom(*start);
  const bool is_still = calibration.model().dynamics.IsStill();
  if (is_still && recipe.has_calibration) {
    calibration.Converge([&](double done) {
      report("calibration", std::lerp(kInferenceEnd, kCalibrationEnd, done));
    });
  } else if (is_still) {
    for (int step = 0; step <= options.calibration.settling_steps; ++step) calibration.Settle();
  }
  Model model = calibration.model();
  std::vector<LeftOutStage> left_out;
  if (is_still && recipe.has_styles) {
    report("styles", kCalibrationEnd);
    RunOptionalStage("styles", left_out, [&] {
      FitStyles(model, data, calibration.beliefs().left_out_chances, is_warm, options.seed,
                options.styles);
    });
  }
  if (is_warm ? !is_still : recipe.has_dynamics && IsPractice(data)) {
    const DynamicsTask task{
        data,
        graphs,
        options.calibration,
        options.dynamics,
        recipe.has_corrector,
        options.corrector.min_answers,
        [&](double done) { report("dynamics", std::lerp(kStylesEnd, kCorrectorStart, done)); },
        earlier_rates};
    RunOptionalStage("dynamics", left_out, [&] { examples = FitDynamics(model, task); });
  }
  model.record.left_out = std::move(left_out);
  if (!is_warm) model.record.cold_start = DescribeColdStart(data);
  return model;
}

}  // namespace

void CheckTrainable(const DataSet& data, const Recipe& recipe) {
  if (data.scores.entries.empty() &&
      (recipe.method != Method::kDcd || data.catalogue.exercises.empty())) {
    throw std::runtime_error("nothing to train on: no responses");
  }
  if (data.tree.leaf_count() == 0) throw std::runtime_error("nothing to train on: no concepts");
  CheckFits(recipe, data.tree);
}

Model Train(const DataSet& data, const TrainingOptions& options, const ProgressReport& report,
            const Model* start) {
  const Recipe& recipe = options.recipe;
  CheckTrainable(data, recipe);
  // A missing GPU is an error in the setup, and no stage should hide it.
  if (options.device == Device::kCuda) LoadNetworks().resolve_device(options.device);
  const Rates earlier_rates = start != nullptr ? start->dynamics.rates : Rates{};
  if (start != nullptr && start->exercises.empty()) start = nullptr;
  report("graph", 0);
  const Content content = ReadContent(data, options.encodings);
  const int answered = data.exercises.size();
  std::vector<SparseRows> graphs;
  if (recipe.has_graph_prior && answered > 0) {
    graphs = {CoAttemptGraph(data.scores, answered, options.graphs),
              SuccessionGraph(data.scores, answered, options.graphs)};
  }
  std::optional<Calibration> calibration;
  FittedBank bank;
  if (answered > 0) {
    calibration.emplace(data, graphs, options.calibration);
    if (!options.only_predicts || HasAnsweredAnchor(data)) {
      bank = FitBank(data, calibration->model(), start);
    }
    if (bank.summary.theta) calibration->Anchor(*bank.summary.theta);
  }
  const InferredLabels inferred =
      start != nullptr
          ? CarryLabels(*start, content, graphs)
          : InferLabels(
                {data, content, graphs, options,
                 [&](std::string_view stage, double done) { report(stage, kInferenceEnd * done); }},
                calibration && recipe.has_calibration ? &*calibration : nullptr);

  Model model = PriorModel(data.tree);
  CorrectorExamples examples;
  if (calibration) {
    calibration->SetConcepts({inferred.concepts.begin(), inferred.concepts.begin() + answered});
    model =
        FitParameters(*calibration, start, earlier_rates, data, graphs, options, report, examples);
    calibration.reset();
  }
  model.bank = bank.summary;
  for (size_t exercise = 0; exercise < bank.entries.size(); ++exercise) {
    model.exercises[exercise].bank_entry = std::move(bank.entries[exercise]);
  }
  model.record.left_out.insert(model.record.left_out.begin(), inferred.left_out.begin(),
                               inferred.left_out.end());
  if (!examples.scores.empty()) report("corrector", kCorrectorStart);
  CorrectorTraining corrector(model, std::move(examples), options);
  if (!options.only_predicts) {
    MeasureSlopes(model, data);
    MeasureDrift(model, data);
  }
  AddUnansweredExercises(model, content, inferred.concepts, options.unanswered);
  ApplyAuthorsRecords(model, data.catalogue, options.authors);
  for (int exercise = 0; exercise < content.exercises.size(); ++exercise) {
    model.exercises[exercise].has_content = content.Describes(exercise);
  }
  if (!options.only_predicts) {
    MarkDuplicates(model, data.catalogue);
    graphs.push_back(TextGraph(content.text, content.exercises.size(), options.graphs));
    model.neighbours = MeanGraph(graphs, content.exercises.size());
  }
  model.record.cold_start.encoder = options.encodings.encoder;
  model.record.checked_labels = inferred.checked_labels;
  model.reference = OwnReference(model, IsPractice(data));
  corrector.Finish(model);
  WithholdThinStatistics(model);
  model.CountExercises();
  if (!model.IsFinite()) throw std::runtime_error("training diverged");
  return model;
}

}  // namespace cogd
