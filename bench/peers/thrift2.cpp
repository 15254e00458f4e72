// The generated Thrift2 client, with a connection for each caller.

#include "PlainGateway.h"
#include "peers.hpp"

#include <thrift/protocol/TBinaryProtocol.h>
#include <thrift/transport/TBufferTransports.h>
#include <thrift/transport/TSocket.h>

#include <memory>
#include <string>
#include <utility>
#include <vector>

namespace bench {
namespace {

namespace hbase = hbdao::thrift::idl;
using apache::thrift::protocol::TBinaryProtocolT;
using apache::thrift::transport::TBufferedTransport;
using apache::thrift::transport::TSocket;

std::unique_ptr<idl::PlainGatewayClient> connect(const std::string& url) {
  constexpr std::uint32_t buffer_bytes = 64 << 10;
  const std::size_t host = url.find("//") + 2;
  const std::size_t colon = url.find(':', host);
  const auto transport = std::make_shared<TBufferedTransport>(
      std::make_shared<TSocket>(url.substr(host, colon - host), std::stoi(url.substr(colon + 1))),
      buffer_bytes);
  transport->open();
  return std::make_unique<idl::PlainGatewayClient>(
      std::make_shared<TBinaryProtocolT<TBufferedTransport>>(transport));
}

PlainRecord decode(hbase::TResult& row) {
  PlainRecord record{std::move(row.row), {}};
  for (hbase::TColumnValue& cell : row.columnValues) {
    record.fields.at(cell.qualifier.at(1) - '0') = std::move(cell.value);
  }
  return record;
}

/// Reuses the memory of `put`.
void encode(const PlainRecord& record, hbase::TPut& put) {
  put.row = record.id;
  put.columnValues.resize(Setup::columns);
  for (std::size_t column = 0; column < Setup::columns; ++column) {
    put.columnValues[column].family = family;
    put.columnValues[column].qualifier = qualifiers[column];
    put.columnValues[column].value = record.fields[column];
  }
}

class Client : public Caller {
 public:
  explicit Client(Samples& samples, const char* table = "READ_RECORD")
      : samples_(samples),
        table_(samples.setup.prefix + table),
        gateway_(connect(samples.setup.url)) {}

 protected:
  [[nodiscard]] PlainRecord get(const std::string& key) const {
    hbase::TGet request;
    request.row = key;
    hbase::TResult row;
    gateway_->get(row, table_, request);
    return decode(row);
  }

  Samples& samples_;
  std::string table_;
  std::unique_ptr<idl::PlainGatewayClient> gateway_;
};

class Get : public Client {
 public:
  using Client::Client;

  std::size_t call() override {
    const std::size_t number = dice_.below(samples_.size());
    samples_.check(get(samples_[number].id), number);
    return 1;
  }

 private:
  Dice dice_;
};

struct Scan : Client {
  using Client::Client;

  std::size_t call() override {
    const auto batch = static_cast<std::int32_t>(samples_.setup.batch(2'000));
    hbase::TScan scan;
    scan.__set_caching(batch);
    scan.__set_readType(hbase::TReadType::PREAD);
    const std::int32_t scanner = gateway_->openScanner(table_, scan);
    std::size_t count = 0;
    std::vector<hbase::TResult> rows;
    gateway_->getScannerRows(rows, scanner, batch);
    while (!rows.empty()) {
      // The gateway reads on while these rows are decoded.
      gateway_->send_getScannerRows(scanner, batch);
      for (hbase::TResult& row : rows) {
        samples_.check(decode(row), count++);
      }
      gateway_->recv_getScannerRows(rows);
    }
    gateway_->closeScanner(scanner);
    require(count == samples_.size(), "the scan missed rows");
    return count;
  }
};

class Put : public Client {
 public:
  Put(Samples& samples, const char* table, std::size_t rows)
      : Client(samples, table), puts_(samples.setup.batch(rows)) {}

  std::size_t call() override {
    for (hbase::TPut& put : puts_) {
      samples_.refresh(last_);
      encode(last_, put);
    }
    if (puts_.size() == 1) {
      gateway_->put(table_, puts_.front());
    } else {
      gateway_->putMultiple(table_, puts_);
    }
    return puts_.size();
  }

  void check() const override { require(get(last_.id).fields == last_.fields, "a write was lost"); }

 private:
  std::vector<hbase::TPut> puts_;
  PlainRecord last_;
};

}  // namespace

std::vector<Form> thrift2_forms(const Setup& setup) {
  const auto samples = std::make_shared<Samples>(setup);
  return {
      form<Get>("get-1/blocking", 1, samples),
      form<Get>("get-64/blocking", 64, samples),
      form<Scan>("scan/prefetching", 1, samples),
      form<Put>("put/blocking", 64, samples, "THRIFT2_PUT_RECORD", 1U),
      form<Put>("load/batched", 1, samples, "THRIFT2_LOAD_RECORD", 2'000U),
      form<Put>("load/batched-in-4-threads", 4, samples, "THRIFT2_LOAD_RECORD", 2'000U),
  };
}

}  // namespace bench
