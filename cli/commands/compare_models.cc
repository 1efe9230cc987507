#include "cli/commands/compare_models.h"

#include <algorithm>
#include <cstdint>
#include <iostream>
#include <stdexcept>
#include <utility>

#include <absl/status/status_macros.h>
#include <absl/strings/str_cat.h>

#include "cli/output/progress_bar.h"
#include "model/recipe/recipe.h"
#include "validation/errors.h"

namespace cogd {
namespace {

// One model at one share of labels: a row of the result.
struct ModelVariant {
  std::string model;
  std::string ablation;
  double label_share;
  std::vector<std::vector<double>> figures;  // By fold, in the order of the columns.
};

// Lists each model as it is, and then with each ablation that applies to it. Throws
// std::invalid_argument.
std::vector<ModelVariant> ListVariants(const EvaluateOptions& options, const ConceptTree& tree) {
  for (const std::string& ablation : options.ablations) {
    if (std::ranges::none_of(options.models,
                             [&](auto& model) { return CanAblate(model, ablation); })) {
      throw std::invalid_argument("the ablation " + ablation + " applies to none of the models");
    }
  }
  std::vector<std::string> ablations = options.ablations;
  std::erase(ablations, kNoAblation);
  ablations.emplace(ablations.begin(), kNoAblation);
  std::vector<ModelVariant> variants;
  for (const double share : options.label_shares) {
    for (const std::string& model : options.models) {
      for (const std::string& ablation : ablations) {
        if (!CanAblate(model, ablation)) continue;
        CheckFits(ParseRecipe(model, ablation), tree);
        variants.push_back({model, ablation, share});
      }
    }
  }
  return variants;
}

std::string NameOf(const ModelVariant& variant) {
  return variant.ablation == kNoAblation ? variant.model : variant.model + "+" + variant.ablation;
}

FoldRun RunOf(const ModelVariant& variant, int fold, const EvaluateOptions& options) {
  FoldRun run{{fold, variant.label_share, options.shuffles_order,
               static_cast<uint64_t>(options.trainer.seed)},
              options.trainer};
  run.trainer.model = variant.model;
  run.trainer.ablation = variant.ablation;
  if (options.out_folder.empty()) return run;
  run.fold_folder = std::filesystem::path(options.out_folder) /
                    absl::StrCat("labels-", variant.label_share, "/fold-", fold + 1);
  run.results_folder = run.fold_folder / NameOf(variant);
  return run;
}

absl::Status MeasureVariants(std::vector<ModelVariant>& variants, const EvaluateOptions& options,
                             MeasureRun measure) {
  ProgressBar bar;
  const double runs = static_cast<double>(variants.size()) * options.folds;
  double finished = 0;
  for (ModelVariant& variant : variants) {
    for (int fold = 0; fold < options.folds; ++fold) {
      const std::string stage = absl::StrCat(NameOf(variant), ", fold ", fold + 1);
      const auto show = [&](const Progress& progress) {
        // A full bar would end its line before the last fold is measured.
        bar.Show(stage, std::min((finished + progress.done) / runs, 0.99));
      };
      absl::StatusOr<std::vector<double>> figures = measure(RunOf(variant, fold, options), show);
      if (!figures.ok()) return At(stage, figures.status());
      variant.figures.push_back(*std::move(figures));
      finished += 1;
    }
  }
  bar.Show("evaluated", 1);
  return absl::OkStatus();
}

}  // namespace

absl::Status CompareModels(const EvaluateOptions& options, const ConceptTree& tree,
                           std::vector<SpreadTable::Figure> figures, MeasureRun measure) {
  ABSL_ASSIGN_OR_RETURN(
      std::vector<ModelVariant> variants,
      Catching(absl::StatusCode::kInvalidArgument, [&] { return ListVariants(options, tree); }));
  if (!options.out_folder.empty()) {
    ABSL_RETURN_IF_ERROR(CreateFolder(options.out_folder));
  }
  absl::Status status = MeasureVariants(variants, options, measure);
  // What was measured before a failure may have taken hours.
  std::erase_if(variants, [](const ModelVariant& variant) { return variant.figures.empty(); });
  if (variants.empty()) return status;
  SpreadTable table({"model", "ablation", "label_share"}, std::move(figures));
  for (const ModelVariant& variant : variants) {
    table.Add({variant.model, variant.ablation, variant.label_share}, variant.figures);
  }
  ABSL_RETURN_IF_ERROR(table.Print(std::cout, options.format));
  return status;
}

}  // namespace cogd
