#include "encoder/word_pieces.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <stdexcept>
#include <utility>

#include <absl/strings/ascii.h>
#include <utf8proc.h>

#include "encoder/folder_files.h"
#include "model/text/plain_text.h"

namespace cogd {
namespace {

enum class LetterKind : uint8_t { kInWord, kDropped, kSpace, kOwnWord };

bool IsChinese(int32_t letter) {
  constexpr auto kRanges = std::to_array<std::pair<int32_t, int32_t>>({{0x3400, 0x4DBF},
                                                                       {0x4E00, 0x9FFF},
                                                                       {0xF900, 0xFAFF},
                                                                       {0x20000, 0x2A6DF},
                                                                       {0x2A700, 0x2CEAF},
                                                                       {0x2F800, 0x2FA1F}});
  return std::ranges::any_of(
      kRanges, [&](const auto& range) { return letter >= range.first && letter <= range.second; });
}

LetterKind KindOfLetter(int32_t letter, bool strips_accents, bool splits_chinese) {
  constexpr int32_t kReplacement = 0xFFFD;
  const std::string_view category = utf8proc_category_string(letter);
  if (letter == '\t' || letter == '\n' || letter == '\r' || category[0] == 'Z') {
    return LetterKind::kSpace;
  }
  if (category[0] == 'C' || letter == kReplacement || (strips_accents && category == "Mn")) {
    return LetterKind::kDropped;
  }
  const bool is_punctuation = category[0] == 'P' || (letter < 128 && absl::ascii_ispunct(letter));
  return is_punctuation || (splits_chinese && IsChinese(letter)) ? LetterKind::kOwnWord
                                                                 : LetterKind::kInWord;
}

}  // namespace

WordPieces::WordPieces(const nlohmann::json& description) {
  const nlohmann::json& model = description.at("model");
  const nlohmann::json& normalizer = description.at("normalizer");
  RequireSupported("the model's type", model.value("type", "WordPiece"), "WordPiece");
  RequireSupported("the normalizer", normalizer.at("type"), "BertNormalizer");
  RequireSupported("the pre_tokenizer", description.at("pre_tokenizer").at("type"),
                   "BertPreTokenizer");
  RequireSupported("continuing_subword_prefix", model.at("continuing_subword_prefix"), "##");
  for (const auto& each : model.at("vocab").items()) {
    const int32_t id = ids_[each.key()] = each.value();
    if (id < 0) throw std::runtime_error("a token has a negative number");
    token_count_ = std::max(token_count_, id + int64_t{1});
  }
  unknown_ = IdOf(model.at("unk_token"));
  lowers_case_ = normalizer.at("lowercase");
  const nlohmann::json& strips = normalizer.at("strip_accents");
  strips_accents_ = strips.is_null() ? lowers_case_ : strips.get<bool>();
  splits_chinese_ = normalizer.at("handle_chinese_chars");
}

int32_t WordPieces::IdOf(const std::string& token) const {
  const auto found = ids_.find(token);
  if (found == ids_.end()) throw std::runtime_error("the vocabulary lacks " + token);
  return found->second;
}

// Each piece is the longest that the vocabulary has. If one is missing, the whole word is unknown.
void WordPieces::AddWord(std::u32string_view word, TokenIds& ids) const {
  constexpr size_t kMaxWordLetters = 100;
  const size_t first = ids.size();
  bool is_known = word.size() <= kMaxWordLetters;
  for (std::string rest = ToUtf8(word); is_known && !rest.empty();) {
    const size_t prefix = ids.size() == first ? 0 : 2;
    rest.insert(0, prefix, '#');
    std::string_view piece = rest;
    while (piece.size() > prefix && !ids_.contains(piece)) piece.remove_suffix(1);
    is_known = piece.size() > prefix;
    if (is_known) ids.push_back(ids_.at(piece));
    rest.erase(0, piece.size());
  }
  if (is_known) return;
  ids.resize(first);
  ids.push_back(unknown_);
}

TokenIds WordPieces::Split(std::string_view text) const {
  // No letter decomposes into more letters than twice its bytes.
  std::vector<int32_t> letters(2 * text.size());
  const utf8proc_ssize_t count = utf8proc_decompose(
      reinterpret_cast<const uint8_t*>(text.data()), std::ssize(text), letters.data(),
      std::ssize(letters), strips_accents_ ? UTF8PROC_DECOMPOSE : UTF8PROC_STABLE);
  letters.resize(std::clamp<utf8proc_ssize_t>(count, 0, std::ssize(letters)));
  TokenIds ids;
  std::u32string word;
  for (const int32_t letter : letters) {
    const LetterKind kind = KindOfLetter(letter, strips_accents_, splits_chinese_);
    if (kind == LetterKind::kDropped) continue;
    if (kind != LetterKind::kInWord) AddWord(std::exchange(word, {}), ids);
    if (kind == LetterKind::kSpace) continue;
    word += static_cast<char32_t>(lowers_case_ ? utf8proc_tolower(letter) : letter);
    if (kind == LetterKind::kOwnWord) AddWord(std::exchange(word, {}), ids);
  }
  AddWord(word, ids);
  return ids;
}

}  // namespace cogd
