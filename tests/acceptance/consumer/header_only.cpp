// Stores a note in memory, and prints it.
#include "note.dao.hpp"

#include <hbdao/memory.hpp>

#include <iostream>

int main(int /*argc*/, char** argv) {
  const hbdao::Database db = hbdao::open_memory().value();
  db.ensure<Note>().value();
  const NoteDao notes{db};
  notes.put({.id = "a", .text = argv[1]}).value();
  std::cout << notes.get("a").value().value().text << '\n';
}
