#include "model/course/practice_or_exam.h"

#include <algorithm>
#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace cogd {
namespace {

// An exam has a few rows that were sent twice, and a few students who finish on another day.
constexpr double kMinRepeatedShare = 0.01;
constexpr double kMinReturningShare = 0.1;
constexpr int64_t kMaxPauseInSitting = int64_t{6} * 3600 * 1'000'000;

// Papers are fixed if this share of all cells is answered, or of all answers is on shared papers.
constexpr double kMinFixedShare = 0.75;
constexpr int kMinStudentsPerPaper = 5;

bool ComesBack(std::span<const NumberedResponse> responses) {
  AsOf last;
  for (const NumberedResponse& response : responses) {
    if (!response.time.is_given) continue;
    if (last && response.time.unix_micros - *last > kMaxPauseInSitting) return true;
    last = response.time.IfGiven();
  }
  return false;
}

bool HasFixedPapers(const DataSet& data) {
  const auto answers = static_cast<double>(data.scores.entries.size());
  if (answers >= kMinFixedShare * data.scores.row_count() * data.exercises.size()) return true;
  std::vector<size_t> hashes(data.exercises.size());
  std::ranges::transform(data.exercises.ids(), hashes.begin(), std::hash<std::string>());
  // A paper is known by its length and the sum of its exercises' hashes.
  std::map<std::pair<int64_t, size_t>, int64_t> students_by_paper;
  for (int student = 0; student < data.scores.row_count(); ++student) {
    size_t sum = 0;
    for (const Entry& answer : data.scores.Row(student)) sum += hashes[answer.column];
    ++students_by_paper[{std::ssize(data.scores.Row(student)), sum}];
  }
  int64_t shared = 0;
  for (const auto& [paper, students] : students_by_paper) {
    if (students >= kMinStudentsPerPaper) shared += students * paper.first;
  }
  return static_cast<double>(shared) >= kMinFixedShare * answers;
}

// Pads each number with zeros, so that numbers compare by their value.
std::string NaturalKey(std::string_view id) {
  constexpr std::string_view kDigits = "0123456789";
  constexpr size_t kWidth = 20;
  std::string key;
  while (!id.empty()) {
    const size_t digits = std::min(id.find_first_not_of(kDigits), id.size());
    if (digits > 0) key.append(kWidth - std::min(digits, kWidth), '0');
    const size_t taken = std::max<size_t>(digits, 1);
    key += id.substr(0, taken);
    id.remove_prefix(taken);
  }
  return key;
}

// By id's number, its place in natural order.
std::vector<int> NaturalRanks(const IdIndex& index) {
  std::vector<std::pair<std::string, int>> keys;
  keys.reserve(index.size());
  for (int number = 0; number < index.size(); ++number) {
    keys.emplace_back(NaturalKey(index.ids()[number]), number);
  }
  std::ranges::sort(keys);
  std::vector<int> ranks(index.size());
  for (int rank = 0; rank < index.size(); ++rank) ranks[keys[rank].second] = rank;
  return ranks;
}

}  // namespace

bool IsPractice(const DataSet& data) {
  const int64_t count = data.CountResponses();
  const int64_t repeated = count - std::ssize(data.scores.entries);
  int64_t of_returning = 0;
  for (const std::vector<NumberedResponse>& responses : data.responses) {
    if (ComesBack(responses)) of_returning += std::ssize(responses);
  }
  return static_cast<double>(repeated) > kMinRepeatedShare * static_cast<double>(count) ||
         static_cast<double>(of_returning) > kMinReturningShare * static_cast<double>(count);
}

void SortIfFixedExam(DataSet& data) {
  if (IsPractice(data) || !HasFixedPapers(data)) return;
  const std::vector<int> ranks = NaturalRanks(data.exercises);
  SparseRows& scores = data.scores;
  for (int student = 0; student < scores.row_count(); ++student) {
    std::ranges::sort(
        std::span(scores.entries).subspan(scores.starts[student], scores.Row(student).size()), {},
        [&](const Entry& each) { return ranks[each.column]; });
    std::vector<NumberedResponse>& responses = data.responses[student];
    // Among responses with times, the place of one without is all that dates it.
    const auto has_time = [](const NumberedResponse& each) -> bool { return each.time.is_given; };
    if (std::ranges::any_of(responses, has_time) && !std::ranges::all_of(responses, has_time)) {
      continue;
    }
    std::ranges::stable_sort(responses, {}, [&](const NumberedResponse& each) {
      return std::pair(each.time.IfGiven().value_or(0), ranks[each.exercise]);
    });
  }
}

}  // namespace cogd
