#pragma once

#include <string_view>

/// Looks into a member's JSON, without its C++ type.
namespace hbdao::command_line {

/// Fails with `Exit::bad_data` if `given` has a property that `kept`, the same value as its member
/// writes it, lacks. Text that is not JSON passes.
void refuse_dropped_properties(std::string_view given, std::string_view kept);

/// Whether `array` has the one element of `wanted`, which is a string, number or boolean.
bool has_element(std::string_view array, std::string_view wanted);

}  // namespace hbdao::command_line
