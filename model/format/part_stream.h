#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <istream>
#include <ostream>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include <flatbuffers/flatbuffers.h>

// A stream of size-prefixed FlatBuffers, called parts, which ends with a size of 0. A list goes on
// from one part to the next, so it may have any length, and neither side holds more than one part.
namespace cogd {

class PartWriter {
 public:
  using Builder = flatbuffers::FlatBufferBuilder;

  // Both arguments must outlive this.
  PartWriter(std::ostream& out, const char* identifier) : out_(&out), identifier_(identifier) {}

  Builder& builder() { return builder_; }

  // Writes a part that has one field. `add` is that field's setter in the generated code.
  template <typename Part, typename Value>
  void Write(void (Part::*add)(Value), std::type_identity_t<Value> value) {
    Part part(builder_);
    (part.*add)(value);
    builder_.FinishSizePrefixed(part.Finish(), identifier_);
    out_->write(reinterpret_cast<const char*>(builder_.GetBufferPointer()), builder_.GetSize());
    builder_.Clear();
  }

  // `make` takes the builder and an item, and returns the item's table.
  template <typename Add, typename Items, typename Make>
  void WriteTables(Add add, const Items& items, const Make& make) {
    std::vector<decltype(make(builder_, *items.begin()))> tables;
    for (const auto& item : items) {
      tables.push_back(make(builder_, item));
      if (builder_.GetSize() < kPartBytes) continue;
      Write(add, builder_.CreateVector(tables));
      tables.clear();
    }
    if (!tables.empty()) Write(add, builder_.CreateVector(tables));
  }

  template <typename Add, typename Number>
  void WriteNumbers(Add add, std::span<const Number> numbers) {
    while (!numbers.empty()) {
      const size_t count = std::min(numbers.size(), kPartBytes / sizeof(Number));
      Write(add, builder_.CreateVector(numbers.data(), count));
      numbers = numbers.subspan(count);
    }
  }

  void Finish() { *out_ << std::string(sizeof(flatbuffers::uoffset_t), '\0'); }

 private:
  static constexpr size_t kPartBytes = 1 << 20;

  std::ostream* out_;
  const char* identifier_;
  Builder builder_;
};

// Its functions throw std::runtime_error, with the cause.
class PartReader {
 public:
  // The arguments must outlive this. `name` says in errors what is being read.
  PartReader(std::istream& in, const char* identifier, std::string_view name)
      : in_(&in), identifier_(identifier), name_(name) {}

  // The next part, verified, or null at the end. It is valid until the next call.
  template <typename Part>
  const Part* Next() {
    flatbuffers::uoffset_t size = 0;
    Read(&size, sizeof size);
    if (size == 0) return nullptr;
    Require(size < FLATBUFFERS_MAX_BUFFER_SIZE - sizeof size, "a part is malformed");
    buffer_.resize(sizeof size + size);
    std::memcpy(buffer_.data(), &size, sizeof size);
    Read(&buffer_[sizeof size], size);
    flatbuffers::Verifier verifier(buffer_.data(), buffer_.size());
    Require(verifier.VerifySizePrefixedBuffer<Part>(identifier_), "a part is malformed");
    return flatbuffers::GetSizePrefixedRoot<Part>(buffer_.data());
  }

  void Require(bool holds, std::string_view otherwise) const {
    if (holds) return;
    throw std::runtime_error("cannot read " + std::string(name_) + ": " + std::string(otherwise));
  }

 private:
  void Read(void* bytes, size_t count) {
    Require(!in_->read(static_cast<char*>(bytes), static_cast<std::streamsize>(count)).fail(),
            "the bytes end early");
  }

  std::istream* in_;
  const char* identifier_;
  std::string_view name_;
  std::vector<uint8_t> buffer_;
};

}  // namespace cogd
