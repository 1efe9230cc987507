#include "model/evaluation/simulation.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <numeric>
#include <random>
#include <stdexcept>
#include <string_view>
#include <utility>

#include "model/evaluation/simulated_bank.h"
#include "model/evaluation/simulated_learners.h"
#include "model/items/logistic.h"

namespace cogd {
namespace {

constexpr int kSittingLength = 8;
constexpr double kStrayShare = 0.1;  // Of a sitting's exercises, those from another topic.

// Each row is a chapter and its leaves.
constexpr std::array<std::array<std::string_view, 1 + kLeavesPerChapter>, 4> kNames = {{
    {"Arithmetic", "Addition", "Multiplication", "Division"},
    {"Proportion", "Fractions", "Decimals", "Percentages"},
    {"Algebra", "Expressions", "Equations", "Inequalities"},
    {"Geometry", "Angles", "Area", "Volume"},
}};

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

std::vector<int> ChooseExercises(const SimulationOptions& options, const SimulatedBank& bank,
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
  require(options.has_learning || options.exercises >= options.answers_per_student,
          "there are fewer exercises than answers per student");
  require(options.concepts_per_exercise > 0 && options.concepts_per_exercise <= options.concepts,
          "the concepts per exercise must be from 1 to the number of concepts");
  require(options.label_share >= 0 && options.label_share <= 1,
          "the share of labelled exercises must be from 0 to 1");
}

}  // namespace

DataSet SimulatedCourse::ToDataSet(AttemptPolicy policy) const {
  DataSetBuilder builder;
  for (const SimulatedResponse& response : responses) {
    builder.Add(student_ids[response.student],
                {exercise_ids[response.exercise], response.is_right ? 1.0 : 0.0, 1, response.time});
  }
  return std::move(builder).Build(tree, given_labels, policy);
}

SimulatedCourse Simulate(const SimulationOptions& options) {
  Validate(options);
  Random random(options.seed);
  SimulatedCourse course;
  course.tree = MakeTree(options.concepts);
  course.student_ids = NumberedIds("student-", options.students);
  course.exercise_ids = NumberedIds("exercise-", options.exercises);

  const SimulatedBank bank = MakeBank(options, random);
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
  if (options.has_learning) {
    AddLearners(options, bank, random, course);
    return course;
  }
  for (int student = 0; student < options.students; ++student) {
    const std::vector<double> abilities = DrawAbilities(options.concepts, random);
    for (int leaf = 0; student < course.true_proficiency.rows() && leaf < options.concepts;
         ++leaf) {
      course.true_proficiency(student, leaf) =
          Sigmoid(abilities[leaf] - bank.typical_difficulty[leaf]);
    }
    for (const int exercise : ChooseExercises(options, bank, random)) {
      const SimulatedBank::Item& item = bank.items[exercise];
      const double chance =
          Sigmoid(item.discrimination * MeanAt(abilities, item.leaves) - item.difficulty);
      course.responses.push_back({student, exercise, std::bernoulli_distribution(chance)(random)});
    }
  }
  return course;
}

}  // namespace cogd
