// Hand-written prepared SQLite. In WAL mode, synchronous=FULL is as durable as file://, and NORMAL
// as file:// with sync=false.

#include "peers.hpp"

#include <sqlite3.h>

#include <algorithm>
#include <map>
#include <memory>
#include <mutex>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace bench {
namespace {

class Connection {
 public:
  explicit Connection(const std::string& path) {
    sqlite3* opened = nullptr;
    // Like file://, unix-excl keeps other processes out. That saves a file lock for each call.
    const int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX;
    const int status = sqlite3_open_v2(path.c_str(), &opened, flags, "unix-excl");
    handle_.reset(opened);
    expect(status == SQLITE_OK);
    execute(
        "PRAGMA journal_mode=WAL; PRAGMA wal_autocheckpoint=10000;"
        "PRAGMA cache_size=-65536; PRAGMA mmap_size=2000000000; PRAGMA busy_timeout=10000");
  }

  [[nodiscard]] sqlite3* handle() const { return handle_.get(); }

  void expect(bool success) const {
    if (!success) {
      throw std::runtime_error(sqlite3_errmsg(handle()));
    }
  }

  void execute(const char* sql) const {
    expect(sqlite3_exec(handle(), sql, nullptr, nullptr, nullptr) == SQLITE_OK);
  }

 private:
  std::unique_ptr<sqlite3, decltype(&sqlite3_close)> handle_{nullptr, sqlite3_close};
};

class Statement {
 public:
  Statement(const Connection& connection, const char* sql) : connection_(connection) {
    sqlite3_stmt* prepared = nullptr;
    connection.expect(sqlite3_prepare_v3(connection.handle(), sql, -1, SQLITE_PREPARE_PERSISTENT,
                                         &prepared, nullptr) == SQLITE_OK);
    handle_.reset(prepared);
  }

  /// Text is not copied, so it must last until the statement has run.
  template <class... Values>
  Statement& bind(const Values&... values) {
    int place = 0;
    (bind_at(place, values), ...);
    return *this;
  }

  /// False, and ready to run again, after the last row.
  bool step() {
    const int status = sqlite3_step(handle_.get());
    if (status != SQLITE_ROW) {
      connection_.expect(status == SQLITE_DONE);
      reset();
    }
    return status == SQLITE_ROW;
  }

  void reset() { sqlite3_reset(handle_.get()); }

  [[nodiscard]] std::int64_t integer(int column) const {
    return sqlite3_column_int64(handle_.get(), column);
  }

  [[nodiscard]] PlainRecord record() const {
    PlainRecord record;
    int column = 0;
    record.id = text(column++);
    for (std::string& field : record.fields) {
      field = text(column++);
    }
    return record;
  }

 private:
  [[nodiscard]] std::string_view text(int column) const {
    const auto* bytes = static_cast<const char*>(sqlite3_column_blob(handle_.get(), column));
    return {bytes, static_cast<std::size_t>(sqlite3_column_bytes(handle_.get(), column))};
  }

  void bind_at(int& place, std::int64_t number) {
    sqlite3_bind_int64(handle_.get(), ++place, number);
  }
  void bind_at(int& place, std::string_view text) {
    sqlite3_bind_text(handle_.get(), ++place, text.data(), static_cast<int>(text.size()),
                      SQLITE_STATIC);
  }
  void bind_at(int& place, const Fields& fields) {
    for (const std::string& field : fields) {
      bind_at(place, field);
    }
  }

  const Connection& connection_;
  std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_finalize)> handle_{nullptr, sqlite3_finalize};
};

constexpr const char* schema = R"(
  CREATE TABLE records (id TEXT PRIMARY KEY, f0, f1, f2, f3, f4, f5, f6, f7, f8, f9) WITHOUT ROWID;
  CREATE TABLE tickets (id TEXT PRIMARY KEY, f0, f1, f2, f3, f4, f5, f6, f7, f8, f9) WITHOUT ROWID;
  CREATE INDEX newest ON tickets (id DESC);
  CREATE TABLE serials (day TEXT PRIMARY KEY, last INTEGER) WITHOUT ROWID;
  CREATE TABLE orders (id INTEGER PRIMARY KEY, customer, amount, reference, note);
  CREATE INDEX by_customer ON orders (customer, id DESC);
)";

/// SQLite has one writer at a time, and a mutex hands over faster than its busy handler does.
struct File {
  File(const std::string& file, bool syncs) : path(file), writer(file) {
    writer.execute(syncs ? "PRAGMA synchronous=FULL" : "PRAGMA synchronous=NORMAL");
    writer.execute(schema);
  }

  std::string path;
  std::mutex turn;
  Connection writer;
};

/// The statements that writers share, so that they stay in the processor's cache.
struct Writes : File {
  using File::File;

  Statement begin{writer, "BEGIN IMMEDIATE"};
  Statement commit{writer, "COMMIT"};
  Statement put{writer, "REPLACE INTO records VALUES (?,?,?,?,?,?,?,?,?,?,?)"};
  Statement add{writer, "INSERT INTO tickets VALUES (?,?,?,?,?,?,?,?,?,?,?)"};
  Statement count{writer,
                  "INSERT INTO serials VALUES (?, 1) ON CONFLICT DO UPDATE SET last = last + 1"};
  Statement serial{writer, "SELECT last FROM serials WHERE day = ?"};
  Statement order{writer, "INSERT INTO orders VALUES (?,?,?,?,?)"};
};

class Data : public Samples {
 public:
  using Samples::Samples;

  Writes& file(const std::string& name) {
    const std::string folder = setup.url.substr(0, setup.url.rfind("?sync=false"));
    return files_.try_emplace(name, folder + "/" + name, folder == setup.url).first->second;
  }

  const std::string& file_to_read(bool tickets) {
    const std::string name = tickets ? "page" : "read";
    if (!files_.contains(name)) {
      Writes& filled = file(name);
      filled.begin.step();
      for (std::size_t number = 0; number < size(); ++number) {
        const std::string id = tickets ? paged_id(number) : Setup::key(number);
        (tickets ? filled.add : filled.put).bind(id, (*this)[number].fields).step();
      }
      filled.commit.step();
      filled.writer.execute("PRAGMA wal_checkpoint(TRUNCATE)");
    }
    return file(name).path;
  }

 private:
  std::map<std::string, Writes> files_;
};

class Reader : public Caller {
 protected:
  Reader(Data& data, bool tickets, const char* sql)
      : data_(data), connection_(data.file_to_read(tickets)), select_(connection_, sql) {}

  const Data& data_;
  Connection connection_;
  Statement select_;
};

class Get : public Reader {
 public:
  explicit Get(Data& data) : Reader(data, false, "SELECT * FROM records WHERE id = ?") {}

  std::size_t call() override {
    const std::size_t number = dice_.below(data_.size());
    require(select_.bind(data_[number].id).step(), "a row is missing");
    data_.check(select_.record(), number);
    select_.reset();
    return 1;
  }

 private:
  Dice dice_;
};

struct Scan : Reader {
  explicit Scan(Data& data) : Reader(data, false, "SELECT * FROM records ORDER BY id") {}

  std::size_t call() override {
    std::size_t count = 0;
    while (select_.step()) {
      data_.check(select_.record(), count++);
    }
    require(count == data_.size(), "the scan missed rows");
    return count;
  }
};

/// Walks the pages from the newest to the oldest, again and again.
class Page : public Reader {
 public:
  Page(Data& data, const char* sql) : Reader(data, true, sql) {}

  std::size_t call() override {
    std::vector<PlainRecord> rows;
    rows.reserve(20);
    for (select_.bind(before_); select_.step();) {
      rows.push_back(select_.record());
    }
    require(rows.size() == std::min<std::size_t>(20, data_.size() - seen_),
            "a page has the wrong size");
    for (const PlainRecord& row : rows) {
      data_.check(row, data_.size() - ++seen_);
    }
    seen_ %= data_.size();
    before_ = seen_ == 0 ? "~" : rows.back().id;
    return rows.size();
  }

 private:
  std::string before_ = "~";
  std::size_t seen_ = 0;
};

class Writer : public Caller {
 public:
  void check() const override {
    Statement select(file_.writer, lookup_);
    require(select.bind(last_.id).step() && select.record().fields == last_.fields,
            "a write was lost");
  }

 protected:
  Writer(Data& data, const char* file, const char* lookup = "SELECT * FROM records WHERE id = ?")
      : data_(data), file_(data.file(file)), lookup_(lookup) {}

  Data& data_;
  Writes& file_;
  const char* lookup_;
  PlainRecord last_;
};

struct Put : Writer {
  explicit Put(Data& data) : Writer(data, "put") {}

  std::size_t call() override {
    data_.refresh(last_);
    const std::lock_guard lock(file_.turn);
    file_.put.bind(last_.id, last_.fields).step();
    return 1;
  }
};

struct Load : Writer {
  explicit Load(Data& data) : Writer(data, "load") {}

  std::size_t call() override {
    const std::size_t rows = data_.setup.batch(20'000);
    file_.begin.step();
    for (std::size_t i = 0; i < rows; ++i) {
      data_.refresh(last_);
      file_.put.bind(last_.id, last_.fields).step();
    }
    file_.commit.step();
    return rows;
  }
};

struct Add : Writer {
  explicit Add(Data& data) : Writer(data, "add", "SELECT * FROM tickets WHERE id = ?") {}

  std::size_t call() override {
    data_.refresh(last_);
    const std::string day = today();
    const std::lock_guard lock(file_.turn);
    file_.begin.step();
    file_.count.bind(day).step();
    file_.serial.bind(day).step();
    last_.id = "T" + day + Setup::digits(static_cast<std::size_t>(file_.serial.integer(0)), 9);
    file_.serial.reset();
    file_.add.bind(last_.id, last_.fields).step();
    file_.commit.step();
    return 1;
  }

  static std::string today() {
    const std::chrono::year_month_day date =
        std::chrono::floor<std::chrono::days>(std::chrono::system_clock::now());
    return std::to_string(int{date.year()} * 10'000 + unsigned{date.month()} * 100 +
                          unsigned{date.day()});
  }
};

/// The orders of order_forms.cpp.
class Insert : public Caller {
 public:
  explicit Insert(Data& data) : data_(data), file_(data.file("insert")) {}

  std::size_t call() override {
    id_ = static_cast<std::int64_t>(data_.take_numbers(1));
    const std::string customer = "customer-" + std::to_string(id_ % 100);
    const std::string reference = "reference-" + std::to_string(id_);
    const std::lock_guard lock(file_.turn);
    file_.order.bind(id_, customer, id_ * 7 % 1'000, reference, "to be left at the front desk");
    file_.order.step();
    return 1;
  }

  void check() const override {
    require(Statement(file_.writer, "SELECT 1 FROM orders WHERE id = ?").bind(id_).step(),
            "a write was lost");
  }

 private:
  Data& data_;
  Writes& file_;
  std::int64_t id_ = 0;
};

}  // namespace

std::vector<Form> sqlite_forms(const Setup& setup) {
  // Counting memory takes a lock that all connections share.
  sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
  const auto data = std::make_shared<Data>(setup);
  const char* by_index =
      "SELECT * FROM tickets INDEXED BY newest WHERE id < ? ORDER BY id DESC LIMIT 20";
  const char* by_key = "SELECT * FROM tickets WHERE id < ? ORDER BY id DESC LIMIT 20";
  return {
      form<Get>("get-1/prepared", 1, data),
      form<Get>("get-64/prepared", 64, data),
      form<Scan>("scan/prepared", 1, data),
      form<Page>("page/prepared", 8, data, by_index),
      form<Page>("page-scan/prepared", 8, data, by_key),
      form<Page>("page-best/prepared", 8, data, by_key),
      form<Put>("put/prepared", 64, data),
      form<Add>("add/prepared", 64, data),
      form<Load>("load/batched", 1, data),
      form<Insert>("insert-indexed-1/prepared", 1, data),
      form<Insert>("insert-indexed/prepared", 64, data),
  };
}

}  // namespace bench
