#include "model/data_set.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace cogd {
namespace {

std::vector<int> InOrderOfIds(const IdIndex& index) {
  std::vector<int> order(index.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](int each) -> std::string_view { return index.ids()[each]; });
  return order;
}

}  // namespace

int64_t DataSet::CountLabelled() const {
  return std::ranges::count_if(labels, [](const Labels& each) { return !each.given.empty(); });
}

void DataSetBuilder::Add(std::string_view student_id, std::string_view exercise_id, double score) {
  const int student = students_.Add(student_id);
  attempts_.resize(students_.size());
  attempts_[student].push_back({exercises_.Add(exercise_id), static_cast<float>(score)});
}

DataSet DataSetBuilder::Build(ConceptTree tree, const LabelsByExercise& labels,
                              AttemptPolicy policy) && {
  DataSet data;
  data.tree = std::move(tree);
  std::vector<int> renumbered(exercises_.size());
  for (const int exercise : InOrderOfIds(exercises_)) {
    const std::string& id = exercises_.ids()[exercise];
    renumbered[exercise] = data.exercises.Add(id);
    const auto known = labels.find(id);
    data.labels.push_back(known == labels.end() ? Labels{} : known->second);
  }
  for (const int student : InOrderOfIds(students_)) {
    std::vector<Entry> row = std::move(attempts_[student]);
    KeepCounted(row, policy, &Entry::column, &Entry::value);
    for (Entry& entry : row) entry.column = renumbered[entry.column];
    data.students.Add(students_.ids()[student]);
    data.scores.AddRow(row);
  }
  return data;
}

}  // namespace cogd
