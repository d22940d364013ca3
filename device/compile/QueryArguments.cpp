#include "device/compile/QueryArguments.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/IRBuilder.h"

using namespace llvm;

namespace offlink::device {
namespace {

/// Returns the function that takes its place. Each call asks the queries just before.
Function *addArguments(Function &function, ArrayRef<StringRef> queries) {
  Module &slice = *function.getParent();
  Type *answer = Type::getInt32Ty(slice.getContext());
  SmallVector<Type *> parameters(function.getFunctionType()->params());
  parameters.append(queries.size(), answer);
  Function *longer =
      Function::Create(FunctionType::get(function.getReturnType(), parameters, false),
                       function.getLinkage(), function.getAddressSpace());
  slice.getFunctionList().insert(function.getIterator(), longer);
  longer->copyAttributesFrom(&function);
  longer->copyMetadata(&function, 0);
  longer->takeName(&function);
  longer->addFnAttr(queriesAttribute, join(queries, ","));
  longer->splice(longer->end(), &function);
  for (auto [from, to] : zip(function.args(), longer->args()))
    from.replaceAllUsesWith(&to);

  for (User *user : make_early_inc_range(function.users())) {
    auto *call = cast<CallInst>(user);
    IRBuilder<> builder(call);
    SmallVector<Value *> arguments(call->args());
    for (StringRef query : queries)
      arguments.push_back(builder.CreateCall(slice.getOrInsertFunction(query, answer)));
    SmallVector<OperandBundleDef> bundles;
    call->getOperandBundlesAsDefs(bundles);
    CallInst *replacement = builder.CreateCall(longer, arguments, bundles);
    replacement->setCallingConv(call->getCallingConv());
    replacement->setAttributes(call->getAttributes());
    replacement->copyMetadata(*call);
    call->replaceAllUsesWith(replacement);
    call->eraseFromParent();
  }
  function.eraseFromParent();
  return longer;
}

void rewriteCallsOfOtherSlices(const Job &job, Module &slice) {
  for (const Interface &callee : job.callees)
    for (const AttributeFact &fact : callee.attributes)
      if (Function *function = slice.getFunction(callee.name);
          fact.key == queriesAttribute && function && function->isDeclaration())
        addArguments(*function, to_vector(split(fact.text, ',')));
}

/// By function: the queries that it reaches.
MapVector<Function *, SmallVector<StringRef>> findAskers(const Job &job, Module &slice) {
  MapVector<Function *, SmallVector<StringRef>> askers;
  for (StringRef name : job.directives.queries) {
    SetVector<Function *> reaching;
    if (Function *query = slice.getFunction(name))
      reaching.insert(query);
    for (size_t next = 0; next < reaching.size(); ++next)
      for (User *user : reaching[next]->users())
        if (Function *caller = cast<CallInst>(user)->getCaller(); reaching.insert(caller))
          askers[caller].push_back(name);
  }
  return askers;
}

void rewriteDefinitions(const Job &job, Module &slice) {
  DenseMap<std::pair<Function *, StringRef>, Argument *> answers;
  for (auto &[function, queries] : findAskers(job, slice)) {
    Function *longer = addArguments(*function, queries);
    for (auto [query, argument] : zip(reverse(queries), reverse(longer->args())))
      answers[{longer, query}] = &argument;
  }
  for (StringRef name : job.directives.queries)
    if (Function *query = slice.getFunction(name))
      for (User *user : make_early_inc_range(query->users())) {
        auto *call = cast<CallInst>(user);
        call->replaceAllUsesWith(answers.at({call->getCaller(), name}));
        call->eraseFromParent();
      }
}

} // namespace

void passQueriesAsArguments(const Job &job, Module &slice) {
  rewriteCallsOfOtherSlices(job, slice);
  rewriteDefinitions(job, slice);
}

} // namespace offlink::device
