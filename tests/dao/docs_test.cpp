// The code of docs/dao.md, docs/errors.md and docs/mapping.md.

#include "dao/fixture.hpp"

#include "docs_entities.dao.hpp"

namespace {

using hbdao::test::ElementsAre;
using hbdao::test::ids;

struct Opened {
  hbdao::Database db;
  ParcelDao parcels;
};

Opened open_parcels() {
  const hbdao::Database db = hbdao::open("memory://", {.prefix = "TEST_"}).value();
  db.ensure<Parcel>().value();
  const ParcelDao parcels{db};
  return {db, parcels};
}

TEST(Docs, Calls) {
  const ParcelDao parcels = open_parcels().parcels;

  constexpr auto c = hbdao::columns<Parcel>;
  const Parcel sent = parcels.add({.to = {.city = "Oslo"}}).value();
  parcels.update(sent.id, [](Parcel& p) { p.grams += 5; }).value();
  const std::optional<Parcel> claimed =
      parcels.update_if(sent.id, c.note.is_null(), [](Parcel& p) { p.note = "mine"; }).value();

  EXPECT_EQ(claimed.value().grams, 25);
  EXPECT_EQ(parcels.get(sent.id).value().value().note, "mine");
}

TEST(Docs, BatchesAndPages) {
  const ParcelDao parcels = open_parcels().parcels;
  constexpr auto c = hbdao::columns<Parcel>;

  std::vector<std::string> added;
  for (const auto& outcome : parcels.add_all({{.grams = 10}, {.grams = 900}})) {
    added.push_back(outcome.value().id);
  }

  const auto newest = parcels.query().order_by(desc(c.id));
  const auto first = newest.page(1).value();
  const auto second = newest.page(1, first.next).value();

  EXPECT_THAT(ids(first.rows), ElementsAre(added.at(1)));
  EXPECT_THAT(ids(second.rows), ElementsAre(added.at(0)));
}

TEST(Docs, Load) {
  const ParcelDao parcels = open_parcels().parcels;
  const ParcelDao archive = open_parcels().parcels;
  parcels.add({}).value();

  const std::size_t copied = archive.load(parcels.query().rows()).value();

  EXPECT_EQ(copied, 1U);
}

TEST(Docs, Errors) {
  const ParcelDao parcels = open_parcels().parcels;
  const Parcel parcel = parcels.add({}).value();

  const hbdao::Result<void> inserted = parcels.insert(parcel);
  const bool taken = !inserted && inserted.error().code() == hbdao::Errc::already_exists;

  EXPECT_TRUE(taken);
}

TEST(Docs, CodecAndEntityFor) {
  const hbdao::Database db = open_parcels().db;
  db.ensure<vendor::Stamp>().value();
  const vendor::StampDao stamps{db};
  stamps.put({"A", {95}}).value();
  EXPECT_EQ(stamps.get("A").value().value().price.amount, 95);
}

}  // namespace
