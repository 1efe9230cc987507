#pragma once

#include <cstdint>
#include <string>

namespace cogd::storage {

enum class SettingScope : uint8_t { kSession, kTransaction };

// A statement that sets all that cogd relies on, whatever the server, the database or the role
// says. It needs no privilege.
std::string SettingsSql(SettingScope scope);

}  // namespace cogd::storage
