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

/// Seven pores, each after a cell that `first` formats from its number.
std::string seven_pores(std::string_view first) {
  std::string text;
  int number = 0;
  for (const char* pore : {"1488.127,0.788", "141.16,0.557", "579.589,0.941", "1234.567,0.925",
                           "169.604,0.289", "386.497,0.3", "1459.597,0.817"}) {
    ++number;
    text += std::format("{},{}\n", std::vformat(first, std::make_format_args(number)), pore);
  }
  return text;
}

TEST(TableReader, LeavesOutStatisticsWithAnyLabelOrNone) {
  // From NumPy.
  const std::string mean = "779.877,0.660\n";
  const std::string deviation = "598.002,0.279\n";
  const std::string least = "141.16,0.289\n";
  const std::string pores = "Pore,Area,Circ.\n" + seven_pores("{}");
  for (const std::string& tail : {
           std::format("8,{}9,{}10,{}", mean, deviation, least),
           "Mittelwert," + mean + "Schiefe,0.2,-0.4\n",
           std::format("\nPetit,{}Médiane,579.589,0.788\nMoyenne,{}", least, mean),
           std::string(",5459.141,\n"),
           std::string("Std. Dev.,1,2\nPlug 3 Total,3,4\nMeasured on Friday\n"),
       }) {
    const TableFile file = parse_table(pores + tail, "t.csv");
    EXPECT_EQ(file.table, parsed(pores)) << tail;
    EXPECT_THAT(file.notes, testing::Contains(HasSubstr("statistics are left out"))) << tail;
  }
  for (const std::string& pore : {least, std::string("779.877,0.5\n"), std::string("780,1\n")}) {
    EXPECT_EQ(parsed(std::format("{}8,{}", pores, pore)).rows(), 8) << pore;
  }
}

TEST(TableReader, LeavesOutStatisticsBetweenThePores) {
  const std::string header = "Label,Area,Circ.\n";
  const std::string named = seven_pores("a.tif");
  const std::string numbered = seven_pores("{}");
  EXPECT_EQ(parsed(header + named + "Mean,1,2\nSD,3,4\n" + header + named).rows(), 14);
  EXPECT_EQ(parsed(header + named + "a.tif Total,1,2\n" + named + "Grand Total,3,4\n").rows(), 14);
  EXPECT_EQ(parsed(header + "Average,1,2\n" + numbered).rows(), 7);
  // These words are classes of pores.
  EXPECT_EQ(parsed(header + "good,1,2\naverage,3,4\npoor,5,6\naverage,7,8\n").rows(), 4);
  EXPECT_EQ(parsed(header + "min,1,2\nmax,3,4\n").rows(), 2);
}

TEST(TableReader, NeverTakesARandomPoreForStatistics) {
  for (int seed = 0; seed < 300; ++seed) {
    const RandomKey key(seed);
    const std::int64_t rows = 6 + key[-1].below(30);
    const double per_unit = std::pow(10, seed % 4);
    std::string text = "a,b\n";
    for (std::int64_t row = 0; row < rows; ++row) {
      text += std::format("{},{}\n", key[row][0].below(40) / per_unit, key[row][1].below(9));
    }
    EXPECT_EQ(parsed(text).rows(), rows) << text;
  }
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
