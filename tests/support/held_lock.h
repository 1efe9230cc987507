#pragma once

#include <memory>
#include <string>

namespace cogd {

// Locks a table, which stops all other transactions at a known step.
class HeldLock {
 public:
  HeldLock(std::string url, const std::string& table);
  ~HeldLock();

  // Throws unless this many statements come to wait for the lock.
  void AwaitWaiters(int count) const;

 private:
  struct Session;

  std::string url_;
  std::unique_ptr<Session> session_;
};

}  // namespace cogd
