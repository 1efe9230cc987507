#include <filesystem>
#include <random>
#include <span>
#include <vector>

#include <absl/status/status_macros.h>

#include "cli/commands/offline_commands.h"
#include "cli/files/output_files.h"
#include "validation/errors.h"

namespace cogd {
namespace {

namespace fs = std::filesystem;

constexpr double kHeldOutShare = 0.2;

absl::Status WriteResponses(const fs::path& path, const SimulatedCourse& course,
                            std::span<const SimulatedResponse> responses) {
  return WriteCsvFile(path, ResponseColumns(), [&](TableWriter& table) {
    for (const auto& [student, exercise, is_right] : responses) {
      table.Add({course.student_ids[student], course.exercise_ids[exercise], is_right ? 1 : 0});
    }
  });
}

absl::Status WritePairs(const fs::path& path, const SimulatedCourse& course,
                        std::span<const SimulatedResponse> responses) {
  return WriteCsvFile(path, PairColumns(), [&](TableWriter& table) {
    for (const SimulatedResponse& response : responses) {
      table.Add({course.student_ids[response.student], course.exercise_ids[response.exercise]});
    }
  });
}

absl::Status WriteTrueProficiency(const fs::path& path, const SimulatedCourse& course) {
  return WriteCsvFile(path, {"student_id", "concept_id", "proficiency"}, [&](TableWriter& table) {
    for (int student = 0; student < course.true_proficiency.rows(); ++student) {
      for (int leaf = 0; leaf < course.tree.leaf_count(); ++leaf) {
        table.Add({course.student_ids[student], course.tree.LeafId(leaf),
                   course.true_proficiency(student, leaf)});
      }
    }
  });
}

}  // namespace

absl::Status WriteSimulation(const SimulationOptions& options, const std::string& out_folder) {
  ABSL_ASSIGN_OR_RETURN(const SimulatedCourse course, Catching(absl::StatusCode::kInvalidArgument,
                                                               [&] { return Simulate(options); }));
  std::vector<SimulatedResponse> given;
  std::vector<SimulatedResponse> held_out;
  std::mt19937_64 random(options.seed);
  for (const SimulatedResponse& response : course.responses) {
    (std::bernoulli_distribution(kHeldOutShare)(random) ? held_out : given).push_back(response);
  }

  const fs::path out = out_folder;
  ABSL_RETURN_IF_ERROR(CreateFolder(out / "truth"));
  ABSL_RETURN_IF_ERROR(WriteConcepts(out / "concepts.csv", course.tree));
  ABSL_RETURN_IF_ERROR(WriteLabels(out / "labels.csv", course.tree, course.given_labels));
  ABSL_RETURN_IF_ERROR(WriteResponses(out / "responses.csv", course, given));
  ABSL_RETURN_IF_ERROR(WritePairs(out / "pairs.csv", course, held_out));
  ABSL_RETURN_IF_ERROR(WriteLabels(out / "truth/labels.csv", course.tree, course.true_labels));
  ABSL_RETURN_IF_ERROR(WriteResponses(out / "truth/responses.csv", course, held_out));
  return WriteTrueProficiency(out / "truth/proficiency.csv", course);
}

}  // namespace cogd
