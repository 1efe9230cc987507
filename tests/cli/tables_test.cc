// Splitting text and workbooks into cells.

#include <random>
#include <sstream>
#include <string>
#include <vector>

#include <absl/strings/str_join.h>

#include "cli/output/table_writer.h"
#include "cli/tables/number_format.h"
#include "cli/tables/table_reader.h"
#include "tests/cli/reading.h"

namespace cogd {
namespace {

using ::testing::ElementsAre;

class Tables : public ReadingTest {
 protected:
  // Each row's line, and its cells under a and b.
  absl::StatusOr<Cells> Rows(const std::string& bytes, const FileOptions& options = {}) const {
    ABSL_ASSIGN_OR_RETURN(TableReader row,
                          TableReader::Open(folder.Write("table", bytes), {{"a", "b"}}, options));
    Cells rows;
    ABSL_RETURN_IF_ERROR(row.ForEach([&] {
      rows.push_back(absl::StrCat(row.line(), ":", row["a"], "|", row["b"]));
      return absl::OkStatus();
    }));
    return rows;
  }

  static std::string Fixture(const std::string& name) {
    return ReadFile(COGD_SOURCE_DIR "/tests/fixtures/" + name);
  }
};

TEST_F(Tables, HeadingMayHaveALineBreakOrNoName) {
  EXPECT_THAT(Must(Rows("a,\"x\ny\",b\n1,2,3\n")), ElementsAre("3:1|3"));
  EXPECT_THAT(Must(Rows("\"A title\na,b\n1,2\n")), ElementsAre("3:1|2"));
  EXPECT_THAT(Must(Sheet(",Quiz\n,e1\nann,1\n")).responses, ElementsAre("ann e1 1/1"));
}

TEST_F(Tables, StrayQuotesAmongTabsSwallowNothing) {
  std::mt19937 random(1);
  const Cells texts = {"x", "\"x", "x\"", "5\" nail", "\"x\" y", "x\"\"y"};
  for (int round = 0; round < 300; ++round) {
    std::string text = "a\tb\tc\n";
    Cells expected;
    for (int line = 2; line < 6; ++line) {
      const Cells row = {texts[random() % 6], texts[random() % 6], texts[random() % 6]};
      text += absl::StrJoin(row, "\t") + "\n";
      expected.push_back(absl::StrCat(line, ":", row[0], "|", row[1]));
    }
    ASSERT_EQ(Must(Rows(text)), expected) << text;
  }
  EXPECT_THAT(Must(Rows("a\tb\n\"x\ty\"\t\"1\n2\"\n3\t4\n")), ElementsAre("2:x\ty|1\n2", "4:3|4"));
  EXPECT_THAT(Rows("a,b\n1,\"x\n2,\"y\n").status(), IsInvalid("line 2: a quote is never closed"));
}

TEST_F(Tables, RowsMayStraddleTheBuffer) {
  const std::string cell(300'000, 'x');
  const Cells rows =
      Must(Rows("a,b\r\n" + absl::StrJoin(Cells(12, "\"" + cell + "\r\n\",1\r\n"), "")));
  ASSERT_EQ(rows.size(), 12);
  EXPECT_TRUE(rows.back() == "24:" + cell + "\r\n|1");
}

TEST_F(Tables, EncodingIsGivenAndMattersOnlyInUsedColumns) {
  EXPECT_THAT(Must(Rows("a,b,\xE9\n1,2,\xD7\n")), ElementsAre("2:1|2"));
  EXPECT_THAT(Must(Rows("a,b,c\nZo\xEB,\x80,\x81\n", {"windows-1252"})), ElementsAre("2:Zoë|€"));
  const std::string wide(
      "\xFF\xFE"
      "a\0\t\0b\0\n\0\xEB\0\t\0"
      "1\0",
      16);
  EXPECT_THAT(Must(Rows(wide, {"utf-16"})), ElementsAre("2:ë|1"));
  EXPECT_THAT(Must(Rows(wide)), ElementsAre("2:ë|1"));
  EXPECT_THAT(Rows(wide.substr(2)).status(), IsInvalid("--encoding utf-16"));
  EXPECT_THAT(Rows("a,b\n", {"klingon"}).status(), IsInvalid("\"klingon\" is unknown"));
}

// The first was saved by LibreOffice. The second has its texts in its cells, as Moodle's have.
TEST_F(Tables, WorkbookGivesCellsAsTheyAreShown) {
  for (const char* name : {"libreoffice.xlsx", "inline-texts.xlsx"}) {
    SCOPED_TRACE(name);
    EXPECT_THAT(Must(Rows(Fixture(name), {.sheet = "marks"})),
                ElementsAre("3:007|1.10", "4:007|1.10", "5:Anna|2026-05-04T14:05:00", "7:TRUE|50%",
                            "8:123456789012|0.3"));
    EXPECT_THAT(Rows(Fixture(name)).status(), IsInvalid("choose one with --sheet"));
    EXPECT_THAT(Rows(Fixture(name), {.sheet = "hidden"}).status(),
                IsInvalid("the sheets are \"Marks\", \"Retake\""));
  }
  EXPECT_EQ(NumberFormat("0.0").TextOf("0.125", false), "0.125");
  EXPECT_EQ(NumberFormat("[Red]0 \"days\"").TextOf("3", false), "3");
  EXPECT_EQ(NumberFormat::BuiltIn(14).TextOf("1", true), "1904-01-02T00:00:00");
}

TEST_F(Tables, DamagedWorkbookIsRefusedOrReadWhole) {
  std::ostringstream out;
  TableWriter table(out, Format::kXlsx, {"a", "b"});
  table.Add({"007", 0.5});
  Must(table.Finish());
  const std::string whole = out.str();
  std::mt19937 random(1);
  int refused = 0;
  for (int round = 0; round < 300; ++round) {
    std::string bytes = whole;
    ++bytes[random() % bytes.size()];
    const absl::StatusOr<Cells> rows = Rows(bytes);
    if (rows.ok()) {
      EXPECT_THAT(*rows, ElementsAre("2:007|0.5"));
    } else {
      ++refused;
    }
  }
  EXPECT_GT(refused, 50);
  EXPECT_THAT(Rows(whole.substr(0, whole.size() / 2)).status(), IsInvalid("damaged"));
}

}  // namespace
}  // namespace cogd
