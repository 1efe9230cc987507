#include <algorithm>
#include <array>
#include <cstdint>
#include <iostream>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <absl/status/status_macros.h>
#include <absl/strings/str_cat.h>

#include "cli/commands/offline_commands.h"
#include "cli/commands/offline_training.h"
#include "cli/commands/spread_table.h"
#include "cli/files/input_files.h"
#include "cli/output/progress_bar.h"
#include "model/course/practice_or_exam.h"
#include "model/evaluation/replay.h"
#include "validation/errors.h"

namespace cogd {
namespace {

constexpr std::array<int, 8> kUsualLengths = {3, 5, 8, 12, 16, 24, 32, 40};
constexpr std::array<std::pair<Strategy, std::string_view>, 3> kStrategies = {
    {{Strategy::kAdaptive, "adaptive"},
     {Strategy::kFixed, "fixed"},
     {Strategy::kRandom, "random"}}};

// Those asked for, or else the usual ones that half of the students can take.
absl::StatusOr<std::vector<int>> ChooseLengths(const EvaluateOptions& options,
                                               const DataSet& data) {
  std::vector<int64_t> askable(data.students.size());
  for (int student = 0; student < data.students.size(); ++student) {
    askable[student] = AskableCount(std::ssize(data.scores.Row(student)));
  }
  std::ranges::sort(askable);
  std::set<int> lengths(options.lengths.begin(), options.lengths.end());
  for (const int length : kUsualLengths) {
    const bool suits = length <= askable[askable.size() / 2] || length == kUsualLengths.front();
    if (options.lengths.empty() && suits) lengths.insert(length);
  }
  const int longest = *lengths.rbegin();
  if (askable.end() - std::ranges::lower_bound(askable, longest) < kFoldCount) {
    return absl::InvalidArgumentError(absl::StrCat(
        options.files.responses, " has fewer than ", kFoldCount,
        " students with enough answers for a test of ", longest,
        " exercises, since a fifth of each student's is reserved; give shorter --lengths"));
  }
  return std::vector(lengths.begin(), lengths.end());
}

// By length and strategy, then by fold.
using Results = std::map<std::pair<int, std::string_view>, std::vector<std::vector<double>>>;

absl::Status RunFold(const KnownCourse& course, const FoldOptions& choice,
                     const EvaluateOptions& options, std::span<const int> lengths,
                     ShowProgress show, Results& results) {
  const Fold fold = MakeStudentFold(course.data, course.labels, choice);
  ABSL_ASSIGN_OR_RETURN(const Model model,
                        TrainModel(fold.training, fold.labels, options.trainer, show));
  for (const auto& [strategy, name] : kStrategies) {
    const std::vector<ReplayFigures> by_length =
        Replay(model, fold, strategy, lengths, course.true_proficiency, choice.seed + choice.fold);
    for (size_t i = 0; i < lengths.size(); ++i) {
      const ReplayFigures& got = by_length[i];
      results[{lengths[i], name}].push_back({got.auc, got.rmse, got.auc_reserved, got.rmse_reserved,
                                             got.proficiency_rmse,
                                             static_cast<double>(got.students)});
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status EvaluateAdaptive(const EvaluateOptions& options) {
  ABSL_ASSIGN_OR_RETURN(KnownCourse course,
                        ReadKnownCourse(options.files, options.true_proficiency_path));
  course.account.Print(std::cerr);
  SortIfFixedExam(course.data);
  ABSL_ASSIGN_OR_RETURN(const std::vector<int> lengths, ChooseLengths(options, course.data));

  SpreadTable table({"label_share", "length", "selection"}, {{"auc"},
                                                             {"rmse"},
                                                             {"auc_reserved"},
                                                             {"rmse_reserved"},
                                                             {"proficiency_rmse"},
                                                             {"students", 0}});
  ProgressBar bar;
  const double runs = static_cast<double>(options.label_shares.size()) * options.folds;
  double finished = 0;
  for (const double share : options.label_shares) {
    Results results;
    for (int fold = 0; fold < options.folds; ++fold) {
      const std::string stage = absl::StrCat("fold ", fold + 1);
      // The other half of a fold is its replay.
      const auto show = [&](const Progress& progress) {
        bar.Show(stage, (finished + progress.done / 2) / runs);
      };
      const FoldOptions choice{fold, share, options.shuffles_order,
                               static_cast<uint64_t>(options.trainer.seed)};
      ABSL_RETURN_IF_ERROR(At(stage, RunFold(course, choice, options, lengths, show, results)));
      finished += 1;
    }
    for (const auto& [key, folds] : results) table.Add({share, key.first, key.second}, folds);
  }
  bar.Show("evaluated", 1);
  return table.Print(std::cout, options.format);
}

}  // namespace cogd
