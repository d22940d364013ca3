// What the flags for the device's compiler and linker ask for. Clang 22 passes these on in the
// belief that the wrapper runs clang and lld, whose work offlink does itself.
#pragma once

#include "wrapper/Options.h"

namespace offlink::wrapper {

struct DeviceFile {
  /// A path, or with `isLibrary` the NAME of "-lNAME".
  std::string name;
  bool isLibrary;
  bool wholeArchive;
};

struct DeviceFlags {
  device::CompileOptions compile;
  std::vector<std::string> linkerArguments, ptxasArguments;
  std::vector<DeviceFile> files;
  std::vector<std::string> searchPaths;
  /// Those that LLVM flags of the form "@FILE" name.
  std::vector<std::string> flagFiles;
  host::RocmLocation rocm;
  /// Where the optimisation records go; by default, beside the output.
  std::string recordFile;
  /// Flags that can have no effect on a link, for a warning.
  std::vector<std::string> unused;
};

llvm::Expected<DeviceFlags> parseDeviceFlags(const Options &options, const llvm::Triple &target);

} // namespace offlink::wrapper
