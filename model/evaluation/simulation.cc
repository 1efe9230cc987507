#include "model/evaluation/simulation.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <numbers>
#include <numeric>
#include <random>
#include <set>
#include <stdexcept>
#include <string_view>
#include <utility>

#include "model/likelihood/logistic.h"

namespace cogd {
namespace {

constexpr int kLeavesPerChapter = 3;
constexpr int kSittingLength = 8;
constexpr double kStrayShare = 0.1;  // Of a sitting's exercises, those from another topic.
constexpr double kAbilityDeviation = 1.2;

// Each row is a chapter and its leaves.
constexpr std::array<std::array<std::string_view, 1 + kLeavesPerChapter>, 4> kNames = {{
    {"Arithmetic", "Addition", "Multiplication", "Division"},
    {"Proportion", "Fractions", "Decimals", "Percentages"},
    {"Algebra", "Expressions", "Equations", "Inequalities"},
    {"Geometry", "Angles", "Area", "Volume"},
}};

using Random = std::mt19937_64;

double Normal(Random& random) { return std::normal_distribution<>()(random); }
int Below(int bound, Random& random) {
  return std::uniform_int_distribution<>(0, bound - 1)(random);
}

// `place` is 0 for the chapter itself and counts its leaves from 1.
Concept NamedConcept(int chapter, int place, std::string parent_id) {
  std::string name(kNames[chapter % kNames.size()][place]);
  if (const size_t round = chapter / kNames.size(); round > 0) {
    name += " " + std::to_string(round + 1);
  }
  std::string id = name;
  for (char& letter : id) letter = letter == ' ' ? '-' : static_cast<char>(std::tolower(letter));
  return {std::move(id), std::move(parent_id), std::move(name)};
}

ConceptTree MakeTree(int leaf_count) {
  std::vector<Concept> concepts;
  std::string chapter_id;
  for (int leaf = 0; leaf < leaf_count; ++leaf) {
    const int chapter = leaf / kLeavesPerChapter;
    if (leaf % kLeavesPerChapter == 0) {
      chapter_id = concepts.emplace_back(NamedConcept(chapter, 0, "")).id;
    }
    concepts.push_back(NamedConcept(chapter, 1 + leaf % kLeavesPerChapter, chapter_id));
  }
  return ConceptTree(std::move(concepts));
}

std::vector<std::string> NumberedIds(const std::string& prefix, int count) {
  const size_t width = std::to_string(count).size();
  std::vector<std::string> ids;
  for (int number = 1; number <= count; ++number) {
    const std::string digits = std::to_string(number);
    ids.emplace_back(prefix).append(width - digits.size(), '0').append(digits);
  }
  return ids;
}

struct Bank {
  struct Item {
    std::vector<int> leaves;  // Ascending.
    double discrimination;
    double difficulty;
  };
  std::vector<Item> items;                // By exercise.
  std::vector<int> shuffled;              // Exercises; the first of them cover every leaf.
  std::vector<std::vector<int>> by_leaf;  // Exercises.
  std::vector<double> typical_difficulty;
};

double MeanAt(const std::vector<double>& by_leaf, const std::vector<int>& leaves) {
  double sum = 0;
  for (const int leaf : leaves) sum += by_leaf[leaf];
  return sum / static_cast<double>(leaves.size());
}

std::vector<int> DrawLeaves(int first, const SimulationOptions& options, Random& random) {
  if (options.concepts_per_exercise == 1) return {first};
  std::set<int> leaves = {first};
  const int wanted = 1 + Below(options.concepts_per_exercise, random);
  while (std::ssize(leaves) < wanted) leaves.insert(Below(options.concepts, random));
  return {leaves.begin(), leaves.end()};
}

Bank MakeBank(const SimulationOptions& options, Random& random) {
  Bank bank;
  for (int leaf = 0; leaf < options.concepts; ++leaf) {
    bank.typical_difficulty.push_back(-0.5 + 0.5 * Normal(random));
  }
  bank.shuffled.resize(options.exercises);
  std::iota(bank.shuffled.begin(), bank.shuffled.end(), 0);
  std::ranges::shuffle(bank.shuffled, random);
  bank.items.resize(options.exercises);
  bank.by_leaf.resize(options.concepts);
  for (int place = 0; place < options.exercises; ++place) {
    const int leaf = place % options.concepts;
    const std::vector<int> leaves = DrawLeaves(leaf, options, random);
    for (const int each : leaves) bank.by_leaf[each].push_back(bank.shuffled[place]);
    bank.items[bank.shuffled[place]] = {
        leaves, std::exp(0.25 * Normal(random)),
        MeanAt(bank.typical_difficulty, leaves) + 0.8 * Normal(random)};
  }
  return bank;
}

// Half of a leaf's variance is common to all, a quarter is its chapter's, a quarter is its own.
std::vector<double> DrawAbilities(int leaf_count, Random& random) {
  const double common = Normal(random) / std::numbers::sqrt2;
  double chapter = 0;
  std::vector<double> abilities;
  for (int leaf = 0; leaf < leaf_count; ++leaf) {
    if (leaf % kLeavesPerChapter == 0) chapter = Normal(random) / 2;
    abilities.push_back(kAbilityDeviation * (common + chapter + Normal(random) / 2));
  }
  return abilities;
}

std::vector<int> ChooseExercises(const SimulationOptions& options, const Bank& bank,
                                 Random& random) {
  if (options.answers_per_student == options.exercises) {
    std::vector<int> test(options.exercises);
    std::iota(test.begin(), test.end(), 0);
    return test;
  }
  const int spread =
      std::min(options.answers_per_student / 2, options.exercises - options.answers_per_student);
  const int wanted = options.answers_per_student - spread + Below(2 * spread + 1, random);
  std::vector<int> chosen;
  std::vector<bool> is_chosen(options.exercises);
  while (std::ssize(chosen) < wanted) {
    const std::vector<int>& topic = bank.by_leaf[Below(options.concepts, random)];
    for (int turn = 0; turn < kSittingLength && std::ssize(chosen) < wanted; ++turn) {
      const int exercise = std::bernoulli_distribution(kStrayShare)(random)
                               ? Below(options.exercises, random)
                               : topic[Below(static_cast<int>(topic.size()), random)];
      if (!is_chosen[exercise]) chosen.push_back(exercise);
      is_chosen[exercise] = true;
    }
  }
  return chosen;
}

void Validate(const SimulationOptions& options) {
  const auto require = [](bool holds, const char* otherwise) {
    if (!holds) throw std::invalid_argument(otherwise);
  };
  require(options.students > 0 && options.concepts > 0 && options.answers_per_student > 0,
          "a course needs at least one student, one concept and one answer per student");
  require(options.exercises >= options.concepts, "there are fewer exercises than concepts");
  require(options.exercises >= options.answers_per_student,
          "there are fewer exercises than answers per student");
  require(options.concepts_per_exercise > 0 && options.concepts_per_exercise <= options.concepts,
          "the concepts per exercise must be from 1 to the number of concepts");
  require(options.label_share >= 0 && options.label_share <= 1,
          "the share of labelled exercises must be from 0 to 1");
}

}  // namespace

DataSet SimulatedCourse::ToDataSet() const {
  DataSetBuilder builder;
  for (const SimulatedResponse& response : responses) {
    builder.Add(student_ids[response.student],
                {exercise_ids[response.exercise], response.is_right ? 1.0 : 0.0});
  }
  return std::move(builder).Build(tree, given_labels);
}

SimulatedCourse Simulate(const SimulationOptions& options) {
  Validate(options);
  Random random(options.seed);
  SimulatedCourse course;
  course.tree = MakeTree(options.concepts);
  course.student_ids = NumberedIds("student-", options.students);
  course.exercise_ids = NumberedIds("exercise-", options.exercises);

  const Bank bank = MakeBank(options, random);
  const auto given_count =
      std::max<int64_t>(options.concepts, std::lround(options.label_share * options.exercises));
  for (int place = 0; place < options.exercises; ++place) {
    const int exercise = bank.shuffled[place];
    const Labels labels{.given = bank.items[exercise].leaves, .ruled_out = {}};
    course.true_labels[course.exercise_ids[exercise]] = labels;
    if (place < given_count) course.given_labels[course.exercise_ids[exercise]] = labels;
  }

  course.true_proficiency.resize(std::min(options.students, SimulatedCourse::kMaxTrueStudents),
                                 options.concepts);
  for (int student = 0; student < options.students; ++student) {
    const std::vector<double> abilities = DrawAbilities(options.concepts, random);
    for (int leaf = 0; student < course.true_proficiency.rows() && leaf < options.concepts;
         ++leaf) {
      course.true_proficiency(student, leaf) =
          Sigmoid(abilities[leaf] - bank.typical_difficulty[leaf]);
    }
    for (const int exercise : ChooseExercises(options, bank, random)) {
      const Bank::Item& item = bank.items[exercise];
      const double chance =
          Sigmoid(item.discrimination * MeanAt(abilities, item.leaves) - item.difficulty);
      course.responses.push_back({student, exercise, std::bernoulli_distribution(chance)(random)});
    }
  }
  return course;
}

}  // namespace cogd
