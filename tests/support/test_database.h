#pragma once

#include <string>

namespace cogd {

// Both return the URL of a new database, on a real Postgres that the tests of one program share.
std::string EmptyDatabase(const std::string& options = "");
std::string MigratedDatabase();

// The first field of the statement's result, or "" if there is none.
std::string RunSql(const std::string& url, const std::string& sql);

}  // namespace cogd
