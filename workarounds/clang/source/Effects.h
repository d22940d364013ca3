// What a region does: to one variable, and to the order among its threads. Both follow calls into
// the functions whose bodies are known by now, and assume the worst of all but a few forms. Only
// `const` is trusted in code that cannot be read.
#pragma once

#include "workarounds/clang/source/Site.h"

namespace offlink::workarounds::source {

struct Changes {
  bool isPlain = false, isAtomic = false;
  /// The address goes where it cannot be followed.
  bool isUnknown = false;

  bool any() const { return isPlain || isAtomic || isUnknown; }
};
/// Constructs in `code` that have a private copy of the variable do not count.
Changes findChanges(clang::Stmt *code, const clang::VarDecl &variable);

enum class Among : uint8_t { Threads, Teams };
enum class Ordering : uint8_t { None, Possible, Certain };
/// Whether `code` orders one thread's accesses before another's, or starts or shares out work. A
/// function of another file makes it possible.
Ordering findOrdering(clang::Stmt *code, Among among = Among::Threads);

/// Whether each thread or team only uses values that it has assigned since it last synchronised.
/// Then the variable merely lacks its `private` clause.
bool isOnlyTemporary(clang::Stmt *code, const clang::VarDecl &variable, Among among);

} // namespace offlink::workarounds::source
