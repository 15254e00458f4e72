#include "readings.hpp"
#include "sample.dao.hpp"

#include <boost/algorithm/string/erase.hpp>

#include <chrono>
#include <string>

namespace hbdao::test {
namespace {

using namespace std::chrono;

class Explain : public Readings {
 protected:
  template <class T, class Out>
  std::string plan(const Query<T, Out>& query) {
    return "\n" + boost::algorithm::erase_all_copy(query.explain().value(), tables_.raw().prefix());
  }
};

TEST_P(Explain, ShowsRangesOrderColumnsAndChecks) {
  const auto dao = tables_.create<Reading>();
  EXPECT_EQ(plan(dao.query()), R"(
reads: table T_READING
ranges: every row
order: key order, from a forward scan
columns: all
server filter: none
client check: none
)");
  EXPECT_EQ(plan(dao.where(c.sensor == 7 && c.number >= 20 && (c.level > 9 || c.level.is_null()))
                     .order_by(desc(c.number))
                     .select<std::string>(c.unit)),
            R"(
reads: table T_READING
ranges: "00000000007_00000000020" up to "00000000007`"
order: number descending, from a reversed scan
columns: baseinfo:_, baseinfo:LEVEL, baseinfo:UNIT
server filter: level > 9 or level is null
client check: sensor == 7 and number >= 20 and (level > 9 or level is null)
)");
  EXPECT_EQ(plan(dao.where(!(c.unit.in({"mm", "cm"}) || c.note.matches("^a")))
                     .order_by(c.level)
                     .limit(5)
                     .partition(0, 2)),
            R"(
reads: table T_READING
ranges: every row
order: level, sorted in the client
columns: all
server filter: unit not in ("cm", "mm")
client check: unit not in ("cm", "mm") and not (note matches "^a")
partition: 0 of 2
limit: 5
)");
  EXPECT_EQ(plan(dao.where(c.sensor.in({1, 2}) && c.number == 3 && c.unit != "mm")), R"(
reads: table T_READING
ranges: the row "00000000001_00000000003", the row "00000000002_00000000003"
order: key order, from a forward scan
columns: all
server filter: none
client check: sensor in (1, 2) and number == 3 and unit != "mm"
)");
  EXPECT_THAT(plan(dao.where(Condition<Reading>::none())),
              testing::HasSubstr("ranges: none, since no key can match"));

  constexpr auto e = columns<Event>;
  const auto events = tables_.create<Event>();
  EXPECT_EQ(plan(events.where(e.id < 100).order_by(e.id)),
            R"(
reads: table T_EVENT
ranges: "0_-7852516352" up to "0_00000000100", "1_-7852516352" up to "1_00000000100", )"
            R"("2_-7852516352" up to "2_00000000100", "3_-7852516352" up to "3_00000000100"
order: id, from a forward scan of 4 buckets, merged
columns: all
server filter: none
client check: id < 100
)");
  EXPECT_EQ(plan(events.where(e.kind == 3)), R"(
reads: index by_kind (T_EVENT.index.by_kind), then each entry's row in table T_EVENT
ranges: "00000000003_" up to "00000000003`"
order: index order, from a forward scan
columns: all
server filter: none
client check: kind == 3
)");
}

INSTANTIATE_TEST_SUITE_P(Stores, Explain, testing::Values(Backend::hbase), backend_name);

TEST(Planner, PicksTheKeyOrIndexThatSuits) {
  constexpr auto c = columns<Post>;
  const Tables tables(Backend::memory);
  const auto posts = tables.create<Post>();
  const auto reads = [](const Query<Post>& query) { return query.explain().value(); };
  using testing::StartsWith;
  const sys_seconds noon = sys_days{2014y / 1 / 11} + 12h;
  EXPECT_THAT(reads(posts.where(c.user == 1).order_by(desc(c.id))), StartsWith("reads: table"));
  EXPECT_THAT(reads(posts.where(c.user == 1 && c.id == 2 && c.topic == "a" && c.at == noon)),
              StartsWith("reads: table"));
  EXPECT_THAT(reads(posts.where(c.topic != "a")), StartsWith("reads: table"));
  EXPECT_THAT(reads(posts.where(c.topic == "a").order_by(c.at)),
              StartsWith("reads: index by_topic"));
  EXPECT_THAT(reads(posts.where(c.score.is_null())), StartsWith("reads: index by_score"));
  EXPECT_THAT(reads(posts.query().order_by(desc(c.at))), StartsWith("reads: index timeline"));
  EXPECT_THAT(reads(posts.query().order_by(desc(c.at), c.topic)), StartsWith("reads: index daily"));
  EXPECT_THAT(reads(posts.where(c.price == Money{5})), StartsWith("reads: index by_price"));
  EXPECT_THAT(reads(posts.where(c.at > noon)),
              testing::HasSubstr("client check: at > 2014-01-11T12:00:00Z\n"));
}

}  // namespace
}  // namespace hbdao::test
