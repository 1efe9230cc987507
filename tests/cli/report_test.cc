#include <unistd.h>

#include <filesystem>
#include <random>
#include <string>
#include <vector>

#include <absl/strings/str_cat.h>
#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "cli/report/course_report.h"
#include "cli/report/group_report.h"
#include "cli/report/student_report.h"
#include "tests/support/awkward_ids.h"
#include "tests/support/process.h"

namespace cogd {
namespace {

// Loads the report in a frame of a phone's width, and prints what the browser made of it.
constexpr const char* kProbe = R"html(<!doctype html><meta charset="utf-8">
<iframe src="report.html" width="400" onload="
  const page = this.contentDocument;
  const all = (query) => [...page.querySelectorAll(query)];
  const found = {
    title: page.querySelector('h1').textContent,
    sections: all('h2').map((each) => each.innerText),
    students: all('.heat tbody th').map((each) => each.textContent),
    concepts: all('.heat thead bdi').map((each) => each.textContent),
    text: page.body.textContent,
    scripts: page.scripts.length,
    loads: this.contentWindow.performance.getEntriesByType('resource').length,
    overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
    height: page.documentElement.scrollHeight,
    marks: all('circle, polyline').filter((each) => each.getBBox().width > 0).length,
    dot: all('.scale b').map((each) => (each.offsetLeft + 2) / each.parentNode.offsetWidth)[0],
  };
  const escape = (letter) => '\\u' + letter.charCodeAt(0).toString(16).padStart(4, '0');
  document.body.textContent = JSON.stringify(found).replace(/[<>&]/g, escape);
"></iframe>)html";

CourseReport ContentOf(const std::vector<Concept>& concepts) {
  const ConceptTree tree(concepts);
  return {.tree = tree,
          .students = ClassSummary(tree),
          .coverage = {.by_leaf = std::vector<Coverage>(tree.leaf_count())},
          .record = {.losses = {0.7, 0.6}, .bins = {{{}, {12, 0.15, 0.25}}}}};
}

std::vector<Proficiency> Even(const auto& content, double proficiency) {
  return {content.tree.concepts().size(), {proficiency, 0, 1, proficiency, 1}};
}

std::vector<bool> NoneMastered(const auto& content) {
  return std::vector<bool>(content.tree.concepts().size());
}

TEST(ClassSummary, GivesTheMeanTheRangeAndEvenGroups) {
  CourseReport content = ContentOf({{"a"}, {"b"}});
  for (int student = 0; student < 1000; ++student) {
    content.students.Add("s", Even(content, (student * 7 % 1000 + 0.5) / 1000),
                         {false, student < 30});
  }
  const Proficiency overview = content.students.Overview()[1];
  EXPECT_NEAR(overview.expected, 0.5, 1e-9);
  EXPECT_NEAR(overview.lower, 0.05, 0.005);
  EXPECT_NEAR(overview.upper, 0.95, 0.005);
  EXPECT_NEAR(overview.mastery_probability, 0.03, 1e-9);
  EXPECT_EQ(overview.answers, 1000);
  const std::vector<ClassSummary::Group> groups = content.students.Groups();
  ASSERT_EQ(groups.size(), 10);
  EXPECT_EQ(groups[2].size, 100);
  EXPECT_NEAR(groups[2].proficiency(0), 0.75, 1e-9);
}

// A report on a student with two points of history, `seconds` apart.
StudentReport WithHistory(const std::vector<Concept>& concepts, AsOf start, int64_t seconds) {
  StudentReport report{.tree = ConceptTree(concepts)};
  for (const Concept& node : concepts) {
    v1::ConceptProficiency& entry = *report.student.add_concepts();
    entry.set_concept_id(node.id);
    entry.set_state(v1::CONCEPT_STATE_BLOCKED);
    entry.add_blocking_concept_ids(node.id);
    v1::SelectedExercise& pick = *report.next.add_exercises();
    pick.set_exercise_id(node.id);
    pick.set_reason_concept_id(node.id);
    report.reasons.emplace_back().add_answers()->set_exercise_id(node.id);
  }
  report.traced_nodes = NodesToTrace(report.tree, Even(report, 0.5));
  const AsOf end = start ? AsOf(*start + seconds * 1'000'000) : AsOf();
  report.history = {{1, start, Even(report, 0.25)}, {8, end, Even(report, 0.5)}};
  return report;
}

TEST(StudentsReport, HistoryRunsOverTimeOrElseOverResponses) {
  const auto page = [](AsOf start, int64_t seconds) {
    return ToHtml(WithHistory({{"<a>"}}, start, seconds));
  };
  using ::testing::HasSubstr;
  EXPECT_THAT(page(0, 3600),
              ::testing::AllOf(HasSubstr(">00:15<"), HasSubstr("<figcaption><bdi>&lt;a&gt;")));
  EXPECT_THAT(page(0, 3'456'000), HasSubstr(">10 Feb<"));
  EXPECT_THAT(page(0, 0), HasSubstr("Proficiency by Responses"));
  EXPECT_THAT(page({}, 0), HasSubstr("Proficiency by Responses"));
}

class InABrowser : public ::testing::Test {
 protected:
  void SetUp() override {
    if (RunToEnd({"chromium", "--version"}).code != 0)
      GTEST_SKIP() << "there is no chromium on PATH";
  }

  nlohmann::json Open(const auto& report) const {
    folder.Write("report.html", ToHtml(report));
    std::vector<std::string> words = {"chromium",
                                      "--headless",
                                      "--disable-gpu",
                                      "--disable-quic",
                                      "--no-first-run",
                                      "--disable-background-networking",
                                      "--disable-component-update",
                                      "--disable-sync",
                                      "--allow-file-access-from-files",
                                      "--user-data-dir=" + folder / "profile",
                                      "--dump-dom",
                                      folder.Write("probe.html", kProbe)};
    if (geteuid() == 0) words.emplace_back("--no-sandbox");
    const std::string page = OutputOf(words);
    return nlohmann::json::parse(page.substr(page.find('{'), page.rfind('}') - page.find('{') + 1));
  }

  TempFolder folder;
};

TEST_F(InABrowser, IdsStayTextAndThePageFitsAPhone) {
  const std::vector<std::string> ids = AwkwardIds();
  std::vector<Concept> concepts;
  concepts.reserve(ids.size());
  for (const std::string& id : ids) concepts.push_back({id});
  CourseReport content = ContentOf(concepts);
  content.title = "</title><script>&amp;";
  for (const std::string& id : ids)
    content.students.Add(id, Even(content, 0.25), NoneMastered(content));
  const nlohmann::json found = Open(content);
  EXPECT_EQ(found["title"], content.title);
  EXPECT_EQ(found["students"], ids);
  EXPECT_EQ(found["concepts"], ids);
  EXPECT_EQ(found["sections"].size(), 6);
  EXPECT_EQ(found["marks"], 2);
  EXPECT_NEAR(found["dot"].get<double>(), 0.25, 0.01);
  for (const char* none : {"scripts", "loads", "overflow"}) EXPECT_EQ(found[none], 0) << none;
}

TEST_F(InABrowser, StudentsHistoryIsDrawnAndFitsAPhone) {
  std::vector<Concept> concepts;
  for (const std::string& id : AwkwardIds()) concepts.push_back({id});
  const nlohmann::json found = Open(WithHistory(concepts, 0, 3600));
  EXPECT_EQ(found["sections"], (std::vector<std::string>{"Next steps", "Weakest concepts",
                                                         "Over time", "All concepts"}));
  EXPECT_EQ(found["marks"], 2 * 6);
  for (const std::string& id : AwkwardIds()) {
    EXPECT_THAT(
        found["text"].get<std::string>(),
        ::testing::AllOf(::testing::HasSubstr(absl::StrCat("Work on ", id, ". Exercise ", id)),
                         ::testing::HasSubstr("Needs " + id)));
  }
  for (const char* none : {"scripts", "loads", "overflow"}) EXPECT_EQ(found[none], 0) << none;
}

TEST_F(InABrowser, GroupsReportKeepsIdsAsTextAndFitsAPhone) {
  std::vector<Concept> concepts;
  for (const std::string& id : AwkwardIds()) concepts.push_back({id});
  const ConceptTree tree(concepts);
  GroupReport report{.tree = tree, .students = ClassSummary(tree), .start = 0, .end = 1};
  for (const std::string& id : AwkwardIds()) {
    report.summary.add_concepts()->set_concept_id(id);
    report.summary.add_lagging_concept_ids(id);
    v1::SmallGroup& small = *report.summary.add_small_groups();
    small.set_concept_id(id);
    small.add_student_ids(id);
    v1::GroupStudent& student = *report.summary.add_students();
    student.set_student_id(id);
    student.set_answer_count(1);
    student.add_needs()->set_concept_id(id);
    report.students.Add(id, Even(report, 0.25), NoneMastered(report));
  }
  const nlohmann::json found = Open(report);
  EXPECT_EQ(found["students"], AwkwardIds());
  for (const std::string& id : AwkwardIds()) {
    EXPECT_THAT(
        found["text"].get<std::string>(),
        ::testing::AllOf(::testing::HasSubstr(id + id), ::testing::HasSubstr(id + " (0%)")));
  }
  for (const char* none : {"scripts", "loads", "overflow"}) EXPECT_EQ(found[none], 0) << none;
}

TEST_F(InABrowser, LargeCourseMakesASmallPage) {
  std::vector<Concept> concepts(500);
  for (size_t leaf = 0; leaf < concepts.size(); ++leaf)
    concepts[leaf].id = "concept-" + std::to_string(leaf);
  CourseReport content = ContentOf(concepts);
  std::mt19937 random(1);
  for (int student = 0; student < 100'000; ++student) {
    content.students.Add("s", Even(content, std::uniform_real_distribution()(random)),
                         NoneMastered(content));
  }
  const nlohmann::json found = Open(content);
  EXPECT_EQ(found["students"].size(), 10);
  EXPECT_EQ(found["concepts"].size(), 30);
  EXPECT_LT(found["height"], 4000);
  EXPECT_LT(std::filesystem::file_size(folder / "report.html"), 250'000);
}

}  // namespace
}  // namespace cogd
