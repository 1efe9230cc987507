#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <unordered_map>
#include <vector>

#include "model/student/predictions.h"
#include "model/student/student.h"

namespace cogd {

// The answers that a request brings, besides the student's stored ones.
struct SentAnswers {
  std::vector<Response> attempts;
  bool have_event_ids = false;
  std::vector<size_t> stored_places;  // Of the stored attempts that have those ids.
};

// A student's stored attempts, with the Student that they make. The work on them is kept, so a
// question about the present costs the same however many there are. One thread at a time may use
// it.
class StoredStudent {
 public:
  // `model` must outlive this. `attempts` come earliest first. The options' records are copied.
  StoredStudent(const Model& model, std::vector<Response> attempts, const StudentOptions& options);
  StoredStudent(const StoredStudent&) = delete;
  StoredStudent& operator=(const StoredStudent&) = delete;

  // As in Student.
  void ReadWith(const Model& later);
  // They come in any order of time, and each goes after the attempts of its own time. If any is
  // late, the work is done again, once.
  void Add(std::vector<Response> newer);
  // Drops the work, so that the attempts can be given other curves.
  std::span<Response> StartAgain();

  // The student as of `at`, with the sent answers too. It must not be used after this has changed.
  std::shared_ptr<const Student> At(AsOf at, const SentAnswers& sent = {}) const;
  // As PredictScores gives them.
  std::vector<double> Predict(std::span<const Question> questions) const;

  const Model& model() const { return *model_; }
  const std::vector<Response>& attempts() const { return attempts_; }
  const StudentOptions& options() const { return options_; }
  // An estimate of the memory that it holds.
  size_t CountBytes() const;

 private:
  const std::shared_ptr<Student>& Present() const;
  std::vector<size_t> PlacesNear(const SentAnswers& sent) const;
  std::vector<Response> Merge(std::span<const size_t> places, const SentAnswers& sent,
                              AsOf at) const;

  const Model* first_model_;
  const Model* model_;
  std::vector<Response> attempts_;
  size_t id_bytes_ = 0;
  std::vector<MasteryRecord> recorded_;
  StudentOptions options_;
  // These two are made when they are first needed.
  mutable std::shared_ptr<Student> present_;
  mutable std::unordered_multimap<size_t, size_t> places_;  // By the hash of the exercise's id.
};

}  // namespace cogd
