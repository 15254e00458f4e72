#include "thrift/messages.hpp"

namespace hbdao::thrift {

std::vector<idl::TColumn> columns_for(std::span<const std::string> families) {
  std::vector<idl::TColumn> columns(families.size());
  for (std::size_t i = 0; i < families.size(); ++i) {
    columns[i].family = families[i];
  }
  return columns;
}

idl::TGet get_for(std::string_view row, const Get& get) {
  idl::TGet message;
  message.row = row;
  if (get.columns.empty()) {
    message.columns = columns_for(get.families);
  }
  for (const ColumnName& name : get.columns) {
    idl::TColumn& column = message.columns.emplace_back();
    column.family = name.family;
    column.__set_qualifier(name.qualifier);
  }
  message.__isset.columns = !message.columns.empty();
  message.maxVersions = get.versions;
  message.__isset.maxVersions = get.versions != 1;
  return message;
}

idl::TPut put_for(std::string_view row, const Mutation& mutation) {
  idl::TPut message;
  message.row = row;
  message.columnValues.reserve(mutation.size() - mutation.deletes());
  for (std::size_t i = 0; i < mutation.size(); ++i) {
    if (const Change change = mutation[i]; change.value) {
      idl::TColumnValue& cell = message.columnValues.emplace_back();
      cell.family = change.family;
      cell.qualifier = change.qualifier;
      cell.value = *change.value;
      cell.timestamp = change.timestamp;
      cell.__isset.timestamp = change.timestamp != store_time;
    }
  }
  return message;
}

idl::TDelete delete_for(std::string_view row, const Mutation& mutation) {
  idl::TDelete message;
  message.row = row;
  message.__set_deleteType(idl::TDeleteType::DELETE_COLUMNS);
  message.__isset.columns = true;
  for (std::size_t i = 0; i < mutation.size(); ++i) {
    if (const Change change = mutation[i]; !change.value) {
      idl::TColumn& column = message.columns.emplace_back();
      column.family = change.family;
      column.__set_qualifier(std::string(change.qualifier));
      column.__set_timestamp(change.timestamp);
    }
  }
  return message;
}

idl::TRowMutations mutations_for(std::string_view row, const Mutation& mutation) {
  idl::TRowMutations message;
  message.row = row;
  if (mutation.deletes() != mutation.size()) {
    idl::TMutation& puts = message.mutations.emplace_back();
    puts.put = put_for(row, mutation);
    puts.__isset.put = true;
  }
  if (mutation.deletes() != 0) {
    message.mutations.emplace_back().__set_deleteSingle(delete_for(row, mutation));
  }
  return message;
}

idl::TIncrement increment_for(std::string_view row, const Increment& increment) {
  idl::TIncrement message;
  message.row = row;
  idl::TColumnIncrement& column = message.columns.emplace_back();
  column.family = increment.family;
  column.qualifier = increment.qualifier;
  column.__set_amount(increment.amount);
  return message;
}

std::size_t encoded_size(const RowOp& op) {
  constexpr std::size_t overhead = 40;  // Of one struct's tags, lengths and timestamp.
  std::size_t bytes = op.row.size() + overhead;
  if (const auto* get = std::get_if<Get>(&op.request)) {
    for (const std::string& family : get->families) {
      bytes += family.size() + overhead;
    }
    for (const ColumnName& column : get->columns) {
      bytes += column.family.size() + column.qualifier.size() + overhead;
    }
  } else if (const auto* mutation = std::get_if<Mutation>(&op.request)) {
    bytes += mutation->value_bytes();
    for (std::size_t i = 0; i < mutation->size(); ++i) {
      bytes += (*mutation)[i].family.size() + (*mutation)[i].qualifier.size() + overhead;
    }
  }
  return bytes;
}

Row row_of(const idl::TResult& result, const std::shared_ptr<const void>& storage) {
  Row row{.key = result.row, .cells = {}, .storage = storage};
  row.cells.reserve(result.columnValues.size());
  for (const idl::TColumnValue& cell : result.columnValues) {
    row.cells.push_back({cell.family, cell.qualifier, cell.value, cell.timestamp});
  }
  return row;
}

}  // namespace hbdao::thrift
