#include "tests/model/random_encoder.h"

#include <format>
#include <fstream>
#include <numeric>
#include <random>
#include <string_view>

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace cogd {
namespace {

std::string RandomVocabulary() {
  std::string tokens = R"("[PAD]": 0, "[UNK]": 1, "[CLS]": 2, "[SEP]": 3)";
  for (int id = 4; const char letter : std::string_view("abcdefghijklmnopqrstuvwxyz0123456789")) {
    tokens += std::format(R"(, "{0}": {1}, "##{0}": {2})", letter, id, id + 1);
    id += 2;
  }
  return tokens;
}

void WriteEncoderSettings(const std::filesystem::path& folder, EncoderSize size) {
  create_directories(folder / "1_Pooling");
  std::ofstream(folder / "1_Pooling/config.json") << R"({"pooling_mode_mean_tokens": true})";
  std::ofstream(folder / "modules.json")
      << R"([{"path": "", "type": "sentence_transformers.models.Transformer"},
             {"path": "1_Pooling", "type": "sentence_transformers.models.Pooling"}])";
  std::ofstream(folder / "sentence_bert_config.json")
      << std::format(R"({{"max_seq_length": {}}})", size.length);
  std::ofstream(folder / "config.json") << std::format(
      R"({{"model_type": "bert", "hidden_act": "gelu", "layer_norm_eps": 1e-12,
           "type_vocab_size": 1, "vocab_size": {}, "hidden_size": {}, "intermediate_size": {},
           "num_hidden_layers": {}, "num_attention_heads": {}, "max_position_embeddings": {}}})",
      kRandomEncoderTokens, size.width, 4 * size.width, size.layers, size.heads, size.length);
  std::ofstream(folder / "tokenizer.json")
      << R"({"normalizer": {"type": "BertNormalizer", "lowercase": true, "strip_accents": null,
                            "handle_chinese_chars": true},
             "pre_tokenizer": {"type": "BertPreTokenizer"},
             "model": {"unk_token": "[UNK]", "continuing_subword_prefix": "##", "vocab": {)"
      << RandomVocabulary() << "}}}";
}

}  // namespace

EncoderWeights WriteRandomEncoder(const std::filesystem::path& folder, int seed, EncoderSize size) {
  WriteEncoderSettings(folder, size);
  EncoderWeights weights{.path = folder / "model.safetensors",
                         .layers = size.layers,
                         .heads = size.heads,
                         .norm_epsilon = 1e-12};
  std::mt19937 random(seed);
  std::string header;
  std::string data;
  const auto add = [&](const std::string& name, int rows, int columns, float mean,
                       float deviation) {
    TensorPlace& place = weights.tensors[name] = {{rows}, std::ssize(data)};
    if (columns > 1) place.shape.push_back(columns);
    std::normal_distribution<float> normal(mean, deviation);
    for (int i = 0; i < rows * columns; ++i) {
      const float number = normal(random);
      data.append(reinterpret_cast<const char*>(&number), sizeof number);
    }
    header +=
        std::format(R"({}"{}": {{"dtype": "F32", "shape": [{}{}], "data_offsets": [{}, {}]}})",
                    header.empty() ? '{' : ',', name, rows,
                    columns > 1 ? std::format(", {}", columns) : "", place.offset, data.size());
  };
  const auto add_layer = [&](const std::string& name, int outputs, int inputs) {
    add(name + ".weight", outputs, inputs, inputs == 1 ? 1 : 0, 0.05);
    add(name + ".bias", outputs, 1, 0, 0.01);
  };
  add("embeddings.word_embeddings.weight", kRandomEncoderTokens, size.width, 0, 1);
  add("embeddings.position_embeddings.weight", size.length, size.width, 0, 0.1);
  add("embeddings.token_type_embeddings.weight", 1, size.width, 0, 0.1);
  add_layer("embeddings.LayerNorm", size.width, 1);
  for (int layer = 0; layer < size.layers; ++layer) {
    const std::string prefix = std::format("encoder.layer.{}.", layer);
    for (const char* name : {"self.query", "self.key", "self.value", "output.dense"}) {
      add_layer(prefix + "attention." + name, size.width, size.width);
    }
    add_layer(prefix + "attention.output.LayerNorm", size.width, 1);
    add_layer(prefix + "intermediate.dense", 4 * size.width, size.width);
    add_layer(prefix + "output.dense", size.width, 4 * size.width);
    add_layer(prefix + "output.LayerNorm", size.width, 1);
  }
  const int64_t header_size = std::ssize(header += '}');
  header.insert(0, reinterpret_cast<const char*>(&header_size), sizeof header_size);
  for (auto& [name, place] : weights.tensors) place.offset += std::ssize(header);
  data.insert(0, header);
  std::ofstream(weights.path, std::ios::binary) << data;
  weights.file_hash = XXH3_64bits(data.data(), data.size());
  return weights;
}

EncodingTask RandomEncodingTask(const EncoderWeights& weights, int leaves, int exercises,
                                int taught, int length) {
  constexpr int kFirstCommonToken = 40;
  EncodingTask task{.weights = weights};
  std::mt19937 random(1);
  const auto below = [&](int end) { return static_cast<int32_t>(random() % end); };
  for (int leaf = 0; leaf < leaves; ++leaf) {
    task.texts.push_back({2, 4 + leaf % 18, 4 + leaf / 18 % 18, 3});
    task.lesson.leaves.push_back(leaf);
  }
  for (int exercise = 0; exercise < exercises; ++exercise) {
    const int leaf = exercise % leaves;
    TokenIds& text = task.texts.emplace_back(length / 2 + below(length));
    for (int32_t& token : text) {
      token = below(2) == 0 ? 22 + leaf % 18
                            : kFirstCommonToken + below(kRandomEncoderTokens - kFirstCommonToken);
    }
    if (exercise >= taught) continue;
    task.lesson.exercises.push_back(leaves + exercise);
    task.lesson.labels.push_back({leaf});
  }
  task.plain.resize(task.texts.size());
  std::iota(task.plain.begin(), task.plain.end(), 0);
  task.tuned = task.plain;
  return task;
}

}  // namespace cogd
