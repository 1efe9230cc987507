#include "model/model_bytes.h"

#include <utility>
#include <vector>

#include "model/byte_stream.h"

namespace cogd {
namespace {

constexpr ByteFormat kFormat{.magic = "COGDMODL", .version = 1, .name = "model bytes"};

template <typename Matrix>
void PutMatrix(ByteWriter& out, const Matrix& matrix) {
  out.PutArray<double>({matrix.data(), static_cast<size_t>(matrix.size())});
}

Eigen::MatrixXd GetMatrix(ByteReader& in, Eigen::Index rows, Eigen::Index columns) {
  const std::vector<double> values = in.GetArray<double>();
  in.Require(std::ssize(values) == rows * columns, "a matrix does not fit the tree");
  return Eigen::MatrixXd::Map(values.data(), rows, columns);
}

void PutWeights(ByteWriter& out, const std::vector<ConceptWeight>& weights) {
  out.Put<uint64_t>(weights.size());
  for (const ConceptWeight& part : weights) {
    out.Put<int32_t>(part.dimension);
    out.Put(part.weight);
  }
}

std::vector<ConceptWeight> GetWeights(ByteReader& in, int dimension_count) {
  std::vector<ConceptWeight> weights(in.GetCount(sizeof(int32_t) + sizeof(double)));
  for (ConceptWeight& part : weights) {
    part = {in.Get<int32_t>(), in.Get<double>()};
    in.Require(part.dimension >= 0 && part.dimension < dimension_count,
               "a weight is outside the tree");
  }
  return weights;
}

void PutExercise(ByteWriter& out, const Exercise& exercise) {
  PutWeights(out, exercise.curve.relevance);
  out.Put(exercise.curve.discrimination);
  out.Put(exercise.curve.difficulty);
  out.Put(exercise.curve.difficulty_variance);
  out.Put(exercise.labels);
  PutWeights(out, exercise.inferred);
  out.Put(exercise.response_count);
}

Exercise GetExercise(ByteReader& in, int leaf_count) {
  return {.curve = {.relevance = GetWeights(in, leaf_count + 1),
                    .discrimination = in.Get<double>(),
                    .difficulty = in.Get<double>(),
                    .difficulty_variance = in.Get<double>()},
          .labels = in.GetLabels(leaf_count),
          .inferred = GetWeights(in, leaf_count),
          .response_count = in.Get<int64_t>()};
}

}  // namespace

std::string EncodeModel(const Model& model) {
  ByteWriter out(kFormat);
  out.Put(model.tree);
  PutMatrix(out, model.covariance);
  PutMatrix(out, model.typical.discrimination);
  PutMatrix(out, model.typical.difficulty);
  out.Put(model.typical.difficulty_variance);
  PutExercise(out, model.unknown_exercise);
  out.Put(model.exercise_ids);
  for (const Exercise& exercise : model.exercises) PutExercise(out, exercise);
  return std::move(out).Finish();
}

Model DecodeModel(std::string_view bytes) {
  ByteReader in(bytes, kFormat);
  Model model;
  model.tree = in.GetTree();
  const int leaves = model.tree.leaf_count();
  model.covariance = GetMatrix(in, leaves + 1, leaves + 1);
  model.typical.discrimination = GetMatrix(in, leaves + 1, 1);
  model.typical.difficulty = GetMatrix(in, leaves + 1, 1);
  model.typical.difficulty_variance = in.Get<double>();
  model.unknown_exercise = GetExercise(in, leaves);
  model.exercise_ids = in.GetIds();
  for (int i = 0; i < model.exercise_ids.size(); ++i) {
    model.exercises.push_back(GetExercise(in, leaves));
  }
  in.RequireEnd();
  in.Require(model.IsFinite(), "a parameter is not finite");
  return model;
}

}  // namespace cogd
