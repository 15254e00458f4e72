#include "support/results.hpp"

#include <hbdao/open.hpp>
#include <hbdao/store/store.hpp>

#include "schema_entities.hpp"

template <>
struct hbdao::Codec<Sealed> {
  static std::string encode(const Sealed& sealed) { return std::to_string(sealed.number); }
  static std::optional<Sealed> decode(std::string_view text) {
    return Sealed{std::stoi(std::string(text))};
  }
};

#include "schema_entities.dao.hpp"

namespace hbdao::test {
namespace {

template <class T>
Result<void> ensure() {
  return open("memory://").value().ensure<T>();
}

Result<void> ensure_with(const Choices& chosen) {
  choices = chosen;
  return ensure<Chosen>();
}

testing::Matcher<const Result<void>&> refused(const char* text) {
  return FailsWith(Errc::invalid_schema, text);
}

TEST(Schema, LimitsThemselvesAreAllowed) {
  EXPECT_NO_THROW(ensure_with({.table = "_a-b." + std::string(182, 'c'),
                               .family = std::string(127, 'f'),
                               .column = "_",
                               .column_family = "é .",
                               .index = "a-1",
                               .splits = {"2", "1"},
                               .serial_width = 10,
                               .utc_offset = std::chrono::hours(-18),
                               .buckets = 256,
                               .hex_digits = 32,
                               .raw_bytes = 16,
                               .text_width = 1000,
                               .number_width = 20})
                      .value());
}

TEST(Schema, RefusesTableNames) {
  for (const char* name : {"", "a b", "ns:T", ".T", "-T", "Größe"}) {
    EXPECT_THAT(ensure_with({.table = name}), refused("table name is not allowed")) << name;
  }
  EXPECT_THAT(ensure_with({.table = std::string(201, 'T')}), refused("table name is not allowed"));
  EXPECT_THAT(ensure_with({.table = std::string(190, 'T')}), refused(".index.first"));
  EXPECT_THAT(ensure_with({.table = "HBDAO_SERIAL"}), refused("reserved"));
  EXPECT_THAT(ensure_with({.table = "T.index.first"}), refused("reserved"));
}

TEST(Schema, RefusesFamilyNames) {
  for (const char* name : {"", "a:b", "a/b", "a\\b", ".a", "a\n", "recovered.edits"}) {
    EXPECT_THAT(ensure_with({.family = name}), refused("family name")) << name;
  }
  EXPECT_THAT(ensure_with({.column_family = std::string(128, 'f')}), refused("family name"));
}

TEST(Schema, RefusesQualifiersThatAreEmptyOrTaken) {
  for (const char* name : {"", "_", "B", "ID"}) {
    EXPECT_THAT(ensure_with({.column = name}), refused("qualifier is empty or taken")) << name;
  }
  EXPECT_THAT(ensure<DifferingInCase>(), refused("field(c.ID, column("));
}

TEST(Schema, RefusesIndexNames) {
  for (const char* name : {"", "a b", "a=b", "a.b", "second"}) {
    EXPECT_THAT(ensure_with({.index = name}), refused("index name")) << name;
  }
}

TEST(Schema, RefusesSplits) {
  EXPECT_THAT(ensure_with({.splits = {""}}), refused("split key"));
  EXPECT_THAT(ensure_with({.splits = {"a", "b", "a"}}), refused("split=a"));
  EXPECT_THAT(ensure_with({.index_splits = {std::string(32'001, 'k')}}), refused("split key"));
}

TEST(Schema, RefusesSizesOutOfRange) {
  EXPECT_THAT(ensure_with({.serial_width = 0}), refused("use 1 to 10"));
  EXPECT_THAT(ensure_with({.serial_width = 11}), refused("use 1 to 10"));
  EXPECT_THAT(ensure_with({.buckets = -1}), refused("use 1 to 256"));
  EXPECT_THAT(ensure_with({.buckets = 257}), refused("use 1 to 256"));
  EXPECT_THAT(ensure_with({.hex_digits = 33}), refused("use 1 to 32"));
  EXPECT_THAT(ensure_with({.raw_bytes = 17}), refused("use 1 to 16"));
  EXPECT_THAT(ensure_with({.text_width = 1001}), refused("use 1 to 1000"));
  EXPECT_THAT(ensure_with({.number_width = 21}), refused("use 1 to 20"));
  EXPECT_THAT(ensure_with({.utc_offset = std::chrono::hours(19)}), refused("UTC offset"));
}

TEST(Schema, RefusesKeysAndIndexesThatCannotWork) {
  EXPECT_THAT(ensure_with({.separator = "1"}), refused("separator starts with a digit"));
  EXPECT_THAT(ensure<HashOfNothing>(), refused("a hash covers no member"));
  EXPECT_THAT(ensure<HashOfFloat>(), refused("a hash covers a float"));
  EXPECT_THAT(ensure<TwiceInKey>(), refused("member is in two parts"));
  EXPECT_THAT(ensure<Unended>(), refused("two keys could collide"));
  EXPECT_THAT(ensure<SerialInIndex>(), refused("an index declares a serial"));
  EXPECT_THAT(ensure<DescendingWithoutOrder>(), refused("keeps its order"));
}

TEST(Schema, RefusesMembersThatCannotWork) {
  EXPECT_THAT(ensure<DefaultedFromOutside>(), refused("member=inner.number"));
  EXPECT_THAT(ensure<IndexOnStruct>(), refused("no cell of its own: member=inner"));
  EXPECT_THAT(ensure<FieldWithoutCell>(), refused("no cell of its own: member=sealed.number"));
}

TEST(Schema, EveryCallReportsTheRefusal) {
  const TwiceInKeyDao dao{open("memory://").value()};
  auto rows = dao.query().rows();
  for (const Error& error :
       {dao.put({}).error(), dao.get_all({1}).at(0).error(), dao.load({}).error(),
        dao.query().count().error(), dao.query().page(1).error(), (*rows.begin()).error()}) {
    EXPECT_EQ(error.code(), Errc::invalid_schema);
    EXPECT_EQ(error.context("entity"), "TwiceInKey");
  }
}

}  // namespace
}  // namespace hbdao::test
