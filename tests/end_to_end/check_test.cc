#include <algorithm>
#include <string>

#include <gmock/gmock.h>

#include "tests/end_to_end/service.h"

namespace cogd {
namespace {

using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::Not;

using Checking = Service;

TEST_F(Checking, ListsStatisticsAndTheEvidenceOfEachFlag) {
  ServeEmbedded();
  OutputOf(Client({"import", "--exercises",
                   folder.Write("bank.csv",
                                "exercise_id,text\nfirst,Name the longest river of Africa.\n"
                                "second,name the longest river of africa\n")}));
  EXPECT_THAT(RunToEnd(Client({"exercises", "check"})).err, HasSubstr("has no concepts"));
  ImportAndTrain();

  const std::string all = OutputOf(Client({"exercises", "check"}));
  EXPECT_THAT(all,
              ::testing::StartsWith(
                  "exercise_id,difficulty,discrimination,answers,mean_score,flags,evidence\n"));
  EXPECT_EQ(std::ranges::count(all, '\n'), 63);
  const std::string flagged = OutputOf(Client({"exercises", "check", "--flagged"}));
  EXPECT_THAT(flagged,
              ContainsRegex("second,[^\n]*,0,,near_duplicate,text is 100% like that of first"));
  EXPECT_LT(std::ranges::count(flagged, '\n'), 20);

  OutputOf(Client({"import", "--exercises",
                   folder.Write("retired.csv", "exercise_id,status\nfirst,retired\n")}));
  EXPECT_THAT(OutputOf(Client({"exercises", "check", "--flagged"})),
              Not(HasSubstr("near_duplicate")));
  EXPECT_EQ(RunToEnd(Client({"exercises", "chekc"})).code, 2);
}

}  // namespace
}  // namespace cogd
