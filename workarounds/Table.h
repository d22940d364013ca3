// What is known of each fault that offlink works around. Table.def has the rows.
#pragma once

#include "workarounds/Outcome.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

namespace offlink::workarounds {

enum class Id : uint8_t {
#define WORKAROUND(name, ...) name,
#include "workarounds/Table.def"
};

/// Whose fault it is. Each has a folder here.
enum class Culprit : uint8_t { Clang, Flang, Runtime, OpenMPOpt, BackEnd };

/// When it runs. The first two need offlink.cfg in the compile.
enum class Stage : uint8_t {
  Source,
  Compile,
  /// In the plugin, and again on each input of the link.
  CompileAndInput,
  /// In the plugin, and again on each slice.
  CompileAndSlice,
  Input,
  /// Before a slice is optimised.
  Slice,
  OpenMPOpt,
  Optimized,
  CodeGeneration,
  /// Before or in code generation, also where clang does that itself.
  EveryBackEnd,
  CodeObject,
  /// In the code by which the host registers its images.
  Registration,
};

enum class Targets : uint8_t { All, Gpus, Amdgpu };

/// A set of LLVM's major releases.
class Releases {
public:
  static constexpr unsigned limit = 64;
  constexpr Releases(std::initializer_list<unsigned> majors = {}) {
    for (unsigned major : majors)
      bits |= uint64_t{1} << major;
  }
  constexpr bool contains(unsigned major) const { return major < limit && (bits >> major & 1); }

private:
  uint64_t bits = 0;
};

struct Workaround {
  /// What users call it. Its reproducer in test/workarounds has this name.
  llvm::StringRef id;
  Culprit culprit;
  Stage stage;
  Targets targets;
  /// Where the reproducer fails without it.
  Releases shownOn;
  /// Where the fault is known to be absent, so that it does not run. All other releases get it.
  Releases absentFrom;
  /// The number of an issue or pull request of llvm/llvm-project, or 0 if none is known.
  unsigned report = 0;
  llvm::StringRef fault, remedy;
};

/// In the order of `Id`.
llvm::ArrayRef<Workaround> table();

/// Success, unless the workaround cannot be applied.
llvm::Error toError(Id id, const Outcome &outcome);

} // namespace offlink::workarounds
