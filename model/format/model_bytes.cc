#include "model/format/model_bytes.h"

#include <cmath>
#include <memory>
#include <utility>
#include <vector>

#include "model/format/byte_stream.h"
#include "model/format/dynamics_bytes.h"

namespace cogd {
namespace {

constexpr ByteFormat kFormat{.magic = "COGDMODL", .version = 5, .name = "model bytes"};

template <typename Matrix>
void PutMatrix(ByteWriter& out, const Matrix& matrix) {
  out.PutArray<double>({matrix.data(), static_cast<size_t>(matrix.size())});
}

Eigen::MatrixXd ToMatrix(const ByteReader& in, const std::vector<double>& values, Eigen::Index rows,
                         Eigen::Index columns) {
  in.Require(std::ssize(values) == rows * columns, "a matrix does not fit the tree");
  return Eigen::MatrixXd::Map(values.data(), rows, columns);
}

void PutExercise(ByteWriter& out, const Exercise& exercise) {
  out.Put(exercise.curve.relevance);
  out.Put(exercise.curve.discrimination);
  out.Put(exercise.curve.difficulty);
  out.Put(exercise.curve.difficulty_variance);
  for (const double loading : exercise.curve.style) out.Put(loading);
  out.Put(exercise.labels);
  out.Put(exercise.inferred);
  out.Put(exercise.response_count);
}

Exercise GetExercise(ByteReader& in, int leaf_count) {
  return {.curve = {.relevance = in.GetWeights(leaf_count + 1),
                    .discrimination = in.Get<double>(),
                    .difficulty = in.Get<double>(),
                    .difficulty_variance = in.Get<double>(),
                    .style = in.Get<Style>()},
          .labels = in.GetLabels(leaf_count),
          .inferred = in.GetWeights(leaf_count),
          .response_count = in.Get<int64_t>()};
}

// The fields of an exercise that version 2 adds.
void PutExtension(ByteWriter& out, const Exercise& exercise) {
  const ExerciseStatistics& statistics = exercise.statistics;
  out.Put<uint8_t>(exercise.has_content ? 1 : 0);
  out.Put(exercise.curve.guess);
  for (const float value : {statistics.mean_score, statistics.slope, statistics.slope_error,
                            statistics.drift, statistics.drift_error}) {
    out.Put(value);
  }
  out.Put(statistics.drift_micros);
  out.Put(statistics.duplicate_of);
  out.Put(statistics.similarity);
}

void GetExtension(ByteReader& in, int exercise_count, Exercise& exercise) {
  exercise.has_content = in.Get<uint8_t>() != 0;
  exercise.curve.guess = in.Get<double>();
  exercise.statistics = {in.Get<float>(), in.Get<float>(),   in.Get<float>(),   in.Get<float>(),
                         in.Get<float>(), in.Get<int64_t>(), in.Get<int32_t>(), in.Get<float>()};
  in.Require(exercise.curve.guess >= 0 && exercise.curve.guess < 1, "a guess is out of range");
  in.Require(exercise.statistics.duplicate_of < exercise_count, "a duplicate is no exercise");
}

// The tree says how many numbers there are, and which part is above which.
void PutParts(ByteWriter& out, const Population& population) {
  for (const SharedVector& loadings : population.loadings) {
    for (const double loading : loadings) out.Put(loading);
  }
  for (const Population::Part& part : population.parts) out.Put(part.variance);
}

Population GetParts(ByteReader& in, const ConceptTree& tree) {
  Population population = Population::Prior(tree);
  for (SharedVector& loadings : population.loadings) {
    for (double& loading : loadings) loading = in.Get<double>();
  }
  for (Population::Part& part : population.parts) {
    part.variance = in.Get<double>();
    in.Require(part.variance > 0, "a variance is not positive");
  }
  return population;
}

// The fields of the record that version 3 adds.
void PutHistory(ByteWriter& out, const TrainingRecord& record) {
  out.Put(record.doubt);
  out.Put(record.style_scale);
  out.Put(record.style_variance);
  out.Put(record.cold_start.answers);
  out.Put(record.cold_start.exercises);
  out.Put(record.cold_start.digest);
  out.Put<uint64_t>(record.left_out.size());
  for (const auto& [stage, cause] : record.left_out) {
    out.PutArray<char>(stage);
    out.PutArray<char>(cause);
  }
}

void GetHistory(ByteReader& in, TrainingRecord& record) {
  record.doubt = in.Get<double>();
  record.style_scale = in.Get<double>();
  record.style_variance = in.Get<double>();
  record.cold_start = {in.Get<int64_t>(), in.Get<int64_t>(), in.Get<uint64_t>()};
  record.left_out.resize(in.GetCount(2 * sizeof(uint64_t)));
  for (auto& [stage, cause] : record.left_out) {
    stage = in.GetText();
    cause = in.GetText();
  }
}

// What version 4 adds.
void PutPrerequisites(ByteWriter& out, const EvidenceByPrerequisite& prerequisites) {
  out.Put<uint64_t>(prerequisites.size());
  for (const auto& [prerequisite, evidence] : prerequisites) {
    out.Put(prerequisite);
    out.Put(static_cast<uint8_t>(evidence.verdict));
    out.Put(evidence.students);
    out.Put(evidence.concept_score);
    out.Put(evidence.prerequisite_score);
    out.Put(evidence.correlation);
  }
}

EvidenceByPrerequisite GetPrerequisites(ByteReader& in) {
  using Verdict = PrerequisiteEvidence::Verdict;
  EvidenceByPrerequisite prerequisites;
  for (uint64_t left = in.GetCount(2 * sizeof(uint64_t)); left > 0; --left) {
    PrerequisiteEvidence& evidence = prerequisites[in.GetPrerequisite()];
    evidence = {in.Get<Verdict>(), in.Get<int64_t>(), in.Get<double>(), in.Get<double>(),
                in.Get<double>()};
    in.Require(evidence.verdict <= Verdict::kReversed, "a prerequisite's verdict is unknown");
  }
  return prerequisites;
}

}  // namespace

std::string EncodeModel(const Model& model) {
  ByteWriter out(kFormat);
  out.Put(model.tree);
  PutMatrix(out, model.population.dense);
  PutMatrix(out, model.typical.discrimination);
  PutMatrix(out, model.typical.difficulty);
  out.Put(model.typical.difficulty_variance);
  PutExercise(out, model.unknown_exercise);
  out.Put(model.exercise_ids);
  for (const Exercise& exercise : model.exercises) PutExercise(out, exercise);
  out.PutArray<int64_t>(model.neighbours.starts);
  out.PutArray<Entry>(model.neighbours.entries);
  out.PutArray<double>(model.record.losses);
  for (const CalibrationBin& bin : model.record.bins) {
    out.Put(bin.answers);
    out.Put(bin.predicted);
    out.Put(bin.observed);
  }
  out.Put<uint8_t>(model.dynamics ? 1 : 0);
  if (model.dynamics) {
    PutDynamics(out, *model.dynamics);
    for (const Exercise& exercise : model.exercises) out.Put(exercise.curve.carry_over);
  }
  out.Put(model.record.checked_labels);
  for (const Exercise& exercise : model.exercises) PutExtension(out, exercise);
  PutParts(out, model.population);
  PutHistory(out, model.record);
  PutPrerequisites(out, model.record.prerequisites);
  out.Put<uint8_t>(model.pools_repeats ? 1 : 0);
  return std::move(out).Finish();
}

Model DecodeModel(std::string_view bytes) {
  ByteReader in(bytes, kFormat);
  Model model;
  model.tree = in.GetTree();
  const int leaves = model.tree.leaf_count();
  const std::vector<double> dense = in.GetArray<double>();
  if (in.version() < 3 || !dense.empty()) {
    model.population.dense = ToMatrix(in, dense, leaves + 1, leaves + 1);
  }
  model.typical.discrimination = ToMatrix(in, in.GetArray<double>(), leaves + 1, 1);
  model.typical.difficulty = ToMatrix(in, in.GetArray<double>(), leaves + 1, 1);
  model.typical.difficulty_variance = in.Get<double>();
  model.unknown_exercise = GetExercise(in, leaves);
  model.exercise_ids = in.GetIds();
  for (int i = 0; i < model.exercise_ids.size(); ++i) {
    model.exercises.push_back(GetExercise(in, leaves));
  }
  model.neighbours = {in.GetArray<int64_t>(), in.GetArray<Entry>()};
  model.record.losses = in.GetArray<double>();
  for (CalibrationBin& bin : model.record.bins) {
    bin = {in.Get<int64_t>(), in.Get<double>(), in.Get<double>()};
  }
  if (in.version() >= 2) {
    if (in.Get<uint8_t>() != 0) {
      model.dynamics = std::make_shared<Dynamics>(GetDynamics(in, leaves + 1));
      for (Exercise& exercise : model.exercises) exercise.curve.carry_over = in.Get<double>();
    }
    model.record.checked_labels = in.Get<double>();
    in.Require(std::isfinite(model.record.checked_labels) && model.record.checked_labels >= 0,
               "the count of checked labels is out of range");
    for (Exercise& exercise : model.exercises)
      GetExtension(in, model.exercise_ids.size(), exercise);
  }
  if (in.version() >= 3) {
    if (dense.empty()) model.population = GetParts(in, model.tree);
    GetHistory(in, model.record);
  }
  if (in.version() >= 4) model.record.prerequisites = GetPrerequisites(in);
  model.pools_repeats = in.version() >= 5 && in.Get<uint8_t>() != 0;
  in.RequireEnd();
  const int linked = model.neighbours.row_count();
  in.Require(linked <= model.exercise_ids.size() && model.neighbours.IsWellFormed(linked),
             "the links between exercises are malformed");
  in.Require(model.IsFinite(), "a parameter is not finite");
  return model;
}

}  // namespace cogd
