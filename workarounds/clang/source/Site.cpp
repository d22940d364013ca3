#include "workarounds/clang/source/Site.h"

#include "workarounds/clang/source/Directives.h"

#include "clang/AST/ASTConsumer.h"
#include "clang/AST/Attr.h"
#include "clang/AST/ExprCXX.h"
#include "clang/Sema/Sema.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;

namespace offlink::workarounds::source {
namespace {

constexpr llvm::StringLiteral wordPrefix = "__offlink_host_says_";

void walkUnder(SmallVector<Stmt *> &parents, Stmt *&statement, Visitor visit) {
  if (!statement)
    return;
  parents.push_back(statement);
  if (auto *region = dyn_cast<CapturedStmt>(statement)) {
    Stmt *original = region->getCapturedStmt(), *body = original;
    walkUnder(parents, body, visit);
    if (body != original)
      setBody(*region, body);
  } else if (auto *lambda = dyn_cast<LambdaExpr>(statement); lambda && lambda->isGenericLambda()) {
    for (FunctionDecl *instance : lambda->getDependentCallOperator()->specializations()) {
      Stmt *body = instance->getBody();
      walkUnder(parents, body, visit);
    }
  } else {
    for (Stmt *&child : statement->children())
      walkUnder(parents, child, visit);
  }
  parents.pop_back();
  visit(statement, parents);
}

} // namespace

void leaveMark(Sema &sema, const Twine &name) {
  ASTContext &context = sema.getASTContext();
  auto *symbol =
      VarDecl::Create(context, context.getTranslationUnitDecl(), {}, {},
                      &context.Idents.get(name.str()), context.CharTy, nullptr, SC_Static);
  symbol->setInit(IntegerLiteral::Create(context, llvm::APInt(8, 0), context.CharTy, {}));
  symbol->addAttr(UsedAttr::CreateImplicit(context));
  symbol->addAttr(NoDebugAttr::CreateImplicit(context));
  sema.getASTConsumer().HandleTopLevelDecl(DeclGroupRef(symbol));
}

void tellDevices(const Site &site, StringRef word) {
  leaveMark(site.sema, wordPrefix + word + "_");
}

llvm::StringSet<> listenToHost(StringRef hostBitcode) {
  // Bitcode holds the names of its symbols as plain text.
  llvm::StringSet<> words;
  for (StringRef rest = hostBitcode.split(wordPrefix).second; !rest.empty();
       rest = rest.split(wordPrefix).second)
    words.insert(rest.take_while(llvm::isAlnum));
  return words;
}

void walk(Stmt *&root, Visitor visit) {
  SmallVector<Stmt *> parents;
  walkUnder(parents, root, visit);
}

} // namespace offlink::workarounds::source
