#include "field_entities.dao.hpp"
#include "fixture.hpp"
#include "message_entities.dao.hpp"

#include <chrono>
#include <string>
#include <thread>
#include <vector>

namespace hbdao::test {
namespace {

using namespace std::chrono;
using namespace std::string_literals;
using testing::Key;
using testing::Pair;
using testing::SizeIs;

class Fields : public SharedDatabaseTest {};
HBDAO_ON_EVERY_STORE(Fields);

TEST_P(Fields, RichMembersHaveReadableCellsAndTransientOnesNone) {
  use<Rich>();
  const RichDao dao{db};
  const Rich rich{"a",
                  {1, -2},
                  {"x", "y"},
                  {{"wheel", 2, Shade::dark, {{"nut"}}}},
                  {{"note", {1, "two"}}},
                  {3, 0.5},
                  {{7, {Shade::light}}},
                  {std::byte{0}, std::byte{255}},
                  Decimal("19.90"),
                  1h,
                  Secret(4),
                  [] { return 1; },
                  8};
  dao.put(rich).value();
  const Cells cells{{"baseinfo:NUMBERS", "[1,-2]"},
                    {"baseinfo:TAGS", R"(["x","y"])"},
                    {"baseinfo:PARTS", R"([{"name":"wheel","count":2,"shade":"dark","parts":)"
                                       R"([{"name":"nut","count":1,"shade":null,"parts":[]}]}])"},
                    {"baseinfo:EXTRA", R"({"note":[1,"two"]})"},
                    {"baseinfo:BOX", R"({"width":3,"weight":0.5})"},
                    {"baseinfo:SHADES", R"({"7":["light"]})"},
                    {"baseinfo:BYTES", "\0\xFF"s},
                    {"baseinfo:PRICE", "19.90"},
                    {"baseinfo:TIMEOUT", "PT1H"},
                    {"baseinfo:SECRET", "#4"}};
  EXPECT_EQ(without_marker(raw.read("T_RICH", "a")), cells);

  Rich read = dao.get("a").value().value();
  EXPECT_FALSE(read.hook);
  EXPECT_EQ(read.scratch, 7);
  read.id = "b";
  dao.put(read).value();
  EXPECT_EQ(without_marker(raw.read("T_RICH", "b")), cells);
}

TEST_P(Fields, JsonFromOthersKeepsDefaultsAndIsNotRewrittenUnchanged) {
  use<Rich>();
  const RichDao dao{db};
  const std::string parts = R"([ {"name": "bolt", "count": null, "maker": {"a": 1}} ])";
  raw.write("T_RICH", "others", {{"baseinfo:PARTS", parts}, {"baseinfo:NUMBERS", ""}});
  const Rich updated = dao.update("others", [](Rich& r) { r.numbers.push_back(1); }).value();
  EXPECT_THAT(updated.parts, ElementsAre(Part{"bolt", 1}));
  EXPECT_EQ(raw.read("T_RICH", "others")["baseinfo:PARTS"], parts);

  raw.write("T_RICH", "others", {{"baseinfo:BOX", R"({"width":1.5})"}});
  EXPECT_THAT(dao.get("others"), FailsWith(Errc::bad_cell, "column=baseinfo:BOX"));
  EXPECT_THAT(dao.put({.id = "others", .tags = {"\xFF"}}),
              FailsWith(Errc::invalid_argument, "Rich::tags"));
  dao.erase("others").value();
}

TEST_P(Fields, ContainersAreFoundByAnElement) {
  use<Rich>();
  const RichDao dao{db};
  constexpr auto c = columns<Rich>;
  dao.put({.id = "has", .numbers = {4, 71}, .tags = {"new", "sale"}}).value();
  dao.put({.id = "lacks", .numbers = {471}, .tags = {"wholesale"}}).value();
  const auto ids = [&](const Condition<Rich>& condition) {
    return dao.where(c.id.in({"has", "lacks"}) && condition)
        .select<std::string>(c.id)
        .all()
        .value();
  };
  EXPECT_THAT(ids(c.tags.contains("sale")), ElementsAre("has"));
  EXPECT_THAT(ids(!c.numbers.contains(71)), ElementsAre("lacks"));
  const auto token = dao.where(!c.tags.contains("old")).page(1).value().next;
  EXPECT_THAT(dao.where(!c.tags.contains("new")).page(1, token), FailsWith(Errc::bad_token, ""));
  dao.where(c.id.in({"has", "lacks"})).erase().value();
}

TEST_P(Fields, DecimalsAndDurationsAreFoundByValue) {
  use<Rich>({"T_RICH"});
  const RichDao dao{db};
  constexpr auto c = columns<Rich>;
  dao.put({.id = "p", .price = Decimal("1.50"), .timeout = 9s}).value();
  dao.put({.id = "q", .price = Decimal("-10"), .timeout = 10min}).value();
  dao.put({.id = "r", .numbers = {3}, .price = Decimal("0.1"), .timeout = -1s}).value();

  const auto by_price = dao.where(c.price == Decimal("1.5")).using_index("by_price");
  EXPECT_THAT(ids(by_price.all().value()), ElementsAre("p"));
  EXPECT_THAT(ids(dao.where(c.price < 1).order_by(c.price).limit(5).all().value()),
              ElementsAre("q", "r"));
  EXPECT_EQ(dao.query().sum(c.price).value().text(), "-8.40");
  EXPECT_THAT(ids(dao.where(c.timeout < 9'001ms).order_by(c.timeout).all().value()),
              ElementsAre("r", "p"));
  EXPECT_THAT(ids(dao.where(c.numbers == std::vector{3}).all().value()), ElementsAre("r"));
  EXPECT_THAT(dao.where(c.scratch == 7).all(), FailsWith(Errc::invalid_argument, "scratch"));
}

TEST_P(Fields, ProtobufKeepsUnknownFieldsAndItsTypeIsRecorded) {
  use<Measurement>();
  const MeasurementDao dao{db};
  dao.put({1}).value();
  EXPECT_FALSE(dao.get(1).value()->sample.has_celsius());

  raw.write("MEASUREMENTS", "00000000001", {{"baseinfo:SAMPLE", "\x08\x15\x1A\x02up"}});
  dao.update(1, [](Measurement& m) { m.sample.set_celsius(m.sample.celsius() + 1); }).value();
  EXPECT_EQ(raw.read("MEASUREMENTS", "00000000001")["baseinfo:SAMPLE"], "\x08\x16\x1A\x02up");

  Measurement incomplete{2};
  (*incomplete.sample.mutable_marks())["a"] = 1;
  EXPECT_THAT(dao.put(incomplete), FailsWith(Errc::invalid_argument, "refuses"));
  raw.write("MEASUREMENTS", "00000000003", {{"baseinfo:SPARE", "\x08"}});
  EXPECT_THAT(dao.get(3), FailsWith(Errc::bad_cell, "codec=protobuf"));
  EXPECT_THAT(OtherMeasurementDao{db}.get(1),
              FailsWith(Errc::schema_mismatch, "stored=sensor.Sample entity=sensor.LaterSample"));
}

TEST_P(Fields, JavaFormsFollowTheEntitysDefaultButLeaveKeysAlone) {
  use<Binary>();
  const BinaryDao dao{db};
  const Binary binary{-1,          -2,
                      65'535,      -3,
                      1.5F,        -2.0,
                      true,        Shade::dark,
                      Shade::dark, sys_seconds(1s),
                      -1ms,        Timestamp(-5ms),
                      9,           {1, 2}};
  dao.put(binary).value();
  const std::string key = "6b_-9999999999";
  const Cells cells{{"baseinfo:TINY", "\xFE"},
                    {"baseinfo:PORT", "\xFF\xFF"},
                    {"baseinfo:BIG", "\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFD"},
                    {"baseinfo:RATIO", "\x3F\xC0\0\0"s},
                    {"baseinfo:EXACT", "\xC0\0\0\0\0\0\0\0"s},
                    {"baseinfo:DONE", "\xFF"},
                    {"baseinfo:SHADE", "dark"},
                    {"baseinfo:CODED", "\0\0\0\1"s},
                    {"baseinfo:AT", "\0\0\0\0\0\0\x03\xE8"s},
                    {"baseinfo:TOOK", std::string(8, '\xFF')},
                    {"baseinfo:SEEN", "-5"},
                    {"baseinfo:PLAIN", "9"},
                    {"baseinfo:SPAN.LOW", "1"},
                    {"baseinfo:SPAN.HIGH", "\0\2"s}};
  EXPECT_EQ(without_marker(raw.read("T_BINARY", key)), cells);
  dao.put(dao.get(-1).value().value()).value();
  EXPECT_EQ(without_marker(raw.read("T_BINARY", key)), cells);

  constexpr auto c = columns<Binary>;
  raw.write("T_BINARY", key, {{"baseinfo:DONE", "\1"}});
  EXPECT_EQ(dao.where(c.done == true && c.big < 0 && c.exact < 0).count().value(), 1U);
  raw.write("T_BINARY", key, {{"baseinfo:BIG", "\0\0\0\1"s}});
  EXPECT_THAT(dao.where(c.big < 0).all(), FailsWith(Errc::bad_cell, "codec=bytes/i64 bytes=4"));
  raw.write("T_BINARY", key, {{"baseinfo:AT", "\0\0\0\0\0\0\0\1"s}});
  EXPECT_THAT(dao.get(-1), FailsWith(Errc::bad_cell, "baseinfo:AT"));
}

TEST_P(Fields, OverAHundredMembersInThreeFamilies) {
  use<Wide>();
  const WideDao dao{db};
  dao.put({.id = 1, .a0 = 2, .f5 = 3, .l9 = 4}).value();
  dao.update(1, [](Wide& wide) { wide.l8 = wide.a0 + wide.f5 + wide.l9; }).value();
  EXPECT_EQ(dao.where(columns<Wide>.l9 == 4).all().value().at(0).l8, 9);
  EXPECT_THAT(without_marker(raw.read("T_WIDE", "00000000001")), SizeIs(120));
}

TEST(FieldAnnotations, ThatCannotWorkAreNamed) {
  const Strings reasons{"keeps one version", "read as an entry", "read as an entry",
                        "no such encoding",  "finer than",       "former column is in use"};
  for (mistake = 6; mistake > 0; --mistake) {
    EXPECT_THAT(open("memory://").value().ensure<Mistaken>(),
                FailsWith(Errc::invalid_schema, reasons.at(mistake - 1U)));
  }
  EXPECT_TRUE(open("memory://").value().ensure<Mistaken>());
  EXPECT_THAT(open("memory://").value().ensure<MapBothWays>(),
              FailsWith(Errc::invalid_schema, "both one cell"));
}

class Maps : public SharedDatabaseTest {
 protected:
  Maps() { use<Shelf, Ballot>({"T_SHELF", "T_BALLOT"}); }

  static constexpr auto c = columns<Shelf>;
  const ShelfDao shelves{db};
  const BallotDao ballots{db};
};
HBDAO_ON_EVERY_STORE(Maps);

TEST_P(Maps, TakeACellForEachEntry) {
  Shelf shelf{"s", "ann", {{"", 0}, {"nuts", 3}}, {{Size::large, ""}}, {{-1, {2, 0}}}};
  shelves.put(shelf).value();
  Cells cells = without_marker(raw.read("T_SHELF", "s"));
  cells.erase("baseinfo:VERSION");
  EXPECT_EQ(cells, (Cells{{"baseinfo:OWNER", "ann"},
                          {"baseinfo:STOCK.", "0"},
                          {"baseinfo:STOCK.nuts", "3"},
                          {"baseinfo:label:large", ""},
                          {"boxes:\xFF\xFF\xFF\xFF", R"({"width":2,"weight":0})"}}));
  const Shelf read = shelves.where(c.owner == "ann").all().value().at(0);
  shelf.version = read.version;
  EXPECT_EQ(read, shelf);
  EXPECT_EQ(shelves.query().select<decltype(shelf.stock)>(c.stock).all().value().at(0),
            shelf.stock);
}

TEST_P(Maps, PutAndLoadReplaceAndUpdateWritesOnlyWhatChanged) {
  ballots.put({"t", {{"a", 1}, {"b", 2}}}).value();
  ballots.put({"t", {{"b", 2}, {"c", 3}}}).value();
  EXPECT_THAT(ballots.get("t").value()->votes, ElementsAre(Key("b"), Key("c")));
  ballots.load({{"t", {{"c", 3}, {"d", 4}, {"e", 5}}}}).value();
  raw.write("T_BALLOT", "t", {{"baseinfo:VOTES.c", "003"}, {"baseinfo:VOTES.z", ""}});
  const auto edit = [](Ballot& ballot) {
    ballot.votes.erase("d");
    ++ballot.votes["e"];
  };
  ballots.update("t", edit).value();
  EXPECT_EQ(
      without_marker(raw.read("T_BALLOT", "t")),
      (Cells{{"baseinfo:VOTES.c", "003"}, {"baseinfo:VOTES.e", "6"}, {"baseinfo:VOTES.z", ""}}));
  ballots.put({"t"}).value();
  EXPECT_THAT(ballots.get("t").value().value().votes, IsEmpty());
}

TEST_P(Maps, SingleEntriesAreReadAndWrittenWithoutTheOthers) {
  shelves.put({"s", "ann", {{"nuts", 3}}}).value();
  const Shelf stale = shelves.get("s").value().value();
  raw.write("T_SHELF", "s", {{"baseinfo:STOCK.bad", "many"}});

  shelves.put_entry("s", c.stock, "bolts", 5).value();
  shelves.put_entry_async("s", c.boxes, 1, {2, 3}).get().value();
  EXPECT_EQ(shelves.get_entry("s", c.stock, "bolts").value(), 5);
  EXPECT_EQ(shelves.get_entry_async("s", c.boxes, 1).get().value(), (Box{2, 3}));
  EXPECT_EQ(shelves.get_entry("s", c.stock, "bolt").value(), std::nullopt);
  EXPECT_TRUE(shelves.erase_entry("s", c.stock, "nuts").value());
  EXPECT_FALSE(shelves.erase_entry_async("s", c.stock, "nuts").get().value());
  shelves.put_entry("s", c.stock, "nuts", 4).value();
  EXPECT_EQ(shelves.get_entry("s", c.stock, "nuts").value(), 4);
  EXPECT_THAT(shelves.put(stale), FailsWith(Errc::conflict, "stale"));
  EXPECT_THAT(shelves.get("s"), FailsWith(Errc::bad_cell, "baseinfo:STOCK.bad"));
  EXPECT_EQ(shelves.where(c.owner == "ann").using_index("by_owner").count().value(), 1U);

  EXPECT_EQ(shelves.get_entry("none", c.stock, "nuts").value(), std::nullopt);
  EXPECT_FALSE(shelves.erase_entry("none", c.stock, "nuts").value());
  EXPECT_THAT(shelves.put_entry("none", c.stock, "nuts", 1), FailsWith(Errc::not_found, "none"));
  EXPECT_THAT(raw.read("T_SHELF", "none"), IsEmpty());
}

TEST_P(Maps, AnEntryGoesIntoAnotherProgramsRow) {
  raw.write("T_BALLOT", "theirs", {{"baseinfo:VOTES.a", "1"}});
  ballots.put_entry("theirs", columns<Ballot>.votes, "b", 2).value();
  EXPECT_THAT(ballots.get("theirs").value()->votes, ElementsAre(Pair("a", 1), Pair("b", 2)));
  raw.write("T_SHELF", "theirs", {{"baseinfo:label:1", "x"}});
  EXPECT_THAT(shelves.get("theirs"), FailsWith(Errc::bad_cell, "not a key of the map"));
}

TEST_P(Maps, EqualKeysAreOneEntryWhichEachPutWritesAnew) {
  use<Stall>();
  const StallDao stalls{db};
  constexpr auto s = columns<Stall>;
  stalls.put({"prices"}).value();
  const auto put_and_tell_time = [&](const char* price) {
    stalls.put_entry("prices", s.by_price, Decimal(price), 1).value();
    return raw.execute("STALLS", "prices", Get{}).find("baseinfo", "BY_PRICE.1.5")->timestamp;
  };
  const std::int64_t first = put_and_tell_time("1.50");
  EXPECT_GT(put_and_tell_time("1.500"), first);
  EXPECT_THAT(stalls.get("prices").value()->by_price, SizeIs(1));
  EXPECT_THAT(OtherStallDao{db}.get("prices"), FailsWith(Errc::schema_mismatch, "entity=[string]"));
}

TEST_P(Maps, EntriesAndUpdatesLoseNothingToEachOther) {
  ballots.put({"t"}).value();
  at_once(4, [&](std::size_t thread) {
    for (int i = 0; i < 20; ++i) {
      ballots.put_entry("t", columns<Ballot>.votes, std::to_string(thread * 100 + i), i).value();
      ballots.update("t", [](Ballot& ballot) { ++ballot.votes["all"]; }).value();
    }
  });
  const Ballot ballot = ballots.get("t").value().value();
  EXPECT_THAT(ballot.votes, SizeIs(81));
  EXPECT_EQ(ballot.votes.at("all"), 80);
}

class History : public SharedDatabaseTest {
 protected:
  History() { use<Stock>(); }

  /// A time after every write so far, and before every later one.
  static Timestamp mark() {
    std::this_thread::sleep_for(20ms);
    const auto time = floor<milliseconds>(system_clock::now());
    std::this_thread::sleep_for(2ms);
    return time;
  }

  [[nodiscard]] std::vector<int> prices(const StockDao& from) const {
    std::vector<int> values;
    const Stock stock = from.get(key).value().value();
    for (const auto& version : stock.price.history()) {
      values.push_back(version.value);
    }
    return values;
  }

  static constexpr auto c = columns<Stock>;
  const StockDao stocks{db};
  const std::string key = unique_prefix();
};
HBDAO_ON_EVERY_STORE(History);

TEST_P(History, EachWriteAddsAVersionUpToTheFamilysNumber) {
  stocks.put({.id = key, .price = 1}).value();
  stocks.put({.id = key, .price = 2}).value();
  stocks.update(key, [](Stock& s) { s.price = 3; }).value();
  stocks.update(key, [](Stock& s) { s.name = "no new price"; }).value();
  stocks.put({.id = key}).value();
  stocks.put(stocks.get(key).value().value()).value();
  EXPECT_THAT(prices(stocks), ElementsAre(1, 2, 3));
  stocks.load({{.id = key, .price = 4}}).value();
  stocks.update(key, [](Stock& s) { s.price = 5; }).value();
  EXPECT_THAT(prices(stocks), ElementsAre(2, 3, 4, 5));

  const auto own = stocks.where(c.id == key || c.id == "");
  EXPECT_THAT(own.where(c.price == 5).all().value().at(0).price.history(), SizeIs(4));
  EXPECT_EQ(stocks.where(c.id >= key && c.price == 4).count().value(), 0U);
  EXPECT_EQ(own.max(c.price).value(), 5);
  EXPECT_THAT(own.using_index("by_rank").all().value().at(0).price.history(), SizeIs(4));
}

TEST_P(History, StatedTimesAreKeptAndOnlyTheOldestVersionsCanGo) {
  Stock stock{.id = key};
  stock.price.set(2, Timestamp(2s));
  stock.price.set(1, Timestamp(1s));
  stocks.insert(stock).value();
  EXPECT_EQ(stocks.get(key).value()->price, stock.price);
  EXPECT_EQ(stock.price.as_of(Timestamp(1'999ms)), 1);

  const auto keep_only = [](int value) {
    return [value](Stock& s) {
      s.price.clear();
      s.price.set(value, Timestamp(seconds(value)));
    };
  };
  EXPECT_THAT(stocks.update(key, keep_only(1)), FailsWith(Errc::invalid_argument, "older one"));
  stocks.update(key, keep_only(2)).value();
  EXPECT_THAT(prices(stocks), ElementsAre(2));
  stocks.update(key, [](Stock& s) { s.price = Versioned<int>(9); }).value();
  EXPECT_THAT(prices(stocks), ElementsAre(9));
  stocks.update(key, [](Stock& s) { s.price.clear(); }).value();
  EXPECT_EQ(stocks.where(c.id == key && c.price.is_null()).count().value(), 1U);
}

TEST_P(History, GoesWithTheStructAroundIt) {
  use<Stall>();
  const StallDao stalls{db};
  stalls.put({key, Offer{7, 5}}).value();
  stalls.put({key}).value();
  EXPECT_FALSE(stalls.get(key).value()->offer);
}

TEST_P(History, AnotherProgramsRowWasThereBeforeItsMarker) {
  use<Rate>();
  const RateDao rates{db};
  raw.write("T_RATE", key, {{"baseinfo:VALUE", "1"}});
  const Timestamp then = mark();
  rates.put({key, 2}).value();
  EXPECT_EQ(rates.as_of(then).get(key).value().value().value, 1);
}

TEST_P(History, RowsReadAsTheyWere) {
  const Timestamp before = mark();
  stocks.put({key, "first", 1, 10}).value();
  stocks.put({key + "b", "still", 1}).value();
  const Timestamp first = mark();
  stocks.update(key, [](Stock& s) { s.rank = 2, s.price = 20; }).value();
  stocks.put({key + "c", "late", 1}).value();
  const Timestamp second = mark();
  stocks.update(key, [](Stock& s) { s.name = "third"; }).value();

  EXPECT_FALSE(stocks.as_of(before).exists(key).value());
  EXPECT_EQ(stocks.as_of(first).get(key).value()->rank, 1);
  EXPECT_THAT(prices(stocks.as_of(first)), ElementsAre(10));
  const auto own = c.id.starts_with(key);
  const auto then = stocks.as_of(first).where(own && c.rank == 1);
  EXPECT_THAT(ids(then.all().value()), ElementsAre(key, key + "b"));
  EXPECT_EQ(then.count().value(), 2U);
  EXPECT_THAT(ids(then.page(1, then.page(1).value().next).value().rows), ElementsAre(key + "b"));
  EXPECT_THAT(stocks.where(own && c.rank == 1).page(1, then.page(1).value().next),
              FailsWith(Errc::bad_token, "another query"));

  const StockDao between = stocks.changed_between(first, second);
  const auto changed = between.where(own).all().value();
  EXPECT_THAT(ids(changed), ElementsAre(key, key + "c"));
  EXPECT_EQ(changed.at(0).name, "first");
  EXPECT_THAT(prices(between), ElementsAre(20));
  EXPECT_FALSE(between.get(key + "b").value());
  EXPECT_THAT(ids(stocks.changed_between(second).where(own).all().value()), ElementsAre(key));
  EXPECT_EQ(stocks.changed_between(second, first).query().count().value(), 0U);

  EXPECT_THAT(between.put({key}), FailsWith(Errc::invalid_argument, "cannot write"));
  EXPECT_THAT(then.erase(), FailsWith(Errc::invalid_argument, "cannot write"));
  EXPECT_THAT(then.using_index("by_rank").all(), FailsWith(Errc::invalid_argument, "as they are"));
}

TEST_P(History, AVersionThatIsGoneIsAnErrorNotADefault) {
  const Timestamp before = mark();
  stocks.put({key, "name", 1}).value();
  const Timestamp then = mark();
  for (int rank = 2; rank < 6; ++rank) {
    mark();
    stocks.update(key, [rank](Stock& s) { s.rank = rank; }).value();
  }
  EXPECT_THAT(stocks.as_of(then).get(key), FailsWith(Errc::history_lost, "baseinfo:RANK"));
  EXPECT_THAT(stocks.changed_between(before, then).where(c.id.starts_with(key)).all(),
              FailsWith(Errc::history_lost, key));
  const auto own = stocks.as_of(then).where(c.id.starts_with(key));
  EXPECT_THAT(own.all(), FailsWith(Errc::history_lost, key));
  int passed_over = 0;
  EXPECT_THAT(own.on_bad_row([&](const Error&) { ++passed_over; }).all().value(), IsEmpty());
  EXPECT_EQ(passed_over, 1);
}

}  // namespace
}  // namespace hbdao::test
