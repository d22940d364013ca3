// LLVM writes the registration code, but around a stand-in for the fat binary: as an IR constant
// that would be hashed, and copied several times on its way through the assembler. The real bytes
// are appended to the finished object, whose section header is then pointed at them.
#include "host/Registration.h"

#include "common/LlvmRelease.h"
#include "host/Embedded.h"
#include "host/HostCodegen.h"
#include "host/Symbols.h"

#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/Frontend/Offloading/OffloadWrapper.h"
#include "llvm/Frontend/Offloading/Utility.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Object/ELF.h"
#include "llvm/Support/TimeProfiler.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;

namespace offlink::host {
namespace {

constexpr uint64_t partAlignment = 8;

std::string payloadSection(OffloadKind kind, const RegistrationOptions &options) {
  bool isRelocatable = kind == OffloadKind::OpenMP && !options.tableSuffix.empty();
  return (options.placement.sectionPrefix + fatBinarySection(kind) +
          (isRelocatable ? ".relocatable" : ""))
      .str();
}

/// The parts of `binary` with the padding between them, and where each begins.
struct Payload {
  std::vector<StringRef> pieces;
  std::vector<uint64_t> offsets;
  uint64_t size = 0;

  explicit Payload(const FatBinary &binary) {
    static constexpr char zeros[partAlignment] = {};
    for (const std::string &part : binary.parts) {
      pieces.emplace_back(zeros, offsetToAlignment(size, Align(partAlignment)));
      offsets.push_back(size + pieces.back().size());
      pieces.emplace_back(part);
      size = offsets.back() + part.size();
    }
  }
};

Error addRegistrationCode(Module &module, const FatBinary &binary, StringRef table) {
  // LLVM reads no more of a part than the header of an offload binary.
  constexpr size_t standInSize = 128;
  std::vector<ArrayRef<char>> standIns;
  standIns.reserve(binary.parts.size());
  for (const std::string &part : binary.parts)
    standIns.push_back(ArrayRef(part.data(), part.size()).take_front(standInSize));
  offloading::EntryArrayTy entries = offloading::getOffloadEntryArray(module, table);
  if (binary.kind == OffloadKind::OpenMP)
    return offloading::wrapOpenMPBinaries(module, standIns, entries);
  if (binary.kind == OffloadKind::Hip)
    return offloading::wrapHIPBinary(module, standIns.front(), entries);
  return offloading::wrapCudaBinary(module, standIns.front(), entries, "", false);
}

/// Replaces the stand-ins by offsets from one variable, which has its section to itself.
GlobalVariable *mergeStandIns(Module &module, OffloadKind kind, const Payload &payload,
                              StringRef section) {
  SmallVector<GlobalVariable *> standIns;
  for (GlobalVariable &variable : module.globals())
    if (variable.getSection() == fatBinarySection(kind))
      standIns.push_back(&variable);
  IRBuilder<> builder(module.getContext());
  auto *start = new GlobalVariable(module, builder.getInt8Ty(), true, GlobalValue::InternalLinkage,
                                   builder.getInt8(1), "__offlink_" + kindName(kind) + "_images");
  start->setSection(section);
  start->setAlignment(Align(kind == OffloadKind::Hip ? bundleAlignment : partAlignment));
  for (auto [standIn, offset] : zip_equal(standIns, payload.offsets)) {
    standIn->replaceAllUsesWith(builder.CreateConstGEP1_64(builder.getInt8Ty(), start, offset));
    standIn->eraseFromParent();
  }
  return start;
}

/// Objects from the old HIP driver register their own kernels. They must share our handle, or the
/// runtime would load the image twice, with two copies of each variable.
void serveOldDriverObjects(Module &module, GlobalVariable &images, const Selection &selection) {
  GlobalVariable *handle = module.getNamedGlobal(".hip.binary_handle");
  for (const HostObject *object : selection.taken) {
    for (StringRef name : object->offload.oldDriverSymbols) {
      if (!module.getNamedValue(name))
        GlobalAlias::create(GlobalValue::ExternalLinkage, name,
                            name.starts_with("__hip_fatbin") ? &images : handle)
            ->setVisibility(GlobalValue::HiddenVisibility);
    }
  }
  if (module.alias_empty())
    return;
  // They also unregister the image first, and clear the handle.
  auto *unregister = cast<CallInst>(module.getFunction("__hipUnregisterFatBinary")->user_back());
  Value *isRegistered = IRBuilder<>(unregister).CreateIsNotNull(unregister->getArgOperand(0));
  Instruction *branch = SplitBlockAndInsertIfThen(isRegistered, unregister->getIterator(), false);
  unregister->moveBefore(*branch->getParent(), branch->getIterator());
}

/// An entry of LLVM 19 lacks the pointer through which the host reaches a managed variable, so
/// LLVM's loop skips it. That pointer has the name of the variable, and we can refer to it by that.
Error registerManagedVariables(Module &module, const Selection &selection) {
  Function *registerGlobals = module.getFunction(".hip.globals_reg");
  IRBuilder<> builder(&*registerGlobals->getEntryBlock().getFirstInsertionPt());
  Type *pointer = builder.getPtrTy();
  Error problems = Error::success();
  for (const HostObject *object : selection.taken) {
    for (const OffloadEntry &entry : object->offload.entries) {
      std::string name = entry.deviceName().str();
      if (entry.kind != OffloadKind::Hip || !entry.isManaged() || module.getNamedValue(name))
        continue;
      if (!is_contained(map_range(readSymbols(object->bytes), std::mem_fn(&Symbol::name)), name)) {
        problems = joinErrors(
            std::move(problems),
            createStringError(object->origin + ": cannot register the __managed__ variable " +
                              demangle(StringRef(name).split(".static.").first) +
                              ": it has internal linkage, and LLVM 19's entry table does not say "
                              "where it is\n>>> give it external linkage"));
        continue;
      }
      // The size of a type is a multiple of its alignment.
      uint64_t alignment = MinAlign(entry.size, bundleAlignment);
      builder.CreateCall(module.getOrInsertFunction("__hipRegisterManagedVar", builder.getVoidTy(),
                                                    pointer, pointer, pointer, pointer,
                                                    builder.getInt64Ty(), builder.getInt32Ty()),
                         {registerGlobals->getArg(0), module.getOrInsertGlobal(name, pointer),
                          module.getOrInsertGlobal(name + ".managed", pointer),
                          builder.CreateGlobalString(name), builder.getInt64(entry.size),
                          builder.getInt32(alignment)});
    }
  }
  return problems;
}

Error linkEmbedded(Module &module, StringRef bitcode, StringRef purpose) {
  auto embedded = parseBitcodeFile({bitcode, ""}, module.getContext());
  if (!embedded)
    return embedded.takeError();
  if (Triple((*embedded)->getTargetTriple()).getArch() !=
      Triple(module.getTargetTriple()).getArch())
    return createStringError(purpose + " is not supported when cross-compiling");
  (*embedded)->setTargetTriple(module.getTargetTriple());
  if (Linker::linkModules(module, std::move(*embedded)))
    return createStringError("cannot add the code for " + purpose);
  return Error::success();
}

Error moveOpenMPEntriesFirst(Module &module, StringRef table) {
  if (Error error = linkEmbedded(module, openMPEntriesFirstBitcode(), "HIP or CUDA with OpenMP"))
    return error;
  Function *move = module.getFunction("__offlink_move_openmp_entries_first");
  move->setLinkage(GlobalValue::InternalLinkage);
  IRBuilder<> builder(cast<CallInst>(module.getFunction("__tgt_register_lib")->user_back()));
  builder.CreateCall(move, {module.getNamedGlobal(("__start_" + table).str()),
                            module.getNamedGlobal(("__stop_" + table).str())});
  // One writable part makes the whole table so.
  for (GlobalVariable &variable : module.globals())
    if (variable.getSection() == table)
      variable.setConstant(false);
  return Error::success();
}

Error extendForOpenMP(Module &module, StringRef table, const Selection &selection,
                      bool withPrinting) {
  if (withPrinting) {
    if (Error error = linkEmbedded(module, hostPrintBitcode(), "device printf"))
      return error;
    module.getNamedGlobal("entry")->setSection(table);
  }
  bool sharesTable = any_of(selection.taken, [](const HostObject *object) {
    return any_of(object->offload.entries,
                  [](const OffloadEntry &entry) { return entry.kind != OffloadKind::OpenMP; });
  });
  return release::hasSharedEntryTable && sharesTable ? moveOpenMPEntriesFirst(module, table)
                                                     : Error::success();
}

Error extendForHip(Module &module, GlobalVariable &images, const Selection &selection) {
  serveOldDriverObjects(module, images, selection);
  return release::hasSharedEntryTable ? Error::success()
                                      : registerManagedVariables(module, selection);
}

/// With --gc-sections, lld does not count __start_ and __stop_ as uses of a section.
void retainEntries(Module &module, OffloadKind kind, StringRef table, const Selection &selection) {
  PointerType *pointer = PointerType::getUnqual(module.getContext());
  std::vector<Constant *> entries;
  for (GlobalVariable &variable : module.globals())
    if (variable.getSection() == table)
      entries.push_back(&variable);
  for (const HostObject *object : selection.taken)
    for (const OffloadEntry &entry : object->offload.entries)
      if (entry.kind == kind && !module.getNamedValue(entry.symbol))
        entries.push_back(new GlobalVariable(
            module, pointer, true, GlobalValue::ExternalWeakLinkage, nullptr, entry.symbol));
  Constant *list = ConstantArray::get(ArrayType::get(pointer, entries.size()), entries);
  appendToUsed(module, new GlobalVariable(module, list->getType(), true,
                                          GlobalValue::PrivateLinkage, list, "retained_entries"));
}

/// Points the header of `section` at the end of `object`, where the payload is to follow.
Error redirectSection(std::string &object, StringRef section, uint64_t size, bool isLarge) {
  object.resize(alignTo(object.size(), bundleAlignment));
  auto file = object::ELF64LEFile::create(object);
  if (!file)
    return file.takeError();
  auto sections = file->sections();
  if (!sections)
    return sections.takeError();
  for (const auto &found : *sections) {
    if (expectedToOptional(file->getSectionName(found)) != section)
      continue;
    auto &header = const_cast<object::ELF64LE::Shdr &>(found);
    header.sh_offset = object.size();
    header.sh_size = size;
    // By its type, a later wrapper would take a finished image for an input.
    if (section != imageSection)
      header.sh_type = ELF::SHT_PROGBITS;
    if (isLarge && file->getHeader().e_machine == ELF::EM_X86_64)
      header.sh_flags |= ELF::SHF_X86_64_LARGE;
  }
  return Error::success();
}

Error showModule(const Module &module, const Twine &name, bool print, Workspace &workspace) {
  if (print)
    module.print(errs(), nullptr);
  if (!workspace.keepsFiles())
    return Error::success();
  std::string bitcode;
  raw_string_ostream stream(bitcode);
  WriteBitcodeToFile(module, stream);
  return workspace.save(name, bitcode);
}

} // namespace

Expected<std::string> writeRegistrationObject(const FatBinary &binary, const Selection &selection,
                                              const RegistrationOptions &options,
                                              Workspace &workspace) {
  TimeTraceScope scope("Registration object", kindName(binary.kind));
  std::string name = (kindName(binary.kind) + ".image.wrapper").str();
  std::string table = (release::entrySection(binary.kind) + options.tableSuffix).str();
  std::string section = payloadSection(binary.kind, options);
  Payload payload(binary);

  LLVMContext context;
  Module module(name, context);
  module.setTargetTriple(release::tripleArgument(options.host));
  if (Error error = addRegistrationCode(module, binary, table))
    return error;
  GlobalVariable *images = mergeStandIns(module, binary.kind, payload, section);
  if (binary.kind == OffloadKind::OpenMP)
    if (Error error = extendForOpenMP(module, table, selection, options.withPrinting))
      return error;
  if (binary.kind == OffloadKind::Hip)
    if (Error error = extendForHip(module, *images, selection))
      return error;
  if (options.mayCollectGarbage)
    retainEntries(module, binary.kind, table, selection);
  if (Error error = showModule(module, name + ".bc", options.printModule, workspace))
    return error;

  Expected<std::string> object = compileForHost(module);
  if (!object)
    return object.takeError();
  if (Error error = redirectSection(*object, section, payload.size, options.placement.isLarge))
    return error;
  payload.pieces.insert(payload.pieces.begin(), *object);
  return workspace.write(name + ".o", payload.pieces);
}

} // namespace offlink::host
