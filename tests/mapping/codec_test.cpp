#include <hbdao/mapping/value_type.hpp>

#include <gtest/gtest.h>
#include <sys/mman.h>
#include <unistd.h>

#include <bit>
#include <cmath>
#include <random>

#include "cell_entities.dao.hpp"

namespace hbdao::test {
namespace {

using namespace std::chrono;
using namespace std::string_literals;
using shop::Color;
using shop::Rights;
using Millis = sys_time<milliseconds>;
using Micros = sys_time<microseconds>;
using Nanos = sys_time<nanoseconds>;
template <class T>
using Limits = std::numeric_limits<T>;

constexpr sys_days a_day = 2014y / 1 / 11;

template <class T>
std::optional<std::string> text_of(const T& value) {
  std::optional<std::string> text;
  const auto keep = [&text](std::string_view written) { text = written; };
  detail::encode_erased<T, Codec<T>>(&value, keep);
  return text;
}

template <class T>
void expect_read(std::string_view text, const T& value) {
  EXPECT_TRUE(Codec<T>::decode(text) == value) << text;
}

template <class T>
void expect_spelling(const T& value, const std::string& text) {
  EXPECT_EQ(text_of(value), text);
  expect_read(text, value);
}

template <class T>
void expect_refused(std::initializer_list<std::string_view> texts) {
  for (const std::string_view text : texts) {
    EXPECT_FALSE(Codec<T>::decode(text)) << text;
  }
}

/// Any bit pattern, with small magnitudes as likely as large ones.
template <class T, class Bits>
void expect_round_trips() {
  constexpr unsigned seed = 11;
  std::mt19937_64 random(seed);
  for (int i = 0; i < 20'000; ++i) {
    const auto bits = static_cast<Bits>(static_cast<std::int64_t>(random()) >> (random() % 64));
    const std::string text = text_of(std::bit_cast<T>(bits)).value();
    const auto read = Codec<T>::decode(text);
    ASSERT_TRUE(read && (text == "NaN" || std::bit_cast<Bits>(*read) == bits))
        << text << ", seed " << seed;
  }
}

TEST(Codec, ToTextAndFromTextUseTheCellsSpelling) {
  EXPECT_EQ(to_text(a_day), "2014-01-11");
  EXPECT_EQ(to_text(year_month_day(a_day)), "2014-01-11");
  EXPECT_EQ(from_text<Color>(to_text(Color::green)).value(), Color::green);
  EXPECT_EQ(from_text<std::string>("").value(), "");
  EXPECT_THROW(to_text(2014y / 2 / 30), Exception);
  EXPECT_EQ(from_text<int>("12x").error().message(),
            "text does not parse: text=12x expected=integer");
}

TEST(Codec, TextIsStoredAsItIs) {
  expect_spelling(""s, "");
  expect_spelling(" 航班\0\xFF"s, " 航班\0\xFF"s);
  expect_spelling('a', "a");
  expect_spelling('\0', "\0"s);
  expect_refused<char>({"", "ab", "é"});
}

TEST(Codec, BooleansAreWords) {
  expect_spelling(true, "true");
  expect_spelling(false, "false");
  expect_refused<bool>({"", "1", "0", "TRUE", "true "});
}

TEST(Codec, IntegersAreDecimal) {
  expect_spelling(0, "0");
  expect_spelling(std::int8_t{-128}, "-128");
  expect_spelling(std::uint8_t{255}, "255");
  expect_spelling(std::int16_t{-32'768}, "-32768");
  expect_spelling(Limits<std::int64_t>::min(), "-9223372036854775808");
  expect_spelling(Limits<std::uint64_t>::max(), "18446744073709551615");
  expect_read("007", 7);
  expect_refused<int>({"", "-", "+1", " 1", "1 ", "1.0", "1e3", "0x1", "2147483648"});
  expect_refused<std::uint8_t>({"256", "-1"});
  expect_refused<std::int64_t>({"9223372036854775808", "-9223372036854775809"});
}

TEST(Codec, FloatsTakeTheFewestDigitsThatReadBack) {
  expect_spelling(0.1, "0.1");
  expect_spelling(0.1F, "0.1");
  expect_spelling(0.1L, "0.1");
  expect_spelling(100.0, "100");
  expect_spelling(1e22, "1e+22");
  expect_spelling(Limits<double>::max(), "1.7976931348623157e+308");
  expect_spelling(Limits<double>::denorm_min(), "5e-324");
  expect_spelling(Limits<float>::denorm_min(), "1e-45");
  expect_spelling(Limits<double>::infinity(), "Infinity");
  expect_spelling(-Limits<float>::infinity(), "-Infinity");
  expect_spelling(-0.0, "-0");
  EXPECT_TRUE(std::signbit(Codec<double>::decode("-0").value()));
  EXPECT_EQ(text_of(-Limits<double>::quiet_NaN()), "NaN");
  EXPECT_TRUE(std::isnan(Codec<double>::decode("NaN").value()));
  expect_refused<double>({"", "1,5", " 1", "1f", "0x1p3", "1e999", "1e-999"});
  expect_refused<float>({"1e39"});
}

TEST(Codec, LongDoubleIsRefusedWhereItCouldNotBeRead) {
  using Long = Limits<long double>;
  for (const long double value : {Long::lowest(), Long::min(), -Long::min(), 0.0L}) {
    expect_read(text_of(value).value(), value);
  }
  EXPECT_FALSE(text_of(Long::denorm_min()));
  EXPECT_FALSE(text_of(-Long::min() / 2));
}

TEST(Codec, LongDoubleNanIsNotReadPastItsEnd) {
  const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  void* pages = mmap(nullptr, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  ASSERT_NE(pages, MAP_FAILED);
  char* const end = static_cast<char*>(pages) + page;
  ASSERT_EQ(mprotect(end, page, PROT_NONE), 0);
  const std::string_view text(end - 3, "NaN"s.copy(end - 3, 3));
  EXPECT_TRUE(std::isnan(Codec<long double>::decode(text).value()));
  munmap(pages, 2 * page);
}

TEST(Codec, EnumsAreNamesOrElseNumbers) {
  expect_spelling(Color::red, "red");
  expect_spelling(Color::verdant, "green");
  expect_read("verdant", Color::green);
  expect_read("2", Color::blue);
  expect_spelling(Rights{5}, "5");
  expect_spelling(Rights{}, "0");
  expect_spelling(shop::Slope{-128}, "-128");
  expect_refused<Color>({"", "RED", "purple", "red "});
  expect_refused<Rights>({"256", "-1", "read|write"});
}

TEST(Codec, TimesAreIso8601WithTheirTypesPrecision) {
  expect_spelling(a_day, "2014-01-11");
  expect_spelling(a_day + 8h, "2014-01-11T08:00:00Z");
  expect_spelling(a_day + 510min, "2014-01-11T08:30:00Z");
  expect_spelling(a_day + 1s, "2014-01-11T00:00:01Z");
  expect_spelling(a_day + 0ms, "2014-01-11T00:00:00.000Z");
  expect_spelling(a_day + 5us, "2014-01-11T00:00:00.000005Z");
  expect_spelling(a_day + 5ns, "2014-01-11T00:00:00.000000005Z");
  expect_spelling(Millis{-1ms}, "1969-12-31T23:59:59.999Z");
  expect_spelling(local_days{2014y / 1 / 11} + 1s, "2014-01-11T00:00:01");
  expect_spelling(local_days{2014y / 1 / 11}, "2014-01-11");
}

TEST(Codec, EveryPrecisionReachesItsExtremes) {
  expect_spelling(Nanos::min(), "1677-09-21T00:12:43.145224192Z");
  expect_spelling(Nanos::max(), "2262-04-11T23:47:16.854775807Z");
  expect_spelling(Micros::min(), "-290308-12-21T19:59:05.224192Z");
  expect_spelling(Micros::max(), "+294247-01-10T04:00:54.775807Z");
  expect_spelling(Millis::min(), "-292275055-05-16T16:47:04.192Z");
  expect_spelling(Millis::max(), "+292278994-08-17T07:12:55.807Z");
  expect_spelling(sys_seconds::min(), "-292277022657-01-27T08:29:52Z");
  expect_spelling(sys_seconds::max(), "+292277026596-12-04T15:30:07Z");
  expect_spelling(sys_days::min(), "-25252734927764585-06-07");
  expect_spelling(sys_days::max(), "+25252734927768524-07-27");
  expect_read(text_of(sys_time<hours>::min()).value(), sys_time<hours>::min());
  expect_read(text_of(local_time<minutes>::max()).value(), local_time<minutes>::max());
  expect_refused<Nanos>({"2262-04-11T23:47:16.854775808Z", "1677-09-21T00:12:43.145224191Z"});
  expect_refused<sys_days>({"+25252734927768524-07-28", "+999999999999999999-01-01"});
}

TEST(Codec, TimesThatAreMalformedOrTooFineAreRefused) {
  expect_refused<sys_seconds>(
      {"", "2014-01-11", "2014-01-11T08:30:00", "2014-01-11 08:30:00Z", "2014-01-11T24:00:00Z",
       "2014-01-11T08:60:00Z", "2014-01-11T23:59:60Z", "2014-01-11T08:30:00.5Z",
       "2014-01-11T08:30:00.Z", "2014-01-11T08:30:00+08", "2014-01-11T08:30:00Z ", "1389429000"});
  expect_refused<Nanos>({"2014-01-11T08:30:00.0000000001Z"});
  expect_refused<local_seconds>({"2014-01-11T08:30:00Z"});
  expect_refused<sys_days>({"2014-02-29", "1900-02-29", "2014-13-01", "2014-1-1", "20140111",
                            "10000-01-01", "0000-00-00", "2014-01-11T00:00:00Z"});
}

TEST(Codec, DatesCoverTheCalendarAndTheUnsetValue) {
  expect_spelling(2014y / 1 / 11, "2014-01-11");
  expect_spelling(0y / 2 / 29, "0000-02-29");
  expect_spelling(-1y / 1 / 1, "-0001-01-01");
  expect_spelling(10'000y / 1 / 1, "+10000-01-01");
  expect_spelling(year::min() / 1 / 1, "-32767-01-01");
  expect_spelling(year::max() / 12 / 31, "+32767-12-31");
  expect_spelling(year_month_day{}, "0000-00-00");
  EXPECT_FALSE(text_of(2014y / 2 / 30));
  expect_refused<year_month_day>({"+32768-01-01", "-32768-12-31", "2014-00-00"});
  for (sys_days day = -401y / 1 / 1; day < sys_days{2401y / 1 / 1}; day += days(13)) {
    ASSERT_TRUE(Codec<year_month_day>::decode(text_of(day).value()) == year_month_day{day});
  }
}

// The texts are those of toString() in Java 17.
TEST(Codec, ReadsWhatJavaWrites) {
  expect_read("4.9E-324", Limits<double>::denorm_min());
  expect_read("1.7976931348623157E308", Limits<double>::max());
  expect_read("1.0E7", 1e7);
  expect_read("1.0E-4", 1e-4);
  expect_read("100.0", 100.0);
  expect_read("1.4E-45", Limits<float>::denorm_min());
  expect_read("3.4028235E38", Limits<float>::max());
  expect_read<Nanos>("2014-01-11T08:30:00.250Z", a_day + 510min + 250ms);
  expect_read<Millis>("2014-01-11T08:30:00Z", a_day + 510min);
  expect_read("-1000000000-01-01T00:00:00Z", sys_seconds{-31'557'014'167'219'200s});
  expect_read<local_seconds>("2014-01-11T08:30", local_days{2014y / 1 / 11} + 510min);
  expect_read<sys_seconds>("2014-01-11T00:30+08:00", a_day + 30min - 8h);
  expect_read<Millis>("2014-01-11T23:30:00.250-05:30", a_day + 29h + 250ms);
}

TEST(Codec, RandomValuesRoundTrip) {
  expect_round_trips<char, char>();
  expect_round_trips<std::int8_t, std::int8_t>();
  expect_round_trips<std::uint16_t, std::uint16_t>();
  expect_round_trips<std::int32_t, std::int32_t>();
  expect_round_trips<std::int64_t, std::int64_t>();
  expect_round_trips<std::uint64_t, std::uint64_t>();
  expect_round_trips<float, std::uint32_t>();
  expect_round_trips<double, std::uint64_t>();
  expect_round_trips<Color, int>();
  expect_round_trips<sys_days, std::int64_t>();
  expect_round_trips<sys_time<hours>, std::int64_t>();
  expect_round_trips<sys_seconds, std::int64_t>();
  expect_round_trips<Millis, std::int64_t>();
  expect_round_trips<local_time<microseconds>, std::int64_t>();
  expect_round_trips<Nanos, std::int64_t>();
  expect_round_trips<sys_time<duration<std::int32_t, std::centi>>, std::int32_t>();
}

}  // namespace
}  // namespace hbdao::test
