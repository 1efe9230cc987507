#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>

#include <libpq-fe.h>

// Connecting with libpq. What the URL says takes precedence over cogd's defaults.
namespace cogd::storage {

using Link = std::unique_ptr<PGconn, decltype(&PQfinish)>;
using LinkOptions = std::unique_ptr<PQconninfoOption, decltype(&PQconninfoFree)>;

// Throws pqxx::broken_connection.
Link OpenLink(const std::string& url);

// Empty if there is no limit.
std::optional<std::chrono::seconds> ConnectTimeoutOf(const Link& link);

// Whether Postgres answers a new connection in time, if only to refuse it.
bool IsAnswering(const std::string& url);

}  // namespace cogd::storage
