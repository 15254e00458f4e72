#include "cli/spelling.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <utility>

#include "cli/failure.hpp"
#include "cli/text.hpp"

namespace hbdao::command_line {
namespace {

void replace_all(std::string& text, std::string_view from, std::string_view to) {
  std::string changed;
  std::size_t done = 0;
  for (auto at = text.find(from); at != std::string::npos; at = text.find(from, done)) {
    changed.append(text, done, at - done).append(to);
    done = at + from.size();
  }
  text = changed.append(text, done);
}

/// Without the marks between its groups of three; none if they are not that.
std::optional<std::string> ungrouped(std::string_view whole) {
  const std::size_t first = whole.find_first_not_of("0123456789");
  if (first == std::string_view::npos) {
    return std::string(whole);
  }
  std::string digits(whole.substr(0, first));
  for (std::size_t at = first; at < whole.size(); at += 4) {
    const std::string_view group = whole.substr(at + 1, 3);
    if (whole[at] != whole[first] || group.size() != 3 || !is_digits(group)) {
      return std::nullopt;
    }
    digits += group;
  }
  return first >= 1 && first <= 3 && whole[0] != '0' ? std::optional(digits) : std::nullopt;
}

/// `1400.0` and `1e+05` are whole numbers. `1.23457E+11` is what a spreadsheet left of one.
std::optional<std::string> whole_number(std::string whole, std::string fraction,
                                        std::string_view exponent) {
  exponent.remove_prefix(exponent.starts_with('+') ? 1 : 0);
  if (!exponent.empty() && (!is_digits(exponent) || exponent.size() > 2)) {
    return std::nullopt;
  }
  const std::size_t shift = exponent.empty() ? 0 : std::stoul(std::string(exponent));
  if (fraction.find_first_not_of('0') == std::string::npos) {
    fraction.assign(shift, '0');
  }
  if (shift > fraction.size() || fraction.find_first_not_of('0', shift) != std::string::npos) {
    return std::nullopt;
  }
  return whole.append(fraction, 0, shift);
}

std::optional<std::string> truth(std::string_view text) {
  const std::string word = lower_case(text);
  const auto among = [&word](std::initializer_list<std::string_view> words) {
    return std::ranges::find(words, word) != words.end();
  };
  if (among({"true", "t", "yes", "y", "1"})) {
    return "true";
  }
  return among({"false", "f", "no", "n", "0"}) ? std::optional<std::string>("false") : std::nullopt;
}

std::optional<std::string> enumerator(const model::ValueType& type, std::string_view text) {
  // `basic+` is another word than `basic`.
  const auto is_in_word = [](char c) { return is_letter(c) || is_digit(c); };
  if (text.empty() || !is_in_word(text.front()) || !is_in_word(text.back()) ||
      !std::ranges::all_of(
          text, [&](char c) { return is_in_word(c) || c == ' ' || c == '_' || c == '-'; })) {
    return std::string(text);
  }
  std::optional<std::string> found;
  const std::string wanted = loose_name(text);
  for (const model::NamedValue& named : type.enumerators) {
    if (named.name == text) {
      return std::string(text);
    }
    if (loose_name(named.name) == wanted) {
      found = found ? std::string(text) : std::string(named.name);
    }
  }
  return found.value_or(std::string(text));
}

/// Cuts the pieces of a date or time off the front of lower-case text.
class Pieces {
 public:
  explicit Pieces(std::string_view text) : rest_(text) {}

  [[nodiscard]] bool empty() const { return rest_.empty(); }
  [[nodiscard]] char next() const { return rest_.empty() ? '\0' : rest_.front(); }
  std::string_view digits() { return take(is_digit); }
  std::string_view word() { return take(is_letter); }
  std::string_view digits_or_word() { return is_digit(next()) ? digits() : word(); }
  bool skip(std::string_view any) {
    return !take([any](char c) { return any.contains(c); }).empty();
  }

 private:
  std::string_view take(auto belongs) {
    const std::string_view piece(rest_.begin(), std::ranges::find_if_not(rest_, belongs));
    rest_.remove_prefix(piece.size());
    return piece;
  }

  std::string_view rest_;
};

/// -1 unless it is one or two digits.
int small_number(std::string_view text) {
  return is_digits(text) && text.size() <= 2 ? std::stoi(std::string(text)) : -1;
}

int month_number(std::string_view text) {
  constexpr std::array<std::string_view, 12> months{
      "january", "february", "march",     "april",   "may",      "june",
      "july",    "august",   "september", "october", "november", "december"};
  const auto* found = std::ranges::find_if(
      months, [text](std::string_view name) { return text.size() >= 3 && name.starts_with(text); });
  return found == months.end() ? small_number(text) : static_cast<int>(found - months.begin()) + 1;
}

/// `Z` or `+08:00`; empty if the text has ended, and none if it goes on with something else.
std::optional<std::string> take_zone(Pieces& pieces) {
  pieces.skip(" ");
  const std::string_view name = pieces.word();
  if (!name.empty() && name != "z" && name != "utc" && name != "gmt") {
    return std::nullopt;
  }
  const char sign = pieces.next();
  if (sign != '+' && sign != '-') {
    return pieces.empty() ? std::optional<std::string>(name.empty() ? "" : "Z") : std::nullopt;
  }
  pieces.skip({&sign, 1});
  std::string_view hours = pieces.digits();
  std::string_view minutes = pieces.skip(":") ? pieces.digits() : "00";
  if (hours.size() == 4) {
    minutes = hours.substr(2);
    hours.remove_suffix(2);
  }
  return pieces.empty() && !hours.empty()
             ? std::optional(fmt::format("{}{:0>2}:{}", sign, hours, minutes))
             : std::nullopt;
}

std::optional<std::string> take_time(Pieces& pieces) {
  int hour = small_number(pieces.digits());
  if (hour < 0 || !pieces.skip(":")) {
    return std::nullopt;
  }
  const std::string_view minute = pieces.digits();
  const std::string_view second = pieces.skip(":") ? pieces.digits() : "00";
  std::string_view fraction = pieces.skip(".,") ? pieces.digits() : "";
  fraction = fraction.substr(0, fraction.find_last_not_of('0') + 1);
  Pieces ahead = pieces;
  ahead.skip(" ");
  if (const std::string_view half = ahead.word(); half == "am" || half == "pm") {
    if (hour < 1 || hour > 12) {
      return std::nullopt;
    }
    hour = hour % 12 + (half == "pm" ? 12 : 0);
    pieces = ahead;
  }
  return fmt::format("T{:02}:{}:{}{}{}", hour, minute, second, fraction.empty() ? "" : ".",
                     fraction);
}

}  // namespace

Spelling::Spelling(const FileArguments& told)
    : told_mark_(!told.decimal.empty()), told_order_(!told.dates.empty()) {
  if (told_mark_) {
    mark_ = told.decimal == "comma" ? ',' : '.';
  }
  if (told_order_) {
    order_ = told.dates == "dmy" ? DateOrder::day_first : DateOrder::month_first;
  }
  const std::string zone = lower_case(told.zone);
  Pieces pieces(zone);
  const auto offset = take_zone(pieces);
  if (!offset) {
    fail(Exit::usage, "--zone takes UTC or an offset such as -05:00, not {}", quote(told.zone));
  }
  zone_ = *offset;
}

Spelling Spelling::typed() { return Spelling({.decimal = "point", .zone = "UTC"}); }

void Spelling::learn(const Attribute& attribute, std::string_view text) {
  learning_ = true;
  try {
    respell(attribute, trimmed(text));
  } catch (const Failure&) {  // It is reported when its row is read.
  }
  learning_ = false;
}

void Spelling::read(const Attribute& attribute, std::string_view text, void* entity) {
  const bool depends_on_mark =
      is_number(attribute.shape) && (mark_ != '.' || mark_disputed_) && text.contains('.');
  if (!depends_on_mark && attribute.read(text, entity)) {
    return;
  }
  const auto usual = respell(attribute, trimmed(text));
  if (!usual || !attribute.read(*usual, entity)) {
    fail(Exit::bad_data, "expected {}, but found {}", attribute.expectation(), quote(text));
  }
}

void Spelling::read_exact(const Attribute& attribute, std::string_view text, void* entity) {
  if (!attribute.read(text, entity)) {
    typed().read(attribute, text, entity);
  }
}

std::optional<std::string> Spelling::respell(const Attribute& attribute, std::string_view text) {
  switch (attribute.shape) {
    case Shape::integer:
    case Shape::real:
    case Shape::decimal:
      return number(text, attribute.shape);
    case Shape::boolean:
      return truth(text);
    case Shape::enumeration:
      return enumerator(*attribute.type, text);
    case Shape::date:
    case Shape::time:
      return date_or_time(attribute, text);
    default:
      return std::string(text);
  }
}

/// `digits` has a point or a comma. Gives the decimal mark, which it need not hold.
char Spelling::decimal_mark(std::string_view digits, Shape shape) {
  const std::size_t last = digits.find_last_of(".,");
  const char mark = digits[last];
  const char other = mark == '.' ? ',' : '.';
  if (digits.find(mark) != last) {
    return other;
  }
  if (digits.find_first_not_of("0123456789") != last || !ungrouped(digits)) {
    return mark;
  }
  if (mark_ != 0 && !mark_disputed_) {
    return mark_;
  }
  // As a whole number, `2.500` makes sense only if its point groups thousands.
  if (learning_ && shape == Shape::integer && mark == '.' && !digits.ends_with("000")) {
    presumes_point_ = false;
  }
  if (presumes_point_ && !learning_ && (mark == '.' || shape == Shape::integer)) {
    return '.';
  }
  fail(Exit::bad_data,
       "in {} the mark could be decimal or could group thousands; give --decimal point or "
       "--decimal comma",
       quote(digits));
}

std::optional<std::string> Spelling::number(std::string_view text, Shape shape) {
  std::string body(text);
  if (!std::ranges::all_of(text, [](unsigned char c) { return c < 0x80; })) {
    for (const auto& [from, to] :
         {std::pair{"−", "-"}, {"’", "'"}, {"\u00A0", " "}, {"\u202F", " "}}) {
      replace_all(body, from, to);
    }
  }
  const std::string sign = body.starts_with('-') ? "-" : "";
  body.erase(0, body.starts_with('-') || body.starts_with('+') ? 1 : 0);
  const std::size_t end = std::min(body.find_first_not_of("0123456789.,' "), body.size());
  const std::string digits = body.substr(0, end);
  if (digits.empty()) {
    return body.starts_with('-') ? std::nullopt : std::optional(sign + body);  // Such as Infinity.
  }
  const std::string exponent = body.substr(std::min(end + 1, body.size()));
  if (std::ranges::none_of(digits, is_digit) ||
      (end < body.size() && (exponent.empty() || (body[end] != 'e' && body[end] != 'E')))) {
    return std::nullopt;
  }
  const bool marked = digits.find_first_of(".,") != std::string::npos;
  const char mark = marked ? decimal_mark(digits, shape) : '.';
  const std::size_t point = std::min(digits.find(mark), digits.size());
  const auto whole = ungrouped(point == 0 ? "0" : std::string_view(digits).substr(0, point));
  const std::string fraction = digits.substr(std::min(point + 1, digits.size()));
  if (!whole || (!fraction.empty() && !is_digits(fraction))) {
    return std::nullopt;
  }
  auto usual = shape == Shape::integer ? whole_number(sign + *whole, fraction, exponent)
                                       : sign + *whole + (fraction.empty() ? "" : ".") + fraction +
                                             (exponent.empty() ? "" : "e" + exponent);
  if (!usual) {
    return usual;
  }
  if (marked && mark_ != 0 && mark != mark_) {
    mark_disputed_ = mark_disputed_ || !told_mark_;
    fail(Exit::bad_data, "{} does not fit the decimal {} that is in use; see --decimal",
         quote(text), mark_ == '.' ? "point" : "comma");
  }
  mark_ = marked ? mark : mark_;
  return usual;
}

bool Spelling::day_is_first(int first, int second, char separator, std::string_view text) {
  constexpr std::chrono::year leap_year{2000};
  const bool is_a_day = (leap_year / std::min(first, second) / std::max(first, second)).ok();
  if (order_ == DateOrder::unknown && (first > 12) != (second > 12) && is_a_day) {
    order_ = first > 12 ? DateOrder::day_first : DateOrder::month_first;
  }
  // Nobody who puts the month first writes 01.02.2013.
  const bool unsure = order_disputed_ || (order_ == DateOrder::unknown && separator != '.');
  if (unsure && first != second && std::max(first, second) <= 12) {
    fail(Exit::bad_data,
         "in {} the day or the month could be first; give --dates dmy or --dates mdy", quote(text));
  }
  const bool day_first = order_ != DateOrder::month_first;
  if ((day_first ? second : first) > 12) {
    order_disputed_ = order_disputed_ || (!told_order_ && std::min(first, second) <= 12);
    fail(Exit::bad_data, "{} is no date with the {} first, as in the others; see --dates",
         quote(text), day_first ? "day" : "month");
  }
  return day_first;
}

std::optional<Spelling::Moment> Spelling::moment(std::string_view text) {
  const std::string lower = lower_case(text);
  Pieces pieces(lower);
  std::array<std::string_view, 3> parts{pieces.digits_or_word()};
  const char separator = pieces.next();
  if (parts[0].size() == 8 && is_digits(parts[0])) {
    parts = {parts[0].substr(0, 4), parts[0].substr(4, 2), parts[0].substr(6)};
  } else {
    pieces.skip("-/., ");
    parts[1] = pieces.digits_or_word();
    pieces.skip("-/., ");
    parts[2] = pieces.digits();
  }
  if (parts[0].size() != 4 || !is_digits(parts[0])) {
    const int first = small_number(parts[0]);
    const int second = small_number(parts[1]);
    if (parts[2].size() == 2) {
      fail(Exit::bad_data, "{} does not say its century; write the year in four digits",
           quote(text));
    }
    if (parts[2].size() != 4) {
      return std::nullopt;
    }
    const bool day_first =
        first >= 0 && (second < 0 || day_is_first(first, second, separator, text));
    parts = {parts[2], parts[day_first ? 1 : 0], parts[day_first ? 0 : 1]};
  }
  Moment moment{
      fmt::format("{}-{:02}-{:02}", parts[0], month_number(parts[1]), small_number(parts[2]))};
  if (pieces.empty()) {
    return moment;
  }
  pieces.skip("t, ");
  const auto time = take_time(pieces);
  const auto zone = time ? take_zone(pieces) : std::nullopt;
  return zone ? std::optional(Moment{moment.date, *time, *zone}) : std::nullopt;
}

std::optional<std::string> Spelling::date_or_time(const Attribute& attribute,
                                                  std::string_view text) {
  constexpr std::string_view midnight = "T00:00:00";
  auto found = moment(text);
  if (!found) {
    return std::nullopt;
  }
  found->time = found->time.empty() ? midnight : found->time;
  if (attribute.shape == Shape::date) {
    return found->time == midnight ? std::optional(found->date) : std::nullopt;
  }
  if (found->zone.empty() && attribute.type->codec == "time") {
    if (zone_.empty()) {
      fail(Exit::bad_data,
           "{} has no time zone; give --zone UTC, or an offset such as --zone=-05:00", quote(text));
    }
    found->zone = zone_;
  }
  return found->date + found->time + found->zone;
}

}  // namespace hbdao::command_line
