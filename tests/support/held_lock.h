#pragma once

#include <memory>
#include <string>

namespace cogd {

// Keeps everybody else from a table, which holds them at a known step.
class HeldLock {
 public:
  HeldLock(std::string url, const std::string& table);
  ~HeldLock();

  // Throws unless so many statements come to wait for it.
  void AwaitWaiters(int count) const;

 private:
  struct Session;

  std::string url_;
  std::unique_ptr<Session> session_;
};

}  // namespace cogd
