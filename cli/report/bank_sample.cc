#include "cli/report/bank_sample.h"

#include <algorithm>
#include <functional>

namespace cogd {

void AddToBankSample(const v1::ListExercisesResponse& page, report::v1::CourseReport& report) {
  constexpr int kMaxExercises = 100;
  auto& bank = *report.mutable_bank();
  for (const v1::Exercise& each : page.exercises()) {
    if (!each.has_bank_entry()) continue;
    report.set_banked_count(report.banked_count() + 1);
    v1::Exercise& kept = *bank.Add();
    kept.set_exercise_id(each.exercise_id());
    kept.set_answer_count(each.answer_count());
    kept.set_basis(each.basis());
    *kept.mutable_bank_entry() = each.bank_entry();
  }
  std::ranges::stable_sort(bank, std::greater(), &v1::Exercise::answer_count);
  if (bank.size() > kMaxExercises) bank.erase(bank.begin() + kMaxExercises, bank.end());
}

}  // namespace cogd
