#include <hbdao/decimal.hpp>
#include <hbdao/json.hpp>

#include <gmock/gmock.h>

#include <array>
#include <chrono>
#include <cmath>
#include <limits>
#include <map>
#include <random>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "support/results.hpp"

namespace hbdao::test {
namespace {

using namespace std::chrono;
using namespace std::string_literals;

template <class T, class C = Codec<T>>
std::string text_of(const T& value) {
  const auto text = C::encode(value);
  return text ? std::string(std::string_view(*text)) : "(refused)";
}

TEST(Durations, AreSpelledAsJavaDoes) {
  EXPECT_EQ(text_of(0s), "PT0S");
  EXPECT_EQ(text_of(90min), "PT1H30M");
  EXPECT_EQ(text_of(days(2)), "PT48H");
  EXPECT_EQ(text_of(3'600'250ms), "PT1H0.25S");
  EXPECT_EQ(text_of(-61'500ms), "PT-1M-1.5S");
  EXPECT_EQ(text_of(-1ns), "PT-0.000000001S");
  EXPECT_EQ(text_of(days::max()), "(refused)");
}

TEST(Durations, ReadWhatJavaParsesAndNothingInexact) {
  EXPECT_EQ(Codec<seconds>::decode("P1DT-1H+2M3S"), 23h + 123s);
  EXPECT_EQ(Codec<milliseconds>::decode("-PT-0.5S"), 500ms);
  EXPECT_EQ(Codec<hours>::decode("P2D"), 48h);
  for (const char* text :
       {"", "P", "PT", "P1DT", "90", "PT1S1M", "PT1.5M", "PT0.5S", "P1M", "PT1S ", "PT--1S",
        "PT9223372036854775808S", "PT99999999999999999999H"}) {
    EXPECT_EQ(Codec<seconds>::decode(text), std::nullopt) << text;
  }
}

TEST(Durations, SurviveAtEveryMagnitude) {
  std::mt19937_64 random(1);
  for (int i = 0; i < 2'000; ++i) {
    const auto count = static_cast<std::int64_t>(random()) >> (random() % 64);
    EXPECT_EQ(Codec<nanoseconds>::decode(text_of(nanoseconds(count))), nanoseconds(count));
    EXPECT_EQ(Codec<minutes>::decode(text_of(minutes(count))), minutes(count));
  }
  EXPECT_EQ(Codec<seconds>::decode(text_of(seconds::min())), seconds::min());
}

TEST(Decimals, KeepTheirDigitsAndScale) {
  for (const char* text : {"0", "0.00", "-0.05", "19.90", "15E+2", "123456789012345678901234.5"}) {
    EXPECT_EQ(Decimal(text).text(), text);
  }
  EXPECT_EQ(Decimal("+010.").text(), "10");
  EXPECT_EQ(Decimal("1.5e-3").text(), "0.0015");
  EXPECT_EQ(Decimal(1999, 2).text(), "19.99");
  for (const char* text : {"", "-", ".", "1,5", "1.2.3", "0x10", "1e", "--1", "+-1", " 1", "NaN"}) {
    EXPECT_THAT(Decimal::parse(text), FailsWith(Errc::invalid_argument, "not a decimal")) << text;
  }
  for (const std::string& text : {"1e2000000000"s, "1e-10001"s, std::string(10'001, '9')}) {
    EXPECT_THAT(Decimal::parse(text), FailsWith(Errc::invalid_argument, "limit=10000"));
  }
  EXPECT_EQ(text_of(Decimal(1, 10'001)), "(refused)");
}

TEST(Decimals, CompareAndCalculateByValue) {
  EXPECT_EQ(Decimal("1.5"), Decimal("1.50"));
  EXPECT_LT(Decimal("-2"), Decimal("-1.999"));
  EXPECT_GT(Decimal("1E+2"), 99);
  EXPECT_EQ((Decimal("0.1") + Decimal("0.20")).text(), "0.30");
  EXPECT_EQ((Decimal("1.5") * Decimal("-0.5") - 1).text(), "-1.75");
  for (const auto& [text, rounded] : std::map<std::string, std::string>{
           {"2.345", "2.34"}, {"2.355", "2.36"}, {"-2.3451", "-2.35"}, {"7", "7.00"}}) {
    EXPECT_EQ(Decimal(text).rounded(2).text(), rounded);
  }
  for (const auto& [text, canonical] : std::map<std::string, std::string>{
           {"1.50", "1.5"}, {"1E+2", "100"}, {"0.000", "0"}, {"-10.0", "-10"}}) {
    EXPECT_EQ((text_of<Decimal, Codec<Decimal>::Canonical>(Decimal(text))), canonical);
  }
}

TEST(Decimals, TakeAsFewBytesAsJavaDoes) {
  using Bytes = Codec<Decimal>::JavaBytes;
  for (const auto& [text, bytes] :
       std::map<std::string, std::string>{{"0", "\0\0\0\0\0"s},
                                          {"1.27", "\0\0\0\2\x7F"s},
                                          {"128", "\0\0\0\0\0\x80"s},
                                          {"-1", "\0\0\0\0\xFF"s},
                                          {"-12.8", "\0\0\0\1\x80"s},
                                          {"-129E+1", "\xFF\xFF\xFF\xFF\xFF\x7F"s}}) {
    EXPECT_EQ((text_of<Decimal, Bytes>(Decimal(text))), bytes) << text;
    EXPECT_EQ(Bytes::decode(bytes)->text(), text);
  }
  EXPECT_EQ(Bytes::decode("\0\0\0\0"s), std::nullopt);
  EXPECT_EQ(Bytes::decode("\x80\0\0\0\1"s), std::nullopt);
}

TEST(Json, HoldsNestedContainersOfEveryBuiltInType) {
  using Mixed = std::tuple<std::vector<std::optional<bool>>, std::map<int, std::set<std::string>>,
                           std::array<float, 3>, sys_days, seconds, Decimal, std::uint64_t>;
  const Mixed value{{true, std::nullopt},
                    {{-1, {"a\"\n", "é"}}},
                    {0.1F, -0.0F, -std::numeric_limits<float>::infinity()},
                    sys_days{2014y / 1 / 11},
                    90s,
                    Decimal("0.1000000000000000000001"),
                    ~0ULL};
  const std::string text =
      R"([[true,null],{"-1":["a\"\n","é"]},[0.1,-0,"-Infinity"],)"
      R"("2014-01-11","PT1M30S",0.1000000000000000000001,18446744073709551615])";
  EXPECT_EQ(text_of(value), text);
  EXPECT_EQ(Codec<Mixed>::decode(text), value);
  EXPECT_EQ(text_of(*Codec<Mixed>::decode(text)), text);
}

TEST(Json, RefusesWhatItWouldReadOrWriteWrongly) {
  for (const std::string& text : {"[1.5]"s, "[256]"s, "[null]"s, "[true]"s, "{}"s, "null"s, "[1"s,
                                  "[1] 2"s, "[1]\0 2"s, "[[1]]"s, ""s}) {
    EXPECT_EQ(Codec<std::vector<std::int8_t>>::decode(text), std::nullopt) << text;
  }
  EXPECT_EQ(Codec<std::vector<int>>::decode(" [ \"7\" ]\n"), std::vector{7});
  EXPECT_EQ((Codec<std::array<int, 2>>::decode("[1]")), std::nullopt);
  EXPECT_EQ(Codec<std::vector<std::string>>::decode("[1]"), std::nullopt);
  EXPECT_EQ((JsonCodec<std::map<int, int>>::decode(R"({"1":1,"01":2})")), std::nullopt);
  EXPECT_EQ(text_of(std::vector{"\xFF"s}), "(refused)");
  EXPECT_EQ(text_of(nlohmann::json{{"x", std::nan("")}}), "(refused)");
}

TEST(Json, HoldsBytesAsBase64AndHugeDecimalsAsStrings) {
  const std::vector<Blob> blobs{{}, {std::byte{200}}, Blob(2), Blob(3, std::byte{255})};
  EXPECT_EQ(text_of(blobs), R"(["","yA==","AAA=","////"])");
  EXPECT_EQ(Codec<std::vector<Blob>>::decode(text_of(blobs)), blobs);
  for (const char* text : {R"(["yA"])", R"(["y=A="])", R"(["y==="])", R"(["yA-_"])", "[[200]]"}) {
    EXPECT_EQ(Codec<std::vector<Blob>>::decode(text), std::nullopt) << text;
  }
  const std::vector huge{Decimal("1E+400"), Decimal(std::string(400, '9'))};
  EXPECT_EQ(Codec<std::vector<Decimal>>::decode(text_of(huge)), huge);
}

TEST(Json, NestsTwoHundredDeep) {
  const auto nested = [](std::size_t depth) {
    return std::string(depth, '[') + std::string(depth, ']');
  };
  const auto deepest = Codec<nlohmann::json>::decode(nested(200));
  ASSERT_TRUE(deepest);
  EXPECT_EQ(text_of(*deepest), nested(200));
  EXPECT_EQ(text_of(nlohmann::json::array({*deepest})), "(refused)");
  EXPECT_FALSE(Codec<nlohmann::json>::decode(nested(201)));
  EXPECT_FALSE(Codec<nlohmann::json>::decode(nested(1'000'000)));
}

struct Point {
  int east = 0;
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Point, east)

TEST(Json, UsesAStructsOwnConversions) {
  EXPECT_EQ(text_of(std::vector{Point{3}}), R"([{"east":3}])");
  EXPECT_EQ(Codec<std::vector<Point>>::decode(R"([{"east":4}])")->at(0).east, 4);
}

}  // namespace
}  // namespace hbdao::test
