// The first library that offlink.cfg has clang load. The other two need symbols that another
// release lacks, so this one checks the release. For OpenMP it then loads Frontend.cpp.
// Another release lays its classes out differently, so until the check has passed, only LLVM's C
// interface and its headers' own code may be used.

#include "common/CommandLine.h"
#include "common/LlvmRelease.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/Support/Path.h"

#include <dlfcn.h>
#include <span>

using namespace llvm;

namespace offlink::plugin {
namespace {

/// Tools such as clang-tidy load this too, from any release, and generate no code. Only the
/// compiler has `cc1_main`, and one that can load plugins exports all its symbols.
bool isInCompiler(std::span<char *> arguments) {
  return dlsym(RTLD_DEFAULT, "_Z8cc1_mainN4llvm8ArrayRefIPKcEES2_Pv") ||
         is_contained(arguments, std::string_view("-cc1"));
}

[[noreturn]] void refuse(const std::string &compiler) {
  fprintf(stderr, "offlink: error: this offlink serves clang %u, but %s is compiling\n",
          release::major, compiler.c_str());
  exit(1);
}

void checkRelease() {
  auto *getVersion = reinterpret_cast<void (*)(unsigned *, unsigned *, unsigned *)>(
      dlsym(RTLD_DEFAULT, "LLVMGetVersion"));
  unsigned major = release::major;
  if (getVersion)
    getVersion(&major, nullptr, nullptr);
  else if (dlsym(RTLD_DEFAULT, "LLVMGetGlobalPassRegistry")) // It went in LLVM 17.
    refuse("a clang before 16");
  if (major != release::major)
    refuse("clang " + std::to_string(major));
}

/// Runs when clang loads this library, which `-load` makes it do before it reads the source.
/// The C library passes the program's arguments.
[[gnu::constructor]] void start(int count, char **arguments) {
  if (!isInCompiler({arguments, arguments + count}))
    return;
  checkRelease();
  // A driver that runs its one job itself may have the flag in a configuration file.
  if (std::vector<std::string> words = ownCommandLine();
      is_contained(words, "-cc1") && !is_contained(words, "-fopenmp"))
    return;
  Dl_info self;
  dladdr(reinterpret_cast<void *>(start), &self);
  SmallString<128> frontend = sys::path::parent_path(self.dli_fname);
  sys::path::append(frontend, OFFLINK_FRONTEND_FILE);
  if (dlopen(frontend.c_str(), RTLD_LAZY))
    return;
  fprintf(stderr, "offlink: error: cannot load the plugin that repairs OpenMP: %s\n", dlerror());
  exit(1);
}

} // namespace
} // namespace offlink::plugin
