// The ranking of students, and their names.

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include <absl/strings/escaping.h>

#include "cogd/v1/group.grpc.pb.h"
#include "cogd/v1/student.grpc.pb.h"
#include "tests/server/with_a_model.h"
#include "tests/support/awkward_ids.h"
#include "tests/support/eventually.h"

namespace cogd {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;
using Roster = v1::StudentService::Stub;

class Ranking : public WithAModel {
 protected:
  // Goes through all pages, once the figures are up to date.
  std::vector<std::string> Listed(const std::string& request = "", int page_size = 100) {
    EXPECT_TRUE(Eventually([&] { return !Call(&Roster::ListStudents).catching_up(); }));
    std::vector<std::string> ids;
    std::string token;
    do {
      const auto page = Call(&Roster::ListStudents, absl::StrCat(request, " page_size: ", page_size,
                                                                 " page_token: '", token, "'"));
      for (const v1::ListedStudent& each : page.students()) ids.push_back(each.student_id());
      token = page.next_page_token();
    } while (!token.empty());
    return ids;
  }

  void Name(const std::string& id, const std::string& name) {
    Call(&Roster::UpdateStudentNames,
         absl::StrCat("names { student_id: '", absl::CEscape(id), "' display_name: '",
                      absl::CEscape(name), "' }"));
  }

  // Returns the ids of all students, who are also the group "all".
  std::vector<std::string> AddStudentsAtRandom() {
    std::vector<std::string> ids = AwkwardIds();
    std::string responses;
    for (const std::string& id : ids) {
      for (unsigned answers = 1 + random() % 6; answers > 0; --answers) {
        absl::StrAppend(&responses, "responses { student_id: '", absl::CEscape(id),
                        "' exercise_id: 'e", random() % 12, "' score: ", random() % 2,
                        random() % 2 == 0
                            ? ""
                            : absl::StrCat(" occurred_at { seconds: 170000000", random() % 3, " }"),
                        " } ");
      }
    }
    Call(&Responses::RecordResponses, responses);
    ids.insert(ids.end(), {"ann", "bob", "cy"});
    std::string members = "group_id: 'all'";
    for (const std::string& id : ids)
      absl::StrAppend(&members, " added_student_ids: '", absl::CEscape(id), "'");
    Call(&v1::GroupService::Stub::UpdateGroup, members);
    Publish();
    return ids;
  }
};

TEST_F(Ranking, EveryOrderHasEachStudentOnceAndIsTheSameForAGroupOfAll) {
  const std::vector<std::string> ids = AddStudentsAtRandom();
  for (const std::string order :
       {"", "order: ORDER_PROFICIENCY", "order: ORDER_PROFICIENCY concept_id: 'k1'",
        "order: ORDER_MASTERED", "order: ORDER_ANSWERS", "order: ORDER_LAST_ANSWER"}) {
    for (const std::string& request : {order, order + " descending: true"}) {
      const std::vector<std::string> whole = Listed(request);
      EXPECT_THAT(whole, ::testing::UnorderedElementsAreArray(ids)) << request;
      EXPECT_EQ(Listed(request, 3), whole) << request;
      EXPECT_EQ(Listed(request + " group_id: 'all'", 4), whole) << request;
    }
  }
}

TEST_F(Ranking, ByAConceptFollowsTheDiagnosesAndEndsWithThoseWhoHaveNoAnswerOnIt) {
  AddStudentsAtRandom();
  std::vector<double> figures;
  for (const std::string& id :
       Listed("order: ORDER_PROFICIENCY concept_id: 'k0' descending: true")) {
    const v1::ConceptProficiency entry = ProficiencyOf(absl::CEscape(id)).concepts(kK0);
    figures.push_back(entry.answers() > 0 ? std::round(1e4 * entry.proficiency()) : -1);
  }
  EXPECT_TRUE(std::ranges::is_sorted(figures, std::greater())) << ::testing::PrintToString(figures);
  EXPECT_GT(figures.front(), 0);
  EXPECT_EQ(figures.back(), -1);
}

TEST_F(Ranking, FollowsAnswersAndTheirVoiding) {
  for (const char* exercise : {"e1", "e2", "e3"}) Answer("cy", exercise, 0);
  EXPECT_EQ(Listed("order: ORDER_PROFICIENCY").front(), "cy");
  Call(&Responses::VoidResponses, "student_id: 'cy'");
  EXPECT_THAT(Listed(), ElementsAre("ann", "bob"));
  EXPECT_EQ(RunSql(url, "SELECT count(*) FROM students"), "2");
}

TEST_F(Ranking, SortsAndFindsAsPeopleDo) {
  for (const char* id : {"10", "9", "100", "s-007"}) Answer(id, "e1", 1);
  Name("cy", "Ånne-Marie");
  Name("ghost", "Has no answers");
  EXPECT_THAT(Listed(), ElementsAre("9", "10", "100", "ann", "cy", "bob", "s-007"));
  EXPECT_THAT(Listed("query: ' ANN '"), ElementsAre("ann", "cy"));
  EXPECT_THAT(Listed("query: 'annemarie cy'"), ElementsAre("cy"));
  EXPECT_THAT(Listed("query: 'S007'"), ElementsAre("s-007"));
  for (const char* query : {".*", "%", "[", "(?i)a", "\\\\", "a{99999}"}) {
    EXPECT_THAT(Listed(absl::StrCat("query: '", query, "'")), IsEmpty()) << query;
  }
  Name("cy", "");
  EXPECT_THAT(Listed("query: 'marie'"), IsEmpty());
}

TEST_F(Ranking, ErasureRemovesANameWithOrWithoutAnswers) {
  Name("ann", "First");
  Name("ghost", "Second");
  const auto names = [&] {
    return Call(&Roster::BatchGetStudentNames, "student_ids: ['ann', 'bob', 'ghost']").names_size();
  };
  EXPECT_EQ(names(), 2);
  for (const std::string id : {"ann", "ghost"})
    Call(&Responses::EraseStudent, "student_id: '" + id + "'");
  EXPECT_EQ(names(), 0);
  EXPECT_THAT(Listed(), ElementsAre("bob", "cy"));
}

TEST_F(Ranking, RefusesWhatItCannotList) {
  EXPECT_THAT(StatusOf(&Roster::ListStudents, "as_of_time { seconds: 1 }"),
              IsInvalid("needs a group_id"));
  EXPECT_THAT(StatusOf(&Roster::ListStudents, "concept_id: 'k0'"),
              IsInvalid("needs ORDER_PROFICIENCY"));
  EXPECT_THAT(StatusOf(&Roster::ListStudents, "query: '" + std::string(257, 'a') + "'"),
              IsInvalid("query"));
}

}  // namespace
}  // namespace cogd
