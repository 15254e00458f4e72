#pragma once

#include "contest.hpp"

#include <hbdao/dao.hpp>
#include <hbdao/open.hpp>

#include <cstddef>
#include <map>
#include <set>
#include <string>
#include <typeindex>
#include <utility>
#include <vector>

namespace bench {

/// A database that creates tables as the peers' are created. Nothing is timed through it.
hbdao::Database open_to_create(const Setup& setup, const hbdao::Options& options);

/// Each name has its own database, so that one entity can have several tables.
class Databases {
 public:
  explicit Databases(Setup setup) : setup_(std::move(setup)) {}

  [[nodiscard]] const Setup& setup() const { return setup_; }
  [[nodiscard]] std::size_t rows() const { return setup_.rows; }
  [[nodiscard]] bool has(const std::string& name) const { return open_.contains(name); }

  template <class Entity>
  hbdao::Dao<Entity> table(const std::string& name) {
    if (!has(name)) {
      hbdao::Options options;
      options.prefix = setup_.prefix + name;
      const bool is_file = setup_.url.starts_with("file:");
      if (!is_file && !setup_.url.starts_with("memory:")) {
        open_to_create(setup_, options).ensure<Entity>().value();
      }
      open_.emplace(name, hbdao::open(setup_.url + (is_file ? "/" + name : ""), options).value());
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

/// Tables are made, and filled, by the first caller that needs them.
std::vector<Form> record_forms(Setup setup);
std::vector<Form> erase_forms(Setup setup);
std::vector<Form> order_forms(Setup setup);
std::vector<Form> shape_forms(const Setup& setup);
std::vector<Form> mapping_forms();

}  // namespace bench
