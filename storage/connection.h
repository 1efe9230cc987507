#pragma once

#include <functional>
#include <set>
#include <string>

#include <pqxx/pqxx>

namespace cogd::storage {

// A connection to Postgres, for one thread at a time.
struct Connection {
  // Throws pqxx::failure.
  explicit Connection(const std::string& url);
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection();

  // Call this only on an idle connection.
  bool IsAlive() const;
  // Each name must always be used with the same `sql`.
  void PrepareOnce(const char* name, const std::string& sql);
  // Any thread may call this. The running statement fails, and Postgres rolls it back.
  void Abort() const;

  pqxx::connection link;

 private:
  int socket_;  // A duplicate, since libpq may close its own socket at any time.
  std::set<std::string, std::less<>> prepared_;
};

// Whether Postgres answers a new connection in time, if only to refuse it.
bool IsAnswering(const std::string& url);

}  // namespace cogd::storage
