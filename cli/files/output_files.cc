#include "cli/files/output_files.h"

#include <format>
#include <string>
#include <utility>

#include <absl/strings/str_join.h>

#include "cli/output/result_columns.h"
#include "cli/output/table_writer.h"

namespace cogd {

namespace {

std::string EmbeddingText(std::span<const float> embedding) {
  return absl::StrJoin(embedding, " ",
                       [](std::string* out, float each) { *out += std::format("{}", each); });
}

}  // namespace

namespace fs = std::filesystem;

absl::Status WriteConcepts(const fs::path& path, const ConceptTree& tree,
                           const Catalogue& catalogue) {
  ColumnNames columns = {"concept_id", "parent_id", "name"};
  const bool has_records = !catalogue.concepts.empty();
  if (has_records) columns.insert(columns.end(), {"description", "embedding"});
  return WriteCsvFile(path, std::move(columns), [&](TableWriter& table) {
    for (const Concept& node : tree.concepts()) {
      const ConceptRecord& record = RecordOf(catalogue.concepts, node.id);
      const std::string embedding = EmbeddingText(record.embedding);
      std::vector<Cell> row = {node.id, node.parent_id, node.name};
      if (has_records) row.insert(row.end(), {record.description, embedding});
      table.Add(row);
    }
  });
}

absl::Status WriteExercises(const fs::path& path, const Catalogue& catalogue) {
  const ColumnNames columns = {"exercise_id", "status", "choices",  "expected_score",
                               "url",         "text",   "embedding"};
  return WriteCsvFile(path, columns, [&](TableWriter& table) {
    for (const auto& [id, record] : catalogue.exercises) {
      table.Add({id, record.is_retired ? "retired" : "active", record.choices,
                 Exact{record.expected_score.value_or(kNoValue)}, record.url, record.text,
                 EmbeddingText(record.embedding)});
    }
  });
}

absl::Status WriteLabels(const fs::path& path, const ConceptTree& tree,
                         const LabelsByExercise& labels) {
  return WriteCsvFile(path, {"exercise_id", "concept_id"}, [&](TableWriter& table) {
    for (const auto& [id, own] : labels) {
      for (const int leaf : own.given) table.Add({id, tree.LeafId(leaf)});
    }
  });
}

absl::Status WriteTimedRows(const fs::path& path, ColumnNames columns, bool has_times,
                            absl::FunctionRef<void(AddTimedRow)> add_rows) {
  if (has_times) columns.emplace_back("occurred_at");
  return WriteCsvFile(path, std::move(columns), [&](TableWriter& table) {
    add_rows([&](std::vector<Cell> cells, AsOf time) {
      const std::string text = time ? TimeText(absl::FromUnixMicros(*time)) : "";
      if (has_times) cells.emplace_back(text);
      table.Add(cells);
    });
  });
}

}  // namespace cogd
