#include "model/networks/encoder/bert.h"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <functional>
#include <numeric>
#include <stdexcept>
#include <string>
#include <utility>

#include <ATen/core/dispatch/Dispatcher.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

namespace cogd {
namespace {

constexpr int64_t kAdapterRank = 16;

torch::ScalarType FastestType(torch::Device device) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512bf16")) return torch::kBFloat16;
#endif
  return device.is_cuda() ? torch::kBFloat16 : torch::kFloat;
}

torch::Tensor MapUnchanged(const EncoderWeights& weights) {
  std::error_code error;
  const auto size = static_cast<int64_t>(std::filesystem::file_size(weights.path, error));
  if (!error) {
    torch::Tensor file = torch::from_file(weights.path, /*shared=*/false, size, torch::kByte);
    if (XXH3_64bits(file.data_ptr(), size) == weights.file_hash) return file;
  }
  throw std::runtime_error("cannot use the encoder: " + weights.path +
                           " has changed or gone since cogd started; put it back, or restart cogd");
}

// oneDNN's kernels are twice as fast as MKL's on AMD's processors, and only these operators of
// LibTorch's use them with weights that are laid out beforehand.
torch::Tensor CallOneDnn(const char* name, torch::jit::Stack arguments) {
  c10::Dispatcher::singleton().findSchemaOrThrow(name, "").callBoxed(arguments);
  return arguments.front().toTensor();
}

// Texts in groups of about one length. Each group is padded, and their tokens follow each other.
struct TokenBatch {
  // oneDNN compiles a kernel for each new shape, so shapes are rounded up.
  static int64_t RoundUp(int64_t size, int64_t step) { return (size + step - 1) / step * step; }

  TokenBatch(Bert::Texts texts, torch::Device device) {
    constexpr double kLeastFilled = 0.75;
    std::vector<int64_t> order(texts.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater(), [&](int64_t i) { return texts[i].size(); });
    std::vector<int32_t> all_ids;
    std::vector<int32_t> all_positions;
    std::vector<int32_t> all_lengths;
    int64_t width = 0;
    for (const int64_t text : order) {
      const int64_t own = RoundUp(std::ssize(texts[text]), 4);
      if (width == 0 || static_cast<double>(own) < kLeastFilled * static_cast<double>(width)) {
        width = own;
        text_counts.push_back(0);
        token_counts.push_back(0);
      }
      ++text_counts.back();
      token_counts.back() += width;
      all_lengths.push_back(static_cast<int32_t>(texts[text].size()));
      for (int32_t position = 0; position < width; ++position) {
        const bool is_padding = position >= all_lengths.back();
        all_ids.push_back(is_padding ? 0 : texts[text][position]);
        all_positions.push_back(is_padding ? 0 : position);
      }
    }
    token_counts.push_back(RoundUp(std::ssize(all_ids), 64) - std::ssize(all_ids));
    all_ids.resize(all_ids.size() + token_counts.back());
    all_positions.resize(all_ids.size());
    ids = torch::tensor(all_ids).to(device);
    positions = torch::tensor(all_positions).to(device);
    places = torch::tensor(order).argsort().to(device);
    for (const torch::Tensor& lengths :
         torch::tensor(all_lengths).to(device).split_with_sizes(text_counts)) {
      const int64_t tokens = token_counts[masks.size()] / lengths.size(0);
      masks.push_back(torch::arange(tokens, device) < lengths.unsqueeze(1));
    }
  }

  // By group: [texts, tokens, the rest]. The rows that only fill the batch come last, as they are.
  std::vector<torch::Tensor> Split(const torch::Tensor& rows) const {
    std::vector<torch::Tensor> groups = rows.split_with_sizes(token_counts);
    for (size_t i = 0; i < masks.size(); ++i) groups[i] = groups[i].unflatten(0, masks[i].sizes());
    return groups;
  }

  std::vector<int64_t> text_counts;
  std::vector<int64_t> token_counts;
  torch::Tensor ids;
  torch::Tensor positions;
  torch::Tensor places;              // By text: its place among the groups' texts.
  std::vector<torch::Tensor> masks;  // By group: [texts, tokens], false for padding.
};

torch::Tensor AttendInGroup(const torch::Tensor& queries, const torch::Tensor& keys,
                            const torch::Tensor& values, const torch::Tensor& mask) {
  if (queries.is_cuda() || queries.scalar_type() == torch::kFloat) {
    return torch::scaled_dot_product_attention(queries, keys, values, mask);
  }
  // The fused kernel would not use a CPU's instructions for bfloat16.
  constexpr double kNever = -1e9;
  const torch::Tensor scores =
      (queries / std::sqrt(queries.size(-1))).matmul(keys.contiguous().transpose(2, 3));
  return scores.add_((~mask).to(scores.scalar_type()), kNever).softmax(-1).matmul(values);
}

torch::Tensor Attend(const TokenBatch& batch, const torch::Tensor& queries_keys_values,
                     int64_t heads) {
  std::vector<torch::Tensor> groups = batch.Split(queries_keys_values);
  for (size_t i = 0; i < batch.masks.size(); ++i) {
    const std::vector<torch::Tensor> three =
        groups[i].unflatten(2, {3, heads, -1}).permute({2, 0, 3, 1, 4}).unbind();
    groups[i] =
        AttendInGroup(three[0], three[1], three[2], batch.masks[i].unsqueeze(1).unsqueeze(1))
            .transpose(1, 2)
            .reshape({batch.token_counts[i], -1});
  }
  groups.back() = groups.back().narrow(1, 0, queries_keys_values.size(1) / 3).detach();
  return torch::cat(groups);
}

}  // namespace

Bert::Bert(const EncoderWeights& weights, torch::Device device)
    : heads_(weights.heads),
      norm_epsilon_(weights.norm_epsilon),
      pools_first_token_(weights.pools_first_token),
      type_(FastestType(device)) {
  const torch::Tensor file = MapUnchanged(weights);
  const auto read = [&](const std::string& name) {
    const auto& [shape, offset] = weights.tensors.at(name);
    return file.narrow(0, offset, c10::multiply_integers(shape) * int64_t{sizeof(float)})
        .clone()
        .view(torch::kFloat)
        .view(shape)
        .to(device);
  };
  const auto affine = [&](const std::string& name) -> Affine {
    return {read(name + ".weight").to(type_), read(name + ".bias").to(type_)};
  };
  words_ = read("embeddings.word_embeddings.weight");
  positions_ = read("embeddings.position_embeddings.weight") +
               read("embeddings.token_type_embeddings.weight")[0];
  norms_.push_back(affine("embeddings.LayerNorm"));
  for (int layer = 0; layer < weights.layers; ++layer) {
    const std::string prefix = "encoder.layer." + std::to_string(layer) + '.';
    const Affine query = affine(prefix + "attention.self.query");
    const Affine key = affine(prefix + "attention.self.key");
    const Affine value = affine(prefix + "attention.self.value");
    linears_.push_back({torch::cat({query.weight, key.weight, value.weight}),
                        torch::cat({query.bias, key.bias, value.bias})});
    for (const char* name : {"attention.output.dense", "intermediate.dense", "output.dense"}) {
      linears_.push_back(affine(prefix + name));
    }
    norms_.push_back(affine(prefix + "attention.output.LayerNorm"));
    norms_.push_back(affine(prefix + "output.LayerNorm"));
  }
}

Bert::Adapter Bert::NewAdapter() const {
  Adapter adapter;
  for (const Affine& linear : linears_) {
    const int64_t inputs = linear.weight.size(1);
    adapter.push_back((torch::randn({kAdapterRank, inputs}) / std::sqrt(inputs)).to(device()));
    adapter.push_back(torch::zeros({linear.weight.size(0), kAdapterRank}, device()));
  }
  return adapter;
}

std::vector<float> Bert::Flatten(const Adapter& adapter) {
  const torch::Tensor all = at::flatten_dense_tensors(adapter).detach().cpu();
  return {all.data_ptr<float>(), all.data_ptr<float>() + all.numel()};
}

Bert Bert::ForInference(std::span<const float> adapter) const {
  Bert copy = *this;
  if (!adapter.empty()) {
    const Adapter parts = at::unflatten_dense_tensors(
        torch::tensor(c10::ArrayRef(adapter.data(), adapter.size())).to(device()), NewAdapter());
    for (size_t i = 0; i < linears_.size(); ++i) {
      copy.linears_[i].weight = (linears_[i].weight + parts[2 * i + 1].mm(parts[2 * i])).to(type_);
    }
  }
  if (device().is_cuda() || !at::hasMKLDNN()) return copy;
  constexpr int64_t kUsualRows = 1024;
  for (Affine& linear : copy.linears_) {
    linear.packed = CallOneDnn("mkldnn::_reorder_linear_weight", {linear.weight, kUsualRows});
  }
  return copy;
}

int64_t Bert::CountProducts() const {
  int64_t count = 0;
  for (const Affine& linear : linears_) count += linear.weight.numel();
  return count;
}

torch::Tensor Bert::Apply(size_t linear, const torch::Tensor& input, const Adapter& adapter) const {
  const auto& [weight, bias, packed] = linears_[linear];
  const bool has_gelu = linear % kLinearsPerLayer == kWidening;
  if (packed.defined()) {
    return CallOneDnn("mkldnn::_linear_pointwise",
                      {input, packed, bias, has_gelu ? "gelu" : "none",
                       c10::List<std::optional<at::Scalar>>(), has_gelu ? "none" : ""});
  }
  const torch::Tensor output = torch::linear(input, weight, bias);
  if (!adapter.empty()) {
    output.addmm_(input.mm(adapter[2 * linear].to(type_).t()),
                  adapter[2 * linear + 1].to(type_).t());
  }
  return has_gelu ? torch::gelu(output) : output;
}

torch::Tensor Bert::Normalise(size_t norm, const torch::Tensor& input) const {
  return torch::layer_norm(input, input.size(1), norms_[norm].weight, norms_[norm].bias,
                           norm_epsilon_);
}

torch::Tensor Bert::Embed(Texts texts, const Adapter& adapter) const {
  const TokenBatch batch(texts, device());
  torch::Tensor rows = Normalise(
      0,
      (words_.index_select(0, batch.ids) + positions_.index_select(0, batch.positions)).to(type_));
  for (size_t layer = 0; layer < linears_.size() / kLinearsPerLayer; ++layer) {
    const auto apply = [&](Place place, const torch::Tensor& input) {
      return Apply(kLinearsPerLayer * layer + place, input, adapter);
    };
    rows = Normalise(2 * layer + 1,
                     rows + apply(kAttended, Attend(batch, apply(kQueryKeyValue, rows), heads_)));
    rows = Normalise(2 * layer + 2, rows + apply(kNarrowing, apply(kWidening, rows)));
  }
  std::vector<torch::Tensor> groups = batch.Split(rows.to(torch::kFloat));
  groups.pop_back();
  for (size_t i = 0; i < groups.size(); ++i) {
    groups[i] = pools_first_token_ ? groups[i].select(1, 0)
                                   : (groups[i] * batch.masks[i].unsqueeze(2)).sum(1);
  }
  const torch::Tensor pooled = torch::cat(groups).index_select(0, batch.places);
  return pooled / pooled.norm(2, 1, /*keepdim=*/true);
}

}  // namespace cogd
