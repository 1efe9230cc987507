#include "validation/answer_identity.h"

#include <array>
#include <bit>
#include <cstddef>
#include <format>

#include <absl/strings/escaping.h>
#include <absl/strings/str_cat.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

namespace cogd {
namespace {

// What is counted for each set of equal rows, besides its attempts.
enum CountKind : uint8_t { kRowsOfOrderId, kRowsOfConcept, kAttemptsWithConcepts };

// A saved counter is each key with its count, and then a checksum.
constexpr size_t kSavedCountBytes = sizeof(uint64_t) + sizeof(uint32_t);

std::string IdFromKey(std::string_view key) {
  XXH128_canonical_t hash;
  XXH128_canonicalFromHash(&hash, XXH3_128bits(key.data(), key.size()));
  return '~' + absl::WebSafeBase64Escape({reinterpret_cast<const char*>(&hash), sizeof hash});
}

// Unlike Abseil's hashes, these are the same in every process.
uint64_t HashText(std::string_view text, uint64_t seed = 0) {
  return XXH3_64bits_withSeed(text.data(), text.size(), seed);
}

template <typename... Words>
uint64_t HashWords(Words... words) {
  const std::array<uint64_t, sizeof...(words)> all = {words...};
  return XXH3_64bits(all.data(), sizeof all);
}

// Adding 0 turns -0 into 0.
uint64_t BitsOfNumber(double number) { return std::bit_cast<uint64_t>(number + 0.0); }

template <typename Number>
void AppendBytesOf(Number number, std::string& bytes) {
  bytes.append(reinterpret_cast<const char*>(&number), sizeof number);
}

template <typename Number>
Number TakeBytesOf(std::string_view& bytes) {
  Number number = 0;
  bytes.copy(reinterpret_cast<char*>(&number), sizeof number);
  bytes.remove_prefix(sizeof number);
  return number;
}

}  // namespace

std::string DeriveEventId(const ResponseEvent& event, uint32_t attempt) {
  const Response& response = event.response;
  // No id has a NUL.
  std::string key = std::format("{1}{0}{2}{0}{3}{0}{4}{0}", '\0', event.student_id,
                                response.exercise, response.score, response.max_score);
  if (response.time.is_given) absl::StrAppend(&key, int64_t{response.time.unix_micros});
  if (!response.time.is_given || attempt > 0) absl::StrAppend(&key, "#", attempt);
  return IdFromKey(key);
}

std::string EventIdInRequest(std::string_view request_id, int position) {
  return absl::StrCat(IdFromKey(request_id), ".", position);
}

uint64_t HashConcept(std::string_view concept_id, uint64_t earlier) {
  return concept_id.empty() ? earlier : HashText(concept_id, earlier);
}

std::optional<uint32_t> AttemptCounter::Next(std::string_view student_id,
                                             const BasicResponse<std::string_view>& response,
                                             RowMarks marks) {
  const uint64_t answer =
      HashWords(HashText(student_id), HashText(response.exercise), BitsOfNumber(response.score),
                BitsOfNumber(response.max_score), std::bit_cast<uint64_t>(response.time));
  if (IsCopy(answer, marks)) return std::nullopt;
  return counts_[answer]++;
}

bool AttemptCounter::IsCopy(uint64_t answer, RowMarks marks) {
  if (marks.order_id) {
    return counts_[HashWords(answer, kRowsOfOrderId, BitsOfNumber(*marks.order_id))]++ > 0;
  }
  if (marks.concept_hash == 0) return false;
  const uint32_t row = counts_[HashWords(answer, kRowsOfConcept, marks.concept_hash)]++;
  uint32_t& attempts = counts_[HashWords(answer, kAttemptsWithConcepts)];
  if (row < attempts) return true;
  ++attempts;
  return false;
}

std::string AttemptCounter::Save() const {
  std::string bytes;
  bytes.reserve(counts_.size() * kSavedCountBytes + sizeof(uint64_t));
  for (const auto& [key, count] : counts_) {
    AppendBytesOf(key, bytes);
    AppendBytesOf(count, bytes);
  }
  AppendBytesOf(HashText(bytes), bytes);
  return bytes;
}

std::optional<AttemptCounter> AttemptCounter::Load(std::string_view bytes) {
  if (bytes.size() % kSavedCountBytes != sizeof(uint64_t)) return std::nullopt;
  const uint64_t checksum = HashText(bytes.substr(0, bytes.size() - sizeof(uint64_t)));
  AttemptCounter counter;
  counter.counts_.reserve(bytes.size() / kSavedCountBytes);
  while (bytes.size() > sizeof(uint64_t)) {
    const auto key = TakeBytesOf<uint64_t>(bytes);
    counter.counts_[key] = TakeBytesOf<uint32_t>(bytes);
  }
  if (TakeBytesOf<uint64_t>(bytes) != checksum) return std::nullopt;
  return counter;
}

}  // namespace cogd
