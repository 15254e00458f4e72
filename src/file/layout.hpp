#pragma once

#include <hbdao/core/bytes.hpp>
#include <hbdao/core/result.hpp>
#include <hbdao/embedded/packed_row.hpp>
#include <hbdao/store/store.hpp>
#include <hbdao/store/table_rules.hpp>

#include <chrono>
#include <cstdint>
#include <map>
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
inline constexpr std::string_view versions_attribute = "versions";
/// Starts the name of an attribute that the store only keeps.
inline constexpr std::string_view kept_prefix = "hbase:";

struct TableRecord {
  TableId id = own_id;
  TableSpec spec{};
  /// Rows may hold older versions, even if no family keeps any now.
  bool had_history = false;
};

inline std::string encode_table(const TableRecord& table) {
  using embedded::append_string;
  using embedded::append_varint;
  const TableSpec& spec = table.spec;
  std::string bytes;
  using Numbers = std::map<std::string_view, std::int64_t>;
  const auto add_attributes = [&bytes](const Numbers& numbers, const Attributes& kept) {
    append_varint(bytes, numbers.size() + kept.size());
    for (const auto& [name, number] : numbers) {
      append_string(bytes, name);
      append_varint(bytes, sizeof(std::uint32_t));
      append_big_endian(bytes, static_cast<std::uint32_t>(number));
    }
    for (const auto& [name, value] : kept) {
      append_string(bytes, std::string(kept_prefix) + name);
      append_string(bytes, value);
    }
  };
  append_big_endian(bytes, table.id);
  add_attributes({}, spec.attributes);
  append_varint(bytes, spec.families.size());
  for (const FamilySpec& family : spec.families) {
    Numbers numbers;
    if (family.ttl.count() != 0) {
      numbers[ttl_attribute] = family.ttl.count();
    }
    if (family.versions != 1 || table.had_history) {
      numbers[versions_attribute] = family.versions;
    }
    append_string(bytes, family.name);
    add_attributes(numbers, family.attributes);
  }
  append_varint(bytes, spec.splits.size());
  for (const std::string& split : spec.splits) {
    append_string(bytes, split);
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
  bool had_history = false;
  const auto read_attribute = [&](Attributes& kept, FamilySpec* family) {
    const std::string_view attribute = in.string();
    const std::string_view value = in.string();
    if (attribute.starts_with(kept_prefix)) {
      kept.emplace(attribute.substr(kept_prefix.size()), value);
    } else if (family == nullptr ||
               (attribute != ttl_attribute && attribute != versions_attribute)) {
      unknown = attribute;
    } else if (value.size() != sizeof(std::uint32_t)) {
      in.fail();
    } else if (attribute == ttl_attribute) {
      family->ttl = std::chrono::seconds(read_big_endian<std::uint32_t>(value.data()));
    } else {
      family->versions = read_big_endian<std::int32_t>(value.data());
      had_history = true;
    }
  };

  const auto id = in.fixed<TableId>();
  TableSpec spec{std::string(name), {}};
  repeat([&] { read_attribute(spec.attributes, nullptr); });
  repeat([&] {
    FamilySpec& family = spec.families.emplace_back(std::string(in.string()));
    repeat([&] { read_attribute(family.attributes, &family); });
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
  return TableRecord{id, std::move(*checked), had_history};
}

}  // namespace hbdao::file
