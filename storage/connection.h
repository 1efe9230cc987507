#pragma once

#include <functional>
#include <set>
#include <string>

#include <pqxx/pqxx>

namespace cogd::storage {

// A connection, and which statements it has prepared.
struct Connection {
  pqxx::connection link;
  std::set<std::string, std::less<>> prepared;

  void PrepareOnce(const char* name, const std::string& sql) {
    if (prepared.contains(name)) return;
    link.prepare(name, sql);
    prepared.emplace(name);
  }
};

}  // namespace cogd::storage
