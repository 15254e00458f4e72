#pragma once

#include <hbdao/mapping/codec.hpp>
#include <hbdao/mapping/words.hpp>

#include <chrono>
#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <string_view>
#include <utility>

/// The words that shape tables and families. What they do not state is left to HBase.
namespace hbdao {

/// What a store file's Bloom filter is asked about.
enum class Bloom { none, row, row_column };

/// For `ttl`: takes an existing table's TTL away.
inline constexpr std::chrono::seconds forever = std::chrono::seconds::max();

namespace detail {

struct FamilyOption {
  std::string_view name;
  std::string_view text;
  std::int64_t number = 0;  ///< Stands for a text that was never given.

  void operator()(model::Annotations& listener) const {
    const ShortText digits = write_number(number);
    listener.family_option(name, text.data() != nullptr ? text : digits);
  }
};

using FamilyOptionWord = Group<Word::family_option, FamilyOption>;

template <class... Items>
void tell_family(model::Annotations& listener, std::string_view name, const Items&... options) {
  static_assert((is_any_word<Items, Word::family_option, Word::ttl, Word::attribute> && ...),
                "family takes a name, then options such as versions(...), ttl(...) or "
                "compression(...)");
  listener.begin_family(name);
  (tell_word(listener, options), ...);
  listener.end_clause();
}

}  // namespace detail

namespace annotations {

/// The table's name, before the database's prefix. Default: `T_` + the struct's, in upper case.
inline detail::TextWord<detail::Word::table, &model::Annotations::table> table(
    std::string_view name) {
  return {{name}};
}

/// The column family of the entity, or of one `field`, with any options. Default: `baseinfo`.
template <class... Items>
auto family(std::string_view name, const Items&... options) {
  return detail::group<detail::Word::family>(
      [&, name](model::Annotations& listener) { detail::tell_family(listener, name, options...); });
}

/// The row keys at which a new table, or index, is divided into regions.
template <class Range = std::initializer_list<std::string_view>>
  requires(!std::integral<Range>)
auto splits(const Range& keys) {
  return detail::group<detail::Word::splits>([&keys](model::Annotations& listener) {
    for (const auto& key : keys) {
      listener.split(key);
    }
  });
}

/// That many regions, divided evenly along the hash, salt or other spread that the key starts with.
template <std::integral Count>
auto splits(Count regions) {
  return detail::group<detail::Word::splits>([regions](model::Annotations& listener) {
    listener.regions(std::in_range<int>(regions) ? static_cast<int>(regions) : -1);
  });
}

/// A row expires, whole and with its index entries, this long after its last write.
/// Inside `family`, that family's cells expire one by one.
inline auto ttl(std::chrono::seconds lifetime) {
  return detail::group<detail::Word::ttl>(
      [lifetime](model::Annotations& listener) { listener.ttl(lifetime); });
}

// Outside `family`, each of these six is for every family that does not state its own.

/// How many of each cell's values are kept. Default: 1.
inline detail::FamilyOptionWord versions(std::int64_t count) { return {{"VERSIONS", {}, count}}; }

/// Such as `GZ`, `SNAPPY`, `LZ4`, `ZSTD` or `NONE`.
inline detail::FamilyOptionWord compression(std::string_view codec) {
  return {{"COMPRESSION", codec}};
}

inline detail::FamilyOptionWord bloom(Bloom kind) {
  return {{"BLOOMFILTER", kind == Bloom::none ? "NONE" : kind == Bloom::row ? "ROW" : "ROWCOL"}};
}

inline detail::FamilyOptionWord in_memory(bool wanted = true) {
  return {{"IN_MEMORY", wanted ? "true" : "false"}};
}

inline detail::FamilyOptionWord block_size(std::int64_t bytes) {
  return {{"BLOCKSIZE", {}, bytes}};
}

/// Such as `FAST_DIFF`, `ROW_INDEX_V1` or `NONE`.
inline detail::FamilyOptionWord block_encoding(std::string_view encoding) {
  return {{"DATA_BLOCK_ENCODING", encoding}};
}

/// Any attribute of the table, or inside `family` of that family.
inline auto attribute(std::string_view name, std::string_view value) {
  return detail::group<detail::Word::attribute>(
      [name, value](model::Annotations& listener) { listener.attribute(name, value); });
}

/// Rows whose keys share their first `bytes` bytes always stay in one region.
inline auto split_on_prefix(std::uint16_t bytes) {
  return detail::group<detail::Word::table_option>([bytes](model::Annotations& listener) {
    listener.attribute("SPLIT_POLICY",
                       "org.apache.hadoop.hbase.regionserver.KeyPrefixRegionSplitPolicy");
    listener.attribute("KeyPrefixRegionSplitPolicy.prefix_length", detail::write_number(bytes));
  });
}

/// A region coprocessor that is on the servers' class path.
inline detail::TextWord<detail::Word::table_option, &model::Annotations::coprocessor> coprocessor(
    std::string_view java_class) {
  return {{java_class}};
}

}  // namespace annotations
}  // namespace hbdao
