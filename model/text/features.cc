#include "model/text/features.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <string>

#include <Eigen/Core>

#include "model/text/tokens.h"

namespace cogd {
namespace {

// Runs are hashed into this many buckets: those of letters into the first half, and those of tokens
// into the second.
constexpr int32_t kHalf = 1 << 21;
constexpr int32_t kBuckets = 2 * kHalf;
constexpr size_t kMinLetters = 3;
constexpr size_t kMaxLetters = 5;
constexpr size_t kMaxTokens = 3;

void AddLetterRuns(const Token& word, std::vector<int32_t>& buckets) {
  const std::u32string padded = U' ' + word.letters + U' ';
  for (size_t length = kMinLetters; length <= kMaxLetters; ++length) {
    for (size_t at = 0; at + length <= padded.size(); ++at) {
      const std::u32string_view run = std::u32string_view(padded).substr(at, length);
      buckets.push_back(static_cast<int32_t>(HashLetters(run, 0) % kHalf));
    }
  }
}

// Adds the runs that start at the first of `tokens`.
void AddTokenRuns(std::span<const Token> tokens, std::vector<int32_t>& buckets) {
  uint64_t run = 0;
  for (size_t i = 0; i < std::min(kMaxTokens, tokens.size()); ++i) {
    const std::u32string_view letters = tokens[i].letters;
    run = HashLetters(tokens[i].kind == Token::Kind::kNumber ? U"0" : letters, run);
    buckets.push_back(kHalf +
                      static_cast<int32_t>((i == 0 ? HashLetters(letters, 0) : run) % kHalf));
  }
}

// How often the text has each bucket, in ascending order of buckets.
std::vector<Entry> CountRuns(std::string_view text) {
  const std::vector<Token> tokens = Tokenise(text);
  std::vector<int32_t> buckets;
  for (size_t i = 0; i < tokens.size(); ++i) {
    if (tokens[i].kind == Token::Kind::kWord && tokens[i].letters.size() > 1) {
      AddLetterRuns(tokens[i], buckets);
    }
    AddTokenRuns(std::span(tokens).subspan(i), buckets);
  }
  std::ranges::sort(buckets);
  std::vector<Entry> counts;
  for (const int32_t bucket : buckets) {
    if (counts.empty() || counts.back().column != bucket) counts.push_back({bucket, 0});
    ++counts.back().value;
  }
  return counts;
}

}  // namespace

Features TextFeatures(std::span<const std::string_view> texts) {
  SparseRows counts;
  for (const std::string_view text : texts) counts.AddRow(CountRuns(text));
  if (counts.entries.empty()) return {counts, 0};
  std::vector<int> text_counts(kBuckets);
  for (const Entry& entry : counts.entries) ++text_counts[entry.column];

  Features features;
  const auto documents =
      static_cast<float>(std::ranges::count_if(texts, [](auto text) { return !text.empty(); }));
  std::vector<Entry> columns(kBuckets);  // Each bucket's column and IDF, which is 0 if left out.
  int letter_columns = 0;
  for (int32_t bucket = 0; bucket < kBuckets; ++bucket) {
    if (bucket == kHalf) letter_columns = features.column_count;
    if (text_counts[bucket] < 2) continue;
    columns[bucket] = {features.column_count++,
                       1 + std::log((1 + documents) / static_cast<float>(1 + text_counts[bucket]))};
  }
  features.rows.entries.reserve(counts.entries.size());
  for (int text = 0; text < counts.row_count(); ++text) {
    std::vector<Entry> row;
    for (const auto& [bucket, count] : counts.Row(text)) {
      const auto& [column, idf] = columns[bucket];
      if (idf > 0) row.push_back({column, (1 + std::log(count)) * idf});
    }
    // The two kinds of run count equally, although there are many more of letters.
    const auto tokens = std::ranges::lower_bound(row, letter_columns, {}, &Entry::column);
    SetLength({row.begin(), tokens}, 1);
    SetLength({tokens, row.end()}, 1);
    SetLength(row, 1);
    features.rows.AddRow(row);
  }
  return features;
}

Features EmbeddingFeatures(std::span<const std::span<const float>> embeddings) {
  const auto direction = [](std::span<const float> embedding) -> Eigen::VectorXd {
    return Eigen::VectorXf::Map(embedding.data(), std::ssize(embedding))
        .cast<double>()
        .normalized();
  };
  Features features;
  for (const std::span<const float> embedding : embeddings) {
    features.column_count = std::max(features.column_count, static_cast<int>(embedding.size()));
  }
  Eigen::VectorXd mean = Eigen::VectorXd::Zero(features.column_count);
  double count = 1;  // One more, so that a lone embedding keeps its direction.
  for (const std::span<const float> embedding : embeddings) {
    if (!embedding.empty()) mean += (direction(embedding) - mean) / ++count;
  }
  for (const std::span<const float> embedding : embeddings) {
    std::vector<Entry> row(embedding.size());
    const Eigen::VectorXd own = direction(embedding);
    for (int column = 0; column < own.size(); ++column) {
      row[column] = {column, static_cast<float>(own(column) - mean(column))};
    }
    SetLength(row, 1);
    features.rows.AddRow(row);
  }
  return features;
}

void SetLength(std::span<Entry> row, float length) {
  float squares = 0;
  for (const Entry& entry : row) squares += entry.value * entry.value;
  if (squares == 0) return;
  const float factor = length / std::sqrt(squares);
  for (Entry& entry : row) entry.value *= factor;
}

}  // namespace cogd
