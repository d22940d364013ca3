// Makes device programs from summaries alone, so that planning can be tested without bitcode.
#pragma once

#include "device/plan/Plan.h"

#include <algorithm>
#include <random>

namespace offlink::device {

/// Each symbol is strong and stands in the given input. Other inputs declare it as they need to.
class ProgramBuilder {
public:
  explicit ProgramBuilder(llvm::StringRef arch = "gfx90a") : request{{amdgpu::triple, arch}} {}

  Symbol &define(Kind kind, const std::string &name, uint64_t weight, size_t input = 0) {
    inputs.resize(std::max(inputs.size(), input + 1));
    inputs[input].summary.sourceName = "unit" + std::to_string(input);
    std::vector<Symbol> &symbols = inputs[input].summary.symbols;
    homes[name] = {input, symbols.size()};
    return symbols.emplace_back(Symbol{.name = name,
                                       .kind = kind,
                                       .binding = Binding::Strong,
                                       .weight = weight,
                                       .inlineCost = weight,
                                       .exported = kind == Kind::Kernel});
  }

  /// A function that is always shared, if it can be.
  void defineHeavy(const std::string &name, size_t input = 0) {
    define(Kind::Function, name, 5000, input).noInline = true;
  }

  Symbol &operator[](const std::string &name) {
    auto [input, number] = homes.lookup(name);
    return inputs[input].summary.symbols[number];
  }

  void use(const std::string &user, const std::string &used, Use how) {
    Kind kind = (*this)[used].kind;
    std::vector<Symbol> &symbols = inputs[homes.lookup(user).first].summary.symbols;
    uint32_t number = std::ranges::find(symbols, used, &Symbol::name) - symbols.begin();
    if (number == symbols.size())
      symbols.push_back({.name = used, .kind = kind == Kind::Kernel ? Kind::Function : kind});
    (*this)[user].edges.push_back({number, how});
  }

  /// The plan lives until the next call.
  const Plan &plan(bool reversed = false, const PlanOptions &options = {}) {
    ordered = inputs;
    if (reversed)
      std::ranges::reverse(ordered);
    request.inputs.resize(ordered.size());
    program = llvm::cantFail(resolveSymbols(request, ordered));
    return planned = planSlices(program, options);
  }

  NodeId node(llvm::StringRef name) const { return program.byName.lookup(name); }
  const Slice &sliceOf(llvm::StringRef name) const {
    return planned.slices[planned.definingSlice.at(node(name))];
  }
  bool holds(const Slice &slice, llvm::StringRef name) const {
    return std::ranges::count(slice.members, node(name), &Member::node) != 0;
  }

private:
  ImageRequest request;
  std::vector<IndexedInput> inputs, ordered;
  llvm::StringMap<std::pair<size_t, size_t>> homes;
  Program program;
  Plan planned;
};

/// Kernels and functions of all sizes that call each other, take addresses and use variables.
inline void addRandomProgram(ProgramBuilder &builder, unsigned seed) {
  std::mt19937 random(seed);
  auto name = [](const char *stem, unsigned number) { return stem + std::to_string(number); };
  constexpr unsigned units = 3, kernels = 6, functions = 16, variables = 6;
  for (unsigned i = 0; i < kernels; ++i)
    builder.define(Kind::Kernel, name("kernel", i), 20, i % units);
  for (unsigned i = 0; i < functions; ++i) {
    uint64_t weight = 4 << random() % 11;
    Symbol &function =
        builder.define(Kind::Function, name("function", i), weight, random() % units);
    function.noInline = random() % 2;
    function.callsUnknown = random() % 12 == 0;
  }
  for (unsigned i = 0; i < variables; ++i) {
    builder.define(Kind::Variable, name("variable", i), 8, random() % units);
    uint64_t bytes = random() % 10 ? 1 + random() % 3000 : 0;
    Symbol &lds = builder.define(Kind::Lds, name("lds", i), bytes, random() % units);
    lds.alignment = 1 << random() % 7;
  }
  for (unsigned i = 0; i < kernels + functions; ++i) {
    std::string user = i < kernels ? name("kernel", i) : name("function", i - kernels);
    for (unsigned calls = random() % 3; calls > 0; --calls) {
      std::string callee = name("function", random() % functions);
      builder.use(user, callee, random() % 8 ? Use::Call : Use::Address);
    }
    if (random() % 3 == 0)
      builder.use(user, name("variable", random() % variables), Use::Address);
    if (random() % 3 == 0)
      builder.use(user, name("lds", random() % variables), Use::Address);
  }
}

constexpr unsigned seeds = 300;

} // namespace offlink::device
