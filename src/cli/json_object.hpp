#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "cli/records.hpp"

namespace hbdao::command_line {

inline constexpr std::size_t max_json_depth = 100;

/// Gives `visit` each member of an object, with numbers in their own digits. An inner object for
/// whose name `opens` holds is visited in turn, as `name.member`; others come as JSON text.
/// Fails with `Exit::bad_data` and the column.
void read_json_object(std::string_view json,
                      const std::function<void(const std::string& name, Datum::Form form,
                                               std::string_view text)>& visit,
                      const std::function<bool(const std::string& name)>& opens = {});

}  // namespace hbdao::command_line
