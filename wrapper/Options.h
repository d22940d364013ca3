// The command line of clang-linker-wrapper, as types.
#pragma once

#include "common/Driver.h"
#include "common/format/CompressedBundle.h"
#include "device/DeviceLink.h"
#include "host/inputs/LinkLine.h"
#include "host/targets/DeviceLibraries.h"

namespace offlink::wrapper {

/// A value of the form "[TRIPLE=]TEXT".
struct TargetValue {
  /// Empty for every target.
  std::string triple;
  std::string text;

  bool appliesTo(const llvm::Triple &target) const;
};

struct BitcodeLibrary {
  /// "KIND-TRIPLE-ARCH".
  std::string target;
  std::string path;
};

struct OverrideImage {
  OffloadKind kind;
  std::string path;
};

enum class Severity { Ignore, Warn, Error };

struct Options {
  enum class Action {
    Link,
    EmitFatBinary,
    EmitImage,
    DescribeOutput,
    RunJob,
    ShowHelp,
    ShowHiddenHelp,
    ShowVersion,
    AskHostLinker
  };
  Action action = Action::Link;

  std::string linkerPath;
  llvm::Triple hostTriple;
  host::LinkLine line;
  /// The arguments that are not part of `line`, as they were written.
  std::vector<std::string> ownArguments;
  /// Those of them that are lld's flags too, and that the user may have meant for the host link.
  std::vector<std::string> lldFlags;
  /// For libomptarget, if the output needs it.
  bool addsRunPath = false;

  /// Flags for the device link, in the spelling of clang and of lld. The wrapper's own forms of
  /// them, such as --opt-level, are translated.
  std::vector<TargetValue> compilerFlags, linkerFlags;
  std::vector<TargetValue> builtinBitcode;
  std::vector<BitcodeLibrary> bitcodeLibraries;
  std::vector<OverrideImage> overrideImages;
  host::TargetChoice targets;
  /// The pass plugin has handed over an unoptimised module, with these target features.
  bool forCompiler = false, isForSize = false;
  std::string compiledSource, targetFeatures;
  /// The compile that this run is part of, if a report is asked for.
  driver::Compile compile;
  bool embedBitcode = false;
  bool requireBitcode = false;
  bool makesKernelsLean = true;
  std::vector<std::string> skippedWorkarounds;
  bool wantsToolchainRuntime = false;
  std::optional<BundleCompression> compression;
  Severity missingKernels = Severity::Warn;

  device::LinkOptions link;
  host::WorkspaceOptions workspace;
  bool printWrappedModule = false;
  std::string timeTraceFile;
  unsigned timeTraceGranularity = 500;
  std::string reproducerFile;
  std::string jobIndexFile;
  std::vector<std::string> reportFiles;
};

/// The old HIP driver passes a flag on only from -Xoffload-linker, so offlink's may come that way.
bool isOwnDeviceLinkerFlag(llvm::StringRef flag);

/// `arguments` excludes the program's name, and may name response files. OFFLINK_FLAGS follows
/// them.
llvm::Expected<Options> parseOptions(llvm::ArrayRef<const char *> arguments);

void printHelp(bool showHidden);

} // namespace offlink::wrapper
