// A scalar that a target region uses without a clause is one variable for all its teams, but clang
// gives each a copy. Teams can only tell through atomics, as nothing else orders them. So where
// those may change it or order its changes, the host maps a copy and passes its address.

#include "workarounds/clang/source/Builder.h"
#include "workarounds/clang/source/Directives.h"
#include "workarounds/clang/source/Effects.h"
#include "workarounds/clang/source/Repairs.h"
#include "workarounds/clang/source/TargetVariables.h"

#include "clang/Basic/SourceManager.h"
#include "clang/Basic/TargetInfo.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MD5.h"

using namespace clang;
using namespace llvm::omp;

namespace offlink::workarounds::source {
namespace {

bool mayHaveTeams(const ASTContext &context, OMPExecutableDirective &directive) {
  if (isa<OMPTargetDirective>(directive)) {
    bool found = false;
    Stmt *body = directive.getRawStmt();
    walk(body, [&](Stmt *statement, ArrayRef<Stmt *>) {
      auto *inner = dyn_cast<OMPExecutableDirective>(statement);
      found |= inner && !isa<OMPTargetDirective>(inner) && mayHaveTeams(context, *inner);
    });
    return found;
  }
  const auto *clause = directive.getSingleClause<OMPNumTeamsClause>();
  auto isOne = [&](const Stmt *limit) { return !limit || isConstant(context, limit, 1); };
  // A bare kernel's threads have their own copies, as in HIP.
  return isOpenMPTeamsDirective(directive.getDirectiveKind()) &&
         !directive.hasClausesOfKind<OMPXBareClause>() &&
         !(clause && llvm::all_of(clause->children(), isOne));
}

bool teamsCanTell(Stmt *body, const VarDecl &variable, Changes changes) {
  if (!changes.isPlain)
    return changes.any();
  return (changes.isAtomic || changes.isUnknown ||
          findOrdering(body, Among::Teams) != Ordering::None) &&
         !isOnlyTemporary(body, variable, Among::Teams);
}

/// The same in each compile of the file, and different for each instance of a template.
std::string wordFor(const Site &site, const VarDecl &variable) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  PresumedLoc place = site.context.getSourceManager().getPresumedLoc(site.location());
  stream << place.getLine() << ' ' << variable.getName();
  for (const DeclContext *scope = &site.function; scope; scope = scope->getParent())
    if (const auto *function = dyn_cast<FunctionDecl>(scope))
      function->getNameForDiagnostic(stream, site.context.getPrintingPolicy(), /*Qualified=*/true);
  return llvm::utohexstr(llvm::MD5Hash(text));
}

void passAddressOfCopy(Site &site, OMPExecutableDirective &target, const VarDecl &variable) {
  for (CapturedStmt *region : regionsOf(target))
    captureByReference(site, *region, variable);
  // Clang maps whatever a kernel captures by reference.
  unprivatize(site, target, variable);
  Expr *&object = *captureByReference(site, kernelOf(target), variable);
  Expr *value = Builder{site}.valueOf(object);
  object = new (site.context)
      CompoundLiteralExpr(site.location(), site.context.getTrivialTypeSourceInfo(value->getType()),
                          value->getType(), VK_LValue, value, /*fileScope=*/false);
  // The copy is on the host's stack, and a task need not be deferred.
  removeClauses(site, target, {OMPC_nowait});
}

} // namespace

Outcome shareVariablesAmongTeams(Site &site) {
  OMPExecutableDirective *target = site.directive();
  if (!target || !isOpenMPTargetExecutionDirective(target->getDirectiveKind()))
    return {};
  const llvm::Triple &triple = site.context.getTargetInfo().getTriple();
  bool hasTeams = mayHaveTeams(site.context, *target);
  Outcome outcome;
  for (VarDecl *variable : findTargetVariables(*target)) {
    QualType type = variable->getType().getNonReferenceType();
    Changes changes = hasTeams ? findChanges(target->getRawStmt(), *variable) : Changes();
    bool isShared = teamsCanTell(target->getRawStmt(), *variable, changes);
    if (!capturesByCopy(kernelOf(*target), *variable)) {
      // The host has already made a copy for this launch.
      if (isShared && site.isForDevice() && type.isTriviallyCopyableType(site.context)) {
        unprivatize(site, *target, *variable);
        outcome |= {Outcome::Applied};
      }
    } else if (type->isPointerType()) {
      // The runtime translates only a pointer that is passed by value.
      if (isShared && changes.isAtomic && (triple.isAMDGCN() || triple.isNVPTX()))
        outcome |= {Outcome::CannotBeApplied, "",
                    ("clang gives each team its own copy of the pointer '" + variable->getName() +
                     "', which they change atomically; change a mapped index instead")
                        .str()};
    } else if (site.isForDevice() ? !site.heardFromHost.empty() &&
                                        site.heardFromHost.contains(wordFor(site, *variable))
                                  : isShared) {
      if (!site.isForDevice())
        tellDevices(site, wordFor(site, *variable));
      passAddressOfCopy(site, *target, *variable);
      outcome |= {Outcome::Applied};
    }
  }
  return outcome;
}

} // namespace offlink::workarounds::source
