// The workarounds that rewrite a file's syntax tree before clang generates its code.
#pragma once

#include "workarounds/Outcome.h"
#include "workarounds/clang/source/Site.h"

namespace offlink::workarounds::source {

// These change how the host launches a kernel, so they run for the host and for every device.
Outcome captureSharedByReference(Site &site);
Outcome mapLastPrivates(Site &site);
Outcome shareVariablesAmongTeams(Site &site);

// These change only what the host asks of its runtime.
Outcome copyFirstPrivatesAtOnce(Site &site);
Outcome refuseMappersOfOtherElements(Site &site);
Outcome updatePieceByPiece(Site &site);

/// The conditions of metadirectives that clang has taken for false without evaluating them.
llvm::SmallVector<clang::SourceLocation> findIgnoredConditions(clang::ASTContext &context);

// These are for the host, whose invalid IR a device's compile could not read.
Outcome lockBoolReductions(Site &site);
Outcome runArrayScanInOrder(Site &site);

Outcome chooseTeamsLoopForm(Site &site);
Outcome shareVariablesInTeam(Site &site);
Outcome runConditionalLastPrivateInOrder(Site &site);
Outcome runScanInOrder(Site &site);
Outcome turnMaskedTaskLoopIntoMaster(Site &site);
Outcome shareVariablesWithTaskLoop(Site &site);
Outcome giveTaskLoopsTheirMembers(Site &site);
Outcome keepTaskLoopsLastValues(Site &site);
Outcome widenLinearSteps(Site &site);
Outcome tieTasks(Site &site);
Outcome keepLoopsApartForLastPrivate(Site &site);
Outcome orderStaticDoacross(Site &site);
Outcome updateDespiteParentheses(Site &site);
Outcome compareRealsByValue(Site &site);
Outcome computeAtomicCaptures(Site &site);
Outcome sizeReducedSections(Site &site);
Outcome useCopiesOfReducedMembers(Site &site);
Outcome refuseReducedSelfPointers(Site &site);
Outcome obeyAlignmentTraits(Site &site);
Outcome separateNestedCopies(Site &site);
Outcome keepCopiedReferencesOnStack(Site &site);
Outcome dropSharingAllocators(Site &site);
Outcome notePrivateReferences(Site &site);
Outcome noteAlignments(Site &site);

} // namespace offlink::workarounds::source
