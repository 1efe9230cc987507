#pragma once

#include <bit>
#include <concepts>
#include <cstring>
#include <span>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>

#define MSGPACK_NO_BOOST
#include <msgpack.hpp>

#include "model/format/schema.h"

// Tells MessagePack how to write and read the types of schema.h.
MSGPACK_ADD_ENUM(cogd::AttemptPolicy);
MSGPACK_ADD_ENUM(cogd::PrerequisiteEvidence::Verdict);

namespace cogd {

static_assert(std::endian::native == std::endian::little, "the format is little-endian");

// A packed value is one binary string, which needs no parsing: a byte that gives the size of an
// item, so that it too can gain fields, and then the items' numbers. A matrix comes back as a
// column.
template <typename T>
concept PackedItem = std::is_arithmetic_v<T> || std::same_as<T, ConceptWeight> ||
                     std::same_as<T, Entry> || std::same_as<T, NumberedResponse>;
template <typename T>
concept Packed =
    std::same_as<T, ExerciseStatistics> || PackedItem<std::remove_pointer_t<decltype(T().data())>>;

template <typename T>
concept InSchema = std::derived_from<T, Eigen::PlainObjectBase<T>> ||
                   requires(T& it) { Fields(it); } || requires(T& it) { StandIn(it); };

template <typename T>
void ForEachNumber(T& item, auto&& visit) {
  if constexpr (std::is_arithmetic_v<T>) {
    visit(item);
  } else {
    std::apply([&](auto&... fields) { (visit(fields), ...); }, Fields(item));
  }
}

auto ItemsOf(auto& packed) {
  if constexpr (requires { packed.data(); }) {
    return std::span(packed.data(), packed.size());
  } else {
    return std::span(&packed, 1);
  }
}

template <typename T>
struct Adaptor {
  auto& operator()(msgpack::packer<msgpack::sbuffer>& out, const T& value) const {
    if constexpr (Packed<T>) {
      typename decltype(ItemsOf(value))::value_type blank{};
      uint8_t width = 0;
      ForEachNumber(blank, [&](auto number) { width += sizeof number; });
      const auto write = [&](auto number) {
        out.pack_bin_body(reinterpret_cast<const char*>(&number), sizeof number);
      };
      out.pack_bin(msgpack::checked_get_container_size(1 + width * ItemsOf(value).size()));
      write(width);
      for (auto item : ItemsOf(value)) ForEachNumber(item, write);
      return out;
    } else if constexpr (requires { StandIn(value); }) {
      return out.pack(StandIn(value));
    } else {
      return out.pack(Fields(const_cast<T&>(value)));
    }
  }

  const msgpack::object& operator()(const msgpack::object& in, T& value) const {
    if constexpr (Packed<T>) {
      Unpack(in.as<std::string_view>(), value);
    } else if constexpr (requires { StandIn(value); }) {
      Restore(in.as<std::decay_t<decltype(StandIn(value))>>(), value);
    } else {
      auto fields = Fields(value);
      in.convert(fields);
    }
    return in;  // NOLINT(bugprone-return-const-ref-from-parameter): the library requires it.
  }

  [[gnu::flatten]] static void Unpack(std::string_view bytes, T& value) {
    const size_t width = bytes.empty() ? 0 : static_cast<uint8_t>(bytes[0]);
    Require(width > 0 && (bytes.size() - 1) % width == 0, "a list is malformed");
    const size_t count = (bytes.size() - 1) / width;
    if constexpr (requires { value.clear(); }) value.resize(count);
    if constexpr (requires { requires T::SizeAtCompileTime < 0; }) value.setZero(count, 1);
    // The further items of a list of fixed length stay as they are.
    const auto items = ItemsOf(value);
    Require(count <= items.size(), "a list is too long");
    for (const char* next = bytes.data() + 1; auto& item : items.first(count)) {
      ForEachNumber(item, [&, end = size_t{0}](auto& number) mutable {
        if (end + sizeof number <= width) std::memcpy(&number, next + end, sizeof number);
        end += sizeof number;
      });
      next += width;
    }
  }
};

// Without limits, a few bytes could claim any amount of memory.
inline msgpack::unpack_limit LimitOf(size_t items) {
  return {items, items, /*str=*/UINT32_MAX, /*bin=*/UINT32_MAX, /*ext=*/0, /*depth=*/16};
}

// Call this in a handler. It throws the exception's cause as a std::runtime_error.
[[noreturn]] inline void FailToRead(const std::string& what) try {
  throw;
} catch (const msgpack::type_error&) {
  throw std::runtime_error("cannot read " + what + ": a field has the wrong type or size");
} catch (const msgpack::unpack_error&) {
  throw std::runtime_error("cannot read " + what + ": the bytes are malformed");
} catch (const std::exception& error) {
  throw std::runtime_error("cannot read " + what + ": " + error.what());
}

}  // namespace cogd

template <cogd::InSchema T>
struct msgpack::adaptor::pack<T> : cogd::Adaptor<T> {};
template <cogd::InSchema T>
struct msgpack::adaptor::convert<T> : cogd::Adaptor<T> {};
// These take precedence over the library's own for vectors and arrays.
template <cogd::PackedItem T>
struct msgpack::adaptor::pack<std::vector<T>> : cogd::Adaptor<std::vector<T>> {};
template <cogd::PackedItem T>
struct msgpack::adaptor::convert<std::vector<T>> : cogd::Adaptor<std::vector<T>> {};
template <>
struct msgpack::adaptor::pack<cogd::Style> : cogd::Adaptor<cogd::Style> {};
template <>
struct msgpack::adaptor::convert<cogd::Style> : cogd::Adaptor<cogd::Style> {};
