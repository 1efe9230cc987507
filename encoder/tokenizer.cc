#include "encoder/tokenizer.h"

#include <memory>
#include <stdexcept>
#include <string>

#include <sentencepiece_processor.h>

#include "encoder/word_pieces.h"

namespace cogd {
namespace {

// XLM-RoBERTa has its four marks first, and so every piece is one further on than in the model.
Tokenizer ReadSentencePieces(const std::string& bytes) {
  constexpr int32_t kUnknown = 3;
  const auto model = std::make_shared<sentencepiece::SentencePieceProcessor>();
  if (!model->LoadFromSerializedProto(bytes).ok()) throw std::runtime_error("it is damaged");
  const auto split = [model](std::string_view text) {
    TokenIds ids = model->EncodeAsIds(text);
    for (int32_t& id : ids) id = id == model->unk_id() ? kUnknown : id + 1;
    return ids;
  };
  return {.split = split, .first = 0, .last = 2, .token_count = model->GetPieceSize() + 1};
}

}  // namespace

Tokenizer ReadTokenizer(FolderFiles& files) {
  const std::string pieces = "sentencepiece.bpe.model";
  if (files.Has(pieces)) return ReadSentencePieces(files.Read(pieces));
  const auto words = std::make_shared<const WordPieces>(files.ReadJson("tokenizer.json"));
  return {[words](std::string_view text) { return words->Split(text); }, words->IdOf("[CLS]"),
          words->IdOf("[SEP]"), words->token_count()};
}

}  // namespace cogd
