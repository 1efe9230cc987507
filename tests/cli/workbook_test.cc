// Workbooks as other programs write them, their limits, and exports that are read back.

#include <cmath>
#include <format>
#include <map>
#include <random>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

#include <absl/strings/str_join.h>
#include <zip.h>

#include "cli/output/table_writer.h"
#include "cli/tables/table_reader.h"
#include "tests/cli/reading.h"

namespace cogd {
namespace {

using ::testing::ElementsAre;

// The XML inside each part. The rows follow a header with the columns a and b.
struct BookXml {
  std::string rows;
  std::string texts;
  std::string styles = "<xf/><xf numFmtId='22'/>";
  std::string settings;
  std::string folder = "xl";
  std::string main = "workbook.xml";
};

class Workbooks : public ReadingTest {
 protected:
  static std::string Times(int count, std::string_view text) {
    std::string all;
    for (int each = 0; each < count; ++each) all += text;
    return all;
  }

  static std::string Inline(std::string_view text) {
    return absl::StrCat("<c t='inlineStr'><is><t>", text, "</t></is></c>");
  }

  std::string Zipped(const std::map<std::string, std::string>& parts) const {
    std::string path = folder / "book.xlsx";
    zip_t* archive = zip_open(path.c_str(), ZIP_CREATE | ZIP_TRUNCATE, nullptr);
    for (const auto& [name, text] : parts) {
      const zip_int64_t index = zip_file_add(
          archive, name.c_str(), zip_source_buffer(archive, text.data(), text.size(), 0), 0);
      zip_set_file_compression(archive, index, ZIP_CM_DEFLATE, 1);
    }
    EXPECT_EQ(zip_close(archive), 0);
    return path;
  }

  std::string Book(const BookXml& xml) const {
    const std::string main = xml.folder + "/" + xml.main;
    return Zipped(
        {{"_rels/.rels", "<Relationships><Relationship Id='w' Type='x/officeDocument' Target='/" +
                             main + "'/></Relationships>"},
         {xml.folder + "/_rels/" + xml.main + ".rels",
          "<Relationships><Relationship Id='a' Type='x/worksheet' Target='../sheet.xml'/>"
          "<Relationship Id='b' Type='x/sharedStrings' Target='texts.xml'/>"
          "<Relationship Id='c' Type='x/styles' Target='./styles.xml'/></Relationships>"},
         {main,
          "<workbook><sheets><sheet name='S' id='a'/></sheets>" + xml.settings + "</workbook>"},
         {"sheet.xml", absl::StrCat("<worksheet><sheetData><row>", Inline("a"), Inline("b"),
                                    "</row>", xml.rows, "</sheetData></worksheet>")},
         {xml.folder + "/texts.xml", "<sst>" + xml.texts + "</sst>"},
         {xml.folder + "/styles.xml",
          "<styleSheet><cellXfs>" + xml.styles + "</cellXfs></styleSheet>"}});
  }

  static absl::StatusOr<Cells> FirstColumn(const std::string& path) {
    ABSL_ASSIGN_OR_RETURN(TableReader row, TableReader::Open(path, {{"a", "b"}}));
    Cells cells;
    ABSL_RETURN_IF_ERROR(row.ForEach([&] {
      cells.emplace_back(row["a"]);
      return absl::OkStatus();
    }));
    return cells;
  }

  // Each of these cells gets a row.
  absl::StatusOr<Cells> Read(const Cells& cells, BookXml xml = {}) const {
    xml.rows = "<row>" + absl::StrJoin(cells, "</row><row>") + "</row>";
    return FirstColumn(Book(xml));
  }

  static std::string Exported(Format format, const std::vector<Cell>& cells) {
    std::ostringstream out;
    TableWriter table(out, format, {"a", "b"});
    for (const Cell& cell : cells) table.Add({cell, "x"});
    Must(table.Finish());
    return out.str();
  }
};

TEST_F(Workbooks, PartsAreFoundThroughTheirRelationships) {
  EXPECT_THAT(Must(Read({"<c t='s'><v>0</v></c>"},
                        {.texts = "<si><t>ann</t></si>", .folder = "book", .main = "second.xml"})),
              ElementsAre("ann"));
  EXPECT_THAT(FirstColumn(Zipped({{"marks.csv", "a,b\n"}})).status(),
              IsInvalid("no .xlsx workbook"));
}

TEST_F(Workbooks, WholeNumbersKeepEveryDigit) {
  EXPECT_THAT(Must(Read({"<c><v>1234567890123456</v></c>", "<c><v>1.234567890123457E+15</v></c>",
                         "<c><v>1152921504606846977</v></c>", "<c><v>1.23456789012346E+19</v></c>",
                         "<c><v>0.30000000000000004</v></c>"})),
              ElementsAre("1234567890123456", "1234567890123457", "1152921504606846977",
                          "1.23456789012346e+19", "0.3"));
}

TEST_F(Workbooks, TimesKeepTheirMilliseconds) {
  Cells cells;
  Cells expected;
  for (int millis = 0; millis < 1000; ++millis) {
    const double days = 46'178 + (68'148'000 + millis) / 86'400'000.0;
    cells.push_back(std::format("<c s='1'><v>{:.16g}</v></c>", days));
    const std::string fraction = std::format(".{:03}", millis);
    expected.push_back("2026-06-05T18:55:48" +
                       fraction.substr(0, fraction.find_last_not_of(".0") + 1));
  }
  EXPECT_EQ(Must(Read(cells)), expected);
}

TEST_F(Workbooks, EveryEscapeIsUndone) {
  EXPECT_THAT(Must(Read({Inline("Zo_x00E9__x5b66__xD83D__xDE00_"), Inline("_x005F_x00E9_"),
                         Inline("_xD83D_ _x00E_")})),
              ElementsAre("Zoé学😀", "_x00E9_", "_xD83D_ _x00E_"));
}

TEST_F(Workbooks, FormulaThatWasNeverCalculatedIsRefused) {
  const BookXml uncalculated = {.settings = "<calcPr fullCalcOnLoad='1'/>"};
  const std::string zero = "<c><f>IF(C2=D2,1,0)</f><v>0</v></c>";
  EXPECT_THAT(Read({"<c><v>1</v></c>", zero}, uncalculated).status(),
              IsInvalid("book.xlsx row 3: a formula has never been calculated"));
  EXPECT_THAT(Read({"<c><f>1+1</f><v/></c>"}).status(), IsInvalid("never been calculated"));
  EXPECT_THAT(Must(Read({zero})), ElementsAre("0"));
  EXPECT_THAT(Must(Read({"<c><v>0</v></c>", "<c><f>1+1</f><v>2</v></c>"}, uncalculated)),
              ElementsAre("0", "2"));
}

TEST_F(Workbooks, WhatIsPastALimitIsRefusedWithTheFileAndTheLimit) {
  const auto expect_refusal = [&](const BookXml& xml, const std::string& limit) {
    const absl::Status status = FirstColumn(Book(xml)).status();
    EXPECT_THAT(status, IsInvalid("book.xlsx"));
    EXPECT_THAT(status, IsInvalid("limit of " + limit));
  };
  expect_refusal({.rows = Times(100'000, "<a>")}, "64 levels");
  expect_refusal({.rows = "<row a='" + std::string(17 << 20, 'x') + "'/>"}, "16 MB in one XML tag");
  expect_refusal({.rows = Times(1024, Times(1024, "<row/>"))}, "1048576 rows");
  expect_refusal({.texts = Times(8001, Times(1000, "<si/>"))}, "8000000 shared texts");
  expect_refusal({.styles = Times(200'001, "<xf/>")}, "200000 styles");
  expect_refusal({.settings = Times(1000, "<sheet id='a'/>")}, "1000 sheets");
  expect_refusal({.rows = Times(2000, "<row><c><v>1</v></c><c t='s'><v>0</v></c></row>"),
                  .texts = "<si><t>" + std::string(900'000, 'x') + "</t></si>"},
                 "1024 MB of text");
}

TEST_F(Workbooks, StrayValueInTheLastColumnDoesNotWidenItsRow) {
  const std::string path = Book({.rows = "<row><c><v>1</v></c><c r='XFD2'><v>7</v></c></row>"});
  TableReader row = Must(TableReader::Open(path, {{"a", "b"}}));
  ASSERT_TRUE(Must(row.Next()));
  EXPECT_THAT(row.cells(), ElementsAre("1", "", "7"));
}

TEST_F(Workbooks, BlanksUnderAWideHeaderCountAsCells) {
  const std::string header =
      "<row>" + Inline("c") + "<c r='XFD2' t='inlineStr'><is><t>d</t></is></c></row>";
  const std::string path =
      Book({.rows = header + Times(7000, "<row><c><v>1</v></c><c r='XFD3'><v>1</v></c></row>")});
  TableReader row = Must(TableReader::Open(path, {{"c", "d"}}));
  EXPECT_THAT(row.ForEach(absl::OkStatus), IsInvalid("limit of 100000000 cells"));
}

TEST_F(Workbooks, ExportedNumbersComeBackExactly) {
  std::vector<double> numbers = {2.0 / 3, 0.1 + 0.2, 0.1, 1, 1e300, 1.7e308, 0x1p60, 1e-7 / 3};
  std::mt19937 random(1);
  for (int count = 0; count < 500; ++count) {
    numbers.push_back(std::ldexp(std::generate_canonical<double, 53>(random), count % 120 - 40));
  }
  std::vector<Cell> cells;
  cells.reserve(numbers.size() + 1);
  for (const double number : numbers) cells.emplace_back(Exact{number});
  cells.emplace_back(int64_t{1'152'921'504'606'846'977});
  const Cells read = Must(FirstColumn(folder.Write("out.xlsx", Exported(Format::kXlsx, cells))));
  ASSERT_EQ(read.size(), cells.size());
  for (size_t i = 0; i < numbers.size(); ++i) EXPECT_EQ(std::stod(read[i]), numbers[i]) << read[i];
  EXPECT_EQ(read.back(), "1152921504606846977");
}

TEST_F(Workbooks, OddIdsAreGuardedAndComeBackUnchanged) {
  const Cells formulas = {"\n=1", " \n=1", "\v@a", "＝1", "'\n=1"};
  for (const std::string& id : formulas) {
    EXPECT_THAT(Exported(Format::kCsv, {id}), ::testing::HasSubstr("'" + id));
  }
  Cells ids = {"\uFEFFbom", "\uFEFF", "a\uFFFFb", "\uFFFE", "_xFFFF_", "_xD83D__xDE00_"};
  ids.insert(ids.end(), formulas.begin(), formulas.end());
  for (const Format format : {Format::kCsv, Format::kSheet, Format::kXlsx}) {
    const std::string bytes = Exported(format, std::vector<Cell>(ids.begin(), ids.end()));
    EXPECT_EQ(Must(FirstColumn(folder.Write("out", bytes))), ids);
  }
}

TEST_F(Workbooks, ExportEndsAtTheFirstRowThatDoesNotFit) {
  std::ostringstream out;
  TableWriter table(out, Format::kXlsx, {"a"});
  const std::vector<Cell> row = {kNoValue};
  for (int line = 2; line <= 1 << 20; ++line) table.Add(row);
  EXPECT_THAT([&] { table.Add(row); },
              ::testing::ThrowsMessage<std::length_error>(::testing::HasSubstr("1048576 rows")));
  EXPECT_EQ(out.str(), "");
}

}  // namespace
}  // namespace cogd
