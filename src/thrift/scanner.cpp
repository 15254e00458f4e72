#include "thrift/scanner.hpp"

#include <hbdao/store/table_rules.hpp>

#include <algorithm>
#include <memory>
#include <utility>
#include <vector>

#include "thrift/THBaseService.h"
#include "thrift/messages.hpp"
#include "wire/filter_encoder.hpp"

namespace hbdao::thrift {
namespace {

using Results = std::vector<idl::TResult>;

constexpr std::size_t batch_bytes = std::size_t{2} << 20U;
constexpr std::size_t first_batch_rows = 32;
constexpr std::size_t most_batch_rows = 2'000;
constexpr std::int32_t most_versions = 1'000;

/// A key just before `key`. A gateway's scan cannot include the row at which it stops.
std::string just_before(std::string key) {
  if (key.ends_with('\0')) {
    key.pop_back();
  } else if (!key.empty()) {
    --key.back();
    key.append(16, '\xFF');
  }
  return key;
}

std::function<void(Service&, Results&)> scanning(std::string_view table, idl::TScan scan,
                                                 std::size_t rows) {
  const auto count = static_cast<std::int32_t>(rows);
  scan.__set_limit(count);
  scan.__set_caching(count);
  scan.__set_readType(idl::TReadType::PREAD);
  return [table = std::string(table), scan = std::move(scan), count](Service& service,
                                                                     Results& results) {
    service.getScannerResults(results, table, scan, count);
  };
}

/// It may give rows just outside the range.
idl::TScan scan_for(const Scan& scan) {
  const KeyRange& range = scan.range;
  const bool backward = scan.direction == Direction::backward && !range.empty();
  idl::TScan message;
  message.__set_reversed(backward);
  message.__set_startRow(backward ? range.end : range.begin);
  message.__set_stopRow(backward        ? just_before(range.begin)
                        : range.empty() ? range.begin
                                        : range.end);
  if (!scan.families.empty()) {
    message.__set_columns(columns_for(scan.families));
  }
  message.__set_maxVersions(scan.versions);
  message.timeRange.minStamp = scan.time.begin;
  message.timeRange.maxStamp = scan.time.end;
  message.__isset.timeRange = !scan.time.is_all();
  if (const auto filter = encode_scan_filter(scan)) {
    // A gateway cannot turn off the loading of families on demand, which reversed scans refuse.
    message.__set_filterBytes(needing_every_family(*filter).SerializeAsString());
  }
  return message;
}

std::size_t size_of(const idl::TResult& result) {
  std::size_t bytes = result.row.size();
  for (const idl::TColumnValue& cell : result.columnValues) {
    bytes += sizeof cell + cell.qualifier.size() + cell.value.size();
  }
  return bytes;
}

/// `asked` is how many results would have come if the range had more.
Result<ScanBatch> batch_of(const Scan& scan, Results found, std::size_t asked) {
  const bool forward = scan.direction == Direction::forward;
  const auto storage = std::make_shared<const Results>(std::move(found));
  ScanBatch batch{{}, scan.range};
  KeyRange& rest = *batch.rest;
  bool ended = storage->size() < asked || rest.empty();
  for (const idl::TResult& result : *storage) {
    if (batch.rows.size() == scan.max_rows) {
      ended = false;
      break;
    }
    if (rest.empty() || (!forward && result.row < rest.begin)) {
      ended = true;
      break;
    }
    if (!forward && result.row == scan.range.end) {
      continue;
    }
    if (result.columnValues.empty() || result.row < rest.begin ||
        (!rest.end.empty() && result.row >= rest.end)) {
      return malformed_reply("bad scan results").error;
    }
    batch.rows.push_back(row_of(result, storage));
    (forward ? rest.begin : rest.end) = forward ? result.row + '\0' : result.row;
  }
  if (ended || rest.empty()) {
    batch.rest.reset();
  }
  return batch;
}

}  // namespace

Task<Result<ScanBatch>> Scanner::scan(Call& call, const Scan& scan) {
  const auto checked = detail::first_failure({check_limits(scan), check_table_name(scan.table)});
  if (!checked) {
    co_return checked.error();
  }
  const std::string kind = std::string(scan.table) + (scan.columns ? " in part" : "") +
                           (scan.versions > 1 ? " with history" : "");
  std::unique_lock lock(mutex_);
  std::size_t& usual_rows = rows_per_batch_.try_emplace(kind, first_batch_rows).first->second;
  std::size_t rows = std::min(scan.max_rows, usual_rows);
  lock.unlock();
  // Going backward, it starts with the row at the range's end.
  const std::size_t extra =
      scan.direction == Direction::backward && !scan.range.end.empty() ? 1 : 0;
  for (;; rows = (rows + 3) / 4) {
    HBDAO_CO_LET(found,
                 pool_.read(call, scan.table, scanning(scan.table, scan_for(scan), rows + extra)));
    // That is how Kerberos refuses a large reply.
    if (!found && (found.error().code() != Errc::unsupported || rows == 1)) {
      co_return found.error();
    }
    if (!found) {
      continue;
    }
    std::size_t bytes = 0;
    for (const idl::TResult& result : *found) {
      bytes += size_of(result);
    }
    if (bytes != 0) {
      lock.lock();
      usual_rows = std::clamp<std::size_t>(batch_bytes * found->size() / bytes, 1,
                                           std::min(usual_rows * 8, most_batch_rows));
      lock.unlock();
    }
    co_return batch_of(scan, std::move(*found), rows + extra);
  }
}

Task<Result<Row>> read_versions(Pool& pool, Call& call, std::string_view table,
                                std::string_view row, const ColumnName& column) {
  Scan one_row;
  one_row.range.begin = row;
  one_row.range.end = one_row.range.begin + '\0';
  one_row.families = std::span(&column.family, 1);
  idl::TScan raw = scan_for(one_row);
  raw.__set_maxVersions(most_versions);
  raw.__set_filterBytes(encode_qualifier_filter(std::span(&column, 1)).SerializeAsString());
  // This is how Java's Scan.setRaw marks a scan that also gives what is hidden.
  raw.attributes["_raw_"] = "\xFF";
  raw.__isset.attributes = true;
  HBDAO_CO_TRY(found, pool.read(call, table, scanning(table, raw, 1)));
  const auto storage = std::make_shared<const Results>(std::move(found));
  co_return storage->empty() ? Row() : row_of(storage->front(), storage);
}

}  // namespace hbdao::thrift
