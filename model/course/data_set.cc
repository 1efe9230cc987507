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

std::string OptionKey(std::string_view choice) {
  std::string key(choice);
  for (char& letter : key) {
    if (letter >= 'a' && letter <= 'z') letter = static_cast<char>(letter - 'a' + 'A');
  }
  return key;
}

LabelsByExercise DataSet::AllLabels() const {
  LabelsByExercise all = unanswered_labels;
  for (int exercise = 0; exercise < exercises.size(); ++exercise) {
    if (labels[exercise] != Labels{}) all.emplace(exercises.ids()[exercise], labels[exercise]);
  }
  return all;
}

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

DataSet DataSet::With(std::vector<std::vector<NumberedResponse>> rows) const {
  DataSet data{.tree = tree,
               .attempt_policy = attempt_policy,
               .catalogue = catalogue,
               .unanswered_labels = unanswered_labels};
  std::vector<int> renumbered(exercises.size(), -1);
  for (const std::vector<NumberedResponse>& row : rows) {
    for (const NumberedResponse& response : row) renumbered[response.exercise] = 0;
  }
  for (int exercise = 0; exercise < exercises.size(); ++exercise) {
    const std::string& id = exercises.ids()[exercise];
    if (renumbered[exercise] == 0) {
      renumbered[exercise] = data.exercises.Add(id);
      data.labels.push_back(labels[exercise]);
    } else if (labels[exercise] != Labels{}) {
      data.unanswered_labels.emplace(id, labels[exercise]);
    }
  }
  for (size_t student = 0; student < rows.size(); ++student) {
    if (rows[student].empty()) continue;
    for (NumberedResponse& response : rows[student])
      response.exercise = renumbered[response.exercise];
    data.students.Add(students.ids()[student]);
    data.AddStudent(std::move(rows[student]));
  }
  return data;
}

void DataSetBuilder::Add(std::string_view student_id, const Response& response, bool is_unseen) {
  // A student's responses mostly come together.
  if (last_student_ < 0 || students_.ids()[last_student_] != student_id) {
    last_student_ = students_.Add(student_id);
    attempts_.resize(students_.size());
    unseen_counts_.resize(students_.size());
  }
  attempts_[last_student_].push_back(response.WithExercise(exercises_.Add(response.exercise)));
  unseen_counts_[last_student_] = is_unseen ? unseen_counts_[last_student_] + 1 : 0;
}

void DataSetBuilder::AddChoice(std::string_view student_id, std::string_view exercise_id,
                               std::string_view choice, double score) {
  chosen_.choices.push_back({students_.Add(student_id), exercises_.Add(exercise_id),
                             chosen_.options.Add(OptionKey(choice)), static_cast<float>(score)});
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
  std::vector<int> student_numbers(students_.size());
  for (const int student : InOrderOfIds(students_)) {
    std::vector<NumberedResponse> row = std::move(attempts_[student]);
    data.left_out += std::ssize(row);
    const int unseen = unseen_counts_[student];
    std::vector<NumberedResponse> seen(row.begin(), unseen > 0 ? row.end() - unseen : row.begin());
    KeepCounted(seen, policy);
    KeepCounted(row, policy);
    data.unseen_counts.push_back(unseen > 0 ? static_cast<int>(row.size() - seen.size()) : 0);
    data.left_out -= std::ssize(row);
    for (NumberedResponse& response : row) response.exercise = renumbered[response.exercise];
    student_numbers[student] = data.students.Add(students_.ids()[student]);
    row.shrink_to_fit();
    data.AddStudent(std::move(row));
  }
  data.chosen = std::move(chosen_);
  for (ChosenOptions::Choice& each : data.chosen.choices) {
    each.student = student_numbers[each.student];
    each.exercise = renumbered[each.exercise];
  }
  return data;
}

}  // namespace cogd
