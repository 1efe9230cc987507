#include "model/evaluation/forward_figures.h"

#include <map>
#include <optional>
#include <string_view>
#include <unordered_set>
#include <utility>

#include "model/student/predictions.h"

namespace cogd {
namespace {

ProficiencyErrors MeasureOnePath(const Model& model, const std::vector<Response>& answers,
                                 AttemptPolicy policy, std::span<const TrueValue> path) {
  std::map<AsOf, std::vector<TrueValue>> by_time;
  for (const TrueValue& value : path) by_time[value.at].push_back(value);
  ProficiencyErrors errors;
  for (const auto& [at, values] : by_time) {
    const std::vector<Proficiency> diagnosis = Student(model, answers, {policy}, at).Diagnose(at);
    for (const TrueValue& value : values) {
      errors.Add(diagnosis[model.tree.NodeOfLeaf(value.leaf)], value.proficiency);
    }
  }
  return errors;
}

}  // namespace

std::vector<double> PredictNextAnswers(const Model& model, std::span<const HeldOutStudent> students,
                                       AttemptPolicy policy) {
  std::vector<std::vector<double>> by_student(students.size());
#pragma omp parallel for schedule(dynamic)
  for (size_t student = 0; student < students.size(); ++student) {
    by_student[student] = PredictForward(
        model, Observe(model, students[student].answers, AttemptPolicy::kAll), policy);
  }
  std::vector<double> all;
  for (const std::vector<double>& own : by_student) all.insert(all.end(), own.begin(), own.end());
  return all;
}

Queries ToForwardQueries(const Fold& fold, std::span<const HeldOutStudent> students) {
  const int unknown = fold.training.exercises.size();
  Queries queries;
  IdIndex new_ids;
  const auto number_of = [&](const std::string& id) {
    if (const std::optional<int> trained = fold.training.exercises.Find(id)) return *trained;
    const auto labelled = fold.labels.find(id);
    if (labelled == fold.labels.end()) return unknown;
    if (!new_ids.Find(id)) queries.new_exercises.push_back(labelled->second);
    return unknown + 1 + new_ids.Add(id);
  };
  for (const HeldOutStudent& student : students) {
    std::vector<NumberedResponse>& row = queries.new_students.emplace_back();
    for (const Response& answer : student.answers) {
      row.push_back(answer.WithExercise(number_of(answer.exercise)));
    }
  }
  return queries;
}

ForwardFigures MeasureForward(std::span<const double> predictions,
                              std::span<const HeldOutStudent> students) {
  std::vector<Outcome> all;
  std::vector<Outcome> firsts;
  for (const HeldOutStudent& student : students) {
    std::unordered_set<std::string_view> seen;
    for (const Response& answer : student.answers) {
      all.push_back({predictions[all.size()], answer.Fraction()});
      if (seen.insert(answer.exercise).second) firsts.push_back(all.back());
    }
  }
  return {MeasurePredictions(std::move(all)), Auc(firsts)};
}

ProficiencyErrors MeasurePath(const Model& model, std::span<const HeldOutStudent> students,
                              AttemptPolicy policy, const TrueProficiency& truth) {
  std::vector<ProficiencyErrors> by_student(students.size());
#pragma omp parallel for schedule(dynamic)
  for (size_t student = 0; student < students.size(); ++student) {
    const auto known = truth.find(students[student].id);
    if (known == truth.end()) continue;
    by_student[student] = MeasureOnePath(model, students[student].answers, policy, known->second);
  }
  ProficiencyErrors errors;
  for (const ProficiencyErrors& own : by_student) errors.Add(own);
  return errors;
}

}  // namespace cogd
