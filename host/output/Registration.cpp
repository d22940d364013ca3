// LLVM's OffloadWrapper writes the registration code, but we give it a short stand-in for the fat
// binary: a large IR constant would be hashed, and copied several times by the assembler. The real
// bytes, the payload, are appended to the finished object, and the section header is pointed at
// them.
#include "host/output/Registration.h"

#include "common/LlvmRelease.h"
#include "common/format/Bundle.h"
#include "common/format/Elf.h"
#include "common/format/ImageSections.h"
#include "common/format/OffloadBinary.h"
#include "host/output/HipRegistration.h"
#include "host/output/HostCodegen.h"
#include "host/output/OpenMPRegistration.h"

#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/Frontend/Offloading/OffloadWrapper.h"
#include "llvm/Frontend/Offloading/Utility.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/TimeProfiler.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;

namespace offlink::host {
namespace {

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
    static constexpr char zeros[offloadBinaryAlignment] = {};
    for (const std::string &part : binary.parts) {
      pieces.emplace_back(zeros, offsetToAlignment(size, Align(offloadBinaryAlignment)));
      offsets.push_back(size + pieces.back().size());
      pieces.emplace_back(part);
      size = offsets.back() + part.size();
    }
  }
};

/// The linker defines the table's bounds for a section that is there, so an empty array is put in
/// it.
offloading::EntryArrayTy declareEntryTable(Module &module, StringRef table) {
  auto *none = ConstantAggregateZero::get(ArrayType::get(offloading::getEntryTy(module), 0));
  auto declare = [&](const Twine &name, Constant *value) {
    return new GlobalVariable(module, none->getType(), /*isConstant=*/true,
                              value ? GlobalValue::InternalLinkage : GlobalValue::ExternalLinkage,
                              value, name);
  };
  offloading::EntryArrayTy bounds = {declare("__start_" + table, nullptr),
                                     declare("__stop_" + table, nullptr)};
  bounds.first->setVisibility(GlobalValue::HiddenVisibility);
  bounds.second->setVisibility(GlobalValue::HiddenVisibility);
  GlobalVariable *anchor = declare("__dummy." + table, none);
  anchor->setSection(table);
  anchor->setAlignment(Align(alignof(uint64_t)));
  appendToCompilerUsed(module, anchor);
  return bounds;
}

Error addRegistrationCode(Module &module, const FatBinary &binary, StringRef table) {
  // LLVM reads no more of a part than the header of an offload binary.
  constexpr size_t standInSize = 128;
  std::vector<ArrayRef<char>> standIns;
  standIns.reserve(binary.parts.size());
  for (const std::string &part : binary.parts)
    standIns.push_back(ArrayRef(part.data(), part.size()).take_front(standInSize));
  offloading::EntryArrayTy entries = declareEntryTable(module, table);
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
  start->setAlignment(Align(kind == OffloadKind::Hip ? bundleAlignment : offloadBinaryAlignment));
  for (auto [standIn, offset] : zip_equal(standIns, payload.offsets)) {
    standIn->replaceAllUsesWith(builder.CreateConstGEP1_64(builder.getInt8Ty(), start, offset));
    standIn->eraseFromParent();
  }
  return start;
}

/// With --gc-sections, lld does not count __start_ and __stop_ as uses of a section.
void retainEntries(Module &module, OffloadKind kind, StringRef table, const Selection &selection) {
  PointerType *pointer = PointerType::getUnqual(module.getContext());
  std::vector<Constant *> entries;
  for (GlobalVariable &variable : module.globals())
    if (variable.getSection() == table)
      entries.push_back(&variable);
  for (const HostObject *object : selection.taken)
    for (const OffloadEntry &entry : object->offload.table.entries)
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
  auto file = ElfFile::create(object);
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
    // With the type SHT_LLVM_OFFLOADING, a later wrapper would take the finished image for an
    // input.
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
    if (Error error = extendForOpenMP(module, table, selection, options.hooks))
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
