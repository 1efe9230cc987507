#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include <openssl/evp.h>

#include "storage/postgres/database.h"

namespace cogd::storage {

inline constexpr size_t kResponseIdSize = 32;

// A response's id is its arrival number, encrypted with its course's key. The number itself would
// reveal how much other courses write.
class ResponseIds {
 public:
  // The course must exist.
  ResponseIds(Transaction& transaction, int64_t course_key);

  std::string IdOf(int64_t arrival) const;
  // Empty unless `id` came from IdOf.
  std::optional<int64_t> ArrivalOf(std::string_view id) const;

 private:
  using Cipher = std::unique_ptr<EVP_CIPHER_CTX, decltype(&EVP_CIPHER_CTX_free)>;

  Cipher encryption_{EVP_CIPHER_CTX_new(), EVP_CIPHER_CTX_free};
  Cipher decryption_{EVP_CIPHER_CTX_new(), EVP_CIPHER_CTX_free};
};

}  // namespace cogd::storage
