#include <format>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include <gmock/gmock.h>

#include "model/text/features.h"
#include "model/text/near_duplicates.h"
#include "model/text/tokens.h"

namespace cogd {
namespace {

using ::testing::ElementsAre;
using ::testing::FieldsAre;
using ::testing::Gt;
using ::testing::IsEmpty;

std::u32string Spaced(std::string_view text) {
  std::u32string spaced;
  for (const Token& token : Tokenise(text)) spaced += (spaced.empty() ? U"" : U" ") + token.letters;
  return spaced;
}

float Cosine(const Features& features, int a, int b) {
  float sum = 0;
  for (const Entry& left : features.rows.Row(a)) {
    for (const Entry& right : features.rows.Row(b)) {
      if (left.column == right.column) sum += left.value * right.value;
    }
  }
  return sum;
}

TEST(Tokens, FoldCaseWidthAndDigitsInManyScripts) {
  EXPECT_EQ(Spaced("Ünë ДРОБЬ Ёж ΓΩ Řeš"), U"ünë дробь ёж γω řeš");
  EXPECT_EQ(Spaced("Ένα ԹԻՎ Ґрунт Știință"), U"ένα թիվ ґрунт știință");
  EXPECT_EQ(Spaced("求１２的ｘ。٣٤"), U"求 12 的 x 。 34");
}

TEST(Tokens, KeepLatexAndInequalitiesButNotHtml) {
  EXPECT_EQ(Spaced(R"(\frac{12}{x})"), UR"(\ frac { 12 } { x })");
  EXPECT_EQ(Spaced("a<b and c>d"), U"a < b and c > d");
  EXPECT_EQ(Spaced(R"(<p class="q">1&nbsp;&lt; &#x32;<br/><img src="x.png" alt="A cube"></p>)"),
            U"1 < 2 a cube");
}

TEST(Tokens, AnyBytesGiveTokensThatAreNotEmpty) {
  constexpr std::string_view kAwkward = "<>&#;/\"' =altx1\xC3\xE2\xF0\x80\xFF";
  std::mt19937 random(1);
  for (int round = 0; round < 2000; ++round) {
    std::string text = round % 2 == 0 ? "<a x=\"\" alt=" : "";
    for (int i = 0; i < round % 20; ++i) text += kAwkward[random() % kAwkward.size()];
    for (const Token& token : Tokenise(text)) ASSERT_FALSE(token.letters.empty());
  }
}

TEST(TextFeatures, TextsOnOneTopicAreNearerWithOrWithoutSpaces) {
  const std::vector<std::string_view> texts = {
      "求三角形的面积", "三角形的面积是多少", "解这个方程", "Add the fractions", "A fraction", ""};
  const Features features = TextFeatures(texts);
  EXPECT_GT(Cosine(features, 0, 1), Cosine(features, 0, 2) + 0.5);
  EXPECT_GT(Cosine(features, 3, 4), Cosine(features, 3, 0) + 0.5);
  EXPECT_NEAR(Cosine(features, 0, 0), 1, 1e-5);
  EXPECT_THAT(features.rows.Row(5), IsEmpty());
}

TEST(EmbeddingFeatures, WhatAllEmbeddingsShareIsRemoved) {
  const std::vector<float> left = {5, 1};
  const std::vector<float> right = {50, -10};
  std::vector<std::span<const float>> embeddings(20, left);
  embeddings.resize(40, right);
  embeddings.emplace_back();
  const Features features = EmbeddingFeatures(embeddings);
  EXPECT_LT(Cosine(features, 0, 39), -0.9);
  EXPECT_THAT(features.rows.Row(40), IsEmpty());
}

TEST(NearDuplicates, IgnoreMarkupAndSmallEditsButNotNumbersOrOperators) {
  const std::vector<std::string_view> texts = {
      "A train leaves the station and travels for 3 + 4 hours. How far does it get in that time?",
      "<p>A train leaves the station and travels for 3+4 hours how far does it get in that time",
      "A train leaves the station and travels for 3 + 5 hours. How far does it get in that time?",
      "A train leaves the station and travels for 3 - 4 hours. How far does it get in that time?",
      "A train leaves the station and travel for 3 + 5 hours. How far does it get in that time?",
      "Name the capital of France.",
      "",
      ""};
  EXPECT_THAT(FindNearDuplicates(texts),
              ElementsAre(FieldsAre(1, 0, 1), FieldsAre(4, 2, Gt(0.85))));
}

TEST(NearDuplicates, OneRepeatIsFoundAmongThousandsFromOneTemplate) {
  std::vector<std::string> texts;
  texts.reserve(3001);
  for (int i = 0; i < 3000; ++i)
    texts.push_back(std::format("What is {} times {}?", i / 50, i % 50));
  texts.push_back(texts[2345]);
  EXPECT_THAT(FindNearDuplicates(std::vector<std::string_view>(texts.begin(), texts.end())),
              ElementsAre(FieldsAre(3000, 2345, 1)));
}

}  // namespace
}  // namespace cogd
