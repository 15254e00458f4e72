CPPFLAGS += -Iinclude -DWITH_COLOUR $(shell pkg-config --cflags hbdao)
LDLIBS += $(shell pkg-config --libs hbdao)
HBDAO_GEN = $(shell pkg-config --variable=hbdao_gen hbdao)

notes: main.cpp note.dao.hpp
	$(CXX) -std=c++20 $(CPPFLAGS) $(CXXFLAGS) main.cpp -o $@ $(LDFLAGS) $(LDLIBS)

%.dao.hpp: %.hpp
	$(HBDAO_GEN) $< -o $@ --depfile $*.dao.d -- $(CPPFLAGS)

-include $(wildcard *.dao.d)
