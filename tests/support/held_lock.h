#pragma once

#include <memory>
#include <string>

namespace cogd {

// Locks a table, which stops all other transactions at a known step.
class HeldLock {
 public:
  // With a `condition`, it locks only the rows that meet it.
  HeldLock(std::string url, const std::string& table, const std::string& condition = "");
  ~HeldLock();

  // Throws unless this many statements come to wait for a table's lock.
  void AwaitWaiters(int count) const;

 private:
  struct Session;

  std::string url_;
  std::unique_ptr<Session> session_;
};

// Throws unless this many statements come to wait for a lock of any kind.
void AwaitBlocked(const std::string& url, int count);

}  // namespace cogd
