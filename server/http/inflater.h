#pragma once

#include <cstddef>
#include <string>

#include <absl/status/statusor.h>
#include <zlib.h>

namespace cogd {

// Unpacks gzip in steps, so that its caller can count the bytes and do other work in between.
class Inflater {
 public:
  explicit Inflater(std::string packed);
  Inflater(const Inflater&) = delete;
  Inflater& operator=(const Inflater&) = delete;
  ~Inflater();

  // Appends at most kStepBytes to `plain`. Returns false once all has been unpacked.
  absl::StatusOr<bool> Step(std::string& plain);

 private:
  static constexpr size_t kStepBytes = 64 << 10;

  std::string packed_;
  size_t position_ = 0;
  z_stream stream_ = {};
};

}  // namespace cogd
