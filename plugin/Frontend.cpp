// The frontend plugin, which Plugin.cpp loads into a compile for OpenMP offloading. It sees each
// function before clang's code generator does, and runs the workarounds that need the source.

#include "plugin/CompilerCommand.h"
#include "workarounds/Selection.h"
#include "workarounds/Table.h"
#include "workarounds/clang/source/Repairs.h"

#include "clang/AST/ASTConsumer.h"
#include "clang/AST/ExprCXX.h"
#include "clang/Basic/TargetInfo.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/FrontendPluginRegistry.h"
#include "clang/Lex/PreprocessorOptions.h"
#include "clang/Sema/Sema.h"

using namespace clang;

namespace offlink::plugin {
namespace {

using workarounds::Id;
using workarounds::Outcome;
namespace source = workarounds::source;

struct SourceRepair {
  Id id;
  Outcome (*run)(source::Site &);
  bool isAlsoForHost = false;
};

/// The first three must see a directive's clauses as the host does.
constexpr SourceRepair sourceRepairs[] = {
    {Id::DefaultCaptures, source::captureSharedByReference, true},
    {Id::UnmappedLastPrivate, source::mapLastPrivates, true},
    {Id::LaunchVariables, source::shareVariablesAmongTeams, true},
    {Id::LateCopies, source::copyFirstPrivatesAtOnce, true},
    {Id::MapperElements, source::refuseMappersOfOtherElements, true},
    {Id::ScatteredUpdates, source::updatePieceByPiece, true},
    {Id::UntiedTasks, source::tieTasks},
    {Id::ReducedSections, source::sizeReducedSections},
    {Id::ReducedMembers, source::useCopiesOfReducedMembers},
    {Id::SelfPointers, source::refuseReducedSelfPointers},
    {Id::BoolReductions, source::lockBoolReductions, true},
    {Id::AllocatorTraits, source::obeyAlignmentTraits},
    {Id::NestedCopies, source::separateNestedCopies},
    {Id::CopiedReferences, source::keepCopiedReferencesOnStack},
    {Id::Allocators, source::dropSharingAllocators},
    {Id::PrivateReferences, source::notePrivateReferences},
    {Id::AlignedVariables, source::noteAlignments},
    {Id::TeamVariables, source::shareVariablesInTeam},
    {Id::TeamsLoop, source::chooseTeamsLoopForm},
    {Id::ConditionalLastPrivate, source::runConditionalLastPrivateInOrder},
    {Id::FusedLastPrivate, source::keepLoopsApartForLastPrivate},
    {Id::Scan, source::runScanInOrder},
    {Id::ArrayScan, source::runArrayScanInOrder, true},
    {Id::MaskedTaskLoop, source::turnMaskedTaskLoopIntoMaster},
    {Id::ParallelTaskLoop, source::shareVariablesWithTaskLoop},
    {Id::TaskLoopFirstPrivate, source::giveTaskLoopsTheirMembers},
    {Id::TaskLoopLastPrivate, source::keepTaskLoopsLastValues},
    {Id::LinearSteps, source::widenLinearSteps},
    {Id::StaticDoacross, source::orderStaticDoacross},
    {Id::AtomicParentheses, source::updateDespiteParentheses},
    {Id::RealCompare, source::compareRealsByValue},
    {Id::AtomicCompare, source::computeAtomicCaptures},
};

std::vector<std::string> findSkippedWorkarounds(const CompilerInstance &compiler) {
  std::vector<std::string> ids;
  for (const auto &[macro, isUndefined] : compiler.getPreprocessorOpts().Macros)
    if (StringRef id = macro; !isUndefined && id.consume_front(skipMacro))
      ids.emplace_back(id);
  return ids;
}

class Repairer : public ASTConsumer {
public:
  explicit Repairer(CompilerInstance &compiler) : compiler(compiler) {
    const llvm::Triple &triple = compiler.getTarget().getTriple();
    workarounds::Selection selection(triple, findSkippedWorkarounds(compiler));
    bool isGpu = triple.isAMDGCN() || triple.isNVPTX();
    for (const SourceRepair &repair : sourceRepairs)
      if ((isGpu || repair.isAlsoForHost) && selection.has(repair.id))
        repairs.push_back(repair);
    if (!compiler.getLangOpts().OpenMPIsTargetDevice) {
      unmarkedSkips = findSkippedWorkarounds(compiler);
      checksConditions = selection.has(Id::MetadirectiveConditions);
    }
    if (auto host = llvm::MemoryBuffer::getFile(compiler.getLangOpts().OMPHostIRFile))
      heardFromHost = source::listenToHost((*host)->getBuffer());
  }

  bool HandleTopLevelDecl(DeclGroupRef declarations) override {
    for (const std::string &id : std::exchange(unmarkedSkips, {}))
      source::leaveMark(compiler.getSema(), skipMacro + id);
    for (Decl *declaration : declarations)
      repairWithin(*declaration);
    return true;
  }

  void HandleInlineFunctionDefinition(FunctionDecl *function) override { repairWithin(*function); }
  void HandleCXXStaticMemberVarInstantiation(VarDecl *variable) override {
    repairWithin(*variable);
  }

  /// Only by now is it known which of the host's functions are used.
  void HandleTranslationUnit(ASTContext &context) override {
    if (checksConditions)
      for (SourceLocation condition : source::findIgnoredConditions(context))
        context.getDiagnostics().Report(
            condition,
            context.getDiagnostics().getCustomDiagID(
                DiagnosticsEngine::Warning,
                "clang takes this condition for false, as it is no constant; choose between the "
                "directives with an 'if' statement [metadirective-conditions]"));
    for (const auto &[function, error] : std::exchange(errorsInHostFunctions, {}))
      if (function->isUsed() || context.DeclMustBeEmitted(function))
        error.second.Emit(context.getDiagnostics().Report(error.first, error.second.getDiagID()));
  }

private:
  CompilerInstance &compiler;
  SmallVector<SourceRepair> repairs;
  llvm::StringSet<> heardFromHost;
  /// Plugin.cpp learns of them from the host's module.
  std::vector<std::string> unmarkedSkips;
  bool checksConditions = false;
  /// A body can be reached twice: a method's through its class, a lambda's through its function.
  llvm::DenseSet<const FunctionDecl *> repaired;
  std::vector<std::pair<const FunctionDecl *, PartialDiagnosticAt>> errorsInHostFunctions;

  /// It is an error only if the code is generated.
  void refuse(const source::Site &site, Id id, const std::string &why) {
    PartialDiagnostic error(
        site.context.getDiagnostics().getCustomDiagID(DiagnosticsEngine::Error, "%0 [%1]"),
        site.context.getDiagAllocator());
    error << why << workarounds::table()[llvm::to_underlying(id)].id;
    auto isTarget = [](const Stmt *statement) {
      const auto *directive = dyn_cast<OMPExecutableDirective>(statement);
      return directive && isOpenMPTargetExecutionDirective(directive->getDirectiveKind());
    };
    if (!site.isForDevice() || isTarget(site.statement) || llvm::any_of(site.parents, isTarget))
      errorsInHostFunctions.push_back({&site.function, {site.location(), error}});
    else
      site.sema.DeviceDeferredDiags[&site.function].emplace_back(site.location(), error);
  }

  void repairWithin(Decl &declaration) {
    // After an error the tree may be incomplete, and no code is generated.
    if (declaration.isTemplated() || compiler.getDiagnostics().hasErrorOccurred())
      return;
    if (auto *function = dyn_cast<FunctionDecl>(&declaration)) {
      if (auto *constructor = dyn_cast<CXXConstructorDecl>(function))
        for (CXXCtorInitializer *initializer : constructor->inits())
          repairTree(initializer->getInit(), nullptr);
      for (ParmVarDecl *parameter : function->parameters())
        if (!parameter->hasUnparsedDefaultArg() && !parameter->hasUninstantiatedDefaultArg())
          repairTree(parameter->getDefaultArg(), nullptr);
      if (function->doesThisDeclarationHaveABody() && !repaired.contains(function))
        repairTree(function->getBody(), function);
    } else if (auto *variable = dyn_cast<VarDecl>(&declaration)) {
      repairTree(variable->getInit(), nullptr);
    } else if (auto *field = dyn_cast<FieldDecl>(&declaration)) {
      repairTree(field->getInClassInitializer(), nullptr);
    } else if (isa<NamespaceDecl, LinkageSpecDecl, ExportDecl, RecordDecl>(declaration)) {
      for (Decl *member : cast<DeclContext>(declaration).decls())
        repairWithin(*member);
    }
  }

  /// Outside a function, only lambdas hold statements.
  void repairTree(Stmt *root, FunctionDecl *outermost) {
    SmallVector<const FunctionDecl *> finished = {outermost};
    source::walk(root, [&](Stmt *&statement, ArrayRef<Stmt *> parents) {
      if (!isa<OMPExecutableDirective, DeclStmt, CompoundStmt>(statement))
        return;
      FunctionDecl *function = findFunction(statement, parents, outermost);
      if (!function || repaired.contains(function))
        return;
      finished.push_back(function);
      source::Site site = {
          compiler.getSema(), compiler.getASTContext(), *function, statement, parents,
          heardFromHost};
      for (const SourceRepair &repair : repairs)
        if (Outcome outcome = repair.run(site); outcome.kind == Outcome::CannotBeApplied)
          refuse(site, repair.id, outcome.why);
    });
    repaired.insert(finished.begin(), finished.end());
  }

  /// Null within a generic lambda, whose instances clang hands over like other functions.
  static FunctionDecl *findFunction(Stmt *statement, ArrayRef<Stmt *> parents,
                                    FunctionDecl *outermost) {
    FunctionDecl *function = outermost;
    for (size_t depth = 0; depth < parents.size(); ++depth)
      if (auto *lambda = dyn_cast<LambdaExpr>(parents[depth])) {
        if (lambda->isGenericLambda())
          return nullptr;
        if (lambda->getBody() == (depth + 1 < parents.size() ? parents[depth + 1] : statement))
          function = lambda->getCallOperator();
      }
    return function;
  }
};

class RepairAction : public PluginASTAction {
  ActionType getActionType() override { return AddBeforeMainAction; }

  bool ParseArgs(const CompilerInstance &compiler, const std::vector<std::string> &) override {
    const LangOptions &language = compiler.getLangOpts();
    return language.OpenMP && !language.OpenMPSimd &&
           (language.OpenMPIsTargetDevice || !language.OMPTargetTriples.empty());
  }

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &compiler, StringRef) override {
    return std::make_unique<Repairer>(compiler);
  }
};

// NOLINTNEXTLINE(bugprone-throwing-static-initialization): this is how clang finds a plugin.
const FrontendPluginRegistry::Add<RepairAction> registration("offlink",
                                                             "Repairs OpenMP constructs");

} // namespace
} // namespace offlink::plugin
