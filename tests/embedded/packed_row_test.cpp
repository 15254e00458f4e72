#include <hbdao/embedded/packed_row.hpp>

#include <gtest/gtest.h>

#include <string>
#include <vector>

namespace hbdao::embedded {
namespace {

using namespace std::string_literals;

const std::string long_value(130, 'v');
const std::string stamp = "\0\0\1\x43\x7E\x99\x2C\0"s;

// Stored folders hold these bytes: never change them.
const std::string golden = stamp + "\0\0\0\4"s +               //
                           "\3\1f\0\0\0"s +                    // f: is empty
                           "\2\1q\xAC\2\x82\1" + long_value +  // f:q is 300 ms old
                           "\4\1r\0\0\0\0\0\0\1\2"s +          // f:r is deleted up to 258
                           "\7\2gg\1q\1\1x\0\0\0\0\0\0\0\7"s;

// f:q is "c" at the stamp, "b" at 300 and "" at 0.
const std::string newest = stamp + "\0\0\0\1\x0B\1f\1q\0\1c"s;
const std::string golden_versions = newest + "\6\xAC\2\1b\0\0"s;

std::string pack(std::int64_t now, const std::vector<PackedColumn>& columns) {
  RowPacker packer;
  packer.start(now);
  for (const PackedColumn& column : columns) {
    packer.add(column);
  }
  return std::string(packer.finish().value_or("nothing"));
}

std::string repack(const std::string& bytes) {
  // A heap block of the exact size lets a sanitizer catch a read past the end.
  const std::vector<char> exact(bytes.begin(), bytes.end());
  RowReader reader(std::string_view(exact.data(), exact.size()));
  std::vector<PackedColumn> columns;
  while (const PackedColumn* column = reader.next()) {
    columns.push_back(*column);
  }
  return reader.damaged() ? "damaged" : pack(reader.stamp(), columns);
}

TEST(PackedRow, HasTheDocumentedBytes) {
  constexpr std::int64_t now = 0x1437E992C00;
  EXPECT_EQ(pack(now, {{"f", "", "", now},
                       {"f", "holds nothing"},
                       {"f", "q", long_value, now - 300},
                       {"f", "r", std::nullopt, 0, 258},
                       {"gg", "q", "x", now - 1, 7}}),
            golden);
  EXPECT_EQ(repack(golden), golden);
  EXPECT_EQ(pack(now, {{"f", "holds nothing"}}), "nothing");
}

TEST(PackedRow, HasTheDocumentedBytesForOlderVersions) {
  constexpr std::int64_t now = 0x1437E992C00;
  std::string older;
  append_version(older, {300, "b"});
  append_version(older, {0, ""});
  EXPECT_EQ(pack(now, {{"f", "q", "c", now, no_tombstone, older}}), golden_versions);
  EXPECT_EQ(repack(golden_versions), golden_versions);
  for (const std::string& bytes : {
           newest + "\0"s,                                     // none
           newest + "\3\1\2b"s,                                // cut short
           newest + "\4\1\0\1\0"s,                             // repeated timestamp
           newest + "\4\1\0\2\0"s,                             // oldest first
           newest + "\10" + std::string(6, '\xFF') + "\1\0"s,  // newer than the newest
           newest + "\13" + std::string(9, '\xFF') + "\1\0"s,  // before 1970
           stamp + "\0\0\0\1\x0D\1f\0"s + stamp + "\2\0\0"s,   // no newest
       }) {
    EXPECT_EQ(repack(bytes), "damaged") << escape(bytes);
  }
}

TEST(PackedRow, IsDamagedWhenCutShortOrExtended) {
  for (std::size_t size = 0; size < golden.size(); ++size) {
    EXPECT_EQ(repack(golden.substr(0, size)), "damaged") << size;
  }
  EXPECT_EQ(repack(golden + '\0'), "damaged");
}

TEST(PackedRow, IsDamagedWhenItBreaksARule) {
  const std::string one = stamp + "\0\0\0\1"s;
  const std::string two = stamp + "\0\0\0\2\3\1f\1q\0\0"s;
  ASSERT_NE(repack(two + "\2\1r\0\0"s), "damaged");
  for (const std::string& bytes : {
           stamp + "\0\0\0\0"s,                                   // no column
           stamp + "\xFF\xFF\xFF\xFF\3\1f\0\0\0"s,                // too many columns
           "\x7F" + one.substr(1) + "\3\1f\0\0\0"s,               // no later stamp is left
           "\x80" + one.substr(1) + "\3\1f\0\0\0"s,               // before 1970
           one + "\2\1q\0\0"s,                                    // no family
           one + "\1\1f\1q"s,                                     // neither value nor tombstone
           one + "\x13\1f\0\0\0"s,                                // unknown tag bit
           one + "\3\1f\0"s + std::string(11, '\x80') + "\0\0"s,  // endless number
           one + "\3\1f\0\0"s + std::string(9, '\xFF') + "\1",    // huge length
           two + "\2\1q\0\0"s,                                    // repeated column
           two + "\2\1p\0\0"s,                                    // qualifiers out of order
           two + "\3\1e\1r\0\0"s,                                 // families out of order
       }) {
    EXPECT_EQ(repack(bytes), "damaged") << escape(bytes);
  }
}

TEST(PackedRow, AnyChangedByteGivesDamageOrAWellFormedRow) {
  for (std::size_t at = 0; at < golden.size(); ++at) {
    for (int byte = 0; byte < 256; ++byte) {
      std::string bytes = golden;
      bytes[at] = static_cast<char>(byte);
      const std::string read = repack(bytes);
      ASSERT_TRUE(read == "damaged" || repack(read) == read) << at << " " << byte;
    }
  }
}

}  // namespace
}  // namespace hbdao::embedded
