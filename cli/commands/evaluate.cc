#include <algorithm>
#include <filesystem>
#include <iostream>
#include <stdexcept>
#include <string>
#include <vector>

#include <absl/status/status_macros.h>
#include <absl/strings/str_cat.h>
#include <absl/time/clock.h>

#include "cli/commands/offline_commands.h"
#include "cli/commands/offline_training.h"
#include "cli/files/input_files.h"
#include "cli/files/output_files.h"
#include "cli/output/progress_bar.h"
#include "cli/output/spread_table.h"
#include "model/evaluation/figures.h"
#include "model/evaluation/folds.h"
#include "model/recipe/recipe.h"
#include "validation/errors.h"

namespace cogd {
namespace {

namespace fs = std::filesystem;

// One model at one share of labels: a row of the result.
struct Contender {
  std::string model;
  std::string ablation;
  double label_share;
  std::vector<std::vector<double>> figures;  // By fold, in the order of the columns.
};

// Each model whole, then under each ablation that applies to it. Throws std::invalid_argument.
std::vector<Contender> PlanContenders(const EvaluateOptions& options, const ConceptTree& tree) {
  for (const std::string& ablation : options.ablations) {
    if (std::ranges::none_of(options.models,
                             [&](auto& model) { return CanAblate(model, ablation); })) {
      throw std::invalid_argument("the ablation " + ablation + " applies to none of the models");
    }
  }
  std::vector<std::string> ablations = options.ablations;
  std::erase(ablations, kNoAblation);
  ablations.emplace(ablations.begin(), kNoAblation);
  std::vector<Contender> contenders;
  for (const double share : options.label_shares) {
    for (const std::string& model : options.models) {
      for (const std::string& ablation : ablations) {
        if (!CanAblate(model, ablation)) continue;
        CheckFits(ParseRecipe(model, ablation), tree);
        contenders.push_back({model, ablation, share});
      }
    }
  }
  return contenders;
}

std::string NameOf(const Contender& contender) {
  return contender.ablation == kNoAblation ? contender.model
                                           : contender.model + "+" + contender.ablation;
}

// As `simulate` lays out a course, so that `fit` or any other program can repeat the fold.
absl::Status WriteFold(const fs::path& folder, const Fold& fold, const KnownCourse& course) {
  const DataSet& data = fold.training;
  const auto add_training = [&](TableWriter& table) {
    for (int student = 0; student < data.students.size(); ++student) {
      for (const auto& [exercise, score] : data.scores.Row(student)) {
        table.Add({data.students.ids()[student], data.exercises.ids()[exercise], score});
      }
    }
  };
  const auto add_held_out = [&](TableWriter& table) {
    for (size_t i = 0; i < fold.held_out.size(); ++i) {
      table.Add(
          {fold.held_out[i].student_id, fold.held_out[i].exercise_id, fold.held_out_scores[i]});
    }
  };
  const auto add_pairs = [&](TableWriter& table) {
    for (const Pair& pair : fold.held_out) table.Add({pair.student_id, pair.exercise_id});
  };
  ABSL_RETURN_IF_ERROR(CreateFolder(folder / "truth"));
  ABSL_RETURN_IF_ERROR(WriteConcepts(folder / "concepts.csv", data.tree));
  ABSL_RETURN_IF_ERROR(WriteLabels(folder / "labels.csv", data.tree, fold.labels));
  ABSL_RETURN_IF_ERROR(WriteCsvFile(folder / "responses.csv", ResponseColumns(), add_training));
  ABSL_RETURN_IF_ERROR(WriteCsvFile(folder / "pairs.csv", PairColumns(), add_pairs));
  ABSL_RETURN_IF_ERROR(WriteLabels(folder / "truth/labels.csv", data.tree, course.labels));
  return WriteCsvFile(folder / "truth/responses.csv", ResponseColumns(), add_held_out);
}

absl::Status WriteResults(const fs::path& folder, const FitResults& results, const Fold& fold) {
  ABSL_RETURN_IF_ERROR(CreateFolder(folder));
  ABSL_RETURN_IF_ERROR(WriteProficiency(folder, results, fold.training));
  ABSL_RETURN_IF_ERROR(WriteExerciseConcepts(folder, results, fold.training, fold.labels));
  return WritePredictions(folder, results, fold.held_out);
}

// Adds the next fold to a contender.
absl::Status RunFold(Contender& contender, const KnownCourse& course,
                     const EvaluateOptions& options, ShowProgress show) {
  const int number = static_cast<int>(contender.figures.size());
  const Fold fold = MakeFold(
      course.data, course.labels,
      {number, contender.label_share, options.shuffles_order, static_cast<uint64_t>(options.seed)});
  const absl::Time start = absl::Now();
  ABSL_ASSIGN_OR_RETURN(
      const FitResults results,
      TrainOffline(fold.training, fold.labels, fold.held_out,
                   {options.device, options.seed, contender.model, contender.ablation}, show));
  const double seconds = absl::ToDoubleSeconds(absl::Now() - start);
  const Figures got = Measure(results, fold, course.labels, course.true_proficiency);
  contender.figures.push_back({got.auc, got.accuracy, got.rmse, got.calibration_error, got.doa,
                               got.doa_held_out, got.hit_rate_at_1, got.hit_rate_at_2,
                               got.proficiency_rmse, got.coverage, seconds});
  if (options.out_folder.empty()) return absl::OkStatus();

  const fs::path folder = fs::path(options.out_folder) /
                          absl::StrCat("labels-", contender.label_share, "/fold-", number + 1);
  ABSL_RETURN_IF_ERROR(WriteFold(folder, fold, course));
  return WriteResults(folder / NameOf(contender), results, fold);
}

absl::Status RunContenders(std::vector<Contender>& contenders, const KnownCourse& course,
                           const EvaluateOptions& options) {
  ProgressBar bar;
  const double runs = static_cast<double>(contenders.size()) * options.folds;
  double finished = 0;
  for (Contender& contender : contenders) {
    for (int fold = 1; fold <= options.folds; ++fold) {
      const std::string stage = absl::StrCat(NameOf(contender), ", fold ", fold);
      const auto show = [&](const Progress& progress) {
        // A full bar would end its line before the last fold is measured.
        bar.Show(stage, std::min((finished + progress.done) / runs, 0.99));
      };
      ABSL_RETURN_IF_ERROR(At(stage, RunFold(contender, course, options, show)));
      finished += 1;
    }
  }
  bar.Show("evaluated", 1);
  return absl::OkStatus();
}

absl::Status PrintContenders(const std::vector<Contender>& contenders, Format format) {
  SpreadTable table({"model", "ablation", "label_share"}, {{"auc"},
                                                           {"acc"},
                                                           {"rmse"},
                                                           {"ece"},
                                                           {"doa"},
                                                           {"doa_held_out"},
                                                           {"hr1"},
                                                           {"hr2"},
                                                           {"proficiency_rmse"},
                                                           {"coverage"},
                                                           {"seconds", 1}});
  for (const Contender& contender : contenders) {
    table.Add({contender.model, contender.ablation, contender.label_share}, contender.figures);
  }
  return table.Print(std::cout, format);
}

}  // namespace

absl::Status Evaluate(const EvaluateOptions& options) {
  ABSL_ASSIGN_OR_RETURN(const KnownCourse course,
                        ReadKnownCourse(options.files, options.true_proficiency_path));
  ABSL_ASSIGN_OR_RETURN(std::vector<Contender> contenders,
                        Catching(absl::StatusCode::kInvalidArgument,
                                 [&] { return PlanContenders(options, course.data.tree); }));
  if (std::ssize(course.data.scores.entries) < kFoldCount) {
    return absl::InvalidArgumentError(absl::StrCat(
        options.files.responses, " has too few answers to make ", kFoldCount, " folds"));
  }
  if (!options.out_folder.empty()) {
    ABSL_RETURN_IF_ERROR(CreateFolder(options.out_folder));
  }
  absl::Status status = RunContenders(contenders, course, options);
  // What was measured before a failure may have taken hours.
  std::erase_if(contenders, [](const Contender& contender) { return contender.figures.empty(); });
  if (!contenders.empty()) {
    ABSL_RETURN_IF_ERROR(PrintContenders(contenders, options.format));
  }
  return status;
}

}  // namespace cogd
