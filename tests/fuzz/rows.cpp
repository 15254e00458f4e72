#include "file/layout.hpp"
#include "schemas.hpp"
#include "target.hpp"

#include <hbdao/embedded/stored_row.hpp>
#include <hbdao/engine/row_codec.hpp>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

namespace hbdao::fuzz {
namespace {

enum class Form { packed_row, table_record, one_cell };

constexpr std::string_view row_key = "00000000042";
constexpr std::int64_t now = 1'389'429'000'000;

const std::vector<FamilySpec> families = [] {
  std::vector<FamilySpec> all{"baseinfo", {"d", std::chrono::seconds(60)}};
  all[0].versions = all[1].versions = 3;
  all[0].attributes["BLOCKSIZE"] = "4096";
  return all;
}();

std::string packed(const Cells& entity, std::string_view older = {}) {
  const Mutation cells = engine::encode_cells(schema_of<Cells>(), row_key, &entity).value();
  embedded::RowPacker packer;
  packer.start(now);
  for (std::size_t i = 0; i < cells.size(); ++i) {
    const Change change = cells[i];
    packer.add({change.family, change.qualifier, change.value, now,
                change.value ? embedded::no_tombstone : now, change.value ? older : ""});
  }
  return std::string(packer.finish().value());
}

bool unpack(std::string_view bytes, const embedded::Retention& retention, Row& row) {
  embedded::StoredRow stored{row_key, bytes, nullptr};
  return embedded::unpack(stored, {.versions = all_versions}, retention, row);
}

/// Whatever reads must be writable, and read the same again.
void check_entity(const Row& row) {
  const engine::Schema& schema = schema_of<Cells>();
  Cells entity;
  if (const auto read = engine::decode_row(schema, row, schema.cells, &entity); !read) {
    REQUIRE(read.error().code() == Errc::bad_cell);
    return;
  }
  REQUIRE(engine::encode_cells(schema, row_key, &entity));
  const std::string bytes = packed(entity);
  Row written;
  Cells again;
  REQUIRE(unpack(bytes, {}, written) && engine::decode_row(schema, written, schema.cells, &again));
  REQUIRE(packed(again) == bytes);
}

void check_packed_row(std::string_view bytes) {
  const embedded::Retention retention{families, now};
  embedded::RowReader reader(bytes, retention);
  embedded::RowPacker packer;
  const auto repacked = packer.repack(reader);
  Row row;
  REQUIRE(unpack(bytes, retention, row) == !reader.damaged());
  if (reader.damaged()) {
    return;
  }
  const auto place = [](const Cell& cell) {
    return std::tuple(cell.family, cell.qualifier, ~cell.timestamp);
  };
  REQUIRE(std::ranges::adjacent_find(row.cells, std::greater_equal<>(), place) == row.cells.end());
  const auto all = [](const Cell& cell) {
    return std::tie(cell.family, cell.qualifier, cell.value, cell.timestamp);
  };
  Row again;
  REQUIRE(!repacked || unpack(*repacked, {}, again));
  REQUIRE(std::ranges::equal(row.cells, again.cells, {}, all, all));
  Row newest;
  embedded::StoredRow stored{row_key, bytes, nullptr};
  REQUIRE(embedded::unpack(stored, {}, retention, newest));
  const auto name = [](const Cell& cell) { return std::tie(cell.family, cell.qualifier); };
  row.cells.erase(std::ranges::unique(row.cells, {}, name).begin(), row.cells.end());
  REQUIRE(std::ranges::equal(row.cells, newest.cells, {}, all, all));
  check_entity(newest);
}

void check_table_record(std::string_view bytes) {
  const auto record = file::decode_table("t", bytes);
  if (!record) {
    REQUIRE(record.error().code() == Errc::corrupt || record.error().code() == Errc::unsupported);
    return;
  }
  const auto again = file::decode_table("t", file::encode_table(*record));
  REQUIRE(again && again->id == record->id && again->spec.families == record->spec.families &&
          again->spec.splits == record->spec.splits &&
          again->spec.attributes == record->spec.attributes &&
          again->had_history == record->had_history);
}

/// Lets the fuzzer change a value's length without mending a row around it.
void check_one_cell(Input& input) {
  const engine::CellList& cells = schema_of<Cells>().cells;
  const ColumnName& name = cells[input.number() % cells.size()]->name;
  check_entity({row_key, {{name.family, name.qualifier, input.rest()}}, nullptr});
}

void run(Input& input) {
  switch (static_cast<Form>(input.number() % 3)) {
    case Form::packed_row:
      return check_packed_row(input.rest());
    case Form::table_record:
      return check_table_record(input.rest());
    case Form::one_cell:
      return check_one_cell(input);
  }
}

Seeds seeds() {
  const auto start = [](Form form) { return byte_of(static_cast<std::size_t>(form)); };
  const Cells full{.text = "text", .size = 7, .real = -1.5e-7, .place = Place{"PEK", 3}};
  std::string older;
  for (const std::int64_t age : {1, 70'000, 80'000}) {
    embedded::append_version(older, {now - age, "old"});
  }
  Seeds all{start(Form::packed_row) + packed(full, older), start(Form::packed_row) + packed({}),
            start(Form::packed_row) + packed(full),
            start(Form::table_record) +
                file::encode_table({1, {"t", families, {"a", "b"}, {{"OWNER", "me"}}}})};
  const engine::CellList& cells = schema_of<Cells>().cells;
  for (std::size_t i = 0; i < cells.size(); ++i) {
    const std::string head = start(Form::one_cell) + byte_of(i);
    all.push_back(head + text_of(*cells[i], &full).value());
    if (cells[i]->kind() == model::Kind::time) {
      all.push_back(head + "+12014-01-11T08:30:00.25-08:00");
    } else if (cells[i]->type->codec == "float") {
      all.insert(all.end(), {head + "-Infinity", head + "NaN", head + "1.25e-4000"});
    }
  }
  return all;
}

const Registration registration({"rows", seeds, run});

}  // namespace
}  // namespace hbdao::fuzz
