#include <hbdao/cli.hpp>

#include "entities.dao.hpp"

int main(int argc, char** argv) {
  return hbdao::cli<Contact, Thing, Sale, SaltedSale, Login, Note, IndexedNote, RenamedNote, Device,
                    Article>(argc, argv);
}
