#pragma once

#include <random>
#include <stdexcept>
#include <string>

#include "model/format/model_bytes.h"
#include "storage/courses/catalog.h"
#include "storage/training/job_queue.h"
#include "storage/training/jobs.h"
#include "storage/training/models.h"
#include "tests/model/random_model.h"
#include "tests/server/running_server.h"

namespace cogd {

// By default the course is that of RandomModel, whose leaf k0 is node 2, after the two chapters.
class WithAModel : public RunningServer {
 protected:
  static constexpr int kK0 = 2;

  explicit WithAModel(std::string database_url = MigratedDatabase())
      : RunningServer(std::move(database_url)) {
    StoreCourse();
  }

  explicit WithAModel(Model other) : model(std::move(other)) { StoreCourse(); }

  void StoreCourse() {
    Must(storage::ReplaceTree(database, "maths", model.tree));
    for (const auto& [id, labels] : LabelsOf(model)) Label(id, model.tree.LeafId(labels.given[0]));
    for (const char* student : {"cy", "ann", "bob"})
      Answer(student, model.exercise_ids.ids().front(), 1);
    Publish();
  }

  // Stores `model` as a worker would, with the population's proficiency for every student.
  void Publish(const GateResult& gate_result = {}) {
    Must(storage::QueueJob(database, "maths"));
    const auto lease = Must(storage::ClaimJob(database, absl::Hours(1)));
    if (!lease) throw std::runtime_error("there is no job to claim");
    Must(storage::PublishModel(database, *lease, Must(storage::ReadTrainingData(database, "maths")),
                               EncodeModel(model), gate_result,
                               [&](int) { return Student(model).Diagnose(); }));
  }

  // `policy` is as in FIRST.
  void ServeUnder(const std::string& policy) {
    Call(&Courses::UpdateCourse, "settings { attempt_policy: ATTEMPT_POLICY_" + policy + " }");
    Publish();
  }

  void Label(const std::string& exercise_id, const std::string& concept_id) {
    Call(&Exercises::UpdateLabels, "updates { exercise_id: '" + exercise_id +
                                       "' labels { concept_ids: '" + concept_id + "' } }");
  }

  v1::StudentProficiency ProficiencyOf(const std::string& id) {
    return Call(&Diagnoses::BatchGetProficiency, "student_ids: '" + id + "'").students(0);
  }

  v1::Exercise Describe(const std::string& id) {
    return Call(&Exercises::BatchGetExercises, "exercise_ids: '" + id + "'").exercises(0);
  }

  v1::Prediction Predict(const std::string& student_id, const std::string& exercise_id) {
    return Call(&Diagnoses::PredictScores,
                "pairs { student_id: '" + student_id + "' exercise_id: '" + exercise_id + "' }")
        .predictions(0);
  }

  storage::Database database{url};
  std::mt19937 random{1};
  Model model = RandomModel(random);
};

}  // namespace cogd
