#pragma once

#include <filesystem>
#include <string>

#include <absl/status/status.h>

// Backups are in pg_dump's custom format.
namespace cogd::storage {

// Writes the database as it is at one instant, while it may be in use. A failure leaves no file.
absl::Status BackUp(const std::string& url, const std::filesystem::path& file);

// Loads all of a backup or nothing. FAILED_PRECONDITION if cogd has used the database.
absl::Status Restore(const std::string& url, const std::filesystem::path& file);

}  // namespace cogd::storage
