#include <hbdao/store/table_rules.hpp>

#include "file/file_store.hpp"
#include "file/ring.hpp"
#include "support/environment.hpp"
#include "support/results.hpp"

#include <gtest/gtest.h>
#include <rocksdb/db.h>

#include <atomic>
#include <chrono>
#include <fstream>
#include <random>
#include <sstream>
#include <thread>

namespace hbdao::test {
namespace {

namespace fs = std::filesystem;
using namespace std::string_literals;
using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::IsEmpty;

using Contents = std::map<std::string, std::string>;

std::string read_file(const fs::path& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path).rdbuf();
  return bytes.str();
}

void write_file(const fs::path& path, const std::string& bytes) { std::ofstream(path) << bytes; }

Contents files_in(const fs::path& folder) {
  Contents files;
  for (const auto& entry : fs::recursive_directory_iterator(folder)) {
    files[entry.path()] = entry.is_directory() ? "folder" : read_file(entry.path());
  }
  return files;
}

/// Opens a RocksDB directly, adds `changes`, and gives all that it then holds.
Contents edit_rocksdb(const fs::path& path, const Contents& changes = {}) {
  rocksdb::Options options;
  options.create_if_missing = true;
  rocksdb::DB* opened = nullptr;
  EXPECT_TRUE(rocksdb::DB::Open(options, path, &opened).ok());
  const std::unique_ptr<rocksdb::DB> db(opened);
  for (const auto& [key, value] : changes) {
    EXPECT_TRUE(db->Put({}, key, value).ok());
  }
  Contents contents;
  const std::unique_ptr<rocksdb::Iterator> at(db->NewIterator({}));
  for (at->SeekToFirst(); at->Valid(); at->Next()) {
    contents[at->key().ToString()] = at->value().ToString();
  }
  return contents;
}

class FileFolder : public testing::Test {
 protected:
  [[nodiscard]] StoreClient open(const std::string& parameters = "") const {
    return {open_url(url + parameters).value(), "t"};
  }

  void create_with_one_row() const {
    const StoreClient client = open();
    client.create({"f"}).value();
    client.write("r", {{"f", "q", "1"}});
  }

  void expect_refused(Errc code, const std::string& text) const {
    const Contents before = files_in(path);
    EXPECT_THAT(open_url(url), FailsWith(code, text));
    EXPECT_THAT(open_url(url + "?mode=read"), FailsWith(code, text));
    EXPECT_TRUE(files_in(path) == before);
  }

  [[nodiscard]] std::vector<fs::path> sorted_tables() const {
    std::vector<fs::path> files(fs::directory_iterator(path / "rocksdb"), {});
    std::erase_if(files, [](const fs::path& file) { return file.extension() != ".sst"; });
    return files;
  }

  TempFolder folder;
  fs::path path = folder.path();
  std::string url = "file://" + path.string();
};

// Stored folders hold these bytes: never change them.
const std::string golden_format = "hbdao format 1\n";
const std::string golden_stamp = "\0\0\1\x43\x7E\x99\x2C\0"s;
const std::string golden_columns = "\0\0\0\3\3\1f\1a\0\2hi\2\1b\0\0\3\2gg\1a\0\1!"s;
const std::string golden_row_key = "\0\0\0\2row"s;
const Contents golden_keys{
    {"\0\0\0\0a"s, ""},
    {"\0\0\0\0i"s, "\0\0\0\2"s},
    {"\0\0\0\0tns:t"s, "\0\0\0\2\0\2\1f\0\2gg\1\3ttl\4\x7F\xFF\xFF\xFE\1\1m"s},
    {golden_row_key, golden_stamp + golden_columns}};

TEST_F(FileFolder, WritesTheDocumentedBytes) {
  Contents expected = golden_keys;
  {
    const StoreClient dropped = open();
    dropped.create({"f"}).value();
    dropped.write("row", {{"f", "a", "1"}});
    dropped.call(&Store::drop_table, dropped.table).value();
    const StoreClient client{dropped.store, "ns:t"};
    client.create({{"gg", max_ttl}}, {"m"}).value();
    client.call(&Store::add_family, client.table, "f").value();
    client.write("row", {{"gg", "a", "!"}, {"f", "b", ""}, {"f", "a", "hi"}});
    client.write("erased", {{"f", "a", "1"}});
    client.write("erased", {removal("f", "a")});
    write_big_endian(expected[golden_row_key].data(), client.timestamp("row", "f", "a"));
  }
  EXPECT_EQ(read_file(path / "HBDAO"), golden_format);
  EXPECT_FALSE(fs::exists(path / "rocksdb" / "LOG"));
  EXPECT_EQ(edit_rocksdb(path / "rocksdb"), expected);
}

TEST_F(FileFolder, ReadsTheDocumentedBytes) {
  write_file(path / "HBDAO", golden_format);
  edit_rocksdb(path / "rocksdb", golden_keys);
  const StoreClient client{open().store, "ns:t"};
  EXPECT_EQ(client.values("row"), (Values{{"f:a", "hi"}, {"f:b", ""}, {"gg:a", "!"}}));
  EXPECT_EQ(client.timestamp("row", "f", "b"), 0x1437E992C00);
  EXPECT_THAT(client.families(), ElementsAre("f", FamilySpec("gg", max_ttl)));
  EXPECT_THAT(client.call(&Store::split_points, client.table).value(), ElementsAre("m"));
  const StoreClient fresh{client.store, "t"};
  fresh.create({"f"}).value();
  EXPECT_THAT(fresh.keys(), IsEmpty());
}

TEST_F(FileFolder, KeepsVersionsAndAttributesInTheDocumentedBytes) {
  const std::string table_key = "\0\0\0\0tt"s;
  const auto record_with = [](char versions) {
    return "\0\0\0\1\1\7hbase:T\1x\1\1f\2\10versions\4\0\0\0"s + versions + "\7hbase:F\1y\0"s;
  };
  const TableSpec table{"t", {keeping("f", 3, {{"F", "y"}})}, {}, {{"T", "x"}}};
  open().call(&Store::create_table, table).value();
  open().write("r", {{"f", "q", "a", 1}, {"f", "q", "b", 2}, {"f", "q", "c", 0x1437E992C00}});
  Contents stored = edit_rocksdb(path / "rocksdb");
  EXPECT_EQ(stored[table_key], record_with(3));
  EXPECT_THAT(stored["\0\0\0\1r"s], testing::EndsWith("\1c\6\2\1b\1\1a"));
  EXPECT_EQ(open().describe().value().families, table.families);
  EXPECT_EQ(open().describe().value().attributes, table.attributes);
  EXPECT_EQ(open().run("r", Get{.versions = 5}).found.cells.size(), 3U);

  // The row still has its older versions, so a release that knows of none must stay out.
  open().alter("f").value();
  open().call(&Store::alter_table, "t", Attributes{{"T", "other"}}).value();
  open().call(&Store::alter_table, "t", table.attributes).value();
  EXPECT_EQ(edit_rocksdb(path / "rocksdb")[table_key], record_with(1));
  EXPECT_EQ(open().run("r", Get{.versions = 5}).found.cells.size(), 1U);
}

TEST_F(FileFolder, EverySpellingOfThePathMeetsTheSameLock) {
  const fs::path start = fs::current_path();
  fs::current_path(path);
  const StoreClient client{open_url("file://new/parents/my%20db").value(), "t"};
  fs::create_directory_symlink("new/parents", "link");
  for (const std::string& spelling :
       {url + "/new/parents/my db", url + "/new/../new/parents/my db/", "file://./link/my db"s,
        "file://localhost" + path.string() + "/link/my db"}) {
    EXPECT_THAT(open_url(spelling), FailsWith(Errc::locked, "mode=read")) << spelling;
  }
  fs::current_path(start);
  client.create({"f"}).value();
  client.call(&Store::drop_table, client.table).value();  // Makes new files.
  client.create({"g"}).value();
  const StoreClient reader{open_url(url + "/link/my db?mode=read").value(), "t"};
  EXPECT_THAT(reader.families(), ElementsAre("g"));
}

TEST_F(FileFolder, BadUrlCreatesNothing) {
  EXPECT_THAT(open_url("file://"), FailsWith(Errc::invalid_url, "no folder"));
  EXPECT_THAT(open_url(url + "/db?snyc=true"), FailsWith(Errc::invalid_url, "snyc"));
  EXPECT_THAT(open_url(url + "/db?sync=yes"), FailsWith(Errc::invalid_url, "yes"));
  EXPECT_THAT(open_url(url + "/db?mode=ro"), FailsWith(Errc::invalid_url, "mode=read"));
  EXPECT_THAT(open_url(url + "/db?mode=read"), FailsWith(Errc::unavailable, "no database"));
  EXPECT_THAT(files_in(path), IsEmpty());
  EXPECT_TRUE(open_url(url + "/db?mode=write&sync=false"));
}

TEST_F(FileFolder, RefusesOtherPeoplesFiles) {
  write_file(path / "notes.txt", "mine");
  expect_refused(Errc::invalid_argument, "notes.txt");
  EXPECT_THAT(open_url(url + "/notes.txt"), FailsWith(Errc::invalid_argument, "notes.txt"));
  EXPECT_THAT(open_url(url + "/notes.txt/db"), FailsWith(Errc::invalid_argument, "notes.txt"));
}

TEST_F(FileFolder, RefusesOtherPeoplesRocksDb) {
  edit_rocksdb(path / "rocksdb", {{"key", "value"}});
  expect_refused(Errc::invalid_argument, "neither empty nor");
  url += "/rocksdb";
  expect_refused(Errc::invalid_argument, "neither empty nor");
}

TEST_F(FileFolder, RefusesANewerOrDamagedFormatFile) {
  create_with_one_row();
  write_file(path / "HBDAO", "hbdao format 2\nmore to say\n");
  expect_refused(Errc::unsupported, "format=2");
  for (const auto* text : {"", "hbdao format \n", "hbdao format 1", "hbdao format 1x\n"}) {
    write_file(path / "HBDAO", text);
    expect_refused(Errc::corrupt, "HBDAO");
  }
}

TEST_F(FileFolder, FinishesACreationThatWasCutShort) {
  write_file(path / "HBDAO.new", "hbd");
  fs::create_directory(path / "rocksdb");
  write_file(path / "rocksdb" / "MANIFEST-000001", "half");
  EXPECT_THAT(open_url(url + "?mode=read"), FailsWith(Errc::unavailable, "no database"));
  create_with_one_row();
  EXPECT_THAT(open().keys(), ElementsAre("r"));
  EXPECT_FALSE(fs::exists(path / "HBDAO.new"));
}

TEST_F(FileFolder, MissingFileIsDamageAndNoFreshStart) {
  create_with_one_row();
  for (const fs::path& file : {path / "rocksdb" / "CURRENT", sorted_tables().at(0)}) {
    fs::rename(file, path / "aside");
    EXPECT_THAT(open_url(url), FailsWith(Errc::corrupt, path.string()));
    EXPECT_THAT(open_url(url + "?mode=read"), FailsWith(Errc::corrupt, path.string()));
    fs::rename(path / "aside", file);
  }
  EXPECT_THAT(open().keys(), ElementsAre("r"));
}

TEST_F(FileFolder, ChangedByteOnDiskIsCorrupt) {
  create_with_one_row();
  const fs::path file = sorted_tables().at(0);
  std::string bytes = read_file(file);
  bytes[20] ^= 1;
  write_file(file, bytes);
  EXPECT_THAT(open_url(url), FailsWith(Errc::corrupt, "checksum"));
}

TEST_F(FileFolder, DamagedRowIsCorruptAndSparesTheOthers) {
  create_with_one_row();
  for (const std::string& bytes : {""s, "junk"s, golden_stamp + "\0\0\0\1\3\1f\1q\0\x7F"s}) {
    edit_rocksdb(path / "rocksdb", {{"\0\0\0\1bad"s, bytes}});
    const StoreClient client = open();
    const auto corrupt = FailsWith(Errc::corrupt, "row=bad");
    EXPECT_THAT(client.attempt("bad", Get{}), corrupt);
    EXPECT_THAT(client.attempt("bad", changing({{"f", "a", "1"}})), corrupt);
    EXPECT_THAT(client.attempt("bad", guarded({"f", "q", "1"}, {{"f", "a", "1"}})), corrupt);
    EXPECT_THAT(client.attempt("bad", Increment{"f", "n", 1}), corrupt);
    EXPECT_THAT(client.call(&Store::scan, Scan{client.table}), corrupt);
    EXPECT_THAT(client.keys({.range = {"c"}}), ElementsAre("r"));
  }
}

TEST_F(FileFolder, TableRecordMustBeWholeAndUnderstood) {
  create_with_one_row();
  const auto open_with = [this](const std::string& record) {
    edit_rocksdb(path / "rocksdb", {{"\0\0\0\0tt"s, record}});
    return open_url(url);
  };
  EXPECT_THAT(open_with("\0\0\0\1\0\1\1f\1\3new\0019\0"s), FailsWith(Errc::unsupported, "new"));
  for (const std::string& record :
       {""s, "\0\0\0\1\0\1\1f\0"s, "\0\0\0\1\0\xFF\xFF\xFF\xFF\x7F"s, "\0\0\0\0\0\1\1f\0\0"s,
        "\0\0\0\2\0\1\1f\0\0"s, "\0\0\0\1\0\1\1f\1\3ttl\0019\0"s,
        "\0\0\0\1\0\1\1f\1\3ttl\4\x80\0\0\0\0"s}) {
    EXPECT_THAT(open_with(record), FailsWith(Errc::corrupt, "table=t")) << escape(record);
  }
  EXPECT_TRUE(open_with("\0\0\0\1\0\1\1f\0\0"s));
}

TEST_F(FileFolder, SnapshotDeniesWritesAndChangesNoFile) {
  create_with_one_row();
  const Contents before = files_in(path);
  {
    const StoreClient reader = open("?mode=read");
    const auto denied = FailsWith(Errc::denied, "mode=read");
    EXPECT_THAT(reader.attempt("r", changing({{"f", "q", "2"}})), denied);
    EXPECT_THAT(reader.attempt("r", guarded({"f", "q", "0"}, {{"f", "q", "2"}})), denied);
    EXPECT_THAT(reader.attempt("r", Increment{"f", "n", 1}), denied);
    EXPECT_THAT((StoreClient{reader.store, "u"}.create({"f"})), denied);
    EXPECT_THAT(reader.call(&Store::add_family, reader.table, "g"), denied);
    EXPECT_THAT(reader.alter(keeping("f", 2)), denied);
    EXPECT_THAT(reader.call(&Store::drop_table, reader.table), denied);
    EXPECT_EQ(reader.values("r"), (Values{{"f:q", "1"}}));
  }
  EXPECT_TRUE(files_in(path) == before);
}

TEST_F(FileFolder, SnapshotOutlivesTheFilesThatALaterWriterDeletes) {
  create_with_one_row();
  const StoreClient reader = open("?mode=read");
  const fs::path file = sorted_tables().at(0);
  open().call(&Store::drop_table, reader.table).value();
  ASSERT_FALSE(fs::exists(file));
  EXPECT_THAT(reader.keys(), ElementsAre("r"));
}

TEST_F(FileFolder, BatchThatSpansOneOldRowKeepsIt) {
  const StoreClient client = open();
  client.create({"f"}).value();
  for (const int old : {100, 250, 399}) {
    const int first = old / 100 * 100;
    client.write(std::to_string(old), {{"f", "old", "1"}});
    Keys keys;
    std::vector<RowOp> ops;
    keys.reserve(100);
    for (int i = first; i < first + 100; ++i) {
      // Large enough to be committed in parts.
      RowOp& op = ops.emplace_back();
      op.table = client.table;
      op.row = keys.emplace_back(std::to_string(i));
      op.request = changing({{"f", "new", std::string(200'000, 'v')}});
    }
    client.execute_or_throw(ops);
    EXPECT_EQ(client.get(std::to_string(old)).cells.size(), 2U);
  }
  EXPECT_EQ(client.keys().size(), 300U);
}

TEST_F(FileFolder, DropFreesTheSpaceAndLeavesNoRowOfARacingWriter) {
  {
    const StoreClient client = open();
    client.create({"f"}).value();
    std::mt19937 random;  // Only to defeat compression
    std::string noise(4'000'000, ' ');
    std::generate(noise.begin(), noise.end(), random);
    client.write("r", {{"f", "q", noise}});
  }
  {
    const StoreClient client = open();
    std::atomic<int> written = 0;
    const std::jthread rival([&] {
      while (client.attempt(std::to_string(written++), changing({{"f", "q", "1"}}))) {
      }
    });
    while (written == 0) {
      std::this_thread::yield();
    }
    client.call(&Store::drop_table, client.table).value();
  }
  for (const fs::path& file : sorted_tables()) {
    EXPECT_LT(fs::file_size(file), 100'000U);
  }
  EXPECT_EQ(edit_rocksdb(path / "rocksdb").size(), 2U);
}

class ExpiringFolder : public FileFolder {
 protected:
  ExpiringFolder() {
    const StoreClient client = open_with_clock();
    client.create({"ever"}).value();
    client.call(&Store::add_family, client.table, FamilySpec("f", 1s)).value();
  }

  [[nodiscard]] StoreClient open_with_clock() const {
    const file::Settings settings{
        .folder = path, .clock = [this] { return now.load(); }, .min_rewrite_age = 1s};
    return {file::open_file_store(settings).value(), "t"};
  }

  static void write_rows(const StoreClient& client) {
    client.write("gone", {{"f", "q", "1"}});
    client.write("mixed", {{"f", "q", "1"}, {"ever", "q", "1"}});
    client.write("young", {{"f", "q", "1", 1001}});
  }

  /// With the clock put back, whatever is still stored shows again.
  void expect_freed() {
    now = 1000;
    const StoreClient client = open_with_clock();
    EXPECT_THAT(client.keys(), ElementsAre("mixed", "young"));
    EXPECT_EQ(client.values("mixed"), (Values{{"ever:q", "1"}}));
  }

  std::atomic<std::int64_t> now = 1000;
};

TEST_F(ExpiringFolder, FlushLeavesOutExpiredCells) {
  {
    const StoreClient client = open_with_clock();
    write_rows(client);
    now = 2001;
  }
  expect_freed();
}

TEST_F(ExpiringFolder, OldFilesLoseTheirExpiredCellsWithoutAnyWrite) {
  write_rows(open_with_clock());
  const fs::path file = std::ranges::max(sorted_tables());
  now = 2001;
  // RocksDB tells a file's age by its own clock, in whole seconds.
  for (int opening = 0; opening < 600 && fs::exists(file); ++opening) {
    const StoreClient idle = open_with_clock();
    std::this_thread::sleep_for(100ms);
  }
  expect_freed();
}

TEST_F(FileFolder, ManyShortRunsDoNotPileUpFiles) {
  create_with_one_row();
  for (int run = 100; run < 170; ++run) {
    open().write("s" + std::to_string(run), {{"f", "q", "1"}});
  }
  EXPECT_EQ(open().keys().size(), 71U);
  EXPECT_LT(sorted_tables().size(), 45U);
}

}  // namespace
}  // namespace hbdao::test
