#include "thrift/descriptors.hpp"

#include <hbdao/store/attribute_rules.hpp>

#include <algorithm>
#include <cstdint>
#include <map>
#include <string>
#include <utility>

#include "wire/remote_store.hpp"

namespace hbdao::thrift {
namespace {

using Family = idl::TColumnFamilyDescriptor;

/// Sets a typed field. False if the gateway would not store exactly this text for it.
using Setter = bool (*)(Family&, const std::string&);

template <auto Set>
bool set_number(Family& family, const std::string& text) {
  const auto number = parse_decimal<std::int32_t>(text);
  (family.*Set)(number.value_or(0));
  return number && std::to_string(*number) == text;
}

template <auto Set>
bool set_flag(Family& family, const std::string& text) {
  (family.*Set)(text == "true");
  return text == "true" || text == "false";
}

template <auto Set, class Enum, const std::map<int, const char*>& Names>
bool set_choice(Family& family, const std::string& text) {
  const auto found = std::ranges::find_if(Names, [&](auto entry) { return entry.second == text; });
  if (found != Names.end()) {
    (family.*Set)(static_cast<typename Enum::type>(found->first));
  }
  return found != Names.end();
}

bool set_typed(Family& family, const std::string& name, const std::string& value) {
  using namespace idl;  // NOLINT(google-build-using-namespace)
  static const std::map<std::string_view, Setter> setters{
      {"BLOCKCACHE", set_flag<&Family::__set_blockCacheEnabled>},
      {"BLOCKSIZE", set_number<&Family::__set_blockSize>},
      {"BLOOMFILTER", set_choice<&Family::__set_bloomnFilterType, TBloomFilterType,
                                 _TBloomFilterType_VALUES_TO_NAMES>},
      {"COMPRESSION", set_choice<&Family::__set_compressionType, TCompressionAlgorithm,
                                 _TCompressionAlgorithm_VALUES_TO_NAMES>},
      {"DATA_BLOCK_ENCODING", set_choice<&Family::__set_dataBlockEncoding, TDataBlockEncoding,
                                         _TDataBlockEncoding_VALUES_TO_NAMES>},
      {"IN_MEMORY", set_flag<&Family::__set_inMemory>},
      {"MIN_VERSIONS", set_number<&Family::__set_minVersions>},
      {"REPLICATION_SCOPE", set_number<&Family::__set_scope>},
      {"TTL", set_number<&Family::__set_timeToLive>},
      {"VERSIONS", set_number<&Family::__set_maxVersions>},
  };
  if (const auto found = setters.find(name); found != setters.end()) {
    return found->second(family, value);
  }
  // Every family gets these unasked.
  return (name == "KEEP_DELETED_CELLS" && value == "FALSE") ||
         (name == "INDEX_BLOCK_ENCODING" && value == "NONE");
}

Error would_corrupt(std::string_view summary) {
  return Error(Errc::unsupported, summary)
      .with_hint("make this change through hbase://, or a gateway that is not framed");
}

}  // namespace

idl::TTableName name_of(std::string_view table) {
  const auto [space, qualifier] = split_table_name(table);
  idl::TTableName name;
  name.__set_ns(std::string(space));
  name.qualifier = qualifier;
  return name;
}

Result<Family> message_for(const FamilyDescriptor& family, Mode mode) {
  Family message;
  message.name = family.name;
  message.__set_configuration({family.configuration.begin(), family.configuration.end()});
  if (!mode.framed) {
    message.__set_attributes({family.values.begin(), family.values.end()});
    return message;
  }
  for (const auto& [name, value] : family.values) {
    if (!set_typed(message, name, value)) {
      return would_corrupt("a framed gateway would corrupt an attribute of the family")
          .with("family", family.name)
          .with("attribute", name);
    }
  }
  return message;
}

Result<idl::TTableDescriptor> message_for(const TableDescriptor& table, Mode mode) {
  idl::TTableDescriptor message;
  message.tableName = name_of(table.name);
  if (!table.values.empty()) {
    if (mode.framed) {
      return would_corrupt("a framed gateway would corrupt the table's attributes");
    }
    message.__set_attributes({table.values.begin(), table.values.end()});
  }
  message.__isset.columns = true;
  for (const FamilyDescriptor& family : table.families) {
    auto column = message_for(family, mode);
    if (!column) {
      return column.error();
    }
    message.columns.push_back(*column);
  }
  return message;
}

TableDescriptor descriptor_of(std::string_view table, const idl::TTableDescriptor& message) {
  const auto copy = [](const auto& map) { return Attributes(map.begin(), map.end()); };
  TableDescriptor descriptor{std::string(table), {}, copy(message.attributes)};
  for (const Family& family : message.columns) {
    descriptor.families.push_back(
        {family.name, copy(family.attributes), copy(family.configuration)});
  }
  return descriptor;
}

}  // namespace hbdao::thrift
