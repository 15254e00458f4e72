struct Order {
  Money total;  // error: unknown type name 'Money'
};

inline void function() {
  missing();  // error: use of undeclared identifier 'missing'
}
