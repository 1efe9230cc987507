#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>

#include "model/course/attempt_policy.h"
#include "model/course/response.h"
#include "model/live/live_accuracy.h"
#include "model/parameters/model.h"
#include "model/selection/curve_table.h"

namespace cogd {

// A model with its exercises as they are known at one point of the log. Exercises that have answers
// but were not in the model come after the others, and `response_count` includes the new answers.
struct LiveModel {
  Model model;
  CurveTable curves;
  int64_t revision = 0;  // Above 0, and rises with every change.
};

// Lets a model's exercises learn from the answers that came after its training. Its state is a
// function of the model and of those answers in the order of the log, so all servers agree.
//
// An answer enters its student's state with the exercise as it was known just before, so a student
// who does nothing does not move. Callers take turns; what they are given needs no lock.
class LiveCourse {
 public:
  // `model` has the course's present labels, and `policy` is the one that it was trained under.
  LiveCourse(std::shared_ptr<const Model> model, AttemptPolicy policy);
  ~LiveCourse();

  bool Knows(std::string_view student_id) const;
  // Gives a student's attempts from before the training, earliest first. A student who has any
  // needs this before their first Take.
  void Introduce(std::string_view student_id, std::span<const Response> earlier);
  // Takes the log's next answer, and returns the score that was expected of it.
  double Take(std::string_view student_id, const Response& response);

  // It never changes while it is held. Null until an answer is taken.
  std::shared_ptr<const LiveModel> Current();
  // Prepares a student's stored attempts, earliest first, to be read with Current(): all of them,
  // or the one that was taken last. They then point into this, which must outlive their use. One
  // that is given no curve counts with its exercise as it is known at the time of asking.
  void Recall(std::string_view student_id, std::span<Response> attempts) const;

  const LiveAccuracy& accuracy() const;
  // An estimate of the memory that it holds beyond the model that it was given.
  int64_t CountBytes() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace cogd
