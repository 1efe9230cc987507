#include "cli/files/fault_kinds.h"

#include <algorithm>
#include <string_view>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include "validation/errors.h"

namespace cogd {
namespace {

std::string KindOf(std::string_view message) {
  std::string kind(message);
  if (const size_t quote = kind.find('"'); quote != std::string::npos) {
    kind.erase(quote, kind.rfind('"') - quote);
  }
  std::erase_if(kind, [](char letter) { return !absl::ascii_isalpha(letter); });
  return kind;
}

bool IsAboveFullScore(const absl::Status& fault) {
  return absl::StrContains(fault.message(), "is above max_score");
}

bool IsNegative(const absl::Status& fault) {
  return fault.message().starts_with("score") && fault.message().ends_with("is below 0");
}

// The scores that stay within the range would be a biased sample.
bool IsOffTheScale(const absl::Status& fault) {
  return IsAboveFullScore(fault) || IsNegative(fault);
}

std::string AdviceOn(const absl::Status& fault, const ResponseFile& file) {
  std::string other =
      file.is_sheet() ? absl::StrCat("; if a column is no exercise, ", kColumnAdvice) : "";
  if (IsNegative(fault)) {
    return "; say what a negative score means, as in --score-word=-1=0 or --score-word=-1=NA";
  }
  if (IsAboveFullScore(fault)) {
    return file.is_sheet()
               ? "; give the full scores with --max-score, --max-score-in or --max-score-row" +
                     other
               : "; give the full scores with --max-score or --column max_score=NAME, or read "
                 "ratings as in --score-word 1=0 --score-word 3=1";
  }
  if (fault.message().starts_with("score \"")) {
    return absl::StrCat("; score words with --score-word, or answers with --answer-key",
                        file.is_sheet() ? " or --key-row" : "", other);
  }
  if (fault.message().starts_with("max_score")) return other;
  return fault.message().starts_with("occurred_at") && file.platform() != nullptr
             ? "; to go without the times, use --ignore-column"
             : "";
}

}  // namespace

void FaultKinds::Add(int exercise, int64_t line, const absl::Status& fault) {
  if (exercise >= std::ssize(responses_by_exercise_)) responses_by_exercise_.resize(exercise + 1);
  ++responses_by_exercise_[exercise];
  ++response_count_;
  if (fault.ok()) return;
  Kind& kind = kinds_[KindOf(fault.message())];
  for (Tally* tally : {&kind.in_file, &kind.by_exercise[exercise]}) {
    if (tally->count++ > 0) continue;
    tally->first_line = line;
    tally->first = fault;
  }
}

std::map<int, const FaultKinds::Tally*> FaultKinds::BadExercises(bool is_sheet) const {
  std::map<int, const Tally*> bad;
  for (const auto& [name, kind] : kinds_) {
    const absl::Status& fault = kind.in_file.first;
    const bool is_about_column = is_sheet && (fault.message().starts_with("score") ||
                                              fault.message().starts_with("max_score"));
    for (const auto& [exercise, tally] : kind.by_exercise) {
      const int64_t total = responses_by_exercise_[exercise];
      const bool is_common = IsOffTheScale(fault) ? 20 * tally.count >= total
                                                  : is_about_column && 2 * tally.count > total;
      if (tally.count >= 2 && is_common) bad.emplace(exercise, &tally);
    }
  }
  return bad;
}

absl::Status FaultKinds::Refuse(const ResponseFile& file,
                                const std::vector<std::string>& exercise_ids) const {
  const auto refuse = [&](const Tally& tally, int64_t total, const std::string& of_what,
                          const std::string& others) {
    const std::string_view message = tally.first.message();
    // The advice for one row gives way to that for the file.
    const std::string_view cause =
        IsAboveFullScore(tally.first) ? message.substr(0, message.find(';')) : message;
    return At(
        file.rows().Place(tally.first_line),
        absl::InvalidArgumentError(absl::StrCat(
            cause, "; ", tally.count, " of the ", total, " responses ", of_what,
            " are like that, so none of the file was used", others, AdviceOn(tally.first, file))));
  };
  if (const auto bad = BadExercises(file.is_sheet()); !bad.empty()) {
    std::vector<std::string> others;
    others.reserve(bad.size());
    for (const auto& [exercise, tally] : bad) others.push_back(exercise_ids[exercise]);
    others.erase(others.begin());
    const auto& [first, tally] = *bad.begin();
    return refuse(
        *tally, responses_by_exercise_[first], "to " + Quoted(exercise_ids[first]),
        others.empty() ? "" : "; these have such faults too: " + SomeOf(others, kMaxShownColumns));
  }
  for (const auto& [name, kind] : kinds_) {
    const Tally& all = kind.in_file;
    const bool is_common =
        2 * all.count > response_count_ ||
        (IsOffTheScale(all.first) && all.count >= 3 && 10 * all.count >= response_count_) ||
        absl::StrContains(all.first.message(), "day or the month first");
    // One time that does not fit the zone casts doubt on all.
    if ((all.count >= 2 && is_common) || absl::StrContains(all.first.message(), "--time-zone")) {
      return refuse(all, response_count_, "in the file", "");
    }
  }
  return absl::OkStatus();
}

}  // namespace cogd
