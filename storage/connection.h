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

  // For an idle connection.
  bool IsAlive() const;
  // One name stands for one `sql`.
  void PrepareOnce(const char* name, const std::string& sql);
  // Any thread may call this. The work in hand fails, and Postgres rolls it back.
  void Abort() const;

  pqxx::connection link;

 private:
  int socket_;  // A copy, since libpq may close its own at any time.
  std::set<std::string, std::less<>> prepared_;
};

// Whether Postgres answers a new connection in time, if only to refuse it.
bool IsAnswering(const std::string& url);

}  // namespace cogd::storage
