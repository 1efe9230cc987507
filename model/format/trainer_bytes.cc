#include "model/format/trainer_bytes.h"

#include <algorithm>
#include <bit>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "model/format/byte_stream.h"
#include "model/format/model_bytes.h"

namespace cogd {
namespace {

constexpr ByteFormat kInput{.magic = "COGDDATA", .version = 6, .name = "data set bytes"};
constexpr ByteFormat kEstimates{.magic = "COGDESTI", .version = 1, .name = "estimate bytes"};

void PutResponses(ByteWriter& out, std::span<const NumberedResponse> responses) {
  out.Put<uint64_t>(responses.size());
  for (const NumberedResponse& response : responses) {
    out.Put(response.exercise);
    out.Put(response.score);
    out.Put(response.max_score);
    out.Put(std::bit_cast<int64_t>(response.time));
  }
}

std::vector<NumberedResponse> GetResponses(ByteReader& in, int64_t exercise_count) {
  std::vector<NumberedResponse> responses(in.GetCount(sizeof(int32_t) + 3 * sizeof(double)));
  for (NumberedResponse& response : responses) {
    response = {in.Get<int32_t>(), in.Get<double>(), in.Get<double>(), in.Get<ResponseTime>()};
    in.Require(response.exercise >= 0 && response.exercise < exercise_count &&
                   response.Fraction() >= 0 && response.Fraction() <= 1,
               "the scores are malformed");
  }
  return responses;
}

void PutCatalogue(ByteWriter& out, const Catalogue& catalogue) {
  out.Put<uint64_t>(catalogue.exercises.size());
  for (const auto& [id, record] : catalogue.exercises) {
    out.PutArray<char>(id);
    out.PutArray<char>(record.text);
    out.PutArray<char>(record.url);
    out.Put<uint8_t>(record.is_retired ? 1 : 0);
    out.Put<int32_t>(record.choices);
    out.Put<uint8_t>(record.expected_score ? 1 : 0);
    if (record.expected_score) out.Put(*record.expected_score);
    out.PutArray<float>(record.embedding);
  }
  out.Put<uint64_t>(catalogue.concepts.size());
  for (const auto& [id, record] : catalogue.concepts) {
    out.PutArray<char>(id);
    out.PutArray<char>(record.description);
    out.PutArray<float>(record.embedding);
  }
  out.Put<uint64_t>(catalogue.prerequisites.size());
  for (const Prerequisite& prerequisite : catalogue.prerequisites) out.Put(prerequisite);
}

Catalogue GetCatalogue(ByteReader& in) {
  size_t length = 0;
  const auto get_embedding = [&] {
    std::vector<float> embedding = in.GetArray<float>();
    if (length == 0) length = embedding.size();
    in.Require(embedding.empty() || embedding.size() == length, "the embeddings differ in length");
    return embedding;
  };
  Catalogue catalogue;
  for (uint64_t left = in.GetCount(sizeof(uint64_t)); left > 0; --left) {
    ExerciseRecord& record = catalogue.exercises[std::string(in.GetText())];
    record.text = in.GetText();
    record.url = in.GetText();
    record.is_retired = in.Get<uint8_t>() != 0;
    record.choices = in.Get<int32_t>();
    if (in.Get<uint8_t>() != 0) record.expected_score = in.Get<double>();
    record.embedding = get_embedding();
  }
  for (uint64_t left = in.GetCount(sizeof(uint64_t)); left > 0; --left) {
    ConceptRecord& record = catalogue.concepts[std::string(in.GetText())];
    record.description = in.GetText();
    record.embedding = get_embedding();
  }
  catalogue.prerequisites.resize(in.GetCount(2 * sizeof(uint64_t)));
  for (Prerequisite& prerequisite : catalogue.prerequisites) prerequisite = in.GetPrerequisite();
  return catalogue;
}

Queries GetQueries(ByteReader& in, const DataSet& data) {
  Queries queries{.pairs = in.GetArray<Query>()};
  for (const auto& [student, exercise] : queries.pairs) {
    in.Require(student >= 0 && student <= data.scores.row_count() && exercise >= 0 &&
                   exercise <= data.exercises.size(),
               "a query is outside the data set");
  }
  for (uint64_t left = in.GetCount(sizeof(uint64_t)); left > 0; --left) {
    queries.new_exercises.push_back(in.GetLabels(data.tree.leaf_count()));
  }
  const int64_t exercise_count = data.exercises.size() + 1 + std::ssize(queries.new_exercises);
  for (uint64_t left = in.GetCount(sizeof(uint64_t)); left > 0; --left) {
    queries.new_students.push_back(GetResponses(in, exercise_count));
  }
  return queries;
}

}  // namespace

std::string EncodeTrainerInput(const DataSet& data, const Queries& queries,
                               std::string_view start) {
  ByteWriter out(kInput);
  out.Put(data.tree);
  out.Put(data.exercises);
  for (const Labels& labels : data.labels) out.Put(labels);
  out.Put(static_cast<uint8_t>(data.attempt_policy));
  out.Put<uint64_t>(data.responses.size());
  for (const std::vector<NumberedResponse>& row : data.responses) PutResponses(out, row);
  PutCatalogue(out, data.catalogue);
  out.Put<uint64_t>(data.unanswered_labels.size());
  for (const auto& [id, labels] : data.unanswered_labels) {
    out.PutArray<char>(id);
    out.Put(labels);
  }
  out.PutArray<Query>(queries.pairs);
  out.Put<uint64_t>(queries.new_exercises.size());
  for (const Labels& labels : queries.new_exercises) out.Put(labels);
  out.Put<uint64_t>(queries.new_students.size());
  for (const std::vector<NumberedResponse>& row : queries.new_students) PutResponses(out, row);
  out.PutArray<char>(start);
  return std::move(out).Finish();
}

TrainerInput DecodeTrainerInput(std::string_view bytes) {
  ByteReader in(bytes, kInput);
  in.Require(in.version() == kInput.version, "cogd and cogd-train are of different releases");
  DataSet data;
  data.tree = in.GetTree();
  data.exercises = in.GetIds();
  for (int i = 0; i < data.exercises.size(); ++i) {
    data.labels.push_back(in.GetLabels(data.tree.leaf_count()));
  }
  data.attempt_policy = static_cast<AttemptPolicy>(in.Get<uint8_t>());
  for (uint64_t left = in.GetCount(sizeof(uint64_t)); left > 0; --left) {
    data.AddStudent(GetResponses(in, data.exercises.size()));
  }
  data.catalogue = GetCatalogue(in);
  for (uint64_t left = in.GetCount(sizeof(uint64_t)); left > 0; --left) {
    Labels& labels = data.unanswered_labels[std::string(in.GetText())];
    labels = in.GetLabels(data.tree.leaf_count());
  }
  Queries queries = GetQueries(in, data);
  const std::string_view start = in.GetText();
  in.RequireEnd();
  return {std::move(data), std::move(queries),
          start.empty() ? std::nullopt : std::optional(DecodeModel(start))};
}

std::string EncodeEstimates(const Estimates& estimates) {
  ByteWriter out(kEstimates);
  out.PutArray<float>(estimates.predictions);
  out.PutArray<float>(
      {estimates.proficiency.data(), static_cast<size_t>(estimates.proficiency.size())});
  for (const std::vector<ConceptWeight>& concepts : estimates.inferred) out.Put(concepts);
  return std::move(out).Finish();
}

Estimates DecodeEstimates(std::string_view bytes, const DataSet& data) {
  ByteReader in(bytes, kEstimates);
  Estimates estimates{.predictions = in.GetArray<float>()};
  const std::vector<float> proficiency = in.GetArray<float>();
  const int64_t students = data.scores.row_count();
  const int leaves = data.tree.leaf_count();
  in.Require(std::ssize(proficiency) == students * leaves, "they do not fit the data set");
  estimates.proficiency = ConceptScores::Map(proficiency.data(), students, leaves);
  for (int i = 0; i < data.exercises.size(); ++i)
    estimates.inferred.push_back(in.GetWeights(leaves));
  in.RequireEnd();
  return estimates;
}

}  // namespace cogd
