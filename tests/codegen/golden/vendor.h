#pragma once

namespace vendor {
struct Part {
  int number;
};
}  // namespace vendor

extern "C" {
typedef enum { red, green } Color;

typedef struct {
  int id;
  Color color;
} Pixel;

enum mode { slow, fast };
int mode();

struct probe {
  int id;
  enum mode speed;
};
extern int probe;
}
