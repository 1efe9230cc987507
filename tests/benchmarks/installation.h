#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "cogd/v1/diagnosis.pb.h"
#include "tests/support/process.h"
#include "tests/support/test_database.h"

namespace cogd {

// `field` is VmRSS for now, or VmHWM for the peak. It is 0 once the process has ended.
double MegabytesOf(pid_t process, const std::string& field);

// A real server on a database of its own, with the course "c", which never retrains by itself.
class Installation {
 public:
  // `flags` are added to those of `cogd serve`. `cogd` may be the program of another release.
  explicit Installation(const std::vector<std::string>& flags = {}, std::string cogd = "cogd",
                        std::string database_url = EmptyDatabase());

  void Cogd(std::vector<std::string> words) const;
  // Transactions a second, from as many clients as a Load has.
  double RunPgbench(const std::string& script) const;
  double ServerMegabytes(const std::string& field) const { return MegabytesOf(server.id(), field); }

  std::string program;
  TempFolder folder;
  std::string url;
  Process server;
  std::string address = server.AwaitLog("listening on ");
};

// The course is trained, and has the answers of test-takers whose ids count from 0.
class TrainedInstallation : public Installation {
 public:
  static constexpr int kTestTakers = 1000;

  // kPractice counts every attempt, gives the test-takers' answers times, and so has a model in
  // which ability changes.
  enum class Kind : uint8_t { kExam, kPractice };

  explicit TrainedInstallation(Kind kind = Kind::kExam, const std::vector<std::string>& flags = {},
                               std::string cogd = "cogd",
                               std::string database_url = EmptyDatabase());

  // Gives each student `count` timed answers to exercises from all over the bank.
  void StoreHistories(const std::vector<std::string>& student_ids, int count) const;
  static std::string ExerciseId(uint64_t number);  // Any number names one.

  const auto& Test(int taker) const { return tests_[taker]; }
  void Train() const { Cogd({"train", "--wait"}); }

 private:
  std::vector<google::protobuf::RepeatedPtrField<v1::Answer>> tests_;
};

}  // namespace cogd
