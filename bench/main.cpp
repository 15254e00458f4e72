// hbdao_bench URL PREFIX ROWS REGIONS ROW_BYTES: hbdao's contestant.
#include "forms.hpp"
#include "layout.hpp"

#include <exception>
#include <iostream>
#include <memory>
#include <vector>

hbdao::Database bench::open_to_create(const Setup& setup, const hbdao::Options& options) {
  return hbdao::open(std::make_shared<LayoutStore>(setup), options).value();
}

int main(int argc, char** argv) try {
  using namespace bench;
  serve(parse_setup({argv + 1, argv + argc}), [](const Setup& setup) {
    std::vector<Form> all;
    for (const auto& forms : {record_forms(setup), erase_forms(setup), order_forms(setup),
                              shape_forms(setup), mapping_forms()}) {
      all.insert(all.end(), forms.begin(), forms.end());
    }
    return all;
  });
} catch (const std::exception& error) {
  std::cerr << "hbdao_bench: " << error.what() << '\n';
  return 1;
}
