#include "model/recipe/recipe.h"

#include <set>
#include <stdexcept>
#include <string>
#include <vector>

#include <gmock/gmock.h>

namespace cogd {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

TEST(Recipe, EachNameIsItsOwnMethod) {
  std::set<Method> methods;
  for (const std::string_view name : ModelNames()) methods.insert(ParseRecipe(name).method);
  EXPECT_EQ(methods.size(), 13);
  EXPECT_EQ(ParseRecipe("kancd").method, Method::kKancd);
  EXPECT_EQ(ParseRecipe("filling").method, Method::kFilling);
}

TEST(Recipe, PaperModelsHaveThePublishedSettings) {
  const DcdOptions paper = ParseRecipe("dcd-paper").dcd;
  EXPECT_EQ(paper.hidden_units, 768);
  EXPECT_EQ(paper.learning_rate, 5e-4);
  const DcdOptions simplified = ParseRecipe("beta-tcvae").dcd;
  EXPECT_FALSE(simplified.has_difficulty);
  EXPECT_EQ(simplified.loss.margin_weight, 0);
  EXPECT_TRUE(simplified.loss.is_each_leaf_a_group);
}

TEST(Recipe, AblationsCombineAndLeaveTheRest) {
  const Recipe recipe = ParseRecipe("dcd", "no-graph+l1+beta=0:1.5+no-margin");
  EXPECT_FALSE(recipe.has_graph_prior);
  EXPECT_EQ(recipe.dcd.loss.sparsity, Sparsity::kL1);
  EXPECT_THAT(recipe.dcd.loss.total_correlation_weights, ElementsAre(0, 1.5));
  EXPECT_EQ(recipe.dcd.loss.margin_weight, 0);
  EXPECT_EQ(recipe.dcd.loss.sparsity_weight, 0.5);
  EXPECT_TRUE(recipe.has_dcd_stage && recipe.has_calibration && recipe.has_styles);
}

TEST(Recipe, MistakeIsNamed) {
  struct Mistake {
    std::string model;
    std::string ablation;
    std::string cause;
  };
  for (const Mistake& mistake :
       std::vector<Mistake>{{"svm", "none", "no model \"svm\"; there are dcd, dcd-paper"},
                            {"dcd", "no-margin+", "no ablation \"\""},
                            {"dcd", "beta", "no ablation \"beta\""},
                            {"dcd", "beta=", "beta \"\" is not a number"},
                            {"dcd", "beta=1:-2", "beta \"-2\""},
                            {"dcd", "beta=nan", "beta \"nan\""},
                            {"dcd-paper", "no-graph", "a part that dcd-paper does not have"},
                            {"irt", "no-l2", "a part that irt does not have"}}) {
    EXPECT_THAT([&] { ParseRecipe(mistake.model, mistake.ablation); },
                ThrowsMessage<std::invalid_argument>(HasSubstr(mistake.cause)));
  }
}

}  // namespace
}  // namespace cogd
