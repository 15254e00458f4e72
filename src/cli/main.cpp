#include <hbdao/cli.hpp>

int main(int argc, char** argv) { return hbdao::cli<>(argc, argv); }
