#include "model/student/stored_student.h"

#include <algorithm>
#include <functional>
#include <iterator>
#include <numeric>
#include <ranges>
#include <string>
#include <utility>

#include "model/course/merge_attempts.h"
#include "model/course/sorting.h"

namespace cogd {
namespace {

int64_t MicrosOf(const Response& attempt) { return attempt.time.unix_micros; }

size_t HashOfExercise(const Response& attempt) {
  return std::hash<std::string>()(attempt.exercise);
}

// A short id lies within its string.
size_t CountIdBytes(std::span<const Response> attempts) {
  const size_t inner = std::string().capacity();
  size_t bytes = 0;
  for (const Response& each : attempts) {
    if (each.exercise.size() > inner) bytes += each.exercise.size() + 2 * sizeof(void*);
  }
  return bytes;
}

}  // namespace

StoredStudent::StoredStudent(const Model& model, std::vector<Response> attempts,
                             const StudentOptions& options)
    : first_model_(&model),
      model_(&model),
      attempts_(std::move(attempts)),
      id_bytes_(CountIdBytes(attempts_)),
      recorded_(options.recorded.begin(), options.recorded.end()),
      options_{options.attempt_policy, options.mastery_threshold, recorded_} {}

void StoredStudent::ReadWith(const Model& later) {
  model_ = &later;
  if (present_) present_->ReadWith(later);
}

void StoredStudent::Add(std::vector<Response> newer) {
  if (newer.empty()) return;
  id_bytes_ += CountIdBytes(newer);
  std::ranges::stable_sort(newer, {}, MicrosOf);
  const bool is_late = !attempts_.empty() && MicrosOf(newer.front()) < MicrosOf(attempts_.back());
  if (is_late) StartAgain();
  if (present_) {
    for (const Response& attempt : newer) present_->Take(attempt);
  }
  const auto first_new = attempts_.insert(attempts_.end(), std::move_iterator(newer.begin()),
                                          std::move_iterator(newer.end()));
  if (is_late) std::ranges::inplace_merge(attempts_, first_new, {}, MicrosOf);
}

std::span<Response> StoredStudent::StartAgain() {
  present_.reset();
  places_.clear();
  return attempts_;
}

const std::shared_ptr<Student>& StoredStudent::Present() const {
  if (present_) return present_;
  present_ = std::make_shared<Student>(
      *first_model_, Observe(*model_, attempts_, options_.attempt_policy), options_);
  present_->ReadWith(*model_);
  return present_;
}

// The attempts that decide what merging does: those that a sent answer may repeat, those that it
// may change places with, and the last.
std::vector<size_t> StoredStudent::PlacesNear(const SentAnswers& sent) const {
  while (places_.size() < attempts_.size()) {
    places_.emplace(HashOfExercise(attempts_[places_.size()]), places_.size());
  }
  std::vector<size_t> hashes(sent.attempts.size());
  std::ranges::transform(sent.attempts, hashes.begin(), HashOfExercise);
  SortWithoutRepeats(hashes);
  std::vector<size_t> near = {attempts_.size() - 1};
  for (const size_t hash : hashes) {
    const auto [first, last] = places_.equal_range(hash);
    for (const auto& each : std::ranges::subrange(first, last)) near.push_back(each.second);
  }
  for (const size_t place : sent.stored_places) {
    if (place + 1 < attempts_.size()) near.push_back(place + 1);
  }
  SortWithoutRepeats(near);
  return near;
}

std::vector<Response> StoredStudent::Merge(std::span<const size_t> places, const SentAnswers& sent,
                                           AsOf at) const {
  std::vector<size_t> resent = sent.stored_places;
  std::ranges::sort(resent);
  std::vector<Response> stored;
  stored.reserve(places.size() + sent.attempts.size());
  for (const size_t place : places) {
    if (!std::ranges::binary_search(resent, place)) stored.push_back(attempts_[place]);
  }
  return MergeAttempts(std::move(stored), sent.attempts, options_.attempt_policy, at,
                       sent.have_event_ids);
}

std::shared_ptr<const Student> StoredStudent::At(AsOf at, const SentAnswers& sent) const {
  const bool is_present = !attempts_.empty() && (!at || *at >= MicrosOf(attempts_.back()));
  if (sent.attempts.empty()) {
    return is_present ? Present() : std::make_shared<Student>(*model_, attempts_, options_, at);
  }
  if (is_present) {
    const std::vector<size_t> near = PlacesNear(sent);
    const std::vector<Response> merged = Merge(near, sent, at);
    const auto is_at = [&](size_t place, const Response& each) {
      return attempts_[place] == each && attempts_[place].then.curve == each.then.curve;
    };
    // If the stored attempts stay as they are, so does the work on them.
    if (const auto [changed, added] = std::ranges::mismatch(near, merged, is_at);
        changed == near.end()) {
      if (added == merged.end()) return Present();
      const auto branch = std::make_shared<Student>(Present()->Branch());
      for (const Response& each : std::span(added, merged.end())) branch->Take(each);
      return branch;
    }
  }
  std::vector<size_t> all(attempts_.size());
  std::iota(all.begin(), all.end(), 0);
  return std::make_shared<Student>(*model_, Merge(all, sent, at), options_);
}

std::vector<double> StoredStudent::Predict(std::span<const Question> questions) const {
  const auto is_about_past = [&](const Question& question) {
    return !attempts_.empty() && !IsKnownAt(attempts_.back().time, question.at);
  };
  std::vector<Question> past;
  std::ranges::copy_if(questions, std::back_inserter(past), is_about_past);
  const std::vector<double> past_scores =
      PredictScores(*model_, attempts_, options_.attempt_policy, past);
  auto past_score = past_scores.begin();
  std::vector<double> scores;
  scores.reserve(questions.size());
  for (const Question& question : questions) {
    scores.push_back(is_about_past(question)
                         ? *past_score++
                         : Present()->ExpectedScore(question.exercise_id, question.at));
  }
  return scores;
}

size_t StoredStudent::CountBytes() const {
  return sizeof(*this) + attempts_.capacity() * sizeof(Response) + id_bytes_ +
         recorded_.size() * sizeof(MasteryRecord) + places_.size() * 6 * sizeof(void*) +
         (present_ ? present_->CountBytes() : 0);
}

}  // namespace cogd
