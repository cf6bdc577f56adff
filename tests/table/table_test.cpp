#include "onward/table/table.h"

#include <gtest/gtest.h>
#include <zlib.h>
#include <zstd.h>

#include "onward/base/parallel.h"
#include "onward/base/random.h"
#include "onward/table/csv_writer.h"
#include "onward/table/time_column.h"
#include "support/refusal.h"
#include "support/scratch_folder.h"

namespace onward::table {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Strings = std::vector<std::string>;

const ColumnSpec kId{"id", {"item_id sku", "id"}, "--item"}, kTitle{"title", {"title"}};

std::string repeated(std::string_view text, std::size_t times) {
  std::string all;
  while (times-- > 0) all += text;
  return all;
}

class TableTest : public testing::Test {
 protected:
  Table open(std::string_view content, const std::vector<ColumnSpec>& wanted = {kId, kTitle}) {
    return {folder_.write("t", content), wanted};
  }

  // Each row as "id=title".
  Strings read(std::string_view content) {
    Table table = open(content);
    const Column id = table.require(kId), title = table.require(kTitle);
    Strings rows;
    table.for_each_row(
        [&](const Row& row) { rows.push_back(fmt::format("{}={}", row.id(id), row.text(title))); });
    bad_ = table.bad_rows();
    return rows;
  }

  std::vector<double> numbers(std::string_view lines) {
    Table table = open(fmt::format("id;title\n{}", lines));
    const Column column = table.require(kTitle);
    std::vector<double> values;
    table.for_each_row([&](const Row& row) { values.push_back(row.number(column)); });
    return values;
  }

  Strings times(std::string_view content, const std::string& format = "") {
    Table table = open(content, {kId, wanted_time()});
    const TimeColumn column(table, table.require(wanted_time()), format);
    Strings values;
    table.for_each_row([&](const Row& row) { values.push_back(format_time(column(row))); });
    return values;
  }

  std::string gzipped(std::string_view text) {
    gzFile file = gzopen(folder_.path("z").c_str(), "wb1");
    gzwrite(file, text.data(), text.size());
    gzclose(file);
    return folder_.read("z");
  }

  static std::string in_zstd(std::string_view text) {
    std::string packed(ZSTD_compressBound(text.size()), '\0');
    packed.resize(ZSTD_compress(packed.data(), packed.size(), text.data(), text.size(), 1));
    return packed;
  }

  static std::string in_utf16(std::string_view ascii) {
    std::string text = "\xFF\xFE";
    for (const char c : ascii) text += {c, '\0'};
    return text;
  }

  ScratchFolder folder_;
  BadRows bad_;
};

TEST_F(TableTest, EveryWayOfSavingGivesTheSameRows) {
  const std::string clean = "item_id,title\n007,Hat\n0,Red\n";
  for (const std::string& content : Strings{
           clean,
           "item_id;title\r\n007;Hat\r\n0;Red",
           "Item ID\tTITLE\r007\tHat\r0\tRed\r",
           "title|itemId\nHat|007\nRed|0\n",
           "item_id  title\n007   Hat\n0     Red\n",
           "item_id  title\n\"007\"   \"Hat\"\n0     \"Red\"\n",
           "# Stock\n# item_id,title\n007,Hat\n0,Red\n",
           repeated("# Each id has a title\n", 120) + clean,
           "item_id,title\n007,Hat\nSKU,Title\n0,Red\n",
           "item_id:token\ttitle:token_seq\n007\tHat\n0\tRed\n",
           "\"item_id\", \"title\"\n\"007\", \"Hat\"\n 0 , Red \n",
           "Stock, all shops\nExported,2024-03-01\n\nitem_id,title\n007,Hat\n\n  \n0,Red\n,\n",
           "sep=;\nitem_id;title;\n007;Hat;\n0;Red\n",
           "item_id,title\n007,Hat\n\xEF\xBB\xBFitem_id,title\n0,Red\n",
           "\xEF\xBB\xBF" + clean,
           in_utf16(clean),
           gzipped(in_utf16(clean)),
           gzipped(clean.substr(0, 17)) + gzipped(clean.substr(17)),
           in_zstd(clean.substr(0, 17)) + in_zstd(clean.substr(17)),
           "{\"item_id\": \"007\", \"title\": \"H\\u0061t\"}\n\n{\"title\": \"Red\", \"item_id\": 0}\n",
           "{\"item\": {\"id\": \"007\", \"title\": \"Hat\"}}\n{\"item\": {\"id\": 0, \"title\": \"Red\"}}",
           R"({"tags": [{"x": 1}], "stock": [{"sku": "007", "title": "Hat"}, {"sku": 0, "title": "Red"}]})",
           R"({"rows": [{"sku": "007"}], "title": "Hat"}
              {"title": "Red", "rows": [{"sku": 0}]})",
       }) {
    EXPECT_THAT(read(content), ElementsAre("007=Hat", "0=Red")) << content;
    EXPECT_EQ(bad_.count, 0) << content;
  }
}

TEST_F(TableTest, WhatIsWrittenIsReadBackOnAnyNumberOfThreads) {
  Random random{1};
  Strings ids;
  std::string content = "id,title\n";
  while (content.size() < 4 * TextStream::kChunkBytes) {
    std::string& id = ids.emplace_back(1 + random.below(random.below(500) == 0 ? 3000 : 12), ' ');
    for (char& c : id) c = "ab,\"\n ;='-1"[random.below(11)];
    append_field(content, id);
    content += ",x\n";
  }
  for (const std::size_t threads : {1, 3}) {
    const ThreadLimit limit(threads);
    Table table = open(threads == 1 ? gzipped(content) : in_zstd(content));
    const Column column = table.require(kId);
    std::vector<Strings> batches(threads);
    Strings found;
    table.scan([&](std::size_t worker, const Row& row) { batches[worker].emplace_back(row.id(column)); },
               {[&](std::size_t worker) {
                 found.insert(found.end(), batches[worker].begin(), batches[worker].end());
                 batches[worker].clear();
               }});
    EXPECT_TRUE(found == ids) << threads;
  }
}

TEST_F(TableTest, FieldsMayBeLongerThanABatch) {
  const std::string wkt = repeated("1.5 2.5,\n", 100'000);
  EXPECT_TRUE(read("id,title\n1,a\n2,\"" + wkt + "\"\n3,b\n") == (Strings{"1=a", "2=" + wkt, "3=b"}));
}

TEST_F(TableTest, AStrayQuoteSpoilsOnlyItsOwnRow) {
  EXPECT_THAT(read("id,title\n1,12\" pan\n2,\"cut off\n3,\"a, b\"\n4,c\n"),
              ElementsAre("1=12\" pan", "3=a, b", "4=c"));
  EXPECT_THAT(bad_.examples, ElementsAre(HasSubstr("line 3: a quote is not closed")));
  EXPECT_THAT(read("id\ttitle\n1\t\"Big\" box\n"), ElementsAre("1=\"Big\" box"));
  EXPECT_THAT(read("id,title\n1,\t\"a, b\"\t\n2,\t\"cut off\n3,c\n"), ElementsAre("1=a, b", "3=c"));
}

TEST_F(TableTest, AFewBadRowsAreNamedAndManyStopTheRun) {
  const std::string good = "id,title\n1,\"two\nlines\"\n" + repeated("1,a\n", 50'000);
  EXPECT_EQ(read(good + ",b\n2,b,c\n3").size(), 50'001);
  EXPECT_THAT(bad_.examples, ElementsAre(HasSubstr("t, line 50004: id is empty"),
                                         HasSubstr("line 50005: the row starting \"2\" has 3 fields"),
                                         HasSubstr("line 50006")));
  EXPECT_THAT([&] { read(good + repeated("3\n", 600)); }, Refuses("600 of 50601 rows are bad"));
  EXPECT_THAT([&] { read("id,title\n1,a\n,b\n,c\n"); }, Refuses("line 3: id is empty"));
  EXPECT_THAT(read("{\"id\":1,\"title\":\"a\"}\n{\"id\":2,\"title\":\"b\"}\n{\"id\":3,\"ti"),
              ElementsAre("1=a", "2=b"));
  EXPECT_THAT(bad_.examples, ElementsAre(HasSubstr("line 3")));
}

TEST_F(TableTest, RefusesWhatItCannotReadWithTheCause) {
  const std::string text = "id,title\n" + repeated("1,a\n", 100), zip = gzipped(text), zstd = in_zstd(text);
  std::string flipped = zip;
  flipped[zip.size() - 6] ^= 1;
  for (const auto& [content, cause] : std::vector<std::pair<std::string, std::string>>{
           {"\n \n", "is empty"},
           {zip.substr(0, zip.size() - 9), "cut off"},
           {zstd.substr(0, zstd.size() - 2), "cut off"},
           {flipped, "damaged"},
           {"PAR1\x15\x04", "Parquet"},
           {std::string(100, '\0'), "not a text file"},
           {std::string("\0\0\x27\x0A\0\0", 6), "a shapefile; convert it with: ogr2ogr"},
           {"SQLite format 3", "a GeoPackage"},
           {"ARROW1", "a Feather file"},
           {"id,title\n1,a\ntitle,id\nb,2\n", "line 3: a second header"},
           {"id,title\n1,a\nTitle,SKU\nb,2\n", "line 3: a second header"},
           {"id,title\n1,caf\xE9\n", "line 2: title \"caf?\" is not UTF-8"},
           {"[{\"id\": 1}, {\"id\": 2}]", "one object a line"},
           {"item_id,sku,title\n1,2,a\n", "any of 1 \"item_id\", 2 \"sku\"; choose one with --item"},
           {"code,title\n1,a\n",
            "its columns are 1 \"code\", 2 \"title\". Give its name or position with --item"},
           {"id,title\n" + std::string(kMaxIdBytes + 1, 'x') + ",a\n", "the limit is 4096"},
           {"id,title" + repeated(",1x", kMaxColumns), "more than 4096 columns"},
           {repeated("{\"a\":", 100) + "1" + repeated("}", 100), "deeper than 32"},
           {"id,title\n1,\"" + std::string(kMaxRowBytes, 'x'), "line 2: the row is longer than 64 MiB"},
       }) {
    const std::string& bytes = content;
    EXPECT_THAT([&] { read(bytes); }, Refuses(cause));
  }
  EXPECT_THAT([&] { Table(folder_.path("absent"), {kId}); }, Refuses("No such file"));
  EXPECT_THAT([&] { Table(folder_.path(), {kId}); }, Refuses("Is a directory"));
}

TEST_F(TableTest, AColumnByPositionWorksWithAndWithoutAHeader) {
  const ColumnSpec second{"id", {"item_id"}, "--item", "2"};
  for (const char* content :
       {"a,x,2\nb,y,3\n", "who,what,count\na,x,2\nb,y,3\n", "who,item_id\na,x\nb,y\n", "a,x\nb,y\n"}) {
    Table table = open(content, {second});
    const Column column = table.require(second);
    Strings ids;
    table.for_each_row([&](const Row& row) { ids.emplace_back(row.id(column)); });
    EXPECT_THAT(ids, ElementsAre("x", "y")) << content;
  }
}

TEST_F(TableTest, ReadsListsOfIds) {
  for (const char* cell : {"7 a", "7,a", "7, a", "[7, \"\\u0061\"]", "['7' 'a']", "{7,a}"}) {
    Table table = open(fmt::format("id\ttitle\n1\t{}\n", cell));
    const Column column = table.require(kTitle);
    table.for_each_row([&](const Row& row) {
      std::vector<std::string_view> ids;
      row.list(column, ids);
      EXPECT_THAT(ids, ElementsAre("7", "a")) << cell;
    });
    EXPECT_EQ(table.bad_rows().rows, 1);
  }
}

TEST_F(TableTest, AColumnShowsItsDecimalMark) {
  EXPECT_THAT(numbers("a;1,234\nb;-8,5\nc;1.000,5\n"), ElementsAre(1.234, -8.5, 1000.5));
  EXPECT_THAT(numbers("a;1,234\nb;8.5\nc;1e3\n"), ElementsAre(1234, 8.5, 1000));
  EXPECT_THAT([&] { numbers("a;1,234\nb;5\n"); }, Refuses("a decimal or a thousands comma"));
  EXPECT_THAT([&] { numbers("a;nan\n"); }, Refuses("title \"nan\" is not a number"));
}

TEST_F(TableTest, ReadsTheUsualSpellingsOfATime) {
  for (const char* time : {"2024-03-21T13:30:00Z",
                           "2024-03-21 13:30",
                           "2024-03-21 15:00:00.000+01:30",
                           "2024-03-21 08:30:00 -0500",
                           "2024-03-21 13:30:00 UTC",
                           "2024/3/21 1:30 PM",
                           "21/03/2024 13:30",
                           "3/21/2024 1:30:00 PM",
                           "3/21/24 13:30",
                           "21.03.2024 13:30:00",
                           "21 March 2024 13:30",
                           "Mar 21, 2024 1:30 pm",
                           "21/Mar/2024:14:30:00 +0100",
                           "Thu, 21 Mar 2024 13:30:00 GMT",
                           "20240321T133000Z",
                           "20240321133000",
                           "202403211330",
                           "2024-03-21T13:30:00Z[UTC]",
                           "638466246000000000",
                           "1711027800",
                           "1711027800.0",
                           "1711027800000",
                           "1711027800000000",
                           "1711027800000000000",
                           "1.7110278000e9",
                           "45372.56250000"}) {
    EXPECT_THAT(times(fmt::format("id;time\n1;{}\n", time)), ElementsAre("2024-03-21T13:30:00Z")) << time;
  }
  EXPECT_THAT(times("id,date,time\n1,2024-03-21,13:30\n"), ElementsAre("2024-03-21T13:30:00Z"));
  EXPECT_THAT(times("id,date\n1,20240321\n"), ElementsAre("2024-03-21T00:00:00Z"));
  EXPECT_THAT(times("id,time\n1,1711027800000000001\n2,1711027800.277\n"),
              ElementsAre("2024-03-21T13:30:00.000000001Z", "2024-03-21T13:30:00.277Z"));
  EXPECT_THAT(times("id,time\n1,1500\n", "milliseconds"), ElementsAre("1970-01-01T00:00:01.5Z"));
}

TEST_F(TableTest, APatternKeepsTheTimeOfDayAndTheZone) {
  for (const auto& [format, time] : std::vector<std::pair<std::string, std::string>>{
           {"%d/%m/%Y %R", "21/03/2024 13:30"},
           {"%d/%m/%Y %X", "21/03/2024 13:30:00"},
           {"%d/%m/%Y %r", "21/03/2024 01:30:00 PM"},
           {"%-d/%-m/%y %k.%M", "21/3/24 13.30"},
           {"%l:%M %p, %D", "1:30 pm, 03/21/24"},
           {"%s", "1711027800"},
           {"%c", "Thu Mar 21 13:30:00 2024"},
           {"%d/%m/%Y %H:%M:%S.%f", "21/03/2024 13:30:00.000000"},
           {"%d/%m/%Y %T%z", "21/03/2024 14:30:00+0100"},
           {"%d/%m/%Y %T", "21/03/2024 14:30:00.0 +01:00"},
           {"%a %b %d %T %Z %Y", "Thu Mar 21 13:30:00 GMT 2024"},
           {"%d/%m/%Y", "21/03/2024 at 1:30 PM"}}) {
    EXPECT_THAT(times(fmt::format("id;time\n1;{}\n", time), format), ElementsAre("2024-03-21T13:30:00Z"))
        << format;
  }
  EXPECT_THAT([&] { times("id,time\n1,21/03/2024 13:30 EST\n", "%d/%m/%Y %R %Z"); },
              Refuses("is not a time"));
  EXPECT_THAT([&] { times("id,time\n1,21/03/2024 01:30\n", "%d/%m/%Y %I:%M"); }, Refuses("add %p"));
  EXPECT_THAT([&] { times("id,time\n1,2024 081\n", "%Y %j"); }, Refuses("cannot be read"));
}

TEST_F(TableTest, NeverGuessesATime) {
  const std::string unclear = "id,time\n" + repeated("1,01/02/2024\n", 11'000);
  EXPECT_THAT([&] { times(unclear); }, Refuses("--time-format %d/%m/%Y or %m/%d/%Y"));
  EXPECT_EQ(times(unclear, "%d/%m/%Y")[0], "2024-02-01T00:00:00Z");
  EXPECT_EQ(times(unclear + "1,01/13/2024\n")[0], "2024-01-02T00:00:00Z");
  EXPECT_THAT([&] { times("id,time\n1,1.71103E+12\n"); }, Refuses("lost its last digits"));
  EXPECT_THAT([&] { times("id,time\n1,45372.5\n"); }, Refuses("a spreadsheet's date or seconds"));
  for (const char* time :
       {"2024-02-30", "2024-03-21 13:30 CST", "2024-03-21 25:00", "9999-12-31", "17110278000"}) {
    EXPECT_THAT([&] { times(fmt::format("id,time\n1,{}\n", time)); }, Refuses("is not a time")) << time;
  }
}

TEST(CsvWriter, OnlyWhatASpreadsheetWouldRunIsEscaped) {
  std::string out;
  for (const char* id : {"007", "-5", "-5#2", "-1 -2", "+49", "'a", "c,\"d\"", " e"})
    append_field(out += '|', id);
  EXPECT_EQ(out, R"(|007|-5|-5#2|-1 -2|+49|'a|"c,""d"""|" e")");
  out.clear();
  for (const char* id : {"=1+1", "@x", "-a", "-2+3", "'=b", "a;=b;-1"}) append_field(out += '|', id);
  EXPECT_EQ(out, R"(|'=1+1|'@x|'-a|'-2+3|''=b|"a;'=b;-1")");
}

}  // namespace
}  // namespace onward::table
