#include "model/live/live_course.h"

#include <algorithm>
#include <atomic>
#include <deque>
#include <functional>
#include <ranges>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "model/live/exercise_estimate.h"
#include "model/live/live_corrector.h"
#include "model/selection/new_exercises.h"
#include "model/student/correction.h"
#include "model/student/filter.h"

namespace cogd {

struct LiveCourse::State {
  // The curve that an answer entered its student's state with.
  struct Pin {
    int64_t unix_micros;
    int exercise;
    const ResponseCurve* curve;

    auto Key() const { return std::pair(unix_micros, exercise); }
  };

  struct FollowedStudent {
    Filter filter;
    CorrectorState corrector;
    std::vector<Pin> pins;  // By key.
  };

  struct LiveCopy {
    std::shared_ptr<LiveModel> live;
    size_t applied = 0;  // Of the changes.
  };

  std::shared_ptr<const Model> model;
  AttemptPolicy policy;
  bool is_still;
  LiveCorrector corrector;
  IdIndex new_ids;  // Of exercises that the model lacks. Their numbers follow the model's.
  std::unordered_map<int, ExerciseEstimate> learnt;
  std::vector<int> changes;  // The exercise of each answer.
  std::deque<ResponseCurve> pinned;
  IdIndex student_ids;
  std::deque<FollowedStudent> students;
  int64_t earlier_answers = 0;
  LiveAccuracy accuracy;
  // Copying a model for each answer would be slow, so copies that nobody holds are brought up to
  // date.
  std::vector<LiveCopy> copies;

  int trained_count() const { return model->exercise_ids.size(); }

  const Exercise& Trained(int exercise) const {
    return exercise < trained_count() ? model->exercises[exercise] : model->unknown_exercise;
  }

  FollowedStudent& Follow(std::string_view student_id) {
    const int number = student_ids.Add(student_id);
    if (number == std::ssize(students)) students.push_back({Filter(*model, Styles::kUsed)});
    return students[number];
  }

  void BringUpToDate(LiveCopy& copy) const {
    auto& [live, curves, revision] = *copy.live;
    revision = std::ssize(changes) + new_ids.size();
    const bool has_grown = live.exercise_ids.size() < trained_count() + new_ids.size();
    for (const std::string& id :
         new_ids.ids() | std::views::drop(live.exercise_ids.size() - trained_count())) {
      live.exercise_ids.Add(id);
      live.exercises.push_back(model->unknown_exercise);
    }
    if (has_grown || copy.applied == 0) curves = CurveTable(live);
    for (const int number : changes | std::views::drop(copy.applied)) {
      const ExerciseEstimate& estimate = learnt.at(number);
      Exercise& exercise = live.exercises[number];
      exercise.curve.discrimination = estimate.curve().discrimination;
      exercise.curve.difficulty = estimate.curve().difficulty;
      exercise.curve.difficulty_variance = estimate.curve().difficulty_variance;
      exercise.response_count = estimate.response_count();
      curves.Update(number, exercise.curve);
    }
    live.dynamics.corrector.live = corrector.corrector().live;
    copy.applied = changes.size();
  }
};

LiveCourse::LiveCourse(std::shared_ptr<const Model> model, AttemptPolicy policy)
    : state_(std::make_unique<State>(nullptr, policy, model->dynamics.IsStill(),
                                     LiveCorrector(model->dynamics.corrector))) {
  state_->model = std::move(model);
}

LiveCourse::~LiveCourse() = default;

bool LiveCourse::Knows(std::string_view student_id) const {
  return state_->student_ids.Find(student_id).has_value();
}

void LiveCourse::Introduce(std::string_view student_id, std::span<const Response> earlier) {
  auto& student = state_->Follow(student_id);
  const AttemptPolicy policy = state_->is_still && state_->policy == AttemptPolicy::kAll
                                   ? AttemptPolicy::kFirst
                                   : state_->policy;
  for (const Observation& each : Observe(*state_->model, earlier, policy)) {
    student.corrector.Add(state_->corrector.corrector(), student.filter.Add(each));
  }
  state_->earlier_answers += std::ssize(earlier);
}

double LiveCourse::Take(std::string_view student_id, const Response& response) {
  using Pin = State::Pin;
  State& state = *state_;
  auto& student = state.Follow(student_id);
  Observation observation = Observe(*state.model, response);
  const int number = observation.exercise >= 0
                         ? static_cast<int>(observation.exercise)
                         : state.trained_count() + state.new_ids.Add(response.exercise);
  ExerciseEstimate& exercise =
      state.learnt.try_emplace(number, state.Trained(number)).first->second;
  observation.curve = &exercise.curve();
  if (!state.is_still) {
    observation.curve = &state.pinned.emplace_back(exercise.curve());
    const Pin pin{response.time.unix_micros, number, observation.curve};
    student.pins.insert(std::ranges::upper_bound(student.pins, pin.Key(), {}, &Pin::Key), pin);
  }

  // A repeat says nothing new of an exercise, unless the model knows what repeats do.
  const bool counts_repeats = state.policy == AttemptPolicy::kAll && !state.is_still;
  const Forecast forecast =
      counts_repeats ? student.filter.Add(observation) : student.filter.Predict(observation);
  CorrectorState corrected = student.corrector;
  const double expected = corrected.Take(state.corrector.corrector(), forecast);
  state.accuracy.Add(expected, observation.score);
  if (!counts_repeats) {
    if (forecast.at_exercise.count > 0) return expected;
    student.filter.Add(observation);
  }
  student.corrector = std::move(corrected);
  state.corrector.Learn(forecast, expected, observation.score);
  exercise.Learn(forecast, observation.score);
  state.changes.push_back(number);
  return expected;
}

std::shared_ptr<const LiveModel> LiveCourse::Current() {
  using LiveCopy = State::LiveCopy;
  State& state = *state_;
  if (state.changes.empty()) return nullptr;
  std::vector<LiveCopy>& copies = state.copies;
  // An answer that does not count can still make an exercise known.
  if (!copies.empty() && copies.back().applied == state.changes.size() &&
      copies.back().live->model.exercise_ids.size() ==
          state.trained_count() + state.new_ids.size()) {
    return copies.back().live;
  }
  const auto is_free = [](const LiveCopy& copy) { return copy.live.use_count() == 1; };
  const auto newest_free = std::ranges::find_if(copies | std::views::reverse, is_free);
  LiveCopy copy = newest_free != copies.rend()
                      ? *newest_free
                      : LiveCopy{std::make_shared<LiveModel>(*state.model)};
  // What the last holder read must come before these writes.
  std::atomic_thread_fence(std::memory_order_acquire);
  state.BringUpToDate(copy);
  std::erase_if(copies, [&](const LiveCopy& each) { return each.live == copy.live; });
  constexpr size_t kMaxCopies = 4;
  if (copies.size() == kMaxCopies) copies.erase(copies.begin());
  return copies.emplace_back(std::move(copy)).live;
}

void LiveCourse::Recall(std::string_view student_id, std::span<Response> attempts) const {
  using Pin = State::Pin;
  const State& state = *state_;
  const std::optional<int> followed = state.student_ids.Find(student_id);
  std::span<const Pin> pins;
  if (followed) pins = state.students[*followed].pins;
  // Of equal attempts at one instant, the last are those that came after the training.
  std::vector<bool> is_used(pins.size());
  for (Response& attempt : attempts | std::views::reverse) {
    std::optional<int> number = state.model->exercise_ids.Find(attempt.exercise);
    if (const auto added = number ? std::nullopt : state.new_ids.Find(attempt.exercise)) {
      number = state.trained_count() + *added;
    }
    if (!number) continue;
    const Exercise& trained = state.Trained(*number);
    // So that order never matters there, a new exercise counts as it is known now.
    if (state.is_still && trained.response_count < kAnswersToCalibrate) continue;
    attempt.then.curve = &trained.curve;
    const std::pair key(int64_t{attempt.time.unix_micros}, *number);
    for (const Pin& pin :
         std::ranges::equal_range(pins, key, {}, &Pin::Key) | std::views::reverse) {
      if (is_used[&pin - pins.data()]) continue;
      is_used[&pin - pins.data()] = true;
      attempt.then.curve = pin.curve;
      break;
    }
  }
}

const LiveAccuracy& LiveCourse::accuracy() const { return state_->accuracy; }

int64_t LiveCourse::CountBytes() const {
  const State& state = *state_;
  // A filter keeps a memory of each exercise and the state of each concept that it has met.
  constexpr int64_t kFilterBytesPerAnswer = 200;
  constexpr size_t kListBytes = 128;  // Of a curve's relevance and embedding.
  constexpr int64_t kCorrectorBytes = 1024;
  constexpr int64_t kBytesPerExercise = sizeof(Exercise) + 300;
  const int64_t per_student = static_cast<int64_t>(sizeof(State::FollowedStudent)) +
                              kCorrectorBytes +
                              std::ssize(state.model->population.parts) * int64_t{sizeof(int)};
  return std::ssize(state.students) * per_student +
         (state.earlier_answers + state.accuracy.answers()) * kFilterBytesPerAnswer +
         std::ssize(state.pinned) *
             int64_t{sizeof(ResponseCurve) + sizeof(State::Pin) + kListBytes} +
         (std::ssize(state.learnt) + std::ssize(state.copies) * state.trained_count()) *
             kBytesPerExercise;
}

}  // namespace cogd
