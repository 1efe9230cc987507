#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string_view>
#include <vector>

#include "model/course/reporting_scale.h"
#include "model/course/response.h"

// What a test asks of selection. selection.proto describes each part.
namespace cogd {

inline constexpr int kUnlimited = std::numeric_limits<int>::max();
inline constexpr double kDefaultSuccessRate = 0.7;

enum class Goal : uint8_t { kMeasure, kPractise, kReview, kLearn, kScore };

// Whether the goal is to measure, and not to teach.
inline bool IsTest(Goal goal) { return goal == Goal::kMeasure || goal == Goal::kScore; }

using ExerciseIds = std::vector<std::string_view>;

struct Quota {
  int node;
  int min = 0;
  int max = kUnlimited;
};

struct Constraints {
  std::optional<ExerciseIds> pool;  // Without one, all of the model's exercises.
  ExerciseIds excluded;
  ExerciseIds overexposed;      // Those that have reached the course's cap.
  bool allows_repeats = false;  // Repeats of the history. The test's exercises are never repeated.
  std::vector<Quota> quotas;
  std::vector<ExerciseIds> enemy_sets;
  int draw_from_best = 1;
  uint64_t seed = 0;
  double new_exercise_share = 0;
};

struct StoppingRule {
  int min_length = 0;
  int max_length = kUnlimited;
  std::optional<double> max_interval_width;
  std::optional<double> mastery_confidence;
  std::optional<double> max_standard_error;
  std::optional<double> level_confidence;
};

struct SelectionRequest {
  std::vector<Response> test;  // Lengths, quotas and enemy sets count only these answers.
  int count = 1;
  Goal goal = Goal::kMeasure;
  std::vector<int> nodes;  // The goal's concepts; none means every leaf.
  double success_rate = kDefaultSuccessRate;
  Constraints constraints;
  StoppingRule stopping;
  AsOf at;
  // These two are for the goal of an overall score.
  ReportingScale reporting;
  std::optional<double> aimed_ability;
};

}  // namespace cogd
