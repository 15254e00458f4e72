// Pins docs/format.md. A change here strands stored data: it needs a new format version.

#include "dao/fixture.hpp"

#include "format_entities.dao.hpp"

namespace hbdao::test {
namespace {

using namespace std::chrono;
using namespace std::string_literals;

/// One line for each cell, with the random tokens numbered in order of appearance.
class Listing {
 public:
  explicit Listing(const TestDatabase& raw) : raw_(raw) {}

  std::string of(std::string_view table) {
    std::string text = "\n";
    for (const auto& [key, cells] : raw_.dump(table)) {
      text += escape(key) + "\n";
      for (const auto& [column, value] : cells) {
        if (column == marker) {
          learn_tokens(value);
        }
        text += "  " + column + " = " + escape(value) + "\n";
      }
    }
    for (std::size_t i = 0; i < tokens_.size(); ++i) {
      for (std::size_t at = 0; (at = text.find(tokens_[i])) != std::string::npos;) {
        text.replace(at, token_size, "<" + std::to_string(i + 1) + ">");
      }
    }
    return text;
  }

 private:
  static constexpr std::size_t token_size = 11;

  void learn_tokens(const std::string& text) {
    ASSERT_THAT(text, testing::MatchesRegex(
                          "[A-P][A-Za-z0-9_-]{10}((/| [a-z_]+=)[A-P][A-Za-z0-9_-]{10})*"));
    for (std::size_t start = 0; start < text.size();
         start = std::min(text.find('=', start), text.size()) + 1) {
      const std::string token = text.substr(start, token_size);
      if (std::ranges::count(tokens_, token) == 0) {
        tokens_.push_back(token);
      }
    }
  }

  const TestDatabase& raw_;
  Strings tokens_;
};

class Format : public testing::TestWithParam<Backend> {};
HBDAO_ON_EVERY_STORE(Format);

TEST_P(Format, WholeTablesAreAsDocumented) {
  const TestDatabase raw(GetParam());
  const Database db = raw.open({.clock = [] { return sys_days{2014y / 1 / 11}; }});
  db.ensure<air::Permit>().value();
  const air::PermitDao permits{db};
  permits.add({.carrier = "CA", .filed = sys_days{2014y / 1 / 11} + 510min}).value();
  permits.add({.carrier = "MU", .route = air::Route{"PEK"}, .note = "urgent"}).value();
  permits.update("X201401110002", [](air::Permit& p) { p.state = air::State::granted; }).value();

  Listing listing(raw);
  EXPECT_EQ(listing.of("T_PERMIT"), R"(
X201401110001
  baseinfo:CARRIER = CA
  baseinfo:FILED = 2014-01-11T08:30:00Z
  baseinfo:STATE = asked
  baseinfo:_ = <1> newest=<1> by_state=<1>
X201401110002
  baseinfo:CARRIER = MU
  baseinfo:FILED = 1970-01-01T00:00:00Z
  baseinfo:ROUTE = true
  baseinfo:ROUTE.FROM = PEK
  baseinfo:STATE = granted
  baseinfo:_ = <2>/<3> newest=<3> by_state=<2>
  d:MEMO = urgent
)");
  EXPECT_EQ(listing.of("T_PERMIT.index.newest"), R"(
X198598889998
  baseinfo:<3> = X201401110002
X198598889999
  baseinfo:<1> = X201401110001
)");
  EXPECT_EQ(listing.of("T_PERMIT.index.by_state"), R"(
000_CA\x00X201401110001
  baseinfo:<1> = X201401110001
001_MU\x00X201401110002
  baseinfo:<2> = X201401110002
)");
  EXPECT_EQ(listing.of("HBDAO_SERIAL"), R"(
T_PERMIT:X20140111
  baseinfo:LAST = \x00\x00\x00\x00\x00\x00\x00\x02
)");
  EXPECT_EQ(listing.of("HBDAO_CATALOG"), R"(
T_PERMIT
  baseinfo:COLUMN.baseinfo:CARRIER = text
  baseinfo:COLUMN.baseinfo:FILED = time
  baseinfo:COLUMN.baseinfo:ROUTE = struct
  baseinfo:COLUMN.baseinfo:ROUTE.FROM = text
  baseinfo:COLUMN.baseinfo:STATE = enum
  baseinfo:COLUMN.d:MEMO = text
  baseinfo:DEFAULT.baseinfo:FILED = 1970-01-01T00:00:00Z
  baseinfo:DEFAULT.baseinfo:STATE = asked
  baseinfo:ENTITY = air::Permit
  baseinfo:ENUMERATOR.baseinfo:STATE.asked = 0
  baseinfo:ENUMERATOR.baseinfo:STATE.granted = 1
  baseinfo:FORMAT = 1
  baseinfo:INDEX.by_state = plain(STATE:enum/u8) \x22_\x22 plain(CARRIER:text) plain(ID:text)
  baseinfo:INDEX.newest = desc:serial(ID:text,\x22X\x22,4)
  baseinfo:KEY = serial(ID:text,\x22X\x22,4)
  baseinfo:MARKER = baseinfo
  baseinfo:STATE.by_state = ready
  baseinfo:STATE.newest = ready
  baseinfo:TTL = 0
  baseinfo:TYPE.baseinfo:CARRIER = any
  baseinfo:TYPE.baseinfo:FILED = 1000000000ns
  baseinfo:TYPE.baseinfo:ROUTE = any?
  baseinfo:TYPE.baseinfo:ROUTE.FROM = any
  baseinfo:TYPE.baseinfo:STATE = any
  baseinfo:TYPE.d:MEMO = any?
  baseinfo:_ = <4>
)");
}

}  // namespace
}  // namespace hbdao::test
