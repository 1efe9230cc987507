#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include <absl/container/flat_hash_map.h>
#include <nlohmann/json.hpp>

#include "model/recipe/encoding_task.h"

namespace cogd {

// BERT's tokenizer, for which there is no library in C++.
class WordPieces {
 public:
  // Throws if the contents of tokenizer.json are those of another tokenizer.
  explicit WordPieces(const nlohmann::json& description);

  TokenIds Split(std::string_view text) const;
  int32_t IdOf(const std::string& token) const;
  int64_t token_count() const { return token_count_; }

 private:
  void AddWord(std::u32string_view word, TokenIds& ids) const;

  absl::flat_hash_map<std::string, int32_t> ids_;
  int64_t token_count_ = 0;
  int32_t unknown_;
  bool lowers_case_;
  bool strips_accents_;
  bool splits_chinese_;
};

}  // namespace cogd
