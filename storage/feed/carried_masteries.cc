#include "storage/feed/carried_masteries.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <string_view>
#include <utility>

#include <absl/crc/crc32c.h>

namespace cogd::storage {
namespace {

// With fewer answers of its own than this, a mastery may come from those on other concepts.
constexpr int kSelfSupportingAnswers = 3;

std::vector<int32_t> SortedChecksums(std::span<const Response> attempts) {
  std::vector<int32_t> checksums(attempts.size());
  std::ranges::transform(attempts, checksums.begin(), ChecksumOf);
  std::ranges::sort(checksums);
  return checksums;
}

}  // namespace

// Databases hold these, so the way to make one must not change.
int32_t ChecksumOf(const Response& attempt) {
  const auto time = static_cast<uint64_t>(int64_t{attempt.time.unix_micros});
  const auto score = static_cast<uint64_t>(std::llround(attempt.Fraction() * 1e9));
  std::array<char, 16> bytes{};
  for (unsigned place = 0; place < 8; ++place) {
    bytes[place] = static_cast<char>(time >> (8 * place));
    bytes[8 + place] = static_cast<char>(score >> (8 * place));
  }
  const auto checksum = static_cast<uint32_t>(
      absl::ExtendCrc32c(absl::ComputeCrc32c(attempt.exercise), {bytes.data(), bytes.size()}));
  // libpqxx reserves too little room for an array of long negative numbers.
  return static_cast<int32_t>(checksum >> 1U);
}

CarriedMasteries Carry(const Student& student, std::span<const Response> attempts) {
  CarriedMasteries carried{student.Records()};
  if (carried.records.empty()) return carried;
  const Model& model = student.model();
  std::map<std::string_view, std::vector<int32_t>> by_concept;
  for (const Response& attempt : attempts) {
    ForEachMainLeaf(model.tree, Observe(model, attempt).curve->relevance, [&](int leaf) {
      by_concept[model.tree.LeafId(leaf)].push_back(ChecksumOf(attempt));
    });
  }
  std::vector<int32_t>& checksums = carried.checksums;
  for (const MasteryRecord& record : carried.records) {
    std::vector<int32_t>& own = by_concept[record.concept_id];
    if (record.answers < kSelfSupportingAnswers) own.clear();
    std::ranges::sort(own);
    checksums.insert(checksums.end(), own.begin(), own.end());
    carried.checksum_counts.push_back(static_cast<int32_t>(own.size()));
  }
  if (std::ranges::count(carried.checksum_counts, 0) > 0) {
    const std::vector<int32_t> all = SortedChecksums(attempts);
    checksums.insert(checksums.end(), all.begin(), all.end());
  }
  return carried;
}

std::vector<MasteryRecord> StandingRecords(const CarriedMasteries& carried,
                                           std::span<const Response> attempts) {
  const std::vector<int32_t> present = SortedChecksums(attempts);
  std::span<const int32_t> rest = carried.checksums;
  std::vector<bool> has_own_answers;
  for (const int32_t count : carried.checksum_counts) {
    const std::span own = rest.first(std::min<size_t>(count, rest.size()));
    has_own_answers.push_back(std::ranges::includes(present, own));
    rest = rest.subspan(own.size());
  }
  const bool has_all_answers = std::ranges::includes(present, rest);
  std::vector<MasteryRecord> standing;
  for (size_t place = 0; place < carried.records.size(); ++place) {
    if (carried.checksum_counts.at(place) == 0 ? has_all_answers : has_own_answers[place]) {
      standing.push_back(carried.records[place]);
    }
  }
  return standing;
}

}  // namespace cogd::storage
