#pragma once

#include <hbdao/entity.hpp>

#include <vector>

// What the running test declares.
inline std::string option_table;
inline int kept_versions = 3;
inline std::chrono::seconds row_lifetime = hbdao::forever;
inline std::string codec_name = "gz";
inline int region_count = 4;
inline std::vector<std::string> split_keys;

inline constexpr std::string_view a_coprocessor =
    "org.apache.hadoop.hbase.coprocessor.MultiRowMutationEndpoint";

struct Bare {
  std::string id{};
  int number{};
  HBDAO_ENTITY(key(salt(4, c.id), c.id), table(option_table), splits(1));
};

struct Optioned {
  std::string id{};
  int number{};
  std::string note{};

  HBDAO_ENTITY(key(salt(4, c.id), c.id), table(option_table), splits(region_count),
               ttl(row_lifetime), compression(codec_name),
               family("baseinfo", versions(kept_versions), bloom(hbdao::Bloom::row_column),
                      in_memory(), block_size(8192), block_encoding("FAST_DIFF")),
               field(c.note, family("notes", ttl(std::chrono::minutes(10)), compression("NONE"),
                                    bloom(hbdao::Bloom::none), attribute("BLOCKCACHE", "false"))),
               split_on_prefix(2), coprocessor(a_coprocessor),
               attribute("MAX_FILESIZE", "123456789"),
               index("by_number", c.number, splits({"0", "5"}), block_encoding("PREFIX")));
};

struct Listed {
  std::string id{};
  HBDAO_ENTITY(key(c.id), table(option_table), splits(split_keys));
};

struct Unspread {
  std::string id{};
  HBDAO_ENTITY(key(c.id), table(option_table), splits(region_count));
};

struct Salted {
  std::string id{};
  HBDAO_ENTITY(key(salt(100, c.id), c.id));
};

struct Hashed {
  std::string id{};
  std::chrono::sys_seconds at{};
  long phone{};
  HBDAO_ENTITY(key(md5_hex(8, c.id), c.id), splits(3), index("raw", md5_raw(1, c.phone), splits(2)),
               index("daily", day_of_month(c.at), splits(3)),
               index("phones", reversed(c.phone), splits(4)));
};
