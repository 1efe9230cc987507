#include "model/text/near_duplicates.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <limits>
#include <string>
#include <unordered_map>

#include "model/course/sorting.h"
#include "model/text/tokens.h"

namespace cogd {
namespace {

constexpr size_t kShingleLength = 4;
constexpr float kMinSimilarity = 0.85;
// MinHash: two texts of similarity s share a bucket with chance 1 - (1 - s⁴)⁸, at least 99.7%.
constexpr int kBands = 8;
constexpr int kHashesPerBand = 4;
// A text is compared with no more than this many in a bucket, which keeps the cost linear.
constexpr size_t kBucketSize = 8;

struct Fingerprint {
  uint64_t mathematics = 0;        // A hash of the numbers and operators, in order.
  std::vector<uint64_t> shingles;  // Ascending hashes of the runs of letters.
};

bool IsOperator(const std::vector<Token>& tokens, size_t at) {
  constexpr std::u32string_view kOperators = U"+*/=<>^%×÷−≤≥≠";
  const char32_t symbol = tokens[at].letters.front();
  // A hyphen before a word and a full stop after one are only punctuation.
  const bool precedes_term =
      at + 1 < tokens.size() && (tokens[at + 1].kind == Token::Kind::kNumber ||
                                 (symbol == '-' && tokens[at + 1].letters.size() == 1));
  const bool follows_number = at > 0 && tokens[at - 1].kind == Token::Kind::kNumber;
  return kOperators.find(symbol) != std::u32string_view::npos ||
         (precedes_term && (symbol == '-' || (symbol == '.' && follows_number)));
}

Fingerprint FingerprintOf(std::string_view text) {
  const std::vector<Token> tokens = Tokenise(text);
  Fingerprint print;
  std::u32string letters;
  for (size_t i = 0; i < tokens.size(); ++i) {
    const Token& token = tokens[i];
    if (token.kind != Token::Kind::kSymbol) letters += token.letters;
    if (token.kind == Token::Kind::kNumber || IsOperator(tokens, i)) {
      print.mathematics = HashLetters(token.letters, print.mathematics);
    }
  }
  const size_t length = std::min(kShingleLength, letters.size());
  for (size_t i = 0; length > 0 && i + length <= letters.size(); ++i) {
    print.shingles.push_back(HashLetters(std::u32string_view(letters).substr(i, length), 0));
  }
  SortWithoutRepeats(print.shingles);
  return print;
}

uint64_t BucketOf(const Fingerprint& print, int band) {
  uint64_t bucket = print.mathematics;
  for (int hash = band * kHashesPerBand; hash < (band + 1) * kHashesPerBand; ++hash) {
    const uint64_t odd_factor = HashLetters({}, hash) | 1U;
    uint64_t least = std::numeric_limits<uint64_t>::max();
    for (const uint64_t shingle : print.shingles) least = std::min(least, shingle * odd_factor);
    bucket = HashLetters({}, bucket ^ least);
  }
  return bucket;
}

float Jaccard(const std::vector<uint64_t>& a, const std::vector<uint64_t>& b) {
  std::vector<uint64_t> shared;
  std::ranges::set_intersection(a, b, std::back_inserter(shared));
  return static_cast<float>(shared.size()) /
         static_cast<float>(a.size() + b.size() - shared.size());
}

}  // namespace

std::vector<NearDuplicate> FindNearDuplicates(std::span<const std::string_view> texts) {
  std::vector<NearDuplicate> duplicates;
  std::vector<Fingerprint> prints;
  std::unordered_map<uint64_t, std::vector<int>> buckets;
  for (int text = 0; text < std::ssize(texts); ++text) {
    const Fingerprint& print = prints.emplace_back(FingerprintOf(texts[text]));
    if (print.shingles.empty()) continue;
    std::vector<int> candidates;
    for (int band = 0; band < kBands; ++band) {
      std::vector<int>& bucket = buckets[BucketOf(print, band)];
      candidates.insert(candidates.end(), bucket.begin(), bucket.end());
      if (bucket.size() < kBucketSize) bucket.push_back(text);
    }
    SortWithoutRepeats(candidates);
    NearDuplicate best{text, 0, 0};
    for (const int other : candidates) {
      const float similarity = Jaccard(print.shingles, prints[other].shingles);
      if (similarity > best.similarity) best = {text, other, similarity};
    }
    if (best.similarity >= kMinSimilarity) duplicates.push_back(best);
  }
  return duplicates;
}

}  // namespace cogd
