# make [PREFIX=<where offlink is installed>] [ARCH=gfx90a] [run]
PREFIX ?= $(shell dirname "$$(dirname "$$(realpath "$$(command -v offlink)")")")
ARCH ?= gfx90a

CXX = clang++-19
CXXFLAGS = -O2
OFFLOAD = --config="$(PREFIX)/share/offlink/offlink.cfg" -fopenmp --offload-arch=$(ARCH)

saxpy: main.o kernels.o
	$(CXX) $(OFFLOAD) $(CXXFLAGS) $(LDFLAGS) $^ -o $@

%.o: %.cpp kernels.h
	$(CXX) $(OFFLOAD) $(CXXFLAGS) -c $< -o $@

run: saxpy
	"$(PREFIX)/bin/offlink" run ./saxpy

clean:
	$(RM) saxpy main.o kernels.o

.PHONY: run clean
