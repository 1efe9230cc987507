#include "tests/model/curriculum.h"

#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>

#include "model/parameters/relabel.h"
#include "model/selection/selection.h"
#include "model/training/pipeline.h"

namespace cogd {
namespace {

constexpr int kConcepts = Curriculum::kConcepts;
constexpr int kPerConcept = Curriculum::kExercisesPerConcept;

std::string ConceptId(int leaf) { return "c" + std::to_string(leaf); }

Teacher BySelection(const Model& model, Goal goal) {
  return [&model, goal, curves = std::make_shared<CurveTable>(model)](Pupil& pupil) {
    if (goal != Goal::kLearn && pupil.CountMastered() == kConcepts) return false;
    const Selection selection = SelectNext(Student(model, pupil.responses()), *curves,
                                           {.goal = goal, .constraints = {.allows_repeats = true}});
    if (selection.stop_reason == StopReason::kMastery) return false;
    pupil.Answer(std::stoi(selection.picks.at(0).exercise_id));
    return true;
  };
}

}  // namespace

Curriculum::Curriculum(Learning kind, double guess, uint64_t seed)
    : learning(kind), needs(kConcepts) {
  std::mt19937_64 random(seed);
  std::vector<Concept> concepts;
  for (int leaf = 0; leaf < kConcepts; ++leaf) {
    concepts.push_back({ConceptId(leaf)});
    for (int left = leaf < 2 ? 0 : 2; left > 0; --left) {
      const int needed = std::uniform_int_distribution(std::max(leaf - 5, 0), leaf - 1)(random);
      needs[leaf].push_back(needed);
      catalogue.prerequisites.push_back({ConceptId(leaf), ConceptId(needed)});
    }
    for (int i = 0; i < kPerConcept; ++i) {
      labels[std::to_string(items.size())] = {{leaf}};
      items.push_back({leaf, std::uniform_real_distribution(0.25 * guess, 1.75 * guess)(random),
                       std::uniform_real_distribution(0.02, 0.14)(random)});
    }
  }
  tree = ConceptTree(std::move(concepts));
}

Pupil::Pupil(const Curriculum& curriculum, uint64_t seed)
    : curriculum_(&curriculum),
      random_(seed),
      pace_(std::min(0.6, 0.2 * std::exp(std::normal_distribution(0.0, 0.4)(random_)))),
      skills_(kConcepts) {
  const double schooling = std::uniform_real_distribution()(random_);
  for (int leaf = 0; leaf < kConcepts; ++leaf) {
    skills_[leaf] = IsReadyFor(leaf) && Happens(schooling) ? 1 : 0;
  }
}

bool Pupil::IsReadyFor(int leaf) const {
  return std::ranges::all_of(curriculum_->needs[leaf], [&](int each) { return HasMastered(each); });
}

double Pupil::ChanceAt(int exercise) const {
  const Curriculum::Item& item = curriculum_->items[exercise];
  return std::lerp(item.guess, 1 - item.slip, skills_[item.leaf]);
}

bool Pupil::Answer(int exercise) {
  const int leaf = curriculum_->items[exercise].leaf;
  const bool is_right = Happens(ChanceAt(exercise));
  responses_.push_back({std::to_string(exercise), is_right ? 1.0 : 0.0});
  if (!IsReadyFor(leaf)) return is_right;
  if (curriculum_->learning == Learning::kGradual) {
    skills_[leaf] = std::lerp(skills_[leaf], 1.0, 1.5 * pace_);
  } else if (Happens(pace_)) {
    skills_[leaf] = 1;
  }
  return is_right;
}

bool Pupil::AnswerAnyOn(int leaf) { return Answer(leaf * kPerConcept + Below(kPerConcept)); }

bool Pupil::HasMastered(int leaf) const {
  double sum = 0;
  for (int i = 0; i < kPerConcept; ++i) sum += ChanceAt(leaf * kPerConcept + i);
  return sum / kPerConcept >= kDefaultMasteryThreshold;
}

int Pupil::CountMastered() const {
  int count = 0;
  for (int leaf = 0; leaf < kConcepts; ++leaf) count += HasMastered(leaf) ? 1 : 0;
  return count;
}

DataSet PastPupils(const Curriculum& curriculum, int count) {
  constexpr uint64_t kFirstSeed = 1'000'000;  // Apart from those of the pupils who are taught.
  DataSetBuilder builder;
  for (int number = 0; number < count; ++number) {
    Pupil pupil(curriculum, kFirstSeed + number);
    for (int leaf = 0, end = kConcepts / 2 + pupil.Below(kConcepts);
         leaf < std::min(end, kConcepts); ++leaf) {
      for (int left = 6 + pupil.Below(14); left > 0; --left) {
        pupil.AnswerAnyOn(pupil.Below(5) == 0 ? pupil.Below(leaf + 1) : leaf);
      }
    }
    for (const Response& response : pupil.responses())
      builder.Add(std::to_string(number), response);
  }
  DataSet data = std::move(builder).Build(curriculum.tree, curriculum.labels, AttemptPolicy::kAll);
  data.catalogue = curriculum.catalogue;
  return data;
}

Model ModelOf(const DataSet& past) {
  return Relabel(Train(past, {}, [](std::string_view, double) {}), past.tree, past.AllLabels(),
                 past.catalogue);
}

Schooling Teach(const Curriculum& curriculum, const Teacher& teacher, int pupils) {
  Schooling schooling;
  double declared = 0;
  std::vector<int> counts;
  for (int number = 0; number < pupils; ++number) {
    Pupil pupil(curriculum, number);
    // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): a teacher has state.
    const Teacher own = teacher;
    int count = 0;
    while (count < Schooling::kMaxExercises && own(pupil)) ++count;
    counts.push_back(count);
    schooling.exercises += 1.0 * count / pupils;
    if (count == Schooling::kMaxExercises) {
      schooling.capped_share += 1.0 / pupils;
      continue;
    }
    declared += kConcepts;
    schooling.false_share += kConcepts - pupil.CountMastered();
  }
  schooling.false_share /= std::max(declared, 1.0);
  std::ranges::sort(counts);
  schooling.median = counts[pupils / 2];
  return schooling;
}

Teacher ThreeRightInARow() {
  return [leaf = 0, streak = 0](Pupil& pupil) mutable {
    if (leaf == kConcepts) return false;
    streak = pupil.AnswerAnyOn(leaf) ? (streak + 1) : 0;
    if (streak == 3) std::tie(leaf, streak) = std::pair(leaf + 1, 0);
    return true;
  };
}

Teacher InRandomOrder() {
  return [](Pupil& pupil) {
    if (pupil.CountMastered() == kConcepts) return false;
    pupil.AnswerAnyOn(pupil.Below(kConcepts));
    return true;
  };
}

Teacher ByPractice(const Model& model) { return BySelection(model, Goal::kPractise); }
Teacher ByLearning(const Model& model) { return BySelection(model, Goal::kLearn); }

}  // namespace cogd
