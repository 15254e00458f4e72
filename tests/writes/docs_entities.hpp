#pragma once

#include <hbdao/entity.hpp>

struct Post {
  std::int64_t id = 0;
  std::string author{};
  std::optional<std::string> slug{};
  std::chrono::sys_seconds created{};
  std::string text{};
  hbdao::Counter likes{};
  std::int64_t version = 0;

  HBDAO_ENTITY(key(c.id), version(c.version), index("by_author", c.author, desc(c.created)),
               index("timeline", salt(8, c.id), desc(c.created)), unique("slug", c.slug));
};

struct Login {
  std::string token{};
  std::string user{};

  HBDAO_ENTITY(key(c.token), ttl(std::chrono::hours(12)), index("by_user", c.user));
};
