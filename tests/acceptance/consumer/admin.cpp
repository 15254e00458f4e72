#include "note.dao.hpp"

#include <hbdao/cli.hpp>

int main(int argc, char** argv) { return hbdao::cli<Note>(argc, argv); }
