// Stores a note at a URL, and prints all the notes there.
#include "note.dao.hpp"

#include <hbdao/open.hpp>

#include <iostream>

int main(int /*argc*/, char** argv) {
  const hbdao::Database db = hbdao::open(argv[1]).value();
  db.ensure<Note>().value();
  const NoteDao notes{db};
  notes.put({.id = argv[2], .text = argv[3]}).value();
  for (const Note& note : notes.query().all().value()) {
    std::cout << note.id << '=' << note.text << '\n';
  }
}
