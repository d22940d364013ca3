// Stands in for clang-offload-bundler. The old HIP driver runs that twice for each object of a
// link, and starting it takes longer than all the rest of a link from the cache. This program loads
// no LLVM, takes plain ELF objects apart, and leaves everything else to the real one.

#include "common/format/Bundle.h"

#include <cstring>
#include <elf.h>
#include <filesystem>
#include <fstream>
#include <optional>
#include <span>
#include <sstream>
#include <unistd.h>

namespace {

struct Command {
  std::string input;
  std::vector<std::string> targets, outputs;
};

/// Nothing unless it is the driver's command for one object.
std::optional<Command> parse(std::span<char *> arguments) {
  Command command;
  std::vector<std::string_view> others;
  for (std::string_view argument : arguments) {
    std::string value(argument.substr(argument.find('=') + 1));
    if (argument.starts_with("-input=") && command.input.empty()) {
      command.input = value;
    } else if (argument.starts_with("-output=")) {
      command.outputs.push_back(value);
    } else if (argument.starts_with("-targets=")) {
      std::istringstream list(value);
      for (std::string target; std::getline(list, target, ',');)
        command.targets.push_back(target);
    } else {
      others.push_back(argument);
    }
  }
  bool isUsual = others == decltype(others){"-type=o", "-unbundle", "-allow-missing-bundles"};
  return isUsual && command.targets.size() == command.outputs.size() ? std::optional(command)
                                                                     : std::nullopt;
}

bool holds(std::string_view file, uint64_t offset, uint64_t bytes) {
  return offset <= file.size() && bytes <= file.size() - offset;
}

struct Parts {
  /// The object, with the device's sections emptied and renamed.
  std::string host;
  std::vector<std::pair<std::string, std::string>> devicesById;
};

std::optional<Parts> takeApart(const std::string &object) {
  Elf64_Ehdr header{};
  if (!object.starts_with(ELFMAG) || !holds(object, 0, sizeof header))
    return std::nullopt;
  std::memcpy(&header, object.data(), sizeof header);
  if (header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_type != ET_REL ||
      header.e_shstrndx >= header.e_shnum ||
      !holds(object, header.e_shoff, header.e_shnum * sizeof(Elf64_Shdr)))
    return std::nullopt;
  std::vector<Elf64_Shdr> sections(header.e_shnum);
  size_t tableBytes = sections.size() * sizeof(Elf64_Shdr);
  std::memcpy(sections.data(), &object[header.e_shoff], tableBytes);

  Parts parts{object};
  uint64_t names = sections[header.e_shstrndx].sh_offset;
  constexpr std::string_view prefix(offlink::bundleMagic.data(), offlink::bundleMagic.size());
  for (Elf64_Shdr &section : sections) {
    if (!holds(object, names, section.sh_name))
      return std::nullopt;
    std::string_view name = object.c_str() + names + section.sh_name;
    if (!name.starts_with(prefix))
      continue;
    std::string_view id = name.substr(prefix.size());
    // The host's section is a single byte, which stands for the object itself.
    if (!holds(object, section.sh_offset, section.sh_size) || !(section.sh_flags & SHF_EXCLUDE) ||
        id.starts_with("host-") != (section.sh_size == 1))
      return std::nullopt;
    if (!id.starts_with("host-"))
      parts.devicesById.emplace_back(id, object.substr(section.sh_offset, section.sh_size));
    section.sh_name += prefix.size();
    section.sh_size = 0;
  }
  std::memcpy(&parts.host[header.e_shoff], sections.data(), tableBytes);
  return parts;
}

/// Releases spell the triple in a HIP entry's ID differently. Empty for any other ID.
std::string_view targetIdOf(std::string_view id) {
  size_t start = id.find("-gfx");
  return id.starts_with("hip-amdgcn-") && start != id.npos ? id.substr(start) : "";
}

/// Nothing if only the real bundler's rules can tell whether an entry serves the target.
std::optional<std::string_view> partFor(const Parts &parts, std::string_view target) {
  if (target.starts_with("host-"))
    return parts.host;
  if (parts.devicesById.empty())
    return "";
  for (const auto &[id, contents] : parts.devicesById)
    if (!targetIdOf(id).empty() && targetIdOf(id) == targetIdOf(target))
      return contents;
  return std::nullopt;
}

bool unbundle(const Command &command) {
  if (std::error_code ignored; !std::filesystem::is_regular_file(command.input, ignored))
    return false;
  std::ostringstream object;
  object << std::ifstream(command.input, std::ios::binary).rdbuf();
  std::optional<Parts> parts = takeApart(object.str());
  for (size_t i = 0; parts && i < command.targets.size(); ++i) {
    std::optional<std::string_view> part = partFor(*parts, command.targets[i]);
    if (!part || command.outputs[i] == command.input ||
        !(std::ofstream(command.outputs[i], std::ios::binary) << *part << std::flush))
      return false;
  }
  return parts.has_value();
}

/// Releases spell targets differently, so a clang gets the bundler that it came with.
std::string findRealBundler() {
  namespace fs = std::filesystem;
  std::error_code ignored;
  fs::path caller = fs::read_symlink("/proc/" + std::to_string(getppid()) + "/exe", ignored);
  fs::path beside = caller.parent_path() / "clang-offload-bundler";
  return caller.filename().string().starts_with("clang") && fs::exists(beside, ignored) &&
                 !fs::equivalent(beside, "/proc/self/exe", ignored)
             ? beside
             : OFFLINK_LLVM_PREFIX "/bin/clang-offload-bundler";
}

} // namespace

int main(int argc, char **argv) {
  if (std::optional<Command> command = parse({argv + 1, argv + argc});
      command && unbundle(*command))
    return 0;
  std::string real = findRealBundler();
  argv[0] = real.data();
  execv(argv[0], argv);
  perror(argv[0]);
  return 1;
}
