// The command line's --where and --order.
#include "cli/where.hpp"
#include "entities.dao.hpp"
#include "target.hpp"

#include <hbdao/cli.hpp>
#include <hbdao/engine/query/bound_query.hpp>
#include <hbdao/engine/schema/names.hpp>

#include <optional>
#include <string>

#include "cli/failure.hpp"

namespace hbdao::fuzz {
namespace {

using namespace command_line;

/// None if it is refused, which must be as bad usage and with nothing that a terminal acts on.
template <class Parse>
auto attempt(Parse parse) -> std::optional<decltype(parse())> {
  try {
    return parse();
  } catch (const Failure& failure) {
    REQUIRE(failure.code == Exit::usage);
    REQUIRE(std::ranges::none_of(std::string_view(failure.what()),
                                 [](unsigned char c) { return c < ' '; }));
    return std::nullopt;
  }
}

void run(Input& input) {
  static const ErasedEntity erased = erase_entity<Cells>();
  static const Entity entity(erased, {});
  const std::string_view text = input.rest();
  const OwnedEntity row = entity.create();
  if (const auto order = attempt([&] { return parse_order(entity, text); })) {
    const auto query =
        engine::bind_query(entity.schema(), {{}, *order, {}, {}, {}, {}, {}, {}, {}});
    REQUIRE(query && std::is_eq(query->order.front().compare_entities(row.get(), row.get())));
  }
  const auto condition = attempt([&] { return parse_where(entity, text); });
  if (!condition) {
    return;
  }
  // An empty tree would match every row.
  REQUIRE(*condition && (*condition)->depth <= model::max_condition_depth);
  const auto test = engine::bind_test(entity.schema(), condition->get());
  // Only the engine reads regular expressions.
  REQUIRE(test || text.find("matches") != std::string_view::npos);
  const auto opposite =
      attempt([&] { return parse_where(entity, "!(" + std::string(text) + ")"); });
  REQUIRE(opposite || text.size() >= max_where_nesting - 2);
  if (test && opposite) {
    const auto held = test->holds(row.get());
    const auto negated = engine::bind_test(entity.schema(), opposite->get())->holds(row.get());
    REQUIRE(!held || *negated != *held);
  }
}

Seeds seeds() {
  return {R"x(c.id > 9 && !(text == "a\x00\n" || 'b' <= letter) or not flag = true)x",
          R"x(text.matches("^\d+$") || text.icontains(É) && place.city.starts_with(''))x",
          "size.in({1, 0xFF, null}) && tiny.between(-128, 300) && flags.any_bits(Flags::read)",
          "single < 1e3 || real != NaN || extended >= '1,234.5' || hits == -9223372036854775808",
          "day < 2013-01-31 && second >= '31 Jan 2013 8:30 PM -05:00' && date == 31.01.2013",
          "nano > 2013-01-31T08:30:00.123456789Z and local < '1/31/2013 08:30' and level != low",
          "place.is_null() || !!(((place.floor.all_bits(0b11))))",
          "level, desc(place.floor), extended desc, -day"};
}

const Registration registration({"conditions", seeds, run});

}  // namespace
}  // namespace hbdao::fuzz
