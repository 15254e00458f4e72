#pragma once

#include <hbdao/core/bytes.hpp>
#include <hbdao/core/result.hpp>
#include <hbdao/embedded/packed_row.hpp>
#include <hbdao/store/store.hpp>
#include <hbdao/store/table_rules.hpp>

#include <array>
#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

// RocksDB's keys, and the records that describe tables. docs/file-store.md gives the bytes.
namespace hbdao::file {

/// Starts every key. An id is never used again, so a new table cannot meet a dropped one's rows.
using TableId = std::uint32_t;

/// The store's own keys.
inline constexpr TableId own_id = 0;

inline void assign_key(std::string& key, TableId table, std::string_view row) {
  key.clear();
  append_big_endian(key, table);
  key.append(row);
}

inline std::string make_key(TableId table, std::string_view row = {}) {
  std::string key;
  assign_key(key, table, row);
  return key;
}

inline std::string anchor_key() { return make_key(own_id, "a"); }
inline std::string last_id_key() { return make_key(own_id, "i"); }
inline std::string table_key(std::string_view name) { return make_key(own_id, "t").append(name); }

inline constexpr std::string_view ttl_attribute = "ttl";

struct TableRecord {
  TableId id = own_id;
  TableSpec spec{};
};

inline std::string encode_table(TableId id, const TableSpec& spec) {
  constexpr std::uint64_t no_attributes = 0;
  std::string bytes;
  const auto add_number = [&bytes](std::uint64_t number) {
    std::array<char, embedded::max_varint_bytes> digits{};
    bytes.append(digits.data(), embedded::write_varint(digits.data(), number));
  };
  const auto add_string = [&](std::string_view text) {
    add_number(text.size());
    bytes += text;
  };
  append_big_endian(bytes, id);
  add_number(no_attributes);
  add_number(spec.families.size());
  for (const FamilySpec& family : spec.families) {
    add_string(family.name);
    add_number(family.ttl.count() == 0 ? no_attributes : 1);
    if (family.ttl.count() != 0) {
      std::string seconds;
      append_big_endian(seconds, static_cast<std::uint32_t>(family.ttl.count()));
      add_string(ttl_attribute);
      add_string(seconds);
    }
  }
  add_number(spec.splits.size());
  for (const std::string& split : spec.splits) {
    add_string(split);
  }
  return bytes;
}

inline Result<TableRecord> decode_table(std::string_view name, std::string_view bytes) {
  embedded::ByteReader in(bytes);
  const auto repeat = [&in](const auto& read_item) {
    for (auto left = in.varint(); left > 0 && !in.failed(); --left) {
      read_item();
    }
  };
  std::optional<std::string_view> unknown;
  const auto read_attribute = [&](FamilySpec* family) {
    const std::string_view attribute = in.string();
    const std::string_view value = in.string();
    if (family == nullptr || attribute != ttl_attribute) {
      unknown = attribute;
    } else if (value.size() == sizeof(std::uint32_t)) {
      family->ttl = std::chrono::seconds(read_big_endian<std::uint32_t>(value.data()));
    } else {
      in.fail();
    }
  };

  const auto id = in.fixed<TableId>();
  TableSpec spec{std::string(name), {}};
  repeat([&] { read_attribute(nullptr); });
  repeat([&] {
    FamilySpec& family = spec.families.emplace_back(std::string(in.string()));
    repeat([&] { read_attribute(&family); });
  });
  repeat([&] { spec.splits.emplace_back(in.string()); });

  auto checked = checked_spec(std::move(spec));
  if (in.failed() || in.remaining() != 0 || id == own_id || !checked) {
    return Error(Errc::corrupt, "table's description is damaged").with("table", name);
  }
  if (unknown) {
    // To ignore one could give wrong rows.
    return Error(Errc::unsupported, "table has an attribute that this release does not know")
        .with("table", name)
        .with("attribute", *unknown)
        .with_hint("use a newer release of hbdao");
  }
  return TableRecord{id, std::move(*checked)};
}

}  // namespace hbdao::file
