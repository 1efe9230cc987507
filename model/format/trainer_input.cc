#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <ranges>
#include <span>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "model/format/lists.h"
#include "model/format/model_bytes.h"
#include "model/format/part_stream.h"
#include "model/format/trainer_bytes.h"
#include "model/format/trainer_input_generated.h"

namespace cogd {
namespace {

using flatbuffers::FlatBufferBuilder;
using flatbuffers::Offset;

// A student's responses are in one part, which this keeps well below 2 GB.
constexpr size_t kMaxResponsesOfAStudent = 20'000'000;

Offset<trainer::Labels> MakeLabels(FlatBufferBuilder& out, const std::string& exercise_id,
                                   const Labels& labels) {
  return trainer::CreateLabelsDirect(out, exercise_id.c_str(), &labels.given, &labels.ruled_out);
}

// `value_of` takes a place in the vector.
template <typename Value, typename ValueOf>
Offset<flatbuffers::Vector<Value>> MakeVector(FlatBufferBuilder& out, size_t size,
                                              const ValueOf& value_of) {
  Value* values = nullptr;
  const auto vector = out.CreateUninitializedVector(size, &values);
  for (size_t place = 0; place < size; ++place) values[place] = value_of(place);
  return vector;
}

// One field of a response, whatever its type.
std::optional<double> ValueWithTag(const NumberedResponse& response, uint32_t tag) {
  std::optional<double> value;
  ForEachField(
      [&](const ResponseField& field, const auto& member) {
        if (field.tag == tag) value = FieldValue(member);
      },
      response);
  return value;
}

Offset<trainer::Responses> MakeResponses(FlatBufferBuilder& out,
                                         const std::vector<NumberedResponse>& row) {
  if (row.size() > kMaxResponsesOfAStudent) {
    throw std::length_error("a student has " + std::to_string(row.size()) +
                            " responses; the limit is " + std::to_string(kMaxResponsesOfAStudent));
  }
  const NumberedResponse blank{};
  std::vector<Offset<trainer::Column>> columns;
  ForEachField(
      [&](const ResponseField& field, const auto& by_default) {
        const auto is_default = [&](const NumberedResponse& each) {
          return ValueWithTag(each, field.tag) == FieldValue(by_default);
        };
        if (std::ranges::all_of(row, is_default)) return;
        const auto values = MakeVector<double>(out, row.size(), [&](size_t i) {
          return ValueWithTag(row[i], field.tag).value_or(std::numeric_limits<double>::quiet_NaN());
        });
        columns.push_back(trainer::CreateColumn(out, field.tag, values));
      },
      blank);
  Offset<flatbuffers::Vector<int64_t>> times;
  if (std::ranges::count(row, blank.time, &NumberedResponse::time) < std::ssize(row)) {
    times = MakeVector<int64_t>(out, row.size(),
                                [&](size_t i) { return std::bit_cast<int64_t>(row[i].time); });
  }
  const auto exercises =
      MakeVector<int32_t>(out, row.size(), [&](size_t i) { return row[i].exercise; });
  return trainer::CreateResponses(out, exercises, times, out.CreateVector(columns));
}

void WriteCatalogue(PartWriter& parts, const Catalogue& catalogue) {
  using Part = trainer::InputPartBuilder;
  parts.WriteTables(&Part::add_exercise_records, catalogue.exercises,
                    [](FlatBufferBuilder& out, const auto& entry) {
                      const auto& [id, record] = entry;
                      return trainer::CreateExerciseRecordDirect(
                          out, id.c_str(), record.text.c_str(), record.url.c_str(),
                          record.is_retired, record.choices, record.expected_score,
                          &record.embedding);
                    });
  parts.WriteTables(&Part::add_concept_records, catalogue.concepts,
                    [](FlatBufferBuilder& out, const auto& entry) {
                      const auto& [id, record] = entry;
                      return trainer::CreateConceptRecordDirect(
                          out, id.c_str(), record.description.c_str(), &record.embedding);
                    });
  parts.WriteTables(&Part::add_prerequisites, catalogue.prerequisites,
                    [](FlatBufferBuilder& out, const Prerequisite& each) {
                      return trainer::CreatePrerequisiteDirect(out, each.concept_id.c_str(),
                                                               each.prerequisite_id.c_str());
                    });
}

// Gathers the parts, and checks every number that is later used as an index.
class InputReader {
 public:
  explicit InputReader(std::istream& in)
      : parts_(in, trainer::InputPartIdentifier(), "the trainer's input") {}

  TrainerInput Read() && {
    while (const auto* part = parts_.Next<trainer::InputPart>()) {
      if (part->options() != nullptr) AddOptions(*part->options());
      AddCourse(*part);
      AddCatalogue(*part);
      AddQueries(*part);
      if (part->start() != nullptr) start_.append(part->start()->begin(), part->start()->end());
    }
    input_.data.tree = ConceptTree(std::move(concepts_));
    parts_.Require(highest_leaf_ < input_.data.tree.leaf_count(), "a label is outside the tree");
    if (!start_.empty()) input_.start = DecodeModel(start_);
    return std::move(input_);
  }

 private:
  void AddOptions(const trainer::Options& options) {
    input_.choices = {options.device()->str(), options.seed(), options.model()->str(),
                      options.ablation()->str()};
    input_.data.attempt_policy = static_cast<AttemptPolicy>(options.attempt_policy());
  }

  void AddCourse(const trainer::InputPart& part) {
    using flatbuffers::GetString;
    DataSet& data = input_.data;
    for (const trainer::Concept* node : ItemsOf(part.concepts())) {
      concepts_.push_back(
          {node->id()->str(), GetString(node->parent_id()), GetString(node->name())});
    }
    for (const trainer::Labels* each : ItemsOf(part.exercises())) {
      parts_.Require(data.exercises.Add(GetString(each->exercise_id())) == std::ssize(data.labels),
                     "an id is repeated");
      data.labels.push_back(ToLabels(*each));
    }
    for (const trainer::Labels* each : ItemsOf(part.unanswered_exercises())) {
      data.unanswered_labels[GetString(each->exercise_id())] = ToLabels(*each);
    }
    for (const trainer::Responses* student : ItemsOf(part.students())) {
      data.AddStudent(ToResponses(*student, data.exercises.size()));
    }
  }

  void AddCatalogue(const trainer::InputPart& part) {
    using flatbuffers::GetString;
    Catalogue& catalogue = input_.data.catalogue;
    for (const trainer::ExerciseRecord* record : ItemsOf(part.exercise_records())) {
      catalogue.exercises[record->id()->str()] = {
          GetString(record->text()), GetString(record->url()), record->is_retired(),
          record->choices(),         record->expected_score(), ToEmbedding(record->embedding())};
    }
    for (const trainer::ConceptRecord* record : ItemsOf(part.concept_records())) {
      catalogue.concepts[record->id()->str()] = {GetString(record->description()),
                                                 ToEmbedding(record->embedding())};
    }
    for (const trainer::Prerequisite* each : ItemsOf(part.prerequisites())) {
      catalogue.prerequisites.push_back(
          {each->concept_id()->str(), each->prerequisite_id()->str()});
    }
  }

  void AddQueries(const trainer::InputPart& part) {
    const DataSet& data = input_.data;
    Queries& queries = input_.queries;
    for (const trainer::Query* pair : ItemsOf(part.pairs())) {
      const auto [student, exercise] =
          queries.pairs.emplace_back(pair->student(), pair->exercise());
      parts_.Require(student >= 0 && student <= data.scores.row_count() && exercise >= 0 &&
                         exercise <= data.exercises.size(),
                     "a query is outside the data set");
    }
    for (const trainer::Labels* each : ItemsOf(part.new_exercises())) {
      queries.new_exercises.push_back(ToLabels(*each));
    }
    for (const trainer::Responses* student : ItemsOf(part.new_students())) {
      queries.new_students.push_back(
          ToResponses(*student, data.exercises.size() + 1 + std::ssize(queries.new_exercises)));
    }
  }

  Labels ToLabels(const trainer::Labels& table) {
    Labels labels{ItemsOf(table.given()), ItemsOf(table.ruled_out())};
    for (const std::vector<int>* leaves : {&labels.given, &labels.ruled_out}) {
      for (const int leaf : *leaves) {
        parts_.Require(leaf >= 0, "a label is outside the tree");
        highest_leaf_ = std::max(highest_leaf_, leaf);
      }
    }
    return labels;
  }

  std::vector<float> ToEmbedding(const flatbuffers::Vector<float>* values) {
    std::vector<float> embedding = ItemsOf(values);
    if (embedding_length_ == 0) embedding_length_ = embedding.size();
    parts_.Require(embedding.empty() || embedding.size() == embedding_length_,
                   "the embeddings differ in length");
    return embedding;
  }

  std::vector<NumberedResponse> ToResponses(const trainer::Responses& table,
                                            int64_t exercise_count) const {
    std::vector<NumberedResponse> row(table.exercises()->size());
    for (const trainer::Column* column : ItemsOf(table.columns())) ReadColumn(*column, row);
    const flatbuffers::Vector<int64_t>* times = table.times();
    parts_.Require(times == nullptr || times->size() == row.size(), "the times are malformed");
    for (uint32_t place = 0; place < row.size(); ++place) {
      NumberedResponse& response = row[place];
      response.exercise = table.exercises()->Get(place);
      if (times != nullptr) response.time = std::bit_cast<ResponseTime>(times->Get(place));
      parts_.Require(response.exercise >= 0 && response.exercise < exercise_count &&
                         response.Fraction() >= 0 && response.Fraction() <= 1,
                     "the scores are malformed");
    }
    return row;
  }

  void ReadColumn(const trainer::Column& column, std::span<NumberedResponse> row) const {
    const flatbuffers::Vector<double>& values = *column.values();
    const uint32_t tag = column.tag();
    parts_.Require(values.size() == row.size(), "a column is malformed");
    for (uint32_t place = 0; place < row.size(); ++place) {
      const double value = values[place];
      ForEachField(
          [&](const ResponseField& field, auto& member) {
            if (field.tag != tag || (field.is_detail && std::isnan(value))) return;
            parts_.Require(!field.is_detail || (value >= field.least && value <= field.most),
                           "a detail is out of range");
            SetFieldValue(member, value);
          },
          row[place]);
    }
  }

  PartReader parts_;
  TrainerInput input_;
  std::vector<Concept> concepts_;
  std::string start_;
  int highest_leaf_ = -1;
  size_t embedding_length_ = 0;
};

}  // namespace

void WriteTrainerInput(std::ostream& out, const DataSet& data, const Queries& queries,
                       const TrainingChoices& choices, std::string_view start) {
  using Part = trainer::InputPartBuilder;
  PartWriter parts(out, trainer::InputPartIdentifier());
  parts.Write(&Part::add_options,
              trainer::CreateOptionsDirect(parts.builder(), choices.device.c_str(), choices.seed,
                                           choices.model.c_str(), choices.ablation.c_str(),
                                           static_cast<uint8_t>(data.attempt_policy)));
  parts.WriteTables(&Part::add_concepts, data.tree.concepts(),
                    [](FlatBufferBuilder& builder, const Concept& node) {
                      return trainer::CreateConceptDirect(
                          builder, node.id.c_str(), node.parent_id.c_str(), node.name.c_str());
                    });
  parts.WriteTables(&Part::add_exercises, std::views::iota(0, data.exercises.size()),
                    [&](FlatBufferBuilder& builder, int number) {
                      return MakeLabels(builder, data.exercises.ids()[number], data.labels[number]);
                    });
  parts.WriteTables(&Part::add_unanswered_exercises, data.unanswered_labels,
                    [](FlatBufferBuilder& builder, const auto& entry) {
                      return MakeLabels(builder, entry.first, entry.second);
                    });
  parts.WriteTables(&Part::add_students, data.responses, MakeResponses);
  WriteCatalogue(parts, data.catalogue);
  parts.WriteTables(&Part::add_pairs, queries.pairs, [](FlatBufferBuilder& builder, Query pair) {
    return trainer::CreateQuery(builder, pair.student, pair.exercise);
  });
  parts.WriteTables(
      &Part::add_new_exercises, queries.new_exercises,
      [](FlatBufferBuilder& builder, const Labels& each) { return MakeLabels(builder, "", each); });
  parts.WriteTables(&Part::add_new_students, queries.new_students, MakeResponses);
  parts.WriteNumbers(&Part::add_start,
                     std::span(reinterpret_cast<const uint8_t*>(start.data()), start.size()));
  parts.Finish();
}

TrainerInput ReadTrainerInput(std::istream& in) { return InputReader(in).Read(); }

}  // namespace cogd
