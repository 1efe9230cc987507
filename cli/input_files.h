#pragma once

#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "cli/csv_reader.h"
#include "model/concept_tree.h"
#include "model/data_set.h"
#include "model/evaluation/figures.h"
#include "model/findings.h"
#include "model/labels.h"
#include "storage/responses.h"

// The input files. Every error names its file and line.
namespace cogd {

absl::StatusOr<ConceptTree> ReadConcepts(const std::string& path);
absl::StatusOr<LabelsByExercise> ReadLabels(const std::string& path, const ConceptTree& tree);
absl::StatusOr<std::vector<Pair>> ReadPairs(const std::string& path);
absl::StatusOr<TrueProficiency> ReadTrueProficiency(const std::string& path,
                                                    const ConceptTree& tree);

absl::StatusOr<std::vector<std::string>> ReadPool(const std::string& path);
// In the order of each set's first row.
absl::StatusOr<std::vector<std::vector<std::string>>> ReadEnemySets(const std::string& path);

// A course with whatever is known of its truth. All paths but the first may be empty.
struct KnownCourse {
  DataSet data;
  LabelsByExercise labels;
  TrueProficiency true_proficiency;
};

absl::StatusOr<KnownCourse> ReadKnownCourse(const std::string& responses_path,
                                            const std::string& labels_path,
                                            const std::string& true_proficiency_path,
                                            const ConceptTree& tree);

// For reading responses row by row. The caller adds the place to ParseResponse's errors.
absl::StatusOr<CsvReader> OpenResponses(const std::string& path);
absl::StatusOr<storage::Response> ParseResponse(const CsvReader& row);

// The data set that a server would train on after importing this file.
absl::StatusOr<DataSet> ReadDataSet(const std::string& responses_path, const ConceptTree& tree,
                                    const LabelsByExercise& labels);

}  // namespace cogd
