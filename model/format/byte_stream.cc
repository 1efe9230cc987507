#include "model/format/byte_stream.h"

#include <algorithm>
#include <cstring>
#include <utility>

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace cogd {
namespace {

uint64_t Checksum(std::string_view bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

}  // namespace

void ByteWriter::Put(const IdIndex& index) {
  Put<uint64_t>(index.size());
  for (const std::string& id : index.ids()) PutArray<char>(id);
}

void ByteWriter::Put(const ConceptTree& tree) {
  Put<uint64_t>(tree.node_count());
  for (const Concept& node : tree.concepts()) {
    PutArray<char>(node.id);
    PutArray<char>(node.parent_id);
    PutArray<char>(node.name);
  }
}

void ByteWriter::Put(const Labels& labels) {
  PutArray<int32_t>(labels.given);
  PutArray<int32_t>(labels.ruled_out);
}

void ByteWriter::Put(const std::vector<ConceptWeight>& weights) {
  Put<uint64_t>(weights.size());
  for (const ConceptWeight& part : weights) {
    Put<int32_t>(part.dimension);
    Put(part.weight);
  }
}

std::string ByteWriter::Finish() && {
  Put(Checksum(bytes_));
  return std::move(bytes_);
}

ByteReader::ByteReader(std::string_view bytes, const ByteFormat& format)
    : rest_(bytes), name_(format.name) {
  Require(Take(format.magic.size()) == format.magic, "they are of another format");
  version_ = Get<uint32_t>();
  Require(version_ >= 1, "they have format version 0, which does not exist");
  Require(version_ <= format.version, "they have format version " + std::to_string(version_) +
                                          ", and this program reads up to " +
                                          std::to_string(format.version) + "; upgrade cogd");

  Require(rest_.size() >= sizeof(uint64_t), "they end early");
  rest_.remove_suffix(sizeof(uint64_t));
  const size_t covered = bytes.size() - sizeof(uint64_t);
  uint64_t stored = 0;
  std::memcpy(&stored, bytes.data() + covered, sizeof stored);
  Require(stored == Checksum(bytes.substr(0, covered)), "their checksum does not match");
}

uint64_t ByteReader::GetCount(uint64_t element_size) {
  const auto count = Get<uint64_t>();
  Require(count <= rest_.size() / element_size, "they end early");
  return count;
}

IdIndex ByteReader::GetIds() {
  IdIndex index;
  const uint64_t count = GetCount(sizeof(uint64_t));
  for (uint64_t i = 0; i < count; ++i) {
    Require(std::cmp_equal(index.Add(GetText()), i), "an id is repeated");
  }
  return index;
}

ConceptTree ByteReader::GetTree() {
  std::vector<Concept> concepts(GetCount(3 * sizeof(uint64_t)));
  for (Concept& node : concepts) {
    node.id = GetText();
    node.parent_id = GetText();
    node.name = GetText();
  }
  try {
    return ConceptTree(std::move(concepts));
  } catch (const InvalidTree& error) {
    throw std::runtime_error("cannot read the " + std::string(name_) + ": " + error.what());
  }
}

Labels ByteReader::GetLabels(int leaf_count) {
  Labels labels{GetArray<int32_t>(), GetArray<int32_t>()};
  const auto is_leaf = [&](int leaf) { return leaf >= 0 && leaf < leaf_count; };
  Require(
      std::ranges::all_of(labels.given, is_leaf) && std::ranges::all_of(labels.ruled_out, is_leaf),
      "a label is outside the tree");
  return labels;
}

std::vector<ConceptWeight> ByteReader::GetWeights(int dimension_count) {
  std::vector<ConceptWeight> weights(GetCount(sizeof(int32_t) + sizeof(double)));
  for (ConceptWeight& part : weights) {
    part = {Get<int32_t>(), Get<double>()};
    Require(part.dimension >= 0 && part.dimension < dimension_count,
            "a weight is outside the tree");
  }
  return weights;
}

void ByteReader::Require(bool holds, std::string_view otherwise) const {
  if (holds) return;
  throw std::runtime_error("cannot read the " + std::string(name_) + ": " + std::string(otherwise));
}

std::string_view ByteReader::Take(uint64_t size) {
  Require(size <= rest_.size(), "they end early");
  const std::string_view taken = rest_.substr(0, size);
  rest_.remove_prefix(size);
  return taken;
}

}  // namespace cogd
