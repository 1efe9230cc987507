#pragma once

#include <bit>
#include <cstdint>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "model/course/concept_tree.h"
#include "model/course/id_index.h"
#include "model/course/labels.h"
#include "model/course/prerequisites.h"
#include "model/items/response_curve.h"

namespace cogd {

static_assert(std::endian::native == std::endian::little, "the byte formats are little-endian");

struct ByteFormat {
  std::string_view magic;
  uint32_t version;       // The latest, which is the one that is written.
  std::string_view name;  // For errors.
};

// Writes the magic, the version, the fields, then a checksum of all those. See docs/storage.md.
class ByteWriter {
 public:
  explicit ByteWriter(const ByteFormat& format) : bytes_(format.magic) { Put(format.version); }

  template <typename T>
    requires std::is_arithmetic_v<T>
  void Put(T value) {
    bytes_.append(reinterpret_cast<const char*>(&value), sizeof value);
  }

  // A count, then the elements, which must have no padding.
  template <typename T>
  void PutArray(std::span<const T> values) {
    Put<uint64_t>(values.size());
    bytes_.append(reinterpret_cast<const char*>(values.data()), values.size_bytes());
  }

  void Put(const IdIndex& index);
  void Put(const ConceptTree& tree);
  void Put(const Labels& labels);
  void Put(const Prerequisite& prerequisite) {
    PutArray<char>(prerequisite.concept_id);
    PutArray<char>(prerequisite.prerequisite_id);
  }
  void Put(const std::vector<ConceptWeight>& weights);

  std::string Finish() &&;

 private:
  std::string bytes_;
};

// Reads what ByteWriter wrote, from bytes that outlive it. Throws std::runtime_error for bytes
// that are damaged, of another format or of a later version.
class ByteReader {
 public:
  ByteReader(std::string_view bytes, const ByteFormat& format);

  // The format version of these bytes, from 1 up to the latest. Decoders branch on it.
  uint32_t version() const { return version_; }

  template <typename T>
  T Get() {
    T value{};
    Take(sizeof value).copy(reinterpret_cast<char*>(&value), sizeof value);
    return value;
  }

  template <typename T>
  std::vector<T> GetArray() {
    std::vector<T> values(GetCount(sizeof(T)));
    const std::string_view bytes = Take(values.size() * sizeof(T));
    bytes.copy(reinterpret_cast<char*>(values.data()), bytes.size());
    return values;
  }

  // A count of things that each take at least `element_size` of the bytes that are left.
  uint64_t GetCount(uint64_t element_size);
  std::string_view GetText() { return Take(GetCount(1)); }
  IdIndex GetIds();
  ConceptTree GetTree();
  Labels GetLabels(int leaf_count);
  Prerequisite GetPrerequisite() { return {std::string(GetText()), std::string(GetText())}; }
  std::vector<ConceptWeight> GetWeights(int dimension_count);

  // Throws unless `holds`.
  void Require(bool holds, std::string_view otherwise) const;
  void RequireEnd() const { Require(rest_.empty(), "they go on after their end"); }

 private:
  std::string_view Take(uint64_t size);

  std::string_view rest_;
  std::string_view name_;
  uint32_t version_ = 0;
};

}  // namespace cogd
