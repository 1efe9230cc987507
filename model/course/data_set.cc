#include "model/course/data_set.h"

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

void DataSet::AddStudent(std::vector<NumberedResponse> counted) {
  std::vector<NumberedResponse> firsts = counted;
  if (attempt_policy == AttemptPolicy::kAll) KeepCounted(firsts, AttemptPolicy::kFirst);
  std::vector<Entry> row;
  row.reserve(firsts.size());
  for (const NumberedResponse& response : firsts) {
    row.push_back({response.exercise, static_cast<float>(response.Fraction())});
  }
  scores.AddRow(row);
  responses.push_back(std::move(counted));
}

int64_t DataSet::CountResponses() const {
  int64_t count = 0;
  for (const std::vector<NumberedResponse>& row : responses) count += std::ssize(row);
  return count;
}

std::vector<Response> DataSet::ResponsesOf(int student) const {
  std::vector<Response> named;
  named.reserve(responses[student].size());
  for (const NumberedResponse& response : responses[student]) {
    named.push_back(response.WithExercise(exercises.ids()[response.exercise]));
  }
  return named;
}

void DataSetBuilder::Add(std::string_view student_id, const Response& response) {
  const int student = students_.Add(student_id);
  attempts_.resize(students_.size());
  attempts_[student].push_back(response.WithExercise(exercises_.Add(response.exercise)));
}

DataSet DataSetBuilder::Build(ConceptTree tree, const LabelsByExercise& labels,
                              AttemptPolicy policy) && {
  DataSet data;
  data.tree = std::move(tree);
  data.attempt_policy = policy;
  std::vector<int> renumbered(exercises_.size());
  for (const int exercise : InOrderOfIds(exercises_)) {
    const std::string& id = exercises_.ids()[exercise];
    renumbered[exercise] = data.exercises.Add(id);
    const auto known = labels.find(id);
    data.labels.push_back(known == labels.end() ? Labels{} : known->second);
  }
  for (const auto& [id, own] : labels) {
    if (!data.exercises.Find(id)) data.unanswered_labels.emplace(id, own);
  }
  for (const int student : InOrderOfIds(students_)) {
    std::vector<NumberedResponse> row = std::move(attempts_[student]);
    data.left_out += std::ssize(row);
    KeepCounted(row, policy);
    data.left_out -= std::ssize(row);
    for (NumberedResponse& response : row) response.exercise = renumbered[response.exercise];
    data.students.Add(students_.ids()[student]);
    row.shrink_to_fit();
    data.AddStudent(std::move(row));
  }
  return data;
}

}  // namespace cogd
