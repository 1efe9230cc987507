// The commands that look after a course.
#include <string>

#include "tests/end_to_end/service.h"
#include "tests/support/test_database.h"

namespace cogd {
namespace {

using ::testing::EndsWith;
using ::testing::FieldsAre;
using ::testing::HasSubstr;
using ::testing::Not;

using Management = Service;

TEST_F(Management, ResponsesAreRegradedVoidedListedAndErased) {
  Serve({"--database-url", EmptyDatabase(), "--no-worker"});
  const auto import = [&](const std::string& text) {
    return OutputOf(Client({"import", "--responses", folder.Write("r.csv", text)}));
  };
  const auto list = [&] { return OutputOf(Client({"responses", "list"})); };
  const std::string header = "student_id,exercise_id,score,event_id,score_revision\n";
  import(header + "007,e,0,a,\n=1,e,0.123456789,b,\ncy,e,1,c,\n");
  import(header + "007,e,1,a,1\n");
  OutputOf(Client({"responses", "void", "--event", "c"}));
  EXPECT_THAT(list(), ::testing::AllOf(HasSubstr("\n007,e,1,"), Not(HasSubstr("cy"))));
  EXPECT_THAT(import(list()), EndsWith("\n0,0,0,2,0,0\n"));
  EXPECT_THAT(RunToEnd(Client({"import", "--responses",
                               folder.Write("again.csv", header + "cy,e,1,c,\ndee,e,1,,0\n")})),
              FieldsAre(1, EndsWith("\n0,0,0,1,0,1\n"),
                        ::testing::AllOf(HasSubstr("line 2: the response is voided"),
                                         HasSubstr("line 3: score_revision needs an event_id"))));
  EXPECT_THAT(RunToEnd(Words{"COGD_STUDENT=007"} + Client({"erase"})),
              FieldsAre(2, "", HasSubstr("--student is required")));
  OutputOf(Client({"erase", "--student", "007"}));
  EXPECT_THAT(list(), Not(HasSubstr("\n007")));
  EXPECT_THAT(RunToEnd(Words{"COGD_YES=1"} + Client({"courses", "delete"})),
              FieldsAre(2, "", HasSubstr("--yes")));
  OutputOf(Client({"courses", "delete", "--yes"}));
  EXPECT_EQ(RunToEnd(Client({"responses", "list"})).code, 1);
}

TEST_F(Management, ModelsArePinnedAndRetained) {
  Serve({"--database-url", EmptyDatabase()});
  OutputOf(Client({"courses", "create", "--attempt-policy", "best", "--keep-models", "1"}));
  ImportAndTrain();
  OutputOf(Client({"models", "activate", "--pin"}));
  const Words proficiency = Client({"proficiency", "--student", "student-001"});
  const std::string pinned = OutputOf(proficiency);
  OutputOf(Client({"import", "--responses",
                   folder.Write("more.csv", "student_id,exercise_id,score\nnew,exercise-01,1\n")}));
  OutputOf(Client({"train", "--wait"}));
  EXPECT_TRUE(OutputOf(proficiency) == pinned);
  OutputOf(Client({"models", "activate", "--model-version", "2"}));
  EXPECT_FALSE(OutputOf(proficiency) == pinned);
  EXPECT_THAT(RunToEnd(Client({"jobs", "cancel", "--job-id", "2"})),
              FieldsAre(1, "", HasSubstr("has ended")));
}

}  // namespace
}  // namespace cogd
