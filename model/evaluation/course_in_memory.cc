#include "model/evaluation/course_in_memory.h"

#include <span>
#include <string>
#include <utility>

#include "model/live/scale.h"
#include "model/parameters/prior_model.h"
#include "model/parameters/relabel.h"

namespace cogd {

CourseInMemory::CourseInMemory(const DataSet& course, AttemptPolicy policy)
    : course_(&course),
      policy_(policy),
      labels_(course.AllLabels()),
      students_(course.students.size()) {
  Serve(PriorModel(course.tree));
}

void CourseInMemory::Serve(const Model& model) {
  served_ = std::make_shared<Model>(Relabel(model, course_->tree, labels_, course_->catalogue));
  live_ = std::make_unique<LiveCourse>(served_, policy_);
}

const Model& CourseInMemory::Current() {
  current_.reset();
  current_ = live_->Current();
  return current_ ? current_->model : *served_;
}

// Where ability changes and every attempt counts, other students' answers do not alter what a
// student's earlier ones meant, so a Student can be moved on by one answer.
bool CourseInMemory::KeepsStudents() const {
  return !served_->dynamics.IsStill() && policy_ == AttemptPolicy::kAll;
}

double CourseInMemory::Record(int student, const Response& response) {
  const std::string& id = course_->students.ids()[student];
  StoredStudent& stored = students_[student];
  std::optional<double> anew;
  if (!KeepsStudents()) {
    anew = StudentNow(student).ExpectedScore(response.exercise, response.time.IfGiven());
  }
  if (!live_->Knows(id)) live_->Introduce(id, stored.attempts);
  const double expected = live_->Take(id, response);
  stored.attempts.push_back(response);
  if (stored.kept && KeepsStudents()) {
    Response recalled = response;
    live_->Recall(id, std::span(&recalled, 1));
    stored.kept->Take(recalled);
  }
  return anew.value_or(expected);
}

const Student& CourseInMemory::StudentNow(int student) {
  StoredStudent& stored = students_[student];
  if (stored.kept && KeepsStudents()) return *stored.kept;
  std::vector<Response> attempts = stored.attempts;
  live_->Recall(course_->students.ids()[student], attempts);
  return stored.kept.emplace(
      KeepsStudents() ? *served_ : Current(), attempts,
      StudentOptions{.attempt_policy = policy_, .recorded = stored.recorded});
}

DataSet CourseInMemory::TrainingData() const {
  DataSetBuilder builder;
  for (int student = 0; student < course_->students.size(); ++student) {
    const StoredStudent& stored = students_[student];
    for (size_t i = 0; i < stored.attempts.size(); ++i) {
      builder.Add(course_->students.ids()[student], stored.attempts[i], i >= stored.trained_on);
    }
  }
  DataSet data = std::move(builder).Build(course_->tree, labels_, policy_);
  data.catalogue = course_->catalogue;
  return data;
}

void CourseInMemory::Activate(Model model, const DataSet& data, bool is_warm) {
  if (trained_) KeepScale(*trained_, model, data, is_warm);
  for (int student = 0; student < course_->students.size(); ++student) {
    StoredStudent& stored = students_[student];
    if (stored.attempts.empty()) continue;
    std::vector<MasteryRecord> records = StudentNow(student).Records();
    stored.recorded = std::move(records);
    stored.trained_on = stored.attempts.size();
  }
  for (StoredStudent& stored : students_) stored.kept.reset();
  Serve(trained_.emplace(std::move(model)));
}

}  // namespace cogd
