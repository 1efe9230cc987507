#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include <absl/status/status.h>

#include "cli/client/client.h"
#include "cli/files/label_file.h"
#include "cli/files/record_files.h"

// These change only the fields for which the files have columns. A large file takes several calls.
namespace cogd {

absl::Status SendConcepts(const Client& client, const std::string& course_id, int64_t import_id,
                          const ConceptTree& tree, const RecordFiles& records);
absl::Status SendExercises(const Client& client, const std::string& course_id, int64_t import_id,
                           const RecordFiles& records);
absl::Status SendPrerequisites(const Client& client, const std::string& course_id,
                               int64_t import_id, const std::vector<Prerequisite>& prerequisites);
absl::Status SendLabels(const Client& client, const std::string& course_id, int64_t import_id,
                        const LabelFile& file);
// `names` are by id.
absl::Status SendStudentNames(const Client& client, const std::string& course_id,
                              const std::map<std::string, std::string>& names);

}  // namespace cogd
