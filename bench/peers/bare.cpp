// The server's ceiling: one thread on one blocking socket, with no mapping, retries or deadlines.
// It checks each row's cell count and last value.

#include "peers.hpp"
#include "socket.hpp"

#include <hbdao/core/bytes.hpp>

#include <algorithm>
#include <cstring>
#include <limits>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "rpc/frame.hpp"
#include "wire/hbdao_client.pb.h"

namespace bench {
namespace {

namespace pb = hbdao::pb;
namespace rpc = hbdao::rpc;
using hbdao::read_big_endian;
using hbdao::write_big_endian;

struct Data : Samples {
  using Samples::Samples;

  const std::vector<Region>& regions(const std::string& table) {
    if (!located.contains(table)) {
      located[table] = regions_of(setup, table);
    }
    return located[table];
  }

  std::map<std::string, std::vector<Region>> located;
  std::size_t scanners_made = 0;
};

/// A connection to the one server that has all of a table's regions.
class Link {
 public:
  struct Reply {
    std::uint32_t call_id;
    std::string_view cells;  ///< Valid until the next reply.
  };

  explicit Link(const std::vector<Region>& regions) : regions_(regions) {
    const std::string& server = regions.front().server;
    require(std::ranges::count(regions, server, &Region::server) == std::ssize(regions),
            "the bare client needs a table on one server");
    socket_.connect(static_cast<std::uint16_t>(std::stoul(server.substr(server.rfind(':') + 1))));
    socket_.send(rpc::greeting("ClientService", "bench"));
  }

  [[nodiscard]] const Region& region_of(std::string_view key) const {
    return *(std::ranges::upper_bound(regions_, key, std::less<>(), &Region::start) - 1);
  }

  static void address(auto& request, const Region& region) {
    request.mutable_region()->set_type(pb::RegionSpecifier::REGION_NAME);
    request.mutable_region()->set_value(region.name);
  }

  void send(std::uint32_t call_id, std::string_view method, const rpc::Message& message,
            std::string_view cells = {}) {
    out_.clear();
    const rpc::RequestHead head{call_id, method, std::chrono::minutes(1)};
    cells.copy(rpc::append_request(out_, head, message, cells.size()), cells.size());
    socket_.send(out_);
  }

  Reply receive(rpc::Message& message) {
    const auto size = read_big_endian<std::uint32_t>(take(4).data());
    std::string_view frame = take(size);
    take_message(frame, header_);
    if (header_.has_exception()) {
      throw std::runtime_error(header_.exception().stack_trace());
    }
    take_message(frame, message);
    return {header_.call_id(), frame};
  }

 private:
  std::string_view take(std::size_t size) {
    if (end_ - begin_ < size) {
      std::memmove(in_.data(), in_.data() + begin_, end_ - begin_);
      end_ -= std::exchange(begin_, 0);
      in_.resize(std::max(in_.size(), size));
      while (end_ < size) {
        const std::size_t received = socket_.receive(std::span(in_).subspan(end_)).size();
        require(received != 0, "the server closed the connection");
        end_ += received;
      }
    }
    return {in_.data() + std::exchange(begin_, begin_ + size), size};
  }

  static void take_message(std::string_view& frame, rpc::Message& message) {
    std::size_t size = 0;
    std::size_t used = 0;
    for (bool more = true; more; ++used) {
      const auto byte = static_cast<unsigned char>(frame.at(used));
      size |= std::size_t{byte & 0x7FU} << (7 * used);
      more = byte >= 0x80;
    }
    require(rpc::parse_message(frame.substr(used, size), message), "a reply does not parse");
    frame = frame.substr(used + size);
  }

  const std::vector<Region>& regions_;
  Socket socket_;
  std::string out_;
  std::vector<char> in_ = std::vector<char>(std::size_t{1} << 18U);
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
  pb::ResponseHeader header_;
};

void take_row(std::string_view& cells, std::size_t count, const PlainRecord& expected) {
  require(count == Setup::columns, "a row has the wrong number of cells");
  std::size_t size = 0;
  for (std::size_t i = 0; i < count; ++i) {
    require(size + 4 <= cells.size(), "a cell block is too short");
    size += 4 + read_big_endian<std::uint32_t>(cells.data() + size);
  }
  require(cells.substr(0, size).ends_with(expected.fields.back()), "a row has the wrong fields");
  cells = cells.substr(size);
}

void append_put(std::string& cells, std::string_view key, std::string_view qualifier,
                std::string_view value) {
  constexpr char put_type = 4;
  const std::size_t key_size = 2 + key.size() + 1 + family.size() + qualifier.size() + 8 + 1;
  const std::size_t start = cells.size();
  cells.resize(start + 12 + key_size + value.size());
  char* out = cells.data() + start;
  for (const std::size_t size : {8 + key_size + value.size(), key_size, value.size()}) {
    out = write_big_endian(out, static_cast<std::uint32_t>(size));
  }
  out = write_big_endian(out, static_cast<std::uint16_t>(key.size()));
  out += key.copy(out, key.size());
  *out++ = static_cast<char>(family.size());
  out += family.copy(out, family.size());
  out += qualifier.copy(out, qualifier.size());
  out = write_big_endian(out, std::numeric_limits<std::int64_t>::max());
  *out++ = put_type;
  value.copy(out, value.size());
}

class Get : public Caller {
 public:
  explicit Get(Data& data, const std::string& table = "READ_RECORD")
      : data_(data), link_(data.regions(table)) {}

  std::size_t call() override {
    const PlainRecord& record = data_[dice_.below(data_.size())];
    expect(record.id, record);
    return 1;
  }

  void expect(const std::string& key, const PlainRecord& record) {
    Link::address(request_, link_.region_of(key));
    request_.mutable_get()->set_row(key);
    link_.send(0, "Get", request_);
    std::string_view cells = link_.receive(response_).cells;
    take_row(cells, response_.result().associated_cell_count(), record);
  }

 private:
  Data& data_;
  Link link_;
  Dice dice_;
  pb::GetRequest request_;
  pb::GetResponse response_;
};

/// Keeps `depth` sorted batches under way. A call's id is its place in `batches_`.
class Pipeline : public Runner {
 public:
  Meter run(Clock::time_point deadline) final {
    for (std::uint32_t id = 0; id < batches_.size(); ++id) {
      start(id, Clock::now());
    }
    Meter meter;
    for (std::size_t open = batches_.size(); open > 0;) {
      auto [id, cells] = link_.receive(response_);
      const Batch& batch = batches_.at(id);
      std::size_t rows = 0;
      for (const auto& region : response_.regionactionresult()) {
        for (const auto& outcome : region.resultorexception()) {
          require(!outcome.has_exception(), "the server refused a row");
          accept(batch.numbers.at(outcome.index()), outcome.result(), cells);
          ++rows;
        }
      }
      require(rows == batch.numbers.size(), "the server refused a batch");
      if (const auto now = meter.count(rows, batch.started); now < deadline) {
        start(id, now);
      } else {
        --open;
      }
    }
    return meter;
  }

 protected:
  Pipeline(Data& data, const std::string& table, std::size_t depth, std::size_t rows)
      : data_(data),
        link_(data.regions(table)),
        batches_(depth, {std::vector<std::size_t>(data.setup.batch(rows)), {}}) {}

  /// Chooses the batch's rows, and calls `add` for each in the order of their keys.
  virtual void compose(std::vector<std::size_t>& numbers, std::string& cells) = 0;
  virtual void accept(std::size_t number, const pb::Result& result, std::string_view& cells) = 0;

  pb::Action& add(std::string_view key) {
    if (const Region* region = &link_.region_of(key); std::exchange(region_, region) != region) {
      Link::address(*request_.add_regionaction(), *region);
    }
    pb::Action& action = *request_.mutable_regionaction()->rbegin()->add_action();
    action.set_index(actions_++);
    return action;
  }

  Data& data_;

 private:
  struct Batch {
    std::vector<std::size_t> numbers;
    Clock::time_point started;
  };

  void start(std::uint32_t id, Clock::time_point now) {
    request_.Clear();
    cells_.clear();
    region_ = nullptr;
    actions_ = 0;
    batches_[id].started = now;
    compose(batches_[id].numbers, cells_);
    link_.send(id, "Multi", request_, cells_);
  }

  Link link_;
  std::vector<Batch> batches_;
  pb::MultiRequest request_;
  pb::MultiResponse response_;
  std::string cells_;
  const Region* region_ = nullptr;
  std::uint32_t actions_ = 0;
};

class Gets : public Pipeline {
 public:
  Gets(Data& data, std::size_t depth, std::size_t rows)
      : Pipeline(data, "READ_RECORD", depth, rows) {}

 private:
  void compose(std::vector<std::size_t>& numbers, std::string& /*cells*/) override {
    std::ranges::generate(numbers, [this] { return dice_.below(data_.size()); });
    std::ranges::sort(numbers);
    for (const std::size_t number : numbers) {
      add(data_[number].id).mutable_get()->set_row(data_[number].id);
    }
  }

  void accept(std::size_t number, const pb::Result& result, std::string_view& cells) override {
    take_row(cells, result.associated_cell_count(), data_[number]);
  }

  Dice dice_;
};

class Puts : public Pipeline {
 public:
  Puts(Data& data, const char* table, std::size_t depth, std::size_t rows)
      : Pipeline(data, table, depth, rows), table_(table) {}

  void check() const override { Get(data_, table_).expect(key_of(last_), data_[last_]); }

 private:
  [[nodiscard]] std::string key_of(std::size_t number) const {
    return Setup::key(data_.setup.scattered(number));
  }

  void compose(std::vector<std::size_t>& numbers, std::string& cells) override {
    std::ranges::generate(numbers,
                          [next = data_.take_numbers(numbers.size())]() mutable { return next++; });
    if (data_.setup.regions > 1) {
      std::ranges::sort(numbers, {}, [this](std::size_t n) { return data_.setup.scattered(n); });
    }
    for (const std::size_t number : numbers) {
      const std::string key = key_of(number);
      pb::MutationProto& put = *add(key).mutable_mutation();
      put.set_row(key);
      put.set_mutate_type(pb::MutationProto::PUT);
      put.set_associated_cell_count(Setup::columns);
      const Fields& fields = data_[number].fields;
      for (std::size_t column = 0; column < Setup::columns; ++column) {
        append_put(cells, key, qualifiers[column], fields[column]);
      }
    }
  }

  void accept(std::size_t number, const pb::Result& /*result*/,
              std::string_view& /*cells*/) override {
    last_ = number;
  }

  std::string table_;
  std::size_t last_ = 0;
};

/// Scans one of `parts` equal shares of the table.
class Scan : public Caller {
 public:
  Scan(Data& data, std::size_t parts) : data_(data), link_(data.regions("READ_RECORD")) {
    const std::size_t part = data.scanners_made++ % parts;
    first_ = data.size() * part / parts;
    end_ = data.size() * (part + 1) / parts;
  }

  std::size_t call() override {
    std::size_t number = first_;
    while (number < end_) {
      const std::size_t before = number;
      scan_region(number);
      require(number > before, "the scan missed rows");
    }
    return number - first_;
  }

 private:
  void scan_region(std::size_t& number) {
    pb::ScanRequest request;
    Link::address(request, link_.region_of(data_[number].id));
    request.set_number_of_rows(std::numeric_limits<std::int32_t>::max());
    pb::Scan& scan = *request.mutable_scan();
    scan.set_start_row(data_[number].id);
    scan.set_stop_row(Setup::key(end_));
    scan.set_readtype(pb::Scan::PREAD);
    scan.set_max_result_size(std::size_t{2} << 20U);
    link_.send(0, "Scan", request);
    request.clear_region();
    request.clear_scan();

    for (bool more = true; more;) {
      std::string_view cells = link_.receive(response_).cells;
      more = response_.more_results_in_region();
      // The server reads on while these rows are checked.
      if (more) {
        request.set_scanner_id(response_.scanner_id());
        link_.send(0, "Scan", request);
      }
      for (const std::uint32_t count : response_.cells_per_result()) {
        take_row(cells, count, data_[number++]);
      }
    }
  }

  const Data& data_;
  Link link_;
  pb::ScanResponse response_;
  std::size_t first_;
  std::size_t end_;
};

}  // namespace

std::vector<Form> bare_forms(const Setup& setup) {
  const auto data = std::make_shared<Data>(setup);
  return {
      form<Get>("get-1/blocking", 1, data),
      form<Gets>("get-64/2x32", 1, data, 2U, 32U),
      form<Gets>("get-64/4x16", 1, data, 4U, 16U),
      form<Gets>("get-batch/4x100", 1, data, 4U, 100U),
      form<Scan>("scan/1-scanner", 1, data, 1U),
      form<Scan>("scan/2-scanners", 2, data, 2U),
      form<Puts>("put/1x64", 1, data, "BARE_PUT_RECORD", 1U, 64U),
      form<Puts>("put/2x32", 1, data, "BARE_PUT_RECORD", 2U, 32U),
      form<Puts>("load/2x2000", 1, data, "BARE_LOAD_RECORD", 2U, 2'000U),
      form<Puts>("load/4x500", 1, data, "BARE_LOAD_RECORD", 4U, 500U),
  };
}

}  // namespace bench
