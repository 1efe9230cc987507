#include "encoder/weights_file.h"

#include <cmath>
#include <cstring>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

#include <absl/strings/str_cat.h>

namespace cogd {
namespace {

using Shapes = std::map<std::string, std::vector<int64_t>>;

int64_t SizeIn(const nlohmann::json& config, const char* name, int64_t most = 1'000'000) {
  const auto size = config.at(name).get<int64_t>();
  if (size < 1 || size > most) throw std::runtime_error(absl::StrCat(name, " is out of range"));
  return size;
}

Shapes ShapesOf(const nlohmann::json& config, int layers) {
  const int64_t width = SizeIn(config, "hidden_size");
  const int64_t wide = SizeIn(config, "intermediate_size");
  Shapes shapes = {
      {"embeddings.word_embeddings.weight", {SizeIn(config, "vocab_size"), width}},
      {"embeddings.position_embeddings.weight", {SizeIn(config, "max_position_embeddings"), width}},
      {"embeddings.token_type_embeddings.weight", {SizeIn(config, "type_vocab_size"), width}}};
  const auto add = [&](const std::string& name, const std::vector<int64_t>& shape) {
    shapes[name + ".weight"] = shape;
    shapes[name + ".bias"] = {shape.front()};
  };
  add("embeddings.LayerNorm", {width});
  for (int layer = 0; layer < layers; ++layer) {
    const std::string prefix = absl::StrCat("encoder.layer.", layer, ".");
    for (const char* name : {"self.query", "self.key", "self.value", "output.dense"}) {
      add(prefix + "attention." + name, {width, width});
    }
    add(prefix + "attention.output.LayerNorm", {width});
    add(prefix + "intermediate.dense", {wide, width});
    add(prefix + "output.dense", {width, wide});
    add(prefix + "output.LayerNorm", {width});
  }
  return shapes;
}

// The format has no checksum. Damage mostly shows as numbers that no trained network has.
bool HasSaneNumbers(std::string_view bytes) {
  constexpr float kMaxWeight = 1e6;
  bool is_sane = true;
  for (size_t at = 0; at < bytes.size(); at += sizeof(float)) {
    float number = 0;
    std::memcpy(&number, bytes.data() + at, sizeof number);
    is_sane &= std::abs(number) < kMaxWeight;
  }
  return is_sane;
}

// The file has the length of its header, the header in JSON, and the tensors' bytes.
std::map<std::string, TensorPlace> FindTensors(std::string_view file, const Shapes& shapes) {
  uint64_t header_size = 0;
  file.copy(reinterpret_cast<char*>(&header_size), sizeof header_size);
  if (file.size() < sizeof header_size || header_size > file.size() - sizeof header_size) {
    throw std::runtime_error("it is cut short, or is no safetensors file");
  }
  const nlohmann::json header = nlohmann::json::parse(file.substr(sizeof header_size, header_size));
  const std::string_view data = file.substr(sizeof header_size + header_size);
  std::map<std::string, TensorPlace> places;
  for (const auto& [name, shape] : shapes) {
    if (!header.contains(name)) throw std::runtime_error("it lacks the tensor " + name);
    const nlohmann::json& tensor = header[name];
    RequireSupported("the type of " + name, tensor.at("dtype"), "F32");
    if (tensor.at("shape") != shape) throw std::runtime_error(name + " does not fit config.json");
    const auto offset = tensor.at("data_offsets").at(0).get<size_t>();
    size_t size = sizeof(float);
    for (const int64_t length : shape) size *= length;
    if (offset > data.size() || size > data.size() - offset) {
      throw std::runtime_error("it is cut short");
    }
    if (!HasSaneNumbers(data.substr(offset, size))) throw std::runtime_error(name + " is damaged");
    places[name] = {shape, static_cast<int64_t>(file.size() - data.size() + offset)};
  }
  return places;
}

}  // namespace

CheckedWeights ReadWeights(FolderFiles& files) {
  constexpr int64_t kMaxLayers = 100;
  const nlohmann::json config = files.ReadJson("config.json");
  RequireSupported("model_type", config.at("model_type"), "bert");
  RequireSupported("hidden_act", config.at("hidden_act"), "gelu");
  RequireSupported("position_embedding_type", config.value("position_embedding_type", "absolute"),
                   "absolute");
  EncoderWeights weights{
      .layers = static_cast<int>(SizeIn(config, "num_hidden_layers", kMaxLayers)),
      .heads = static_cast<int>(SizeIn(config, "num_attention_heads")),
      .norm_epsilon = config.at("layer_norm_eps")};
  if (SizeIn(config, "hidden_size") % weights.heads != 0) {
    throw std::runtime_error("num_attention_heads does not divide hidden_size");
  }
  const Shapes shapes = ShapesOf(config, weights.layers);
  weights.tensors = FindTensors(files.Read("model.safetensors"), shapes);
  weights.path = absolute(files.last_path());
  weights.file_hash = files.last_hash();
  return {std::move(weights), config["vocab_size"], config["max_position_embeddings"]};
}

}  // namespace cogd
