struct Forgotten {  // error: no entity in this header
  int id;
};
