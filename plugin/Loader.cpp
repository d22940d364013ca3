// The first library that offlink.cfg has clang load. The other two need symbols that another
// release lacks, so this one checks the release. For OpenMP it then loads Frontend.cpp.

#include "common/CommandLine.h"
#include "common/LlvmRelease.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/Support/Path.h"

#include <dlfcn.h>

using namespace llvm;

namespace offlink::plugin {
namespace {

/// Tools such as clang-tidy load this too, from any release, and generate no code. Only the
/// compiler has `cc1_main`, and one that can load plugins exports all its symbols.
bool isInCompiler() {
  return dlsym(RTLD_DEFAULT, "_Z8cc1_mainN4llvm8ArrayRefIPKcEES2_Pv") ||
         is_contained(ownCommandLine(), "-cc1");
}

/// Another release lays its classes out differently, so only C may be used until this has passed.
void checkRelease() {
  auto *getVersion = reinterpret_cast<void (*)(unsigned *, unsigned *, unsigned *)>(
      dlsym(RTLD_DEFAULT, "LLVMGetVersion"));
  unsigned major = release::major;
  if (getVersion)
    getVersion(&major, nullptr, nullptr);
  if (major == release::major)
    return;
  fprintf(stderr, "offlink: error: this offlink serves clang %u, but clang %u is compiling\n",
          release::major, major);
  exit(1);
}

/// Runs when clang loads this library, which `-load` makes it do before it reads the source.
[[gnu::constructor]] void start() {
  if (!isInCompiler())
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
