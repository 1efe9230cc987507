#include "cli/commands/contest.h"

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
struct Contender {
  std::string model;
  std::string ablation;
  double label_share;
  std::vector<std::vector<double>> figures;  // By fold, in the order of the columns.
};

// Lists each model as it is, and then with each ablation that applies to it. Throws
// std::invalid_argument.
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

Heat HeatOf(const Contender& contender, int fold, const EvaluateOptions& options) {
  Heat heat{
      {fold, contender.label_share, options.shuffles_order, static_cast<uint64_t>(options.seed)},
      {options.device, options.seed, contender.model, contender.ablation}};
  if (options.out_folder.empty()) return heat;
  heat.fold_folder = std::filesystem::path(options.out_folder) /
                     absl::StrCat("labels-", contender.label_share, "/fold-", fold + 1);
  heat.results_folder = heat.fold_folder / NameOf(contender);
  return heat;
}

absl::Status RunContenders(std::vector<Contender>& contenders, const EvaluateOptions& options,
                           RunHeat run) {
  ProgressBar bar;
  const double runs = static_cast<double>(contenders.size()) * options.folds;
  double finished = 0;
  for (Contender& contender : contenders) {
    for (int fold = 0; fold < options.folds; ++fold) {
      const std::string stage = absl::StrCat(NameOf(contender), ", fold ", fold + 1);
      const auto show = [&](const Progress& progress) {
        // A full bar would end its line before the last fold is measured.
        bar.Show(stage, std::min((finished + progress.done) / runs, 0.99));
      };
      absl::StatusOr<std::vector<double>> figures = run(HeatOf(contender, fold, options), show);
      if (!figures.ok()) return At(stage, figures.status());
      contender.figures.push_back(*std::move(figures));
      finished += 1;
    }
  }
  bar.Show("evaluated", 1);
  return absl::OkStatus();
}

}  // namespace

absl::Status RunContest(const EvaluateOptions& options, const ConceptTree& tree,
                        std::vector<SpreadTable::Figure> figures, RunHeat run) {
  ABSL_ASSIGN_OR_RETURN(
      std::vector<Contender> contenders,
      Catching(absl::StatusCode::kInvalidArgument, [&] { return PlanContenders(options, tree); }));
  if (!options.out_folder.empty()) {
    ABSL_RETURN_IF_ERROR(CreateFolder(options.out_folder));
  }
  absl::Status status = RunContenders(contenders, options, run);
  // What was measured before a failure may have taken hours.
  std::erase_if(contenders, [](const Contender& contender) { return contender.figures.empty(); });
  if (contenders.empty()) return status;
  SpreadTable table({"model", "ablation", "label_share"}, std::move(figures));
  for (const Contender& contender : contenders) {
    table.Add({contender.model, contender.ablation, contender.label_share}, contender.figures);
  }
  ABSL_RETURN_IF_ERROR(table.Print(std::cout, options.format));
  return status;
}

}  // namespace cogd
