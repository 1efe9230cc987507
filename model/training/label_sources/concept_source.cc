#include "model/training/label_sources/concept_source.h"

#include <algorithm>
#include <limits>
#include <utility>

namespace cogd {
namespace {

// Leaves the highest scores, and after them the highest of the rest.
void Cut(std::vector<Entry>& list) {
  std::ranges::nth_element(list, list.begin() + Shortlists::kMaxListed, std::greater(),
                           &Entry::value);
  list.resize(Shortlists::kMaxListed + 1);
}

}  // namespace

Shortlists::Shortlists(int exercise_count)
    : lists_(exercise_count), floors_(exercise_count, std::numeric_limits<float>::lowest()) {}

void Shortlists::Insert(int exercise, Entry score) {
  std::vector<Entry>& list = lists_[exercise];
  list.push_back(score);
  if (list.size() < 2 * kMaxListed) return;
  Cut(list);
  floors_[exercise] = list.back().value;
}

std::shared_ptr<const SparseRows> Shortlists::Finish(const Rescale& rescale) && {
  const int count = static_cast<int>(lists_.size());
#pragma omp parallel for schedule(dynamic, 256)
  for (int exercise = 0; exercise < count; ++exercise) {
    std::vector<Entry>& list = lists_[exercise];
    const bool is_cut = list.size() > kMaxListed;
    if (is_cut) Cut(list);
    if (rescale) {
      for (Entry& entry : list) entry.value = rescale(exercise, entry.value);
    }
    if (is_cut) {
      const float floor = list.back().value;
      for (Entry& entry : list) entry.value -= floor;
    }
    std::erase_if(list, [](const Entry& entry) { return entry.value == 0; });
    std::ranges::sort(list, {}, &Entry::column);
  }
  const auto rows = std::make_shared<SparseRows>();
  size_t size = 0;
  for (const std::vector<Entry>& list : lists_) size += list.size();
  rows->entries.reserve(size);
  for (std::vector<Entry>& list : lists_) rows->AddRow(std::exchange(list, {}));
  return rows;
}

}  // namespace cogd
