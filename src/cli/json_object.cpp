#include "cli/json_object.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <vector>

#include "cli/failure.hpp"
#include "cli/text.hpp"

namespace hbdao::command_line {
namespace {

using Form = Datum::Form;
using Json = nlohmann::json;

/// Hears the parser's events. A tree would round numbers, and drop a repeated key.
template <class Visit, class Opens>
class ObjectListener {
 public:
  ObjectListener(const Visit& visit, const Opens& opens) : visit_(visit), opens_(opens) {}

  bool null() { return value(Form::null, "null"); }
  bool boolean(bool truth) { return value(Form::literal, truth ? "true" : "false"); }
  bool number_integer(std::int64_t number) { return value(Form::literal, std::to_string(number)); }
  bool number_unsigned(std::uint64_t number) {
    return value(Form::literal, std::to_string(number));
  }
  bool number_float(double /*rounded*/, std::string digits) {
    std::ranges::replace(digits, ',', '.');  // The parser puts in the locale's decimal mark.
    return value(Form::literal, digits);
  }
  bool string(const std::string& text) { return value(Form::string, text); }
  static bool binary(const Json::binary_t& /*bytes*/) { return false; }

  bool key(const std::string& name) {
    if (inner_depth_ > 0) {
      value(Form::string, name);
      inner_ += ':';
    } else {
      name_.resize(prefixes_.back());
      name_ += name;
    }
    return true;
  }

  bool start_object(std::size_t /*size*/) {
    if (prefixes_.empty() || (inner_depth_ == 0 && opens_ && opens_(name_))) {
      name_ += prefixes_.empty() ? "" : ".";
      prefixes_.push_back(name_.size());
      return true;
    }
    return open_inner("{");
  }
  bool end_object() { return inner_depth_ > 0 ? close_inner('}') : (prefixes_.pop_back(), true); }
  bool start_array(std::size_t /*size*/) { return open_inner("["); }
  bool end_array() { return close_inner(']'); }

  static bool parse_error(std::size_t position, const std::string& /*token*/,
                          const Json::exception& error) {
    std::string_view why = error.what();
    why.remove_prefix(why.contains(" - ") ? why.find(" - ") + 3 : 0);
    fail(Exit::bad_data, "column {}: not JSON, with one object on each line: {}", position,
         printable(why.substr(0, why.find("; last read")).substr(0, 200)));
  }

 private:
  bool value(Form form, std::string_view text) {
    if (prefixes_.empty()) {
      fail(Exit::bad_data,
           "column 1: expected an object; `jq -c '.[]'` turns an array into JSON Lines");
    }
    if (inner_depth_ == 0) {
      visit_(name_, form, text);
      return true;
    }
    inner_ +=
        inner_.empty() || inner_.ends_with('[') || inner_.ends_with('{') || inner_.ends_with(':')
            ? ""
            : ",";
    form == Form::string ? append_json_string(inner_, text) : void(inner_ += text);
    return true;
  }

  bool open_inner(std::string_view bracket) {
    if (++inner_depth_ > max_json_depth) {
      fail(Exit::bad_data, "key {}: JSON may nest {} deep at most", quote(name_), max_json_depth);
    }
    return value(Form::container, bracket);
  }

  bool close_inner(char bracket) {
    inner_ += bracket;
    if (--inner_depth_ == 0) {
      visit_(name_, Form::container, inner_);
      inner_.clear();
    }
    return true;
  }

  const Visit& visit_;
  const Opens& opens_;
  std::string name_;
  std::vector<std::size_t> prefixes_;
  std::string inner_;
  std::size_t inner_depth_ = 0;
};

}  // namespace

void read_json_object(
    std::string_view json,
    const std::function<void(const std::string&, Datum::Form, std::string_view)>& visit,
    const std::function<bool(const std::string&)>& opens) {
  // The parser would take a zero byte for the end.
  if (const std::size_t zero = json.find('\0'); zero != std::string_view::npos) {
    fail(Exit::bad_data, "column {}: not JSON: a zero byte", zero + 1);
  }
  ObjectListener listener(visit, opens);
  Json::sax_parse(json, &listener);
}

}  // namespace hbdao::command_line
