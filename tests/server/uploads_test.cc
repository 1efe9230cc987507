// Files that come through the API.

#include <future>
#include <string>
#include <vector>

#include <absl/strings/escaping.h>

#include "cogd/v1/import.grpc.pb.h"
#include "cogd/v1/student.grpc.pb.h"
#include "tests/server/with_tokens.h"
#include "tests/support/process.h"

namespace cogd {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using Files = v1::ImportService::Stub;

class Uploads : public Access {
 protected:
  Uploads() { SignIn({storage::Role::kWrite, {{"maths"}}}); }

  static std::string FileOf(const std::string& content, const std::string& name = "7b.csv") {
    return absl::StrCat("file { name: '", name, "' content: '", absl::CEscape(content), "' } ");
  }

  int64_t ResponseCount() { return Call(&Courses::GetCourse).course().response_count(); }

  const std::string gradebook =
      "Week 1;;;;\nNo;First;Last;Essay;Quiz\n1;A;B;7,5;1\n2;C;;absent;0\n";
  const std::string layout =
      "layout { kind: KIND_WIDE_RESPONSES columns: [{ heading: 'No' column: 'student_id' }, "
      "{ heading: 'First' column: 'student_name' }, { heading: 'Last' column: 'student_name' }, "
      "{ heading: 'Essay' max_score: 10 }] ";
};

TEST_F(Uploads, PreviewFindsTheHeaderAndDescribesEachColumn) {
  const v1::PreviewFileResponse preview = Call(&Files::PreviewFile, FileOf(gradebook));
  EXPECT_EQ(preview.row_count(), 2);
  ASSERT_EQ(preview.columns_size(), 5);
  const v1::ColumnPreview& essay = preview.columns(3);
  EXPECT_EQ(essay.heading(), "Essay");
  EXPECT_THAT(essay.cells(), ElementsAre("7,5", "absent"));
  EXPECT_EQ(essay.highest(), 7.5);
  EXPECT_EQ(essay.number_count(), 1);
  const std::string moodle = ReadFile(COGD_SOURCE_DIR "/examples/exports/moodle.csv");
  EXPECT_EQ(Call(&Files::PreviewFile, FileOf(moodle)).platform(), "moodle");
}

TEST_F(Uploads, GradebookIsCheckedStoredUnderTheCallersTokenAndUndone) {
  const std::string request = FileOf(gradebook) + layout + "score_words { word: 'Absent' } }";
  const v1::ImportFileResponse trial = Call(&Files::ImportFile, request + "dry_run: true");
  EXPECT_THAT(trial.notes(), Contains("7b.csv: read 3 responses of 2 students to 2 exercises"));
  EXPECT_EQ(ResponseCount(), 3);
  const v1::ImportFileResponse stored = Call(&Files::ImportFile, request);
  EXPECT_EQ(stored.accepted_count(), 3);
  EXPECT_THAT(stored.student_ids(), ElementsAre("1", "2"));
  const auto listed = Call(&Responses::ListResponses, "student_id: '1'");
  EXPECT_THAT(listed.DebugString(),
              ::testing::AllOf(HasSubstr("score: 7.5"), HasSubstr("max_score: 10")));
  const auto named =
      Call(&v1::StudentService::Stub::BatchGetStudentNames, "student_ids: ['1', '2']");
  EXPECT_EQ(named.names(0).display_name(), "A B");
  EXPECT_EQ(named.names(1).display_name(), "C");
  EXPECT_EQ(Call(&Files::ListImports).imports(0).source(), "7b.csv");
  Call(&Files::UndoImport, absl::StrCat("import_id: ", stored.import_id()));
  EXPECT_EQ(ResponseCount(), 3);
}

TEST_F(Uploads, BadRowStoresNothingUnlessItMayBeSkipped) {
  std::string rows = "student_id,exercise_id,score\n";
  for (int student = 0; student < 20; ++student)
    absl::StrAppend(&rows, student, ",e1,", student == 4 ? 2 : 1, "\n");
  const std::string request = FileOf(rows) + "layout { kind: KIND_RESPONSES } ";
  EXPECT_THAT(Call(&Files::ImportFile, request + "dry_run: true").faults(),
              ElementsAre(HasSubstr("7b.csv line 6")));
  EXPECT_THAT(StatusOf(&Files::ImportFile, request), IsInvalid("7b.csv line 6"));
  EXPECT_EQ(ResponseCount(), 3);
  EXPECT_EQ(Call(&Files::ImportFile, request + "skip_bad_rows: true").rejected_count(), 1);
  EXPECT_EQ(ResponseCount(), 22);
}

TEST_F(Uploads, NameIsNeverTakenForAPathAndLimitsHold) {
  const TempFolder folder;
  const std::string path = folder.Write("own.csv", "student_id,exercise_id,score\nx,e1,1\n");
  EXPECT_THAT(StatusOf(&Files::PreviewFile, FileOf("", path)), IsInvalid("has no rows"));
  EXPECT_THAT(StatusOf(&Files::ImportFile, FileOf("", path) + "layout { kind: KIND_RESPONSES }"),
              IsInvalid("no column"));
  EXPECT_THAT(StatusOf(&Files::PreviewFile, FileOf(std::string((10 << 20) + 1, 'a'))),
              IsInvalid("larger than 10 MB"));
  EXPECT_THAT(StatusOf(&Files::ImportFile, FileOf("a")), IsInvalid("kind"));
  EXPECT_THAT(StatusOf(&Files::ImportFile, FileOf("a") + layout + "time_zone: '/etc/localtime' }"),
              IsInvalid("time_zone"));
}

TEST_F(Uploads, MoreAtOnceThanThereAreThreadsAllEnd) {
  constexpr int kUploads = 24;
  std::vector<std::future<absl::Status>> uploads(kUploads);
  for (int student = 0; student < kUploads; ++student) {
    uploads[student] = std::async(std::launch::async, [this, student] {
      const std::string rows = absl::StrCat("student_id,exercise_id,score\n", student, ",e1,1\n");
      return StatusOf(&Files::ImportFile, FileOf(rows) + "layout { kind: KIND_RESPONSES }");
    });
  }
  for (std::future<absl::Status>& upload : uploads) EXPECT_EQ(upload.get(), absl::OkStatus());
  EXPECT_EQ(ResponseCount(), 3 + kUploads);
}

}  // namespace
}  // namespace cogd
