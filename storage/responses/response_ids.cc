#include "storage/responses/response_ids.h"

#include <array>
#include <stdexcept>

#include <absl/strings/escaping.h>

#include "storage/postgres/sql.h"

namespace cogd::storage {
namespace {

using IdBlock = std::array<int64_t, 2>;  // One block of AES. In plain, the arrival and then 0.

IdBlock Ciphered(EVP_CIPHER_CTX* cipher, const void* block) {
  IdBlock result{};
  if (EVP_Cipher(cipher, reinterpret_cast<unsigned char*>(result.data()),
                 static_cast<const unsigned char*>(block), sizeof result) <= 0) {
    throw std::runtime_error("OpenSSL cannot use AES");
  }
  return result;
}

}  // namespace

ResponseIds::ResponseIds(Transaction& transaction, int64_t course_key) {
  const auto key =
      Run(transaction, "SELECT uuid_send(response_id_key) FROM courses WHERE course_key = $1",
          course_key)
          .one_field()
          .as<pqxx::bytes>();
  const auto* bytes = reinterpret_cast<const unsigned char*>(key.data());
  EVP_EncryptInit(encryption_.get(), EVP_aes_128_ecb(), bytes, nullptr);
  EVP_DecryptInit(decryption_.get(), EVP_aes_128_ecb(), bytes, nullptr);
}

std::string ResponseIds::IdOf(int64_t arrival) const {
  const IdBlock id = Ciphered(encryption_.get(), IdBlock{arrival, 0}.data());
  return absl::BytesToHexString({reinterpret_cast<const char*>(id.data()), sizeof id});
}

std::optional<int64_t> ResponseIds::ArrivalOf(std::string_view id) const {
  std::string bytes;
  if (!absl::HexStringToBytes(id, &bytes) || bytes.size() != sizeof(IdBlock)) return std::nullopt;
  const auto [arrival, zero] = Ciphered(decryption_.get(), bytes.data());
  return zero == 0 ? std::optional(arrival) : std::nullopt;
}

}  // namespace cogd::storage
