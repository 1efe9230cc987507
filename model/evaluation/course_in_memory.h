#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "model/course/data_set.h"
#include "model/live/live_course.h"
#include "model/student/student.h"

namespace cogd {

// What a server does for a course, without the database. Students are numbered as in `course`, of
// which it takes all but the responses. It starts untrained.
class CourseInMemory {
 public:
  // `course` must outlive this.
  CourseInMemory(const DataSet& course, AttemptPolicy policy);

  // Responses must come in the order of their times. Returns the score that was expected.
  double Record(int student, const Response& response);
  // It lasts until the next call of any method.
  const Student& StudentNow(int student);

  DataSet TrainingData() const;
  // `data` is what `model` was trained on. The scale and the masteries are kept.
  void Activate(Model model, const DataSet& data, bool is_warm);
  // As it was trained, or null.
  const Model* trained() const { return trained_ ? &*trained_ : nullptr; }

 private:
  struct StoredStudent {
    std::vector<Response> attempts;
    size_t trained_on = 0;
    std::vector<MasteryRecord> recorded;
    std::optional<Student> kept;
  };

  void Serve(const Model& model);
  const Model& Current();
  bool KeepsStudents() const;

  const DataSet* course_;
  AttemptPolicy policy_;
  LabelsByExercise labels_;
  std::optional<Model> trained_;
  std::shared_ptr<const Model> served_;
  std::unique_ptr<LiveCourse> live_;
  std::shared_ptr<const LiveModel> current_;
  std::vector<StoredStudent> students_;
};

}  // namespace cogd
