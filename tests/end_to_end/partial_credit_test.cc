// Two real exams with one concept. The expected values are those of mirt 1.46's GPCM, and its EAP
// scores.

#include <cmath>
#include <filesystem>
#include <map>
#include <string>
#include <utility>

#include <gtest/gtest.h>

#include "cli/commands/offline_training.h"
#include "cli/files/input_files.h"
#include "model/student/student.h"
#include "tests/support/real_data.h"
#include "tests/support/status_matchers.h"

namespace cogd {
namespace {

struct MirtEstimates {
  double reliability;
  std::map<std::string, std::pair<double, double>> abilities;  // With their standard errors.
  std::map<std::string, double> slopes;                        // Of all that have partial credit.
};

// How much the log odds of one more step rise with a unit of ability.
double SlopeOf(const ResponseCurve& curve) {
  const auto slope = [&](double score) { return curve.family.Terms(1.0, score).slope; };
  return curve.discrimination * (slope(1) - slope(0)) / curve.family.CountSteps();
}

void ExpectToMatch(const std::string& exam, const MirtEstimates& mirt) {
  if (!std::filesystem::exists(FolderOf(exam)))
    GTEST_SKIP() << "there is no " << exam << " in COGD_DATA";
  const TempFolder folder;
  WriteWithOneConcept(exam, folder);
  const KnownCourse course = Must(ReadKnownCourse({.responses = folder / "responses.csv",
                                                   .labels = folder / "labels.csv",
                                                   .concepts = folder / "concepts.csv"}));
  const Model model = Must(TrainModel(course.data, course.labels, {}, [](const auto&) {}));
  const int count = course.data.students.size();
  Eigen::ArrayXd means(count);
  Eigen::ArrayXd variances(count);
  for (int number = 0; number < count; ++number) {
    const Gaussian ability =
        Student(model, course.data.ResponsesOf(number)).BeliefAt().Ability({{0, 1.0}});
    means(number) = ability.mean;
    variances(number) = ability.variance;
  }
  means -= means.mean();
  const double variance = means.square().mean() + variances.mean();
  EXPECT_NEAR(means.square().mean() / variance, mirt.reliability, 0.005);
  for (const auto& [id, expected] : mirt.abilities) {
    const int number = course.data.students.Find(id).value_or(0);
    EXPECT_NEAR(means(number) / std::sqrt(variance), expected.first, 0.04) << id;
    EXPECT_NEAR(std::sqrt(variances(number) / variance), expected.second, 0.015) << id;
  }
  for (const std::string& id : model.exercise_ids.ids()) {
    const ResponseCurve& curve = model.FindExercise(id).curve;
    ASSERT_EQ(curve.family.name, mirt.slopes.contains(id) ? "partial_credit" : "") << id;
    if (!curve.family) continue;
    EXPECT_NEAR(SlopeOf(curve) * std::sqrt(variance) / mirt.slopes.at(id), 1, 0.04) << id;
  }
}

TEST(RealData, MaturaHasTheEstimatesOfMirt) {
  ExpectToMatch("matura", {0.9115,
                           {{"0", {-0.895, 0.261}},
                            {"3", {1.224, 0.343}},
                            {"6", {0.132, 0.253}},
                            {"9", {0.109, 0.252}},
                            {"12", {-0.458, 0.240}},
                            {"15", {-1.352, 0.309}}},
                           {{"b14", 0.665},
                            {"b15", 1.045},
                            {"b16", 0.754},
                            {"b25", 0.459},
                            {"b26", 0.898},
                            {"b4", 0.767},
                            {"b5", 0.799},
                            {"b7", 1.076}}});
}

TEST(RealData, Math1InPointsHasTheEstimatesOfMirt) {
  ExpectToMatch("math1-points",
                {0.7772,
                 {{"0", {1.561, 0.400}},
                  {"1", {0.430, 0.440}},
                  {"2", {-1.946, 0.582}},
                  {"3", {0.043, 0.464}},
                  {"4", {-0.815, 0.514}},
                  {"5", {-1.450, 0.550}}},
                 {{"15", 0.417}, {"16", 0.261}, {"17", 0.455}, {"18", 0.371}, {"19", 0.638}}});
}

}  // namespace
}  // namespace cogd
