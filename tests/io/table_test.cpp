#include <gmock/gmock.h>

#include <cmath>

#include "lithify/io/table_reader.h"
#include "lithify/io/table_writer.h"
#include "lithify/io/text_file.h"
#include "tests/support.h"

namespace lithify {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsNan;

using TextFile = InTemporaryFolder;
using TableWriter = InTemporaryFolder;

Table parsed(std::string_view text) { return parse_table(text, "t.csv").table; }

TEST(TableReader, GivesTheSameTableHoweverItWasSaved) {
  const Table clean{{{"Area", Numbers{1234.5, 20, 0.25}}, {"Circ.", Numbers{0.5, -1, 0.125}}}};
  for (const char* text : {
           "Area,Circ.\n1234.5,0.5\n20,-1\n0.25,0.125",
           "Area,Circ.\r1234.5,0.5\r20,-1\r0.25,0.125\r",
           "Area;Circ.\r\n1.234,5;0,5\r\n20;-1\r\n0,25;0,125\r\n;\r\n",
           "sep=;\nArea;Circ.\n1 234,5;50 %\n+20;\u22121\n2,5E-1;12,5%\n",
           "Area\tCirc.\t\n1234.5\t0.5\t\n\n20\t-1\t\n.25\t0.125\t\n",
           "  Area   Circ.\n1234.5     0.5\n    20      -1\n  0.25   0.125\n",
           "\"Area\", \"Circ.\"\n\"1,234.5\", \"0.5\"\n20 , -1\n0.25,0.125\n",
           "Well A, plug 3\nScale,0.5\n\nArea,Circ.\num2,-\n1234.5,0.5\n20,-1\n0.25,0.125\n",
           "Area,Circ.\n1234.5,0.5\nArea,Circ.\n20,-1\n0.25,0.125\nTotal,3\nMeasured on Friday\n",
           "# Area,Circ.\n1234.5,0.5\n20,-1\n0.25,0.125\n",
       }) {
    EXPECT_EQ(parsed(text), clean) << text;
  }
}

TEST(TableReader, ReadsNarrowAndHeaderlessTables) {
  EXPECT_THAT(parsed("Area\n1,5\n2,25\n3\n").numbers("Area"), ElementsAre(1.5, 2.25, 3));
  EXPECT_THAT(parsed("1,5\n2,25\n3,7\n").numbers("column 2"), ElementsAre(5, 25, 7));
  EXPECT_THAT(parsed(",0,1\n0,5,6\n1,7,8\n").numbers("1"), ElementsAre(6, 8));
  EXPECT_THAT(parsed("a,b\n1,5,6\n2,7,8\n").numbers("a"), ElementsAre(5, 7));
  EXPECT_THAT(parsed("a, \n5,1\n7,2\n").numbers("unnamed 2"), ElementsAre(1, 2));
  EXPECT_THAT(parsed("a,b\n,(mm)\n5,1\n7,2\n,checked\n").numbers("a"), ElementsAre(5, 7));
  EXPECT_THAT(parsed("a,a\n1,2\n").numbers("a (2)"), ElementsAre(2));
}

TEST(TableReader, NeverTakesMissingCellsAsZeros) {
  const TableFile file = parse_table("a,b\n1,\n2,NaN\n3,#DIV/0!\n4,oops\n5\n6,1\n7,2\n", "t.csv");
  EXPECT_THAT(file.table.numbers("b"),
              ElementsAre(IsNan(), IsNan(), IsNan(), IsNan(), IsNan(), 1, 2));
  EXPECT_THAT(file.notes, ElementsAre(HasSubstr("'oops' on line 5")));
}

TEST(TableReader, RefusesWhatCouldBeReadInTwoWays) {
  const auto refuses = [](std::string_view text, const char* cause) {
    EXPECT_THAT(refusal([&] { parsed(text); }), HasSubstr(cause)) << text;
  };
  refuses("a;b\n1,234;5\n2,500;6\n", "'1,234' on line 2");
  refuses("a;b\n1.5;5\n2,5;6\n", "one decimal mark");
  refuses("a,b\n1,2\n3,4,5\n6,7\n", "line 3");
  refuses("a,b\n1,2\n\"3,4\n", "never closed");
  refuses("\n\n", "empty");
  refuses("just some\nwords\n", "no rows of numbers");
  EXPECT_EQ(parse_table("a;b\n1,234;5\n", "t.csv", DecimalMark::comma).table.numbers("a")[0],
            1.234);
}

TEST_F(TextFile, BecomesUtf8) {
  const auto read = [&](std::string_view bytes, const std::optional<std::string>& encoding = {}) {
    write_file(folder / "t.csv", bytes, Overwrite::yes);
    return read_text_file(folder / "t.csv", encoding).text;
  };
  EXPECT_EQ(read("a,b (µm)\n1,2\n"), "a,b (µm)\n1,2\n");
  EXPECT_EQ(read("\uFEFFm\n"), "m\n");
  EXPECT_EQ(read({"\xff\xfe\xb5\0m\0", 6}), "µm");
  EXPECT_EQ(read("\xb5m\xb2", "windows-1252"), "µm²");
  EXPECT_EQ(read("\xb5m\xb2", "iso-8859-2"), "ľm˛");
  EXPECT_THAT(refusal([&] { read("a", "klingon"); }), HasSubstr("not an encoding"));
  EXPECT_THAT(refusal([&] { read(std::string(99, '\0')); }), HasSubstr("not text"));
}

TEST_F(TextFile, KeepsTheUnitsInItsHeadings) {
  const auto read = [&](const std::string& heading) {
    write_file(folder / "t.csv", heading + "\r\n1;2\r\n3;4\r\n", Overwrite::yes);
    return read_table(folder / "t.csv");
  };
  // Statistics of letters take these for Romanian, or for no language at all.
  for (const std::string start : {"Pore;Area ", "Angle;Area ", "P;A "}) {
    const std::string name = start.substr(start.find(';') + 1) + "µm²";
    const TableFile windows = read(start + "\xb5m\xb2");
    EXPECT_EQ(windows.table.columns.back().name, name);
    EXPECT_THAT(windows.notes, ElementsAre(HasSubstr("Windows-1252")));
    const TableFile unicode = read(start + "µm²");
    EXPECT_EQ(unicode.table.columns.back().name, name);
    EXPECT_THAT(unicode.notes, ElementsAre());
  }
  EXPECT_THAT(read("Pore;Area").notes, ElementsAre());
}

TEST_F(TableWriter, WritesNumbersExactlyAndFormulasAsText) {
  const Table table{{{"n", Numbers{100000, 0.1 + 0.2, -1e-300}},
                     {"gap", Numbers{1, NAN, 2}},
                     {"=name", Texts{"a, \"b\"\nc", "=1+1", "-x"}}}};
  OutputFile file(folder / "t.csv", Overwrite::no);
  write_csv(file, table);
  file.commit();
  EXPECT_EQ(
      read_text_file(folder / "t.csv").text,
      "n,gap,'=name\n100000,1,\"a, \"\"b\"\"\nc\"\n0.30000000000000004,,'=1+1\n-1e-300,2,'-x\n");
  const TableFile again = read_table(folder / "t.csv");
  EXPECT_EQ(again.table.columns[0], table.columns[0]);
  EXPECT_EQ(again.table.columns[2].texts()[0], "a, \"b\"\nc");
  EXPECT_THAT(again.lines, ElementsAre(2, 4, 5));
}

}  // namespace
}  // namespace lithify
