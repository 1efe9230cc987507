#include "storage/training/training_data.h"

#include <optional>
#include <random>
#include <string>
#include <tuple>
#include <vector>

#include <absl/strings/str_cat.h>

#include "storage/imports/undo.h"
#include "storage/responses/corrections.h"
#include "storage/responses/erasure.h"
#include "tests/storage/with_jobs.h"

namespace cogd::storage {
namespace {

auto ContentOf(const TrainingData& read) {
  const DataSet& data = read.data;
  return std::tuple(data.students.ids(), data.exercises.ids(), data.responses, data.scores,
                    data.unseen_counts, data.left_out, read.last_arrival, read.first_arrivals);
}

using SecondReading = Jobs;

TEST_F(SecondReading, LeavesOutTheStudentsWhoHaveNotAnswered) {
  const TrainingData first = Must(ReadTrainingData(database, "maths"));
  Record({{"bob", {"e2", 1}}});
  // No write of cogd's does this, so only a reading of the rows can see it.
  RunSql(url, "UPDATE responses SET score = 0.5");
  const DataSet data = Must(ReadTrainingData(database, "maths", first)).data;
  EXPECT_THAT(data.ResponsesOf(0), ::testing::ElementsAre(Scored("e1", 1)));
  EXPECT_THAT(data.ResponsesOf(1), ::testing::ElementsAre(Scored("e1", 0.5), Scored("e2", 0.5)));
}

TEST_F(SecondReading, EqualsAWholeOneAfterAnyWrites) {
  std::mt19937 random(1);
  const auto any_student = [&] { return absl::StrCat("s", random() % 12); };
  std::vector<ResponseEvent> sent;
  const auto new_responses = [&] {
    std::vector<ResponseEvent> batch;
    for (int count = 0; count < 4; ++count) {
      Response response{absl::StrCat("e", random() % 5), static_cast<double>(random() % 2)};
      if (random() % 2 == 0) response.time = At(static_cast<int64_t>(random() % 1000));
      batch.push_back(sent.emplace_back(any_student(), response, absl::StrCat(sent.size())));
    }
    return batch;
  };
  std::optional<TrainingData> kept;
  int import_id = StartImport();
  for (int step = 0; step < 80; ++step) {
    Record(new_responses());
    ResponseEvent& earlier = sent[random() % sent.size()];
    switch (random() % 16) {
      case 0:
        Must(VoidResponses(database, "maths", {}, {earlier.event_id}));
        break;
      case 1:
        earlier.response.score = 1 - earlier.response.score;
        ++earlier.revision;
        Record({earlier});
        break;
      case 2:
        Must(EraseStudent(database, "maths", any_student()));
        break;
      case 3:
        Configure({.attempt_policy = static_cast<AttemptPolicy>(1 + random() % 4)});
        break;
      case 4:
        Must(UndoImport(database, "maths", import_id));
        import_id = StartImport();
        break;
      default:
        Send(import_id, new_responses());
    }
    kept = Must(ReadTrainingData(database, "maths", std::move(kept)));
    ASSERT_EQ(ContentOf(*kept), ContentOf(Must(ReadTrainingData(database, "maths")))) << step;
    ASSERT_EQ(absl::StrCat(kept->data.CountResponses() + kept->data.left_out),
              RunSql(url, "SELECT count(score) FROM responses"));
    if (random() % 4 != 0) Must(Publish(QueueAndClaim()));
  }
}

}  // namespace
}  // namespace cogd::storage
