#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "model/course/concept_tree.h"
#include "model/recipe/dcd_options.h"

namespace cogd {

// Only the first gives a Model, which a server can serve. The others are for comparison.
enum class Method : uint8_t {
  kDcd,
  kDcdPaper,
  kBetaTcvae,
  kPmf,
  kIrt,
  kMirt,
  kDina,
  kNcdm,
  kKancd,
  kKscd,
  kFilling,
  kBkt,
  kDkt,
};

inline constexpr std::string_view kDefaultModel = "dcd";
inline constexpr std::string_view kNoAblation = "none";

// What to train.
struct Recipe {
  Method method = Method::kDcd;
  DcdOptions dcd;
  bool has_dcd_stage = true;
  bool has_graph_prior = true;
  bool has_calibration = true;
  bool has_styles = true;
  bool has_dynamics = true;   // Whether ability may change with practice and time.
  bool has_corrector = true;  // Whether a network may correct the predicted scores.
};

// Whether it can follow the answers of a student whom it was not trained on.
inline bool PredictsForward(Method method) {
  return method == Method::kDcd || method == Method::kBkt || method == Method::kDkt;
}

std::vector<std::string_view> ModelNames();
std::vector<std::string_view> AblationNames();

// `ablation` is "none", or one or more names joined by "+". These throw std::invalid_argument for
// an unknown name; ParseRecipe also does if the model lacks a part that the ablation changes.
bool CanAblate(std::string_view model, std::string_view ablation);
Recipe ParseRecipe(std::string_view model, std::string_view ablation = kNoAblation);

// Throws std::invalid_argument if the recipe names levels that the tree lacks.
void CheckFits(const Recipe& recipe, const ConceptTree& tree);

}  // namespace cogd
