#include "schemas.hpp"
#include "target.hpp"

#include <hbdao/embedded/memory_store.hpp>
#include <hbdao/engine/catalog/catalog_cache.hpp>
#include <hbdao/engine/query/pager.hpp>

#include <boost/algorithm/hex.hpp>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace hbdao::fuzz {
namespace {

constexpr std::size_t page_size = 2;
constexpr std::size_t checksum_size = 4;
constexpr std::size_t fingerprint_size = 8;

using Ids = std::vector<int>;

struct Page {
  Ids ids;
  model::PageLinks links;
};

/// A few posts in memory, and queries over them.
class Posts {
 public:
  Posts() {
    home_.run(store_.create_table(call_, {schema_.table, {"baseinfo"}})).value();
    home_.run(store_.create_table(call_, {schema_.indexes[0].table, {"baseinfo"}})).value();
    for (int id = 0; id < 9; ++id) {
      write({.user = static_cast<std::int16_t>(id % 4 - 2),
             .id = id,
             .topic = id % 2 == 0 ? "a" : "b",
             .score = id % 3 == 0 ? std::nullopt : std::optional(id % 3 * 1.5),
             .day = std::chrono::year(2014) / 1 / (1 + id % 5)});
    }
    const auto& c = columns<Post>;
    add({}, {});
    add({}, {{c.user.hbdao_member}, {c.id.hbdao_member}});
    add({}, {{c.user.hbdao_member, true}}, 7);
    add(c.user == -1 && c.id.in({1, 2, 5}), {});
    add(c.topic.in({"a", "b"}), {{c.score.hbdao_member, true}}, 20);
    add({}, {}, std::nullopt, "by_topic");
    add({}, {{c.day.hbdao_member, true}, {c.score.hbdao_member}, {c.topic.hbdao_member}}, 8);
  }

  [[nodiscard]] std::size_t queries() const { return queries_.size(); }

  [[nodiscard]] std::uint64_t fingerprint(std::size_t query) const {
    return engine::fingerprint(schema_, queries_[query]);
  }

  Result<Page> page(std::size_t query, std::string_view token) {
    Ids ids;
    const auto keep = [&ids](void* entity) { ids.push_back(static_cast<Post*>(entity)->id); };
    engine::Pager pager(context_, permit_, queries_[query], page_size);
    auto links = home_.run(pager.at_token(call_, token, keep));
    if (!links) {
      return links.error();
    }
    return Page{std::move(ids), std::move(*links)};
  }

 private:
  void add(const Condition<Post>& where, std::vector<model::OrderTerm> order,
           std::optional<std::size_t> limit = {}, std::optional<std::string> index = {}) {
    model::QuerySpec spec;
    spec.where = where.tree();
    spec.order = std::move(order);
    spec.limit = limit;
    spec.index = std::move(index);
    queries_.push_back(engine::bind_query(schema_, spec).value());
  }

  void write(const Post& post) {
    const std::string key = engine::encode_key(schema_, &post).value();
    const std::string entry_key = engine::encode_entry_key(schema_.indexes[0], &post).value();
    Mutation entry;
    entry.put("baseinfo", "token", key);
    std::vector<RowOp> ops{{schema_.table, key, engine::encode_cells(schema_, key, &post).value()},
                           {schema_.indexes[0].table, entry_key, entry}};
    for (RowOp& op : ops) {
      home_.run(engine::execute_one(store_, call_, op)).value();
    }
  }

  const engine::Schema& schema_ = schema_of<Post>();
  MemoryStore store_;
  Mailbox home_{Instant{}};
  Call call_{home_, std::chrono::hours(1)};
  Options options_;
  engine::Tokens tokens_{0};
  engine::Context context_{store_, store_.traits(), options_, tokens_, schema_, catalog_};
  engine::CatalogCache catalog_{context_};
  std::shared_ptr<const engine::Permit> permit_ =
      std::make_shared<engine::Permit>(engine::Permit{Instant::max(), {true}, {true}});
  std::vector<engine::BoundQuery> queries_;
};

Posts& posts() {
  static Posts all;
  return all;
}

/// Puts in the fingerprint and the checksum, which anyone can work out but a fuzzer cannot guess.
std::string sealed(std::size_t query, std::string_view fields) {
  std::string bytes(fields.substr(0, 1));
  append_big_endian(bytes, posts().fingerprint(query));
  bytes += fields.substr(std::min<std::size_t>(1, fields.size()));
  return boost::algorithm::hex_lower(bytes + engine::md5(bytes).substr(0, checksum_size));
}

std::string unsealed(const std::string& token) {
  std::string bytes = boost::algorithm::unhex(token);
  return bytes.erase(bytes.size() - checksum_size).erase(1, fingerprint_size);
}

void check_token(std::size_t query, std::string_view token) {
  const auto decoded = engine::PageToken::decode(token, posts().fingerprint(query));
  REQUIRE(decoded ? decoded->encode() == token : decoded.error().code() == Errc::bad_token);
  const auto page = posts().page(query, token);
  if (!page) {
    // The second is for an index that is gone, or a route that the query cannot take.
    REQUIRE(page.error().code() == Errc::bad_token ||
            (decoded && page.error().code() == Errc::invalid_argument));
    return;
  }
  REQUIRE(decoded || token.empty());
  std::set<int> seen(page->ids.begin(), page->ids.end());
  REQUIRE(page->ids.size() <= page_size && seen.size() == page->ids.size());
  // Wherever a token lands, its page's links work, and repeat no row.
  for (const std::string& link : {page->links.previous, page->links.next}) {
    if (!link.empty()) {
      const auto neighbour = posts().page(query, link);
      REQUIRE(neighbour);
      REQUIRE(std::ranges::all_of(neighbour->ids, [&](int id) { return seen.insert(id).second; }));
    }
  }
}

/// The first byte picks a query, and says whether a token's fields or its text follow.
void run(Input& input) {
  const std::size_t choice = input.number();
  const std::size_t query = choice / 2 % posts().queries();
  if (choice % 2 == 0) {
    check_token(query, sealed(query, input.rest()));
  } else {
    check_token(query, input.rest());
  }
}

Seeds seeds() {
  Seeds all;
  for (std::size_t query = 0; query < posts().queries(); ++query) {
    std::string token;
    do {
      all.push_back(byte_of(2 * query + 1) + token);
      const model::PageLinks links = posts().page(query, token).value().links;
      for (const std::string& link : {links.previous, links.next}) {
        if (!link.empty()) {
          REQUIRE(sealed(query, unsealed(link)) == link);
          all.push_back(byte_of(2 * query) + unsealed(link));
        }
      }
      token = links.next;
    } while (!token.empty());
  }
  return all;
}

const Registration registration({"tokens", seeds, run});

}  // namespace
}  // namespace hbdao::fuzz
