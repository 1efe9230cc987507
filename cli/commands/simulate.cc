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

bool HasLearners(const SimulatedCourse& course) { return !course.true_path.empty(); }

ColumnNames TruthColumns() { return {"student_id", "concept_id", "proficiency"}; }

absl::Status WriteResponses(const fs::path& path, const SimulatedCourse& course,
                            std::span<const SimulatedResponse> responses) {
  return WriteTimedRows(path, ResponseColumns(), HasLearners(course), [&](AddTimedRow add) {
    for (const auto& [student, exercise, is_right, time] : responses) {
      add({course.student_ids[student], course.exercise_ids[exercise], is_right ? 1 : 0},
          time.IfGiven());
    }
  });
}

absl::Status WritePairs(const fs::path& path, const SimulatedCourse& course,
                        std::span<const SimulatedResponse> responses) {
  return WriteTimedRows(path, PairColumns(), HasLearners(course), [&](AddTimedRow add) {
    for (const SimulatedResponse& response : responses) {
      add({course.student_ids[response.student], course.exercise_ids[response.exercise]},
          response.time.IfGiven());
    }
  });
}

absl::Status WriteTruePath(const fs::path& path, const SimulatedCourse& course) {
  return WriteTimedRows(path, TruthColumns(), true, [&](AddTimedRow add) {
    for (const auto& [student, time, proficiency] : course.true_path) {
      for (int leaf = 0; leaf < course.tree.leaf_count(); ++leaf) {
        add({course.student_ids[student], course.tree.LeafId(leaf), proficiency[leaf]}, time);
      }
    }
  });
}

absl::Status WriteTrueProficiency(const fs::path& path, const SimulatedCourse& course) {
  return WriteCsvFile(path, TruthColumns(), [&](TableWriter& table) {
    for (int student = 0; student < course.true_proficiency.rows(); ++student) {
      for (int leaf = 0; leaf < course.tree.leaf_count(); ++leaf) {
        table.Add({course.student_ids[student], course.tree.LeafId(leaf),
                   course.true_proficiency(student, leaf)});
      }
    }
  });
}

// Moves each student's history by whole days.
void EndBefore(int64_t until, SimulatedCourse& course) {
  constexpr int64_t kDay = int64_t{86'400} * 1'000'000;
  constexpr int kLastDays = 10;
  std::vector<int64_t> shifts(course.student_ids.size());
  for (const SimulatedResponse& each : course.responses) {
    const int64_t days =
        (until - each.time.unix_micros) / kDay - 1 - each.student % (kLastDays - 1);
    shifts[each.student] = days * kDay;
  }
  for (auto* responses : {&course.responses, &course.next_sittings}) {
    for (SimulatedResponse& each : *responses) {
      each.time = ResponseTime::Given(each.time.unix_micros + shifts[each.student]);
    }
  }
  for (PathPoint& point : course.true_path) point.unix_micros += shifts[point.student];
}

}  // namespace

absl::Status WriteSimulation(const SimulationOptions& options, AsOf until,
                             const std::string& out_folder) {
  ABSL_ASSIGN_OR_RETURN(SimulatedCourse course, Catching(absl::StatusCode::kInvalidArgument,
                                                         [&] { return Simulate(options); }));
  if (until) EndBefore(*until, course);
  std::vector<SimulatedResponse> given;
  std::vector<SimulatedResponse> held_out = course.next_sittings;
  std::mt19937_64 random(options.seed);
  // A learner's history stays whole, since each answer teaches something.
  std::bernoulli_distribution is_held_out(options.has_learning ? 0 : kHeldOutShare);
  for (const SimulatedResponse& response : course.responses) {
    (is_held_out(random) ? held_out : given).push_back(response);
  }

  const fs::path out = out_folder;
  ABSL_RETURN_IF_ERROR(CreateFolder(out / "truth"));
  ABSL_RETURN_IF_ERROR(WriteConcepts(out / "concepts.csv", course.tree));
  ABSL_RETURN_IF_ERROR(WriteLabels(out / "labels.csv", course.tree, course.given_labels));
  ABSL_RETURN_IF_ERROR(WriteResponses(out / "responses.csv", course, given));
  ABSL_RETURN_IF_ERROR(WritePairs(out / "pairs.csv", course, held_out));
  ABSL_RETURN_IF_ERROR(WriteLabels(out / "truth/labels.csv", course.tree, course.true_labels));
  ABSL_RETURN_IF_ERROR(WriteResponses(out / "truth/responses.csv", course, held_out));
  if (options.has_learning) {
    ABSL_RETURN_IF_ERROR(WriteTruePath(out / "truth/path.csv", course));
  }
  return WriteTrueProficiency(out / "truth/proficiency.csv", course);
}

}  // namespace cogd
