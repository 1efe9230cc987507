#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include <absl/time/time.h>

#include "server/lti/platform.h"
#include "storage/admin/tokens.h"

// What cogd signs for a platform. Logins and sign-ins are stored nowhere, so any server can check
// them at once, and they end with the registration.
namespace cogd::lti {

inline constexpr absl::Duration kLoginLifetime = absl::Minutes(10);
inline constexpr absl::Duration kSignInLifetime = absl::Hours(8);

// An RSA key in PEM.
std::string NewPrivateKey();
// As a JSON Web Key Set.
std::string PublicKeysOf(std::span<const Platform> platforms);
// Proves to the platform that a request for access comes from cogd.
std::string SignAssertion(const Platform& platform);

struct Login {
  const Platform* platform;
  std::string nonce;
  std::string target_link_uri;
};

// The result is OpenID Connect's `state`.
std::string SignLogin(const Login& login);
// These two return nothing unless the signature is good and has not expired.
std::optional<Login> ReadLogin(const PlatformsByCourse& platforms, const std::string& state);

// A bearer token that reads one group, or else one student.
std::string SignIn(const Platform& platform, std::string_view group_id,
                   std::string_view student_id);
std::optional<storage::Grant> ReadSignIn(const PlatformsByCourse& platforms,
                                         const std::string& token);

}  // namespace cogd::lti
