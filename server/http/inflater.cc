#include "server/http/inflater.h"

#include <algorithm>
#include <array>
#include <new>
#include <utility>

#include <absl/strings/str_cat.h>

namespace cogd {

Inflater::Inflater(std::string packed) : packed_(std::move(packed)) {
  constexpr int kGzipOnly = 16;
  if (inflateInit2(&stream_, MAX_WBITS + kGzipOnly) != Z_OK) throw std::bad_alloc();
}

Inflater::~Inflater() { inflateEnd(&stream_); }

absl::StatusOr<bool> Inflater::Step(std::string& plain) {
  std::array<char, kStepBytes> block;
  const size_t offered = std::min(packed_.size() - position_, kStepBytes);
  stream_.next_in = reinterpret_cast<Bytef*>(packed_.data() + position_);
  stream_.avail_in = static_cast<uInt>(offered);
  stream_.next_out = reinterpret_cast<Bytef*>(block.data());
  stream_.avail_out = kStepBytes;
  const int result = inflate(&stream_, Z_NO_FLUSH);
  position_ += offered - stream_.avail_in;
  plain.append(block.data(), block.size() - stream_.avail_out);
  if (result == Z_OK) return true;
  if (result == Z_STREAM_END) {
    inflateReset(&stream_);  // Another member may follow.
    return position_ < packed_.size();
  }
  return absl::InvalidArgumentError(
      absl::StrCat("the request's Content-Encoding is gzip, but its body cannot be unpacked: ",
                   stream_.msg != nullptr ? stream_.msg : "it ends too soon"));
}

}  // namespace cogd
