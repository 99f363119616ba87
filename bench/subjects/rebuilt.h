// Code whose speed depends on the compiler and its flags: the header-only peers, and our own
// inlined single-key calls. rebuilt_peers.cpp is compiled once for each compiler and instruction
// set, into a module of its own. In one program, the linker would keep one copy of each inline
// function.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "bench/subject.h"

namespace blockbloom::bench {

struct Build {
  std::string name;  // such as clang-native or gcc-avx2
  // Named FAMILY@BUILD, where the family is one-word, or boost-8x32 for fast_multiblock32<8>.
  std::vector<Design> peers;
  SingleKeyLoops our_loops;
};

// Every build that this CPU can run.
const std::vector<Build>& builds();

// The peers of these families, from every build whose name ends in `ending`.
std::vector<Design> peers(const std::vector<std::string>& families, std::string_view ending = "");

// What each module exports.
extern "C" [[gnu::visibility("default")]] void describe_build(Build& build);

}  // namespace blockbloom::bench
