#include "cli/files/made_event_ids.h"

#include <format>

#include <absl/strings/escaping.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

namespace cogd {

std::string MakeEventId(const ResponseEvent& event, uint32_t attempt) {
  const Response& response = event.response;
  // No id has a NUL.
  std::string key = std::format("{1}{0}{2}{0}{3}{0}{4}{0}", '\0', event.student_id,
                                response.exercise, response.score, response.max_score);
  if (response.time.is_given) {
    key += std::to_string(response.time.unix_micros);
  } else {
    key += '#' + std::to_string(attempt);
  }
  XXH128_canonical_t hash;
  XXH128_canonicalFromHash(&hash, XXH3_128bits(key.data(), key.size()));
  return '~' + absl::WebSafeBase64Escape({reinterpret_cast<const char*>(&hash), sizeof hash});
}

}  // namespace cogd
