# hbdao_generate(TARGET HEADERS x.hpp... [FLAGS flag...] [DEPENDS file-or-target...])
#
# Puts x.dao.hpp on the include path of TARGET and of whatever links it. The parser gets the
# target's include folders, defines and C++ standard, and then FLAGS. DEPENDS names what must be
# built first, such as a generated header that x.hpp includes.
function(hbdao_generate target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "HEADERS;FLAGS;DEPENDS")
  if(NOT TARGET "${target}" OR NOT arg_HEADERS OR arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "usage: hbdao_generate(TARGET HEADERS x.hpp... [FLAGS ...] [DEPENDS ...])")
  endif()
  if(NOT TARGET hbdao::gen)
    message(FATAL_ERROR "hbdao was installed without hbdao-gen: check the generated headers in, "
                        "or install it with -Dgenerator=enabled")
  endif()
  get_target_property(home ${target} BINARY_DIR)
  if(NOT home STREQUAL CMAKE_CURRENT_BINARY_DIR)
    # CMake would not attach the commands to the target.
    message(FATAL_ERROR "call hbdao_generate(${target}) in the folder that creates that target")
  endif()

  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${target}.hbdao")
  get_property(multi_config GLOBAL PROPERTY GENERATOR_IS_MULTI_CONFIG)
  if(multi_config)
    string(APPEND folder "/$<CONFIG>")
  endif()

  get_target_property(type ${target} TYPE)
  if(type STREQUAL "INTERFACE_LIBRARY")
    target_include_directories(${target} INTERFACE "$<BUILD_INTERFACE:${folder}>")
    _hbdao_parser_flags(flags ${target} INTERFACE_)
  else()
    target_include_directories(${target} PUBLIC "$<BUILD_INTERFACE:${folder}>")
    _hbdao_parser_flags(flags ${target} "")
  endif()
  list(APPEND flags ${arg_FLAGS})

  foreach(header IN LISTS arg_HEADERS)
    get_filename_component(header "${header}" ABSOLUTE)
    get_filename_component(name "${header}" NAME_WLE)
    get_property(taken TARGET ${target} PROPERTY _hbdao_names)
    if(name IN_LIST taken)
      message(FATAL_ERROR "two headers of ${target} would both give ${name}.dao.hpp")
    endif()
    set_property(TARGET ${target} APPEND PROPERTY _hbdao_names "${name}")

    set(stem "${folder}/${name}.dao")
    # Only file(GENERATE) sees what a target sets for C++ alone. It leaves an unchanged file as it is.
    file(GENERATE OUTPUT "${stem}.flags" CONTENT "$<JOIN:${flags},\n>\n"
         CONDITION "$<COMPILE_LANGUAGE:CXX>")
    add_custom_command(
      OUTPUT "${stem}.hpp"
      COMMAND hbdao::gen "${header}" -o "${stem}.hpp" --include "${header}"
              --depfile "${stem}.d" --flags-from "${stem}.flags"
      DEPENDS hbdao::gen "${header}" "${stem}.flags" ${arg_DEPENDS}
      DEPFILE "${stem}.d"
      COMMENT "Generating ${name}.dao.hpp"
      VERBATIM)
    target_sources(${target} PRIVATE "${stem}.hpp")
  endforeach()
endfunction()

# The flags that shape what `target` sees in a header, as a list with generator expressions.
# `scope` goes before the names of its properties.
function(_hbdao_parser_flags variable target scope)
  # Other options may be g++'s alone, which libclang refuses.
  set(wanted "^-[DUI].")

  separate_arguments(flags NATIVE_COMMAND "${CMAKE_CXX_FLAGS}")
  list(FILTER flags INCLUDE REGEX "${wanted}")
  foreach(config IN LISTS CMAKE_CONFIGURATION_TYPES CMAKE_BUILD_TYPE)
    string(TOUPPER "${config}" upper)
    separate_arguments(more NATIVE_COMMAND "${CMAKE_CXX_FLAGS_${upper}}")
    list(FILTER more INCLUDE REGEX "${wanted}")
    list(TRANSFORM more REPLACE "(.+)" "$<$<CONFIG:${config}>:\\1>")
    list(APPEND flags ${more})
  endforeach()

  set(includes "$<TARGET_PROPERTY:${target},${scope}INCLUDE_DIRECTORIES>")
  set(defines "$<TARGET_PROPERTY:${target},${scope}COMPILE_DEFINITIONS>")
  set(options "$<TARGET_PROPERTY:${target},${scope}COMPILE_OPTIONS>")
  set(features "$<TARGET_PROPERTY:${target},${scope}COMPILE_FEATURES>")
  set(standard "$<TARGET_PROPERTY:${target},CXX_STANDARD>")
  list(APPEND flags
    "$<$<NOT:$<STREQUAL:${includes},>>:-I$<JOIN:${includes},$<SEMICOLON>-I>>"
    "$<$<NOT:$<STREQUAL:${defines},>>:-D$<JOIN:${defines},$<SEMICOLON>-D>>"
    "$<FILTER:${options},INCLUDE,${wanted}>"
    "-std=c++$<IF:$<BOOL:$<FILTER:${features}$<SEMICOLON>${standard},INCLUDE,2[36]$>>,2b,20>")
  set(${variable} "${flags}" PARENT_SCOPE)
endfunction()
