// A hundred kills at random moments, while clients write, train and read.
#include <array>
#include <csignal>
#include <random>
#include <string>
#include <thread>
#include <vector>

#include <absl/time/clock.h>

#include "tests/faults/busy_cluster.h"

namespace cogd {
namespace {

constexpr int kKills = 100;
constexpr int kKillsBetweenModels = 10;

// NOLINTNEXTLINE(misc-multiple-inheritance): this is how a fixture gets a parameter.
class RandomKills : public BusyCluster, public ::testing::WithParamInterface<Backend> {
 protected:
  RandomKills() : BusyCluster(GetParam()) { AddCourse("music"); }

  // Returns once the victim runs again.
  void KillOne() {
    const int which = Draw(2);
    switch (Draw(pooler || citus ? 5 : 4)) {
      case 0:
        servers[which]->Signal(SIGKILL);
        StartServer(which);
        break;
      case 1:
        workers[which]->Signal(SIGKILL);
        StartWorker(which);
        break;
      case 2:
        KillATrainer();
        break;
      case 3:
        if (citus) KillPostgres(citus->FolderOf(0), url);
        if (postgres) KillPostgres(postgres->data_folder(), service_url);
        break;
      default:
        if (pooler) pooler->KillAndRestart();
        if (citus) KillPostgres(citus->FolderOf(1 + which), citus->url(1 + which));
    }
  }

  void KillATrainer() {
    ASSERT_TRUE(Eventually([&] {
      const pid_t trainer = std::max(FindTrainer(workers[0]->id()), FindTrainer(workers[1]->id()));
      return trainer != 0 && kill(trainer, SIGKILL) == 0;
    }));
  }

  static void KillPostgres(const std::string& data_folder, const std::string& its_url) {
    const pid_t killed = PostmasterIn(data_folder);
    SignalPostgresIn(data_folder, SIGKILL);
    ASSERT_TRUE(Eventually([&] {
      return PostmasterIn(data_folder) != killed &&
             storage::Database(its_url).Use([](auto&) {}).ok();
    }));
  }

  int Draw(int count) { return static_cast<int>(random() % count); }

  // Fixed, unless --gtest_random_seed gives another.
  std::mt19937 random{static_cast<unsigned>(GTEST_FLAG_GET(random_seed))};
};

constexpr std::array kNames = {"Direct", "ThroughPgBouncer", "OnCitus"};

INSTANTIATE_TEST_SUITE_P(, RandomKills,
                         ::testing::Values(Backend::kPostgres, Backend::kPgBouncer,
                                           Backend::kCitus),
                         [](const auto& info) { return kNames.at(info.index); });

TEST_P(RandomKills, NothingIsLostDoubledOrHalfPublishedAndEveryJobEnds) {
  Through(0).Call(&Courses::CreateCourse, "course_id: 'record'");
  std::vector<std::jthread> clients;
  for (const int batch_size : {1, 2, 5, 250}) {
    clients.emplace_back(
        [=, this](const std::stop_token& stop) { KeepWriting(stop, "record", batch_size); });
  }
  for (const char* id : {"maths", "music"}) {
    clients.emplace_back(
        [=, this](const std::stop_token& stop) { KeepTrainingAndReading(stop, id); });
  }
  for (int kills = 1; kills <= kKills && !HasFailure(); ++kills) {
    absl::SleepFor(absl::Milliseconds(Draw(300)));
    KillOne();
    EXPECT_EQ(CountHalfPublished(), "0");
    if (kills % kKillsBetweenModels != 0) continue;
    const int models = CountOf("models");
    EXPECT_TRUE(Eventually([&] { return CountOf("models") > models; }));
  }
  clients.clear();

  ExpectEveryAnswerOnceAndEveryJobToEnd();
  EXPECT_EQ(CountOf("jobs WHERE state <> 'succeeded'"), 0);
  EXPECT_GT(retries, 0);
}

}  // namespace
}  // namespace cogd
