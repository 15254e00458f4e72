// Ten fields to cells and back, with no store: by hbdao, and by hand.

#include "forms.hpp"
#include "mixed.dao.hpp"

#include <hbdao/engine/row_codec.hpp>
#include <hbdao/engine/schema/schema_builder.hpp>

#include <array>
#include <charconv>
#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace bench {
namespace {

namespace engine = hbdao::engine;

/// Keeps the compiler from dropping the work that made `result`.
void keep(const auto& result) { asm volatile("" : : "r"(&result) : "memory"); }

struct Data {
  static constexpr int size = 256;

  Data() {
    for (int n = 0; n < size; ++n) {
      const std::string digits = std::to_string(n);
      entities.push_back({"", n % 2 == 0, n % 90, "city-" + digits, n * 37, 1'700'000'000 + n,
                          "name-" + digits, n * 1.25, -n, "open", n * 1'000'003});
      cells.push_back(engine::encode_cells(*schema, "row", &entities.back()).value());
    }
    for (const hbdao::Mutation& mutation : cells) {
      hbdao::Row& row = rows.emplace_back();
      for (std::size_t i = 0; i < mutation.size(); ++i) {
        row.cells.push_back({mutation[i].family, mutation[i].qualifier, *mutation[i].value});
      }
    }
  }

  std::unique_ptr<const engine::Schema> schema =
      engine::SchemaBuilder::build(hbdao::detail::entity_type<Mixed>, {}).value();
  std::vector<Mixed> entities;
  std::vector<hbdao::Mutation> cells;
  std::vector<hbdao::Row> rows;
};

struct ByHbdao {
  hbdao::Result<hbdao::Mutation> encode(const Mixed& entity) const {
    return engine::encode_cells(schema, "row", &entity);
  }
  static std::string_view value(const hbdao::Result<hbdao::Mutation>& cells, std::size_t i) {
    return *cells.value()[i].value;
  }
  bool decode(const hbdao::Row& row, Mixed& entity) const {
    return engine::decode_cells(schema, row, schema.cells, &entity).has_value();
  }

  explicit ByHbdao(const Data& data) : schema(*data.schema) {}
  const engine::Schema& schema;
};

/// Allocates nothing, copies no text when it encodes, and trusts the order of the cells.
class ByHand {
 public:
  using Values = std::array<std::string_view, 10>;

  explicit ByHand(const Data& /*data*/) {}

  Values encode(const Mixed& m) {
    char* next = digits_.data();
    const auto print = [&](auto number) {
      const char* start = next;
      next = std::to_chars(next, digits_.data() + digits_.size(), number).ptr;
      return std::string_view(start, next);
    };
    const std::string_view active = m.active ? "true" : "false";
    return {active, print(m.age),   m.city,        print(m.count), print(m.created),
            m.name, print(m.price), print(m.rank), m.status,       print(m.total)};
  }
  static std::string_view value(const Values& values, std::size_t i) { return values[i]; }

  static bool decode(const hbdao::Row& row, Mixed& m) {
    const auto parse = [&](std::size_t i, auto& number) {
      const std::string_view text = row.cells[i].value;
      return std::from_chars(text.data(), text.data() + text.size(), number).ec == std::errc();
    };
    m.active = row.cells[0].value == "true";
    m.city = row.cells[2].value;
    m.name = row.cells[5].value;
    m.status = row.cells[8].value;
    return parse(1, m.age) && parse(3, m.count) && parse(4, m.created) && parse(6, m.price) &&
           parse(7, m.rank) && parse(9, m.total);
  }

 private:
  std::array<char, 160> digits_{};
};

template <class Mapper>
class Encode : public Caller {
 public:
  explicit Encode(const Data& data) : data_(data), mapper_(data) {}

  std::size_t call() override {
    for (const Mixed& entity : data_.entities) {
      keep(mapper_.encode(entity));
    }
    return Data::size;
  }

  void check() const override {
    Mapper mapper(data_);
    const auto encoded = mapper.encode(data_.entities.back());
    std::size_t i = 0;
    for (const hbdao::Cell& cell : data_.rows.back().cells) {
      require(Mapper::value(encoded, i++) == cell.value, "a cell is wrong");
    }
  }

 private:
  const Data& data_;
  Mapper mapper_;
};

template <class Mapper>
class Decode : public Caller {
 public:
  explicit Decode(const Data& data) : data_(data), mapper_(data) {}

  std::size_t call() override {
    for (const hbdao::Row& row : data_.rows) {
      require(mapper_.decode(row, entity_), "a cell does not parse");
      keep(entity_);
    }
    return Data::size;
  }

  void check() const override { require(entity_ == data_.entities.back(), "a field is wrong"); }

 private:
  const Data& data_;
  Mapper mapper_;
  Mixed entity_;
};

}  // namespace

std::vector<Form> mapping_forms() {
  const auto data = std::make_shared<Data>();
  return {
      form<Encode<ByHbdao>>("encode/cells", 1, data),
      form<Decode<ByHbdao>>("decode/cells", 1, data),
      form<Encode<ByHand>>("by-hand:encode/to_chars", 1, data),
      form<Decode<ByHand>>("by-hand:decode/from_chars", 1, data),
  };
}

}  // namespace bench
