#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "model/course/attempt_policy.h"
#include "model/course/catalogue.h"
#include "model/course/concept_tree.h"
#include "model/course/id_index.h"
#include "model/course/labels.h"
#include "model/course/sparse_rows.h"

namespace cogd {

// The options that students chose. They are for reports, so the trainer does not get them.
struct ChosenOptions {
  struct Choice {
    int student;
    int exercise;
    int option;
    float score;
  };

  IdIndex options;
  std::vector<Choice> choices;  // A student's to one exercise come earliest first.
};

// An option in the form in which it is compared, with a to z as capitals.
std::string OptionKey(std::string_view choice);

// All that training learns from. Students and exercises are numbered in the order of their ids,
// so the same answers give the same data set by whichever way they came.
struct DataSet {
  ConceptTree tree;
  IdIndex students;
  IdIndex exercises;           // Those that have an answer.
  std::vector<Labels> labels;  // By exercise.
  AttemptPolicy attempt_policy = AttemptPolicy::kFirst;
  int64_t left_out = 0;  // How many responses the policy does not count.
  // By student: the responses that count under the attempt policy, earliest first.
  std::vector<std::vector<NumberedResponse>> responses;
  // A matrix of students by exercises, with scores from 0 to 1, for the stages of training that
  // take ability as fixed. Where several attempts count, it has the first. Each row keeps the order
  // of the responses.
  SparseRows scores;
  // By student: how many of the last responses the course's active model has not seen.
  std::vector<int> unseen_counts;
  // It may hold exercises that have no answer, and lack some that have.
  Catalogue catalogue;
  LabelsByExercise unanswered_labels;  // Of the exercises that are not in `exercises`.
  ChosenOptions chosen;

  // Appends the next student's row to `responses` and `scores`.
  void AddStudent(std::vector<NumberedResponse> counted);
  int64_t CountResponses() const;
  // A student's responses, with the exercises' ids in place of their numbers.
  std::vector<Response> ResponsesOf(int student) const;

  // The same course with other rows of these students' responses, by student. Students and
  // exercises that are left without a response drop out.
  DataSet With(std::vector<std::vector<NumberedResponse>> rows) const;

  LabelsByExercise AllLabels() const;
  // How many exercises have given labels.
  int64_t CountLabelled() const;
};

// For what needs an answer to be either right or wrong.
inline bool IsRight(double score) { return score >= 0.5; }

class DataSetBuilder {
 public:
  // Each student's responses must come earliest first; students may be mixed.
  void Add(std::string_view student_id, const Response& response, bool is_unseen = false);

  // For a response that is added too, before or after.
  void AddChoice(std::string_view student_id, std::string_view exercise_id, std::string_view choice,
                 double score);

  DataSet Build(ConceptTree tree, const LabelsByExercise& labels,
                AttemptPolicy policy = AttemptPolicy::kFirst) &&;

 private:
  IdIndex students_;
  IdIndex exercises_;
  std::vector<std::vector<NumberedResponse>> attempts_;  // By student.
  std::vector<int> unseen_counts_;
  ChosenOptions chosen_;
  int last_student_ = -1;
};

}  // namespace cogd
