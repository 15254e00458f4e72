#pragma once

#include <hbdao/dao.hpp>
#include <hbdao/open.hpp>

#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <stdexcept>
#include <string>
#include <typeindex>
#include <utility>
#include <vector>

namespace bench {

/// What one thread does over and over.
class Caller {
 public:
  virtual ~Caller() = default;

  /// Returns the number of rows moved. Throws if what it read is wrong.
  virtual std::size_t call() = 0;

  /// For work that cannot be repeated: ends the run early.
  [[nodiscard]] virtual bool finished() const { return false; }

  /// Reads the last write back, once the clock has stopped.
  virtual void check() const {}
};

/// One way to do a line's work, named `line/way`.
struct Form {
  std::string name;
  std::size_t callers;
  std::function<std::unique_ptr<Caller>()> new_caller;
};

struct Setup {
  std::string url;
  std::string prefix;
  std::size_t rows;                                   ///< In each table that is only read.
  std::function<void(const std::string&)> on_filled;  ///< Told the name of each such table.
};

inline void require(bool condition, const char* complaint) {
  if (!condition) {
    throw std::runtime_error(complaint);
  }
}

/// Each name has its own database, so that one entity can have several tables.
class Databases {
 public:
  explicit Databases(Setup setup) : setup_(std::move(setup)) {}

  [[nodiscard]] std::size_t rows() const { return setup_.rows; }
  [[nodiscard]] bool has(const std::string& name) const { return open_.contains(name); }

  template <class Entity>
  hbdao::Dao<Entity> table(const std::string& name) {
    if (!has(name)) {
      const std::string url = setup_.url + (setup_.url.starts_with("file:") ? "/" + name : "");
      open_.emplace(name, hbdao::open(url + "?prefix=" + setup_.prefix + name).value());
    }
    if (ensured_.emplace(name, typeid(Entity)).second) {
      open_.at(name).ensure<Entity>().value();
    }
    return hbdao::Dao<Entity>{open_.at(name)};
  }

  void report_filled(const std::string& table) const { setup_.on_filled(setup_.prefix + table); }

 private:
  Setup setup_;
  std::map<std::string, hbdao::Database> open_;
  std::set<std::pair<std::string, std::type_index>> ensured_;
};

template <class Kind, class Data>
Form form(std::string name, std::size_t callers, const std::shared_ptr<Data>& data) {
  return {std::move(name), callers, [data] { return std::make_unique<Kind>(*data); }};
}

/// Tables are made, and filled, by the first caller that needs them.
std::vector<Form> record_forms(Setup setup);
std::vector<Form> order_forms(Setup setup);
std::vector<Form> shape_forms(const Setup& setup);

}  // namespace bench
