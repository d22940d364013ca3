#include "wrapper/OptionTable.h"

#include "common/Errors.h"
#include "common/LlvmRelease.h"

#include "llvm/Option/Option.h"

using namespace llvm;
using namespace llvm::opt;

namespace offlink::wrapper {
namespace {

#if OFFLINK_OPTION_STRING_TABLE
#define OPTTABLE_STR_TABLE_CODE
#define OPTTABLE_PREFIXES_TABLE_CODE
#include "Options.inc"
#undef OPTTABLE_STR_TABLE_CODE
#undef OPTTABLE_PREFIXES_TABLE_CODE
#else
#define PREFIX(name, spellings)                                                                    \
  constexpr StringLiteral name##Terminated[] = spellings;                                          \
  constexpr ArrayRef<StringLiteral> name(name##Terminated, std::size(name##Terminated) - 1);
#include "Options.inc"
#undef PREFIX
#endif

constexpr OptTable::Info optionInfos[] = {
#define OPTION(...) LLVM_CONSTRUCT_OPT_INFO(__VA_ARGS__),
#include "Options.inc"
#undef OPTION
};

} // namespace

#if OFFLINK_OPTION_STRING_TABLE
OptionTable::OptionTable() : GenericOptTable(OptionStrTable, OptionPrefixesTable, optionInfos) {}
#else
OptionTable::OptionTable() : GenericOptTable(optionInfos) {}
#endif

Error OptionTable::checkForeign(StringRef word) const {
  if (!word.starts_with("--offlink-"))
    return Error::success();
  std::string nearest;
  bool isClose = findNearest(word, nearest) <= 3;
  return failure("unknown option '" + word + "'" +
                 (isClose ? "; did you mean '" + nearest + "'?" : ""));
}

} // namespace offlink::wrapper
