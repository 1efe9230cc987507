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
  live_.emplace(served_, policy_);
}

const Model& CourseInMemory::Current() {
  current_.reset();
  current_ = live_->Current();
  return current_ ? current_->model : *served_;
}

void CourseInMemory::Record(int student, const Response& response) {
  const std::string& id = course_->students.ids()[student];
  StoredStudent& stored = students_[student];
  if (!live_->Knows(id)) live_->Introduce(id, stored.attempts);
  live_->Take(id, response);
  stored.attempts.push_back(response);
  if (!stored.kept || served_->dynamics.IsStill()) return;
  Response recalled = response;
  live_->Recall(id, std::span(&recalled, 1));
  stored.kept->Take(recalled);
}

// Where ability changes, other students' answers do not alter what a student's earlier ones meant,
// so the Student is kept.
const Student& CourseInMemory::StudentNow(int student) {
  StoredStudent& stored = students_[student];
  const bool is_still = served_->dynamics.IsStill();
  if (stored.kept && !is_still) return *stored.kept;
  std::vector<Response> attempts = stored.attempts;
  live_->Recall(course_->students.ids()[student], attempts);
  return stored.kept.emplace(
      is_still ? Current() : *served_, attempts,
      StudentOptions{.attempt_policy = policy_, .recorded = stored.recorded});
}

double CourseInMemory::ExpectedScore(int student, std::string_view exercise_id, AsOf at) {
  const Student& now = StudentNow(student);
  Observation upcoming = Upcoming(now.model(), exercise_id, at);
  upcoming.curve = &Current().FindExercise(exercise_id).curve;
  return now.ExpectedScore(upcoming);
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

void CourseInMemory::Activate(Model model, const DataSet& data) {
  if (trained_) KeepScale(*trained_, model, data);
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
