#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

#include "encoder/folder_files.h"
#include "model/recipe/encoding_task.h"

namespace cogd {

struct Tokenizer {
  std::function<TokenIds(std::string_view)> split;  // Of UTF-8 text. Thread-safe.
  int32_t first;                                    // The marks around a text.
  int32_t last;
  int64_t token_count;
};

// XLM-RoBERTa's SentencePiece if the folder has that model, and otherwise BERT's WordPiece.
Tokenizer ReadTokenizer(FolderFiles& files);

}  // namespace cogd
