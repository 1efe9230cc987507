#include "model/format/trainer_bytes.h"

#include <set>
#include <span>
#include <sstream>
#include <utility>
#include <vector>

#include "model/format/model_bytes.h"
#include "model/format/packing.h"

// The bytes are a stream of MessagePack values. A long list goes as its length and then item by
// item, so that it may have any length, and neither side holds more than one item's bytes.
namespace cogd {
namespace {

void WriteValues(std::ostream& out, const auto&... values) {
  msgpack::sbuffer bytes;
  (msgpack::pack(bytes, values), ...);
  out << std::string_view(bytes.data(), bytes.size());
}

void WriteList(std::ostream& out, const auto& list) {
  WriteValues(out, list.size());
  for (const auto& item : list) WriteValues(out, item);
}

class ValueReader {
 public:
  explicit ValueReader(std::istream& in)
      : in_(&in), unpacker_(nullptr, nullptr, kChunkSize, LimitOf(kMaxItems)) {}

  template <typename T>
  T Next() {
    msgpack::object_handle value;
    while (!unpacker_.next(value)) {
      unpacker_.reserve_buffer(kChunkSize);
      Require(in_->read(unpacker_.buffer(), kChunkSize).gcount() > 0, "the bytes end early");
      unpacker_.buffer_consumed(in_->gcount());
    }
    T result{};  // NOLINT(bugprone-invalid-enum-default-initialization): it is set next.
    value->convert(result);
    return result;
  }

  template <typename List>
  void ReadList(List& list) {
    for (auto left = Next<size_t>(); left > 0; --left) {
      if constexpr (requires { typename List::mapped_type; }) {
        list.insert(Next<std::pair<std::string, typename List::mapped_type>>());
      } else {
        list.push_back(Next<typename List::value_type>());
      }
    }
  }

 private:
  static constexpr int kChunkSize = 1 << 16;
  static constexpr size_t kMaxItems = 20'000'000;  // Of an array within one value.

  std::istream* in_;
  msgpack::unpacker unpacker_;
};

// The long lists of the trainer's input, in their order.
void VisitLists(auto& data, auto& queries, auto& encodings, const auto& visit) {
  visit(data.labels, data.unanswered_labels, data.responses, data.catalogue.exercises,
        data.catalogue.concepts, data.catalogue.prerequisites, queries.pairs, queries.new_exercises,
        queries.new_students, encodings.exercises, encodings.leaves);
}

void CheckResponses(std::span<const NumberedResponse> responses, int64_t exercise_count) {
  for (const NumberedResponse& each : responses) {
    Require(IsIndex(each.exercise, exercise_count) && each.Fraction() >= 0 && each.Fraction() <= 1,
            "the scores are malformed");
  }
}

// Every number that is later used as an index.
void CheckInput(const DataSet& data, const Queries& queries) {
  const int exercises = data.exercises.size();
  Require(std::ssize(data.labels) == exercises, "the labels do not fit the exercises");
  Require(data.unseen_counts.empty() || data.unseen_counts.size() == data.responses.size(),
          "the counts of new answers do not fit the students");
  for (const Labels& each : data.labels) CheckLabels(each, data.tree);
  for (const auto& [id, each] : data.unanswered_labels) CheckLabels(each, data.tree);
  for (const Labels& each : queries.new_exercises) CheckLabels(each, data.tree);
  for (const auto& each : data.responses) CheckResponses(each, exercises);
  for (const auto& each : queries.new_students)
    CheckResponses(each, exercises + 1 + std::ssize(queries.new_exercises));
  for (const auto [student, exercise] : queries.pairs) {
    Require(IsIndex(student, std::ssize(data.responses) + 1) && IsIndex(exercise, exercises + 1),
            "a query is outside the data set");
  }
  std::set<size_t> lengths = {0};
  for (const auto& [id, record] : data.catalogue.exercises) {
    lengths.insert(record.embedding.size());
    CheckSteps(record.parameters);
  }
  for (const auto& [id, record] : data.catalogue.concepts) lengths.insert(record.embedding.size());
  Require(lengths.size() <= 2, "the embeddings differ in length");
}

}  // namespace

void WriteTrainerInput(std::ostream& out, const DataSet& data, const Queries& queries,
                       const TrainingChoices& choices, std::string_view start,
                       const Encodings& encodings) {
  WriteValues(out, choices, data.attempt_policy, data.tree, data.exercises, data.unseen_counts,
              encodings.encoder, start);
  VisitLists(data, queries, encodings, [&](const auto&... lists) { (WriteList(out, lists), ...); });
}

TrainerInput ReadTrainerInput(std::istream& in) try {
  ValueReader reader(in);
  TrainerInput input{reader.Next<TrainingChoices>()};
  DataSet& data = input.data;
  data.attempt_policy = reader.Next<AttemptPolicy>();
  data.tree = reader.Next<ConceptTree>();
  data.exercises = reader.Next<IdIndex>();
  data.unseen_counts = reader.Next<std::vector<int>>();
  input.encodings.encoder = reader.Next<uint64_t>();
  if (const auto start = reader.Next<std::string>(); !start.empty())
    input.start = DecodeModel(start);
  VisitLists(data, input.queries, input.encodings,
             [&](auto&... lists) { (reader.ReadList(lists), ...); });
  CheckInput(data, input.queries);
  for (auto& row : std::exchange(data.responses, {})) data.AddStudent(std::move(row));
  return input;
} catch (const std::exception&) {
  FailToRead("the trainer's input");
}

void WriteEncodingTask(std::ostream& out, const EncodingTask& task) { WriteValues(out, task); }

EncodingTask ReadEncodingTask(std::istream& in) try {
  return ValueReader(in).Next<EncodingTask>();
} catch (const std::exception&) {
  FailToRead("the encoder's input");
}

std::string EncodeEncodingResult(const EncodingResult& result) {
  std::ostringstream out;
  WriteValues(out, result.adapter);
  WriteList(out, result.plain);
  WriteList(out, result.tuned);
  return std::move(out).str();
}

EncodingResult DecodeEncodingResult(std::string_view bytes) try {
  std::istringstream in{std::string(bytes)};
  ValueReader reader(in);
  EncodingResult result{reader.Next<std::vector<float>>()};
  reader.ReadList(result.plain);
  reader.ReadList(result.tuned);
  return result;
} catch (const std::exception&) {
  FailToRead("the encoder's output");
}

std::string EncodeEstimates(const Estimates& estimates) {
  std::ostringstream out;
  WriteValues(out, estimates.predictions, estimates.inferred, estimates.proficiency.rows());
  for (const auto& row : estimates.proficiency.rowwise()) WriteValues(out, Eigen::VectorXf(row));
  return std::move(out).str();
}

Estimates DecodeEstimates(std::string_view bytes, const DataSet& data) try {
  std::istringstream in{std::string(bytes)};
  ValueReader reader(in);
  const int leaves = data.tree.leaf_count();
  Estimates estimates{reader.Next<std::vector<float>>(),
                      ConceptScores(data.scores.row_count(), leaves),
                      reader.Next<decltype(Estimates::inferred)>()};
  Require(reader.Next<int>() == data.scores.row_count() &&
              std::ssize(estimates.inferred) == data.exercises.size(),
          "they do not fit the data set");
  for (const auto& weights : estimates.inferred) CheckWeights(weights, leaves);
  for (auto row : estimates.proficiency.rowwise()) {
    const auto values = reader.Next<Eigen::VectorXf>();
    Require(values.size() == leaves, "they do not fit the data set");
    row = values;
  }
  return estimates;
} catch (const std::exception&) {
  FailToRead("the trainer's estimates");
}

}  // namespace cogd
