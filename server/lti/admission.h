#pragma once

#include <string>

#include <absl/status/statusor.h>

#include "server/lti/launch.h"
#include "storage/postgres/database.h"

namespace cogd::lti {

struct Admission {
  std::string token;
  std::string notice;  // For the user, if the class could not be brought up to date.
};

// Uses up the login, brings the class's group up to date, and signs the user in.
absl::StatusOr<Admission> Admit(storage::Database& database, const Login& login,
                                const Launch& launch);

}  // namespace cogd::lti
