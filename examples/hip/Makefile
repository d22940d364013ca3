# make [PREFIX=<where offlink is installed>] [ARCH=gfx90a] [run]
PREFIX ?= $(shell dirname "$$(dirname "$$(realpath "$$(command -v offlink)")")")
ARCH ?= gfx90a

CXX = clang++-19
CXXFLAGS = -O2
OFFLOAD = --config="$(PREFIX)/share/offlink/offlink.cfg" -fgpu-rdc --offload-arch=$(ARCH)

reverse: main.o polynomial.o
	$(CXX) $(OFFLOAD) --hip-link $(CXXFLAGS) $(LDFLAGS) $^ -o $@

%.o: %.hip polynomial.h
	$(CXX) $(OFFLOAD) $(CXXFLAGS) -c $< -o $@

run: reverse
	"$(PREFIX)/bin/offlink" run ./reverse

clean:
	$(RM) reverse main.o polynomial.o

.PHONY: run clean
