#pragma once

#include <hbdao/entity.hpp>

using LogTime = std::chrono::sys_time<std::chrono::microseconds>;

struct LogLine {
  std::string source{};
  LogTime at{};
  std::string text{};

  // Eight bytes of MD5, the source, then the time as Java's Bytes.toBytes(long) writes it.
  HBDAO_ENTITY(key(md5_raw(8, c.source), raw(c.source), big_endian(c.at)),
               ttl(std::chrono::days(7)));
};
