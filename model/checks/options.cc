#include "model/checks/options.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <tuple>
#include <vector>

#include "model/student/overall_score.h"

namespace cogd {
namespace {

constexpr int kMinChoosers = 5;
constexpr size_t kMaxOptions = 20;

struct Chooser {
  double ability;
  int option;
  float score;
};

// The ability without this answer, by one Newton step back.
double AbilityWithout(Gaussian ability, const IrtParameters& parameters, float score) {
  if (!parameters) return ability.mean;
  const StepChances<kFewAbilities> chances(
      parameters, FewAbilities::Constant(static_cast<float>(ability.mean)));
  const double precision = std::max(1 / ability.variance - chances.Information()(0), 1.0);
  return ability.mean - chances.Slope(FewAbilities::Constant(score))(0) / precision;
}

std::vector<OptionStatistics> Summarise(std::vector<Chooser>& choosers, const IdIndex& names) {
  struct Sums {
    double count = 0;
    double abilities = 0;
    double scores = 0;
    Eigen::Array<double, kAbilityGroups, 1> by_group = decltype(by_group)::Zero();
  };
  std::ranges::stable_sort(choosers, {}, &Chooser::ability);
  Sums all;
  std::map<std::string_view, Sums> by_name;
  double squares = 0;
  for (size_t place = 0; place < choosers.size(); ++place) {
    const auto [ability, option, score] = choosers[place];
    for (Sums* sums : {&all, &by_name[names.ids()[option]]}) {
      ++sums->count;
      sums->abilities += ability;
      sums->scores += score;
      ++sums->by_group(static_cast<Eigen::Index>(place * kAbilityGroups / choosers.size()));
    }
    squares += ability * ability;
  }
  const double mean = all.abilities / all.count;
  std::vector<OptionStatistics> options;
  for (const auto& [name, own] : by_name) {
    if (own.count < kMinChoosers) continue;
    const double share = own.count / all.count;
    const double spread = (squares - all.count * mean * mean) * own.count * (1 - share);
    const double correlation =
        spread > 1e-9 ? (own.abilities - own.count * mean) / std::sqrt(spread) : 0;
    OptionStatistics& option =
        options.emplace_back(OptionStatistics{.choice = std::string(name),
                                              .student_count = static_cast<int64_t>(own.count),
                                              .share = static_cast<float>(share),
                                              .correlation = static_cast<float>(correlation),
                                              .is_key = 2 * own.scores > own.count});
    std::ranges::copy((own.by_group / all.by_group).cast<float>().eval(),
                      option.shares_by_ability.begin());
  }
  while (options.size() > kMaxOptions) {
    options.erase(std::ranges::min_element(options, {}, &OptionStatistics::student_count));
  }
  return options;
}

}  // namespace

void MeasureOptions(const DataSet& data, Model& model) {
  std::vector<ChosenOptions::Choice> firsts = data.chosen.choices;
  const auto pair_of = [](const auto& each) { return std::pair(each.student, each.exercise); };
  std::ranges::stable_sort(firsts, {}, pair_of);
  firsts.erase(std::ranges::unique(firsts, {}, pair_of).begin(), firsts.end());

  std::vector<Exercise*> exercises;
  for (const std::string& id : data.exercises.ids()) {
    exercises.push_back(&model.exercises[model.exercise_ids.Find(id).value_or(0)]);
  }
  std::vector<std::vector<Chooser>> by_exercise(exercises.size());
  int last_student = -1;
  Gaussian ability;
  for (const auto& [student, exercise, option, score] : firsts) {
    if (std::exchange(last_student, student) != student) {
      const BankAnswers answers =
          AnswersInBank(model, data.ResponsesOf(student), AttemptPolicy::kAll);
      ability = AbilityPosterior(model, answers.scores).Moments();
    }
    by_exercise[exercise].push_back(
        {AbilityWithout(ability, exercises[exercise]->bank_entry.parameters, score), option,
         score});
  }
  for (size_t exercise = 0; exercise < exercises.size(); ++exercise) {
    if (std::ssize(by_exercise[exercise]) < int64_t{kMinChoosers} * kAbilityGroups) continue;
    exercises[exercise]->options = Summarise(by_exercise[exercise], data.chosen.options);
  }
}

double PreferenceOf(const OptionStatistics& option) {
  return option.correlation * std::sqrt(static_cast<double>(option.student_count) / option.share);
}

bool IsSuspect(const OptionStatistics& option) {
  // Among thousands of students, the best distractor of a hard exercise is often a little above 0.
  constexpr double kMinCorrelation = 0.1;
  constexpr double kMinStandardErrors = 3;
  return !option.is_key && option.correlation >= kMinCorrelation &&
         PreferenceOf(option) >= kMinStandardErrors;
}

const OptionStatistics* ClearestSuspect(std::span<const OptionStatistics> options) {
  const auto best = std::ranges::max_element(
      options, {}, [](const auto& each) { return std::pair(IsSuspect(each), each.correlation); });
  return best != options.end() && IsSuspect(*best) ? &*best : nullptr;
}

const OptionStatistics* LikelyKey(std::span<const OptionStatistics> options) {
  if (options.empty()) return nullptr;
  const auto best = std::ranges::max_element(options, {}, &OptionStatistics::correlation);
  const auto favourite = std::ranges::max_element(
      options, {}, [](const auto& each) { return each.shares_by_ability.back(); });
  if (best == favourite && IsSuspect(*best)) return &*best;
  const auto key = std::ranges::max_element(
      options, {}, [](const auto& each) { return std::pair(each.is_key, each.correlation); });
  return key->is_key ? &*key : nullptr;
}

}  // namespace cogd
