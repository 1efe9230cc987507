#pragma once

#include <cstdint>
#include <string>

#include "storage/postgres/database.h"

namespace cogd::storage {

enum class SettingScope : uint8_t { kSession, kTransaction };

// A statement that sets all that cogd relies on, whatever the server, the database or the role
// says. It needs no privilege.
std::string SettingsSql(SettingScope scope);

// On the nodes of Citus, what the role says outranks cogd's settings. This throws
// std::runtime_error if that could lose answers. Call it before the session has its settings.
void CheckSettingsOfRole(Transaction& transaction);

}  // namespace cogd::storage
