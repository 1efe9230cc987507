#include "server/lti/signing.h"

#include <algorithm>
#include <memory>
#include <stdexcept>
#include <utility>

#include <absl/strings/escaping.h>
#include <absl/strings/str_cat.h>
#include <absl/time/clock.h>
#include <jwt-cpp/traits/nlohmann-json/defaults.h>
#include <openssl/core_names.h>
#include <openssl/pem.h>
#include <openssl/rsa.h>

namespace cogd::lti {
namespace {

// Each use has a secret of its own, so that a login cannot pass for a sign-in.
constexpr std::string_view kForLogin = "login";
constexpr std::string_view kForSignIn = "sign-in";

std::string DerivedFrom(const Platform& platform, std::string_view use) {
  return storage::HashSecret(absl::StrCat(use, platform.private_key));
}

std::string KeyIdOf(const Platform& platform) { return DerivedFrom(platform, "id").substr(0, 16); }

std::string Seal(const Platform& platform, std::string_view use, absl::Duration lifetime,
                 const nlohmann::json& content) {
  return jwt::create()
      .set_audience(platform.course_id)
      .set_issuer(platform.settings.platform_id())
      .set_expires_at(absl::ToChronoTime(absl::Now() + lifetime))
      .set_payload_claim("content", content)
      .sign(jwt::algorithm::hs256(DerivedFrom(platform, use)));
}

struct Unsealed {
  const Platform* platform;
  nlohmann::json content;
  absl::Time expires_at;
};

std::optional<Unsealed> Unseal(const PlatformsByCourse& platforms, std::string_view use,
                               const std::string& token) try {
  const auto decoded = jwt::decode(token);
  for (const Platform& platform : platforms.at(decoded.get_payload_claim("aud").as_string())) {
    if (platform.settings.platform_id() != decoded.get_issuer()) continue;
    jwt::verify()
        .allow_algorithm(jwt::algorithm::hs256(DerivedFrom(platform, use)))
        .verify(decoded);
    return Unsealed{&platform, decoded.get_payload_claim("content").to_json(),
                    absl::FromChrono(decoded.get_expires_at())};
  }
  return std::nullopt;
} catch (const std::exception&) {
  return std::nullopt;
}

std::string NumberOf(const EVP_PKEY* key, const char* name) {
  BIGNUM* number = nullptr;
  if (EVP_PKEY_get_bn_param(key, name, &number) != 1) throw std::runtime_error("a key is not RSA");
  const std::string bytes = jwt::helper::bn2raw(number);
  BN_free(number);
  return absl::WebSafeBase64Escape(bytes);
}

}  // namespace

std::string NewPrivateKey() {
  constexpr size_t kBits = 2048;
  const std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)> key(
      EVP_PKEY_Q_keygen(nullptr, nullptr, "RSA", kBits), EVP_PKEY_free);
  const std::unique_ptr<BIO, decltype(&BIO_free)> pem(BIO_new(BIO_s_mem()), BIO_free);
  if (key == nullptr ||
      PEM_write_bio_PrivateKey(pem.get(), key.get(), nullptr, nullptr, 0, nullptr, nullptr) != 1) {
    throw std::runtime_error("OpenSSL cannot make a key");
  }
  std::string text(BIO_ctrl_pending(pem.get()), '\0');
  BIO_read(pem.get(), text.data(), static_cast<int>(text.size()));
  return text;
}

std::string PublicKeysOf(std::span<const Platform> platforms) {
  nlohmann::json keys = nlohmann::json::array();
  for (const Platform& platform : platforms) {
    const auto key = jwt::helper::load_private_key_from_string(platform.private_key);
    keys.push_back({{"kty", "RSA"},
                    {"alg", "RS256"},
                    {"use", "sig"},
                    {"kid", KeyIdOf(platform)},
                    {"n", NumberOf(key.get(), OSSL_PKEY_PARAM_RSA_N)},
                    {"e", NumberOf(key.get(), OSSL_PKEY_PARAM_RSA_E)}});
  }
  return nlohmann::json({{"keys", std::move(keys)}}).dump();
}

std::string SignAssertion(const Platform& platform) {
  const absl::Time now = absl::Now();
  return jwt::create()
      .set_type("JWT")
      .set_key_id(KeyIdOf(platform))
      .set_issuer(platform.settings.client_id())
      .set_subject(platform.settings.client_id())
      .set_audience(platform.settings.token_url())
      .set_id(storage::RandomSecret())
      .set_issued_at(absl::ToChronoTime(now - absl::Seconds(30)))  // The platform's clock may lag.
      .set_expires_at(absl::ToChronoTime(now + absl::Minutes(4)))
      .sign(jwt::algorithm::rs256("", platform.private_key));
}

std::string SignLogin(const Login& login) {
  return Seal(*login.platform, kForLogin, kLoginLifetime,
              {{"nonce", login.nonce}, {"target", login.target_link_uri}});
}

std::optional<Login> ReadLogin(const PlatformsByCourse& platforms, const std::string& state) {
  const std::optional<Unsealed> read = Unseal(platforms, kForLogin, state);
  if (!read) return std::nullopt;
  return Login{read->platform, read->content.at("nonce"), read->content.at("target")};
}

std::string SignIn(const Platform& platform, std::string_view group_id,
                   std::string_view student_id) {
  return Seal(platform, kForSignIn, kSignInLifetime,
              {{"group", group_id}, {"student", student_id}});
}

std::optional<storage::Grant> ReadSignIn(const PlatformsByCourse& platforms,
                                         const std::string& token) {
  const std::optional<Unsealed> read = Unseal(platforms, kForSignIn, token);
  if (!read) return std::nullopt;
  storage::Grant grant{.course_ids = std::vector{read->platform->course_id},
                       .student_id = read->content.at("student"),
                       .expires_at = read->expires_at};
  if (grant.student_id.empty()) grant.group_ids.push_back(read->content.at("group"));
  return grant;
}

}  // namespace cogd::lti
