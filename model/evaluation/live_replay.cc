#include "model/evaluation/live_replay.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "model/evaluation/course_in_memory.h"
#include "model/evaluation/elo.h"
#include "model/evaluation/figures.h"
#include "model/parameters/warm_start.h"

namespace cogd {
namespace {

using StudentAndLeaf = std::pair<int, int>;

struct DatedAnswer {
  int student;
  NumberedResponse response;
};

std::vector<DatedAnswer> InCalendarOrder(const DataSet& course, int64_t max_answers) {
  std::vector<DatedAnswer> answers;
  for (int student = 0; student < course.students.size(); ++student) {
    for (const NumberedResponse& each : course.responses[student])
      answers.push_back({student, each});
  }
  std::ranges::stable_sort(answers, {}, [](const DatedAnswer& each) -> int64_t {
    return each.response.time.unix_micros;
  });
  answers.resize(std::min<int64_t>(std::ssize(answers), max_answers));
  return answers;
}

ForecastFigures MeasureForecasts(std::vector<Outcome> outcomes) {
  LiveAccuracy accuracy;
  for (const auto& [forecast, score] : outcomes) accuracy.Add(forecast, score);
  const double log_loss = outcomes.empty() ? Mean().value() : accuracy.log_loss();
  const PredictionFigures figures = MeasurePredictions(std::move(outcomes));
  return {figures.auc, log_loss, figures.calibration_error};
}

struct Verdict {
  double proficiency;
  bool is_mastered;
};

// Of the practised leaves of a sample of students.
std::map<StudentAndLeaf, Verdict> Verdicts(CourseInMemory& served, int student_count, AsOf at) {
  constexpr int kSampleSize = 1000;
  std::map<StudentAndLeaf, Verdict> verdicts;
  for (int number = 0; number < student_count; number += student_count / kSampleSize + 1) {
    const Student& student = served.StudentNow(number);
    const ConceptTree& tree = student.model().tree;
    const std::vector<Proficiency> diagnosis = student.Diagnose(at);
    for (int leaf = 0; leaf < tree.leaf_count(); ++leaf) {
      const Proficiency& found = diagnosis[tree.NodeOfLeaf(leaf)];
      if (found.answers > 0)
        verdicts[{number, leaf}] = {found.expected, student.IsMastered(leaf, at)};
    }
  }
  return verdicts;
}

class Regains {
 public:
  void Gain(StudentAndLeaf mastery, int64_t unix_micros) {
    constexpr int64_t kWeek = int64_t{7} * 86'400 * 1'000'000;
    const auto [last, is_first] = last_gains_.try_emplace(mastery, unix_micros);
    if (!is_first && unix_micros - last->second <= kWeek) regained_.insert(mastery);
    last->second = unix_micros;
  }
  double Share() const {
    Mean share;
    share.Add(static_cast<double>(regained_.size()), static_cast<double>(last_gains_.size()));
    return share.value();
  }

 private:
  std::map<StudentAndLeaf, int64_t> last_gains_;
  std::set<StudentAndLeaf> regained_;
};

class CalendarReplay {
 public:
  CalendarReplay(const DataSet& course, AttemptPolicy policy)
      : course_(&course), served_(course, policy) {}

  void Retrain(const TrainOnAnswers& train, AsOf at, bool is_measured) {
    const int sampled = is_measured ? course_->students.size() : 0;
    const std::map<StudentAndLeaf, Verdict> before = Verdicts(served_, sampled, at);
    const DataSet data = served_.TrainingData();
    const Model* active = served_.trained();
    std::optional<Model> rates;
    if (active != nullptr && !CanStartFrom(*active, data)) rates = RatesAlone(*active);
    served_.Activate(train(data, rates ? &*rates : active), data, active != nullptr && !rates);
    for (const auto& [key, now] : Verdicts(served_, sampled, at)) {
      const auto then = before.find(key);
      if (then == before.end()) continue;
      idle_move_.Add(std::abs(now.proficiency - then->second.proficiency));
      if (then->second.is_mastered) lost_mastery_.Count(!now.is_mastered);
    }
  }

  void Take(int student, const NumberedResponse& numbered) {
    const Response response = numbered.WithExercise(course_->exercises.ids()[numbered.exercise]);
    const std::vector<int>& leaves = course_->labels[numbered.exercise].given;
    const double score = response.Fraction();
    const AsOf at = response.time.IfGiven();
    const double rated = elo_.Take(student, numbered.exercise, leaves, score);
    const bool is_first = attempted_.emplace(student, numbered.exercise).second;
    if (served_.trained() == nullptr) {
      served_.Record(student, response);
      return;
    }
    const Student& before = served_.StudentNow(student);
    std::vector<int> unmastered = leaves;
    std::erase_if(unmastered, [&](int leaf) { return before.IsMastered(leaf, at); });
    if (is_first && leaves.size() == 1) {
      firsts_.push_back({before.Diagnose(at)[course_->tree.NodeOfLeaf(leaves[0])].expected, score});
      mastered_share_.Count(unmastered.empty());
      if (unmastered.empty()) mastered_right_.Add(score);
    }
    ours_.push_back({served_.Record(student, response), score});
    elos_.push_back({rated, score});
    const Student& after = served_.StudentNow(student);
    for (const int leaf : unmastered) {
      if (after.IsMastered(leaf, at)) regains_.Gain({student, leaf}, response.time.unix_micros);
    }
  }

  LiveFigures Finish() && {
    constexpr size_t kProficiencyBins = 5;
    return {.ours = MeasureForecasts(std::move(ours_)),
            .elo = MeasureForecasts(std::move(elos_)),
            .idle_move = idle_move_.value(),
            .lost_mastery = lost_mastery_.value(),
            .proficiency_gap = CalibrationError(firsts_, kProficiencyBins),
            .mastered_share = mastered_share_.value(),
            .mastered_right = mastered_right_.value(),
            .regained_share = regains_.Share()};
  }

 private:
  const DataSet* course_;
  CourseInMemory served_;
  Elo elo_;
  std::set<std::pair<int, int>> attempted_;  // Students and exercises.
  std::vector<Outcome> ours_;
  std::vector<Outcome> elos_;
  std::vector<Outcome> firsts_;
  Mean idle_move_;
  Mean lost_mastery_;
  Mean mastered_share_;
  Mean mastered_right_;
  Regains regains_;
};

}  // namespace

LiveFigures ReplayLive(const DataSet& course, const LiveReplayOptions& options,
                       const TrainOnAnswers& train) {
  CalendarReplay replay(course, options.attempt_policy);
  int64_t taken = 0;
  int64_t due = options.first_training;
  for (const auto& [student, response] : InCalendarOrder(course, options.max_answers)) {
    if (taken == due) {
      replay.Retrain(train, response.time.IfGiven(), taken >= options.first_measured_training);
      due += std::min(taken, std::max(options.retrain_every, taken / 10));
    }
    replay.Take(student, response);
    ++taken;
  }
  return std::move(replay).Finish();
}

}  // namespace cogd
