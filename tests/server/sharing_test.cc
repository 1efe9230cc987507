// The parts that share a server among courses and connections.
#include <atomic>
#include <chrono>
#include <ctime>
#include <deque>
#include <semaphore>
#include <string>
#include <vector>

#include <gmock/gmock.h>

#include "server/rpc/admission/read_gate.h"
#include "server/rpc/admission/shares.h"
#include "server/rpc/admission/thread_pool.h"
#include "tests/support/eventually.h"
#include "tests/support/status_matchers.h"

namespace cogd {
namespace {

std::vector<Shares::Permit> TakeAll(Shares& shares, const std::string& course_id) {
  std::vector<Shares::Permit> permits;
  while (true) {
    absl::StatusOr<Shares::Permit> permit = shares.TryAcquire(course_id);
    if (!permit.ok()) return permits;
    permits.push_back(*std::move(permit));
  }
}

TEST(Shares, CourseTakesAllUntilAnotherWantsItsHalf) {
  Shares shares(8, "calls");
  std::vector<Shares::Permit> first = TakeAll(shares, "a");
  EXPECT_EQ(first.size(), 8);
  const std::vector<Shares::Permit> second = TakeAll(shares, "b");
  EXPECT_EQ(second.size(), 4);
  first.resize(4);
  EXPECT_THAT(shares.TryAcquire("a").status(),
              FailsWith(absl::StatusCode::kResourceExhausted, "limit of 8 calls"));
  first.resize(1);
  EXPECT_EQ(TakeAll(shares, "a").size(), 3);
}

TEST(Shares, AnyNumberOfCoursesTakeAtMostTwiceTheLimit) {
  Shares shares(8, "calls");
  std::vector<std::vector<Shares::Permit>> held(100);
  for (size_t course = 0; course < held.size(); ++course) {
    held[course] = TakeAll(shares, std::to_string(course));
  }
  EXPECT_EQ(shares.taken(), 16);
  held.clear();
  EXPECT_EQ(shares.taken(), 0);
}

class SharedThreads : public ::testing::Test {
 protected:
  ~SharedThreads() override { may_end.release(1000); }

  // Returns once the task has run. Any task that was scheduled earlier and may start has then been
  // taken by a thread, or the task's own thread takes it next.
  void Run(const std::string& course_id, std::chrono::milliseconds cpu_time = {},
           bool finishes = true) {
    std::atomic<bool> has_run = false;
    pool.Schedule(course_id, 0, [&] {
      const std::clock_t end = std::clock() + cpu_time.count() * CLOCKS_PER_SEC / 1000;
      while (std::clock() < end) continue;
      has_run = true;
      return finishes;
    });
    ASSERT_TRUE(Eventually([&] { return has_run.load(); }));
  }

  void Block(const std::string& course_id, int tasks, int64_t bytes = 0) {
    for (int task = 0; task < tasks; ++task) {
      pool.Schedule(course_id, bytes, [this] {
        ++started;
        may_end.acquire();
        return true;
      });
    }
  }

  void ExpectStarted(int count) {
    EXPECT_TRUE(Eventually([&] { return started >= count; }));
    Run("bystander");
    EXPECT_EQ(started, count);
  }

  std::atomic<int> started = 0;
  std::counting_semaphore<> may_end{0};
  ThreadPool pool{/*thread_count=*/16, /*core_count=*/4};
};

TEST_F(SharedThreads, CourseWhoseTasksWaitLeavesAQuarterOfTheThreads) {
  Run("a");
  Block("a", 40);
  ExpectStarted(12);
}

TEST_F(SharedThreads, CostlyCourseLeavesACoreWhileAnotherIsInUse) {
  Run("a", std::chrono::milliseconds(200));
  ASSERT_TRUE(Eventually([&] { return !pool.MayBypass("a"); }));
  EXPECT_TRUE(pool.MayBypass("b"));
  Block("a", 40);
  ExpectStarted(3);
}

TEST_F(SharedThreads, CancelledTasksDoNotMakeACourseCheap) {
  Run("a", std::chrono::milliseconds(200));
  for (int task = 0; task < 100; ++task) Run("a", {}, /*finishes=*/false);
  EXPECT_FALSE(pool.MayBypass("a"));
  for (int task = 0; task < 100; ++task) Run("a");
  EXPECT_TRUE(pool.MayBypass("a"));
}

TEST_F(SharedThreads, CostlyCourseUsesEveryCoreWhileAlone) {
  Run("a", std::chrono::milliseconds(200));
  ASSERT_TRUE(Eventually([&] { return !pool.MayBypass("a"); }));
  Block("a", 40);
  ExpectStarted(8);
}

TEST_F(SharedThreads, TasksThatNeedMuchMemoryWaitForEachOther) {
  Block("a", 2, 100 << 20);
  Block("b", 1, 100 << 20);
  ExpectStarted(1);
  may_end.release();
  ExpectStarted(2);
}

class Reading : public ::testing::Test {
 protected:
  static constexpr size_t kLarge = kSmallRequestBytes + 1;

  absl::Status Enter(const std::string& peer) {
    std::atomic<bool>& flag = has_started.emplace_back(false);
    return gate.Enter(reads.emplace_back(ReadGate::Read{[&flag] { flag = true; }}), peer);
  }

  // A letter for each read: "s" if it has started, and "w" if not.
  std::string States() const {
    std::string states;
    for (const std::atomic<bool>& flag : has_started) states += flag ? 's' : 'w';
    return states;
  }

  std::deque<std::atomic<bool>> has_started;
  std::deque<ReadGate::Read> reads;
  ReadGate gate{/*slots=*/2, /*max_waiting=*/3};
};

TEST_F(Reading, FreeSlotGoesToTheConnectionThatHasFewest) {
  for (const char* peer : {"a", "a", "a", "b", "a"}) Must(Enter(peer));
  EXPECT_EQ(States(), "sswww");
  gate.Leave(reads[0], kLarge);
  EXPECT_EQ(States(), "sswsw");
  Must(Enter("a"));
  EXPECT_THAT(Enter("a"), FailsWith(absl::StatusCode::kResourceExhausted, "3 unread requests"));
  EXPECT_EQ(Enter("c"), absl::OkStatus());
}

TEST_F(Reading, ConnectionWithSmallRequestsNeedsNoSlot) {
  Must(Enter("small"));
  gate.Leave(reads[0], 100);
  for (const char* peer : {"a", "a", "a", "small"}) Must(Enter(peer));
  EXPECT_EQ(States(), "sssws");
  gate.Leave(reads[4], kLarge);
  Must(Enter("small"));
  EXPECT_EQ(States(), "ssswsw");
}

TEST_F(Reading, ClientsThatSendNothingHoldUpNobodyForLong) {
  for (const char* peer : {"idle", "idle", "idle", "a"}) Must(Enter(peer));
  EXPECT_TRUE(Eventually([&] { return States() == "ssss"; }));
}

}  // namespace
}  // namespace cogd
