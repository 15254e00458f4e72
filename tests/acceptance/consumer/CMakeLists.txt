cmake_minimum_required(VERSION 3.21...4.4)
project(notes CXX)

find_package(hbdao 0.1 REQUIRED)

add_executable(notes main.cpp)
target_link_libraries(notes PRIVATE hbdao::hbdao)
target_include_directories(notes PRIVATE include)
target_compile_definitions(notes PRIVATE WITH_COLOUR)
hbdao_generate(notes HEADERS note.hpp)

# A library can hold the generated code for several programs.
add_library(model INTERFACE)
target_include_directories(model INTERFACE include)
target_compile_definitions(model INTERFACE $<$<COMPILE_LANGUAGE:CXX>:WITH_COLOUR>)
hbdao_generate(model HEADERS note.hpp)

add_executable(notes-admin EXCLUDE_FROM_ALL admin.cpp)
target_link_libraries(notes-admin PRIVATE model hbdao::cli)
