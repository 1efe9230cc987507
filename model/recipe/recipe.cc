#include "model/recipe/recipe.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <ranges>
#include <stdexcept>
#include <string>

namespace cogd {
namespace {

// In the order of Method.
constexpr std::array<std::string_view, 13> kModels = {
    "dcd",  "dcd-paper", "beta-tcvae", "pmf",     "irt", "mirt", "dina",
    "ncdm", "kancd",     "kscd",       "filling", "bkt", "dkt"};

struct Ablation {
  std::string_view name;  // If it has an equals sign, what follows stands for the argument.
  bool is_the_papers;
  void (*apply)(Recipe&, std::string_view argument);
};

std::vector<std::string_view> Split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (const auto part : std::views::split(text, separator)) {
    parts.emplace_back(part.begin(), part.end());
  }
  if (parts.empty()) parts.emplace_back();
  return parts;
}

void SetBeta(Recipe& recipe, std::string_view argument) {
  std::vector<double>& weights = recipe.dcd.loss.total_correlation_weights;
  weights.clear();
  for (const std::string_view text : Split(argument, ':')) {
    double& weight = weights.emplace_back();
    const auto [end, error] = std::from_chars(text.begin(), text.end(), weight);
    if (error != std::errc() || end != text.end() || !std::isfinite(weight) || weight < 0) {
      throw std::invalid_argument("beta \"" + std::string(text) +
                                  "\" is not a number from 0 up; write it as in beta=1:0.5");
    }
  }
}

constexpr std::array<Ablation, 11> kAblations = {{
    {"no-margin", true, [](Recipe& it, std::string_view) { it.dcd.loss.margin_weight = 0; }},
    {"no-l2", true, [](Recipe& it, std::string_view) { it.dcd.loss.sparsity_weight = 0; }},
    {"l1", true, [](Recipe& it, std::string_view) { it.dcd.loss.sparsity = Sparsity::kL1; }},
    {"no-disentanglement", true, [](Recipe& it, std::string_view) { SetBeta(it, "0"); }},
    {"beta=TOP:NEXT:...", true, SetBeta},
    {"no-graph", false, [](Recipe& it, std::string_view) { it.has_graph_prior = false; }},
    {"no-dcd", false, [](Recipe& it, std::string_view) { it.has_dcd_stage = false; }},
    {"no-calibration", false, [](Recipe& it, std::string_view) { it.has_calibration = false; }},
    {"no-styles", false, [](Recipe& it, std::string_view) { it.has_styles = false; }},
    {"no-dynamics", false, [](Recipe& it, std::string_view) { it.has_dynamics = false; }},
    {"no-corrector", false, [](Recipe& it, std::string_view) { it.has_corrector = false; }},
}};

[[noreturn]] void RefuseName(const std::string& kind, std::string_view name,
                             const std::vector<std::string_view>& known) {
  std::string message = "there is no " + kind + " \"" + std::string(name) + "\"; there are ";
  for (const std::string_view each : known) message.append(each).append(", ");
  throw std::invalid_argument(message.substr(0, message.size() - 2));
}

// With its equals sign, if it has one.
std::string_view NameOf(std::string_view ablation) {
  const size_t equals = ablation.find('=');
  return equals == std::string_view::npos ? ablation : ablation.substr(0, equals + 1);
}

Recipe WholeModel(std::string_view model) {
  const auto* found = std::ranges::find(kModels, model);
  if (found == kModels.end()) RefuseName("model", model, ModelNames());
  Recipe recipe{.method = static_cast<Method>(found - kModels.begin())};
  if (recipe.method != Method::kDcd) recipe.dcd = DcdOptions::Published();
  if (recipe.method == Method::kBetaTcvae) {
    recipe.dcd.has_difficulty = false;
    recipe.dcd.loss.margin_weight = 0;
    recipe.dcd.loss.is_each_leaf_a_group = true;
  }
  return recipe;
}

// Returns whether the recipe's model has every part that was changed.
bool Ablate(Recipe& recipe, std::string_view ablations) {
  if (ablations == kNoAblation) return true;
  bool applies = true;
  for (const std::string_view text : Split(ablations, '+')) {
    const auto* found = std::ranges::find(kAblations, NameOf(text),
                                          [](const Ablation& each) { return NameOf(each.name); });
    if (found == kAblations.end()) RefuseName("ablation", text, AblationNames());
    found->apply(recipe, text.substr(NameOf(text).size()));
    applies &= recipe.method == Method::kDcd ||
               (recipe.method == Method::kDcdPaper && found->is_the_papers);
  }
  return applies;
}

}  // namespace

std::vector<std::string_view> ModelNames() { return {kModels.begin(), kModels.end()}; }

std::vector<std::string_view> AblationNames() {
  const auto names = std::views::transform(kAblations, &Ablation::name);
  return {names.begin(), names.end()};
}

bool CanAblate(std::string_view model, std::string_view ablation) {
  Recipe recipe = WholeModel(model);
  return Ablate(recipe, ablation);
}

Recipe ParseRecipe(std::string_view model, std::string_view ablation) {
  Recipe recipe = WholeModel(model);
  if (Ablate(recipe, ablation)) return recipe;
  throw std::invalid_argument("the ablation " + std::string(ablation) + " changes a part that " +
                              std::string(model) + " does not have");
}

void CheckFits(const Recipe& recipe, const ConceptTree& tree) {
  if (const auto levels = std::ssize(recipe.dcd.loss.total_correlation_weights);
      levels > tree.depth()) {
    throw std::invalid_argument("beta has " + std::to_string(levels) +
                                " levels, but the concept tree has " +
                                std::to_string(tree.depth()));
  }
}

}  // namespace cogd
