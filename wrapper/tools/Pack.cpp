#include "common/Errors.h"
#include "common/Files.h"
#include "common/abi/OpenMP.h"
#include "common/format/Bundle.h"
#include "common/format/CompressedBundle.h"
#include "common/format/OffloadBinary.h"
#include "wrapper/report/Format.h"
#include "wrapper/tools/Arguments.h"
#include "wrapper/tools/Commands.h"
#include "wrapper/tools/Label.h"

#include <deque>
#include <map>

using namespace llvm;

namespace offlink::wrapper {
namespace {

constexpr Syntax syntax = {"pack",
                           R"(usage: offlink pack [OPTIONS] FILE... -o OUTPUT

Packs code objects, cubins or device bitcode, whose targets it reads from them. A FILE that holds
device images, such as a bundle or a program, gives all of its images.

  --format FORMAT        bundle (the default), or offload-binary
  --kind KIND            the runtime: hip, openmp or cuda; by default, the one that FILE was for
  --compress             compress the bundle with zstd
  --compression-level N  from 1 to 22; the default is 3
  --bundle-version N     of the compressed format, 2 or 3; by default, what this LLVM writes
  -o OUTPUT              the file to write
)",
                           "--compress",
                           "--format --kind --compression-level --bundle-version -o",
                           1,
                           SIZE_MAX};

struct PackOptions {
  StringRef output;
  bool makesBundle = true;
  OffloadKind kind = OffloadKind::None;
  std::optional<BundleCompression> compression;
};

Expected<BundleCompression> parseCompression(const Arguments &arguments) {
  BundleCompression compression;
  if (auto level = arguments.last("--compression-level");
      level && (level->getAsInteger(10, compression.level) || compression.level < 1 ||
                compression.level > 22))
    return arguments.misuse("'" + *level + "' is not a compression level");
  if (auto version = arguments.last("--bundle-version")) {
    if (version != "2" && version != "3")
      return arguments.misuse("'" + *version + "' is not a bundle version");
    compression.formatVersion = version == "2" ? 2 : 3;
  }
  return compression;
}

Expected<PackOptions> parseOptions(const Arguments &arguments) {
  StringRef format = arguments.last("--format").value_or("bundle");
  PackOptions options{arguments.last("-o").value_or(""), format == "bundle"};
  if (options.output.empty())
    return arguments.misuse("-o is missing");
  if (!options.makesBundle && format != "offload-binary")
    return arguments.misuse("unknown format '" + format + "'");
  if (auto kind = arguments.last("--kind")) {
    options.kind = parseKindName(*kind);
    if (options.kind == OffloadKind::None)
      return arguments.misuse("unknown kind '" + *kind + "'");
  }
  if (arguments.has("--compress") || arguments.has("--compression-level") ||
      arguments.has("--bundle-version")) {
    if (!options.makesBundle)
      return failure("only a bundle can be compressed: clang reads no compressed "
                     "offload binary");
    if (Error error = parseCompression(arguments).moveInto(options.compression))
      return error;
  }
  return options;
}

OffloadKind chooseKind(const ListedImage &image, const PackOptions &options) {
  for (OffloadKind stated : {options.kind, image.found.image.kind})
    if (stated != OffloadKind::None)
      return stated;
  if (any_of(image.description.kernels,
             [](const auto &kernel) { return kernel.name.starts_with(openmp::regionPrefix); }))
    return OffloadKind::OpenMP;
  return image.target.triple.isNVPTX() ? OffloadKind::Cuda : OffloadKind::Hip;
}

Expected<Inventory> readInput(StringRef path, const PackOptions &options) {
  Expected<Inventory> input = readInventory(path);
  if (!input)
    return input;
  // An image for a CPU is told from a host file only by the kernels that it exports.
  if (StringRef bytes = input->file->getBuffer(); input->images.empty())
    if (auto image = expectedToOptional(listImage({{.contents = bytes}}));
        image && !image->description.kernels.empty())
      input->images.push_back(std::move(*image));
  if (Error error = joinErrors(input->requireImages(), input->checkOutput(options.output)))
    return error;
  return input;
}

class Packer {
public:
  explicit Packer(const PackOptions &options) : options(options) {}

  Error add(StringRef path) {
    if (Error error = readInput(path, options).moveInto(inputs.emplace_back()))
      return error;
    unsigned repeat = applyLabel(inputs.back());
    for (const ListedImage &listed : inputs.back().images) {
      DeviceImage image = listed.found.image;
      image.kind = chooseKind(listed, options);
      if (image.kind != listed.found.image.kind)
        image.bundleId = "";
      image.triple = listed.target.triple.str();
      image.arch = StringRef(listed.target.arch()).copy(inputs.back().storage);
      auto [first, isNew] = origins.try_emplace({repeat, image.kind, listed.target.name()}, path);
      if (options.makesBundle && !isNew)
        return failure("a bundle holds one image for each target, but " +
                       printable(listed.target.name()) + " has one in '" + first->second +
                       "' and another in '" + path + "'");
      if (options.makesBundle && listed.target.isGpu() && image.arch.empty())
        return fileFailure(path, "it names no processor");
      bundles[repeat].push_back(image);
    }
    return Error::success();
  }

  Expected<std::string> pack() const {
    std::string packed;
    for (const std::vector<DeviceImage> &images : make_second_range(bundles)) {
      if (!options.makesBundle) {
        for (const DeviceImage &image : images)
          packed += writeOffloadBinary(image);
        continue;
      }
      std::string bundle = writeBundle(images);
      if (options.compression)
        if (Error error = compressBundle(bundle, *options.compression).moveInto(bundle))
          return error;
      packed.resize(alignTo(packed.size(), bundleAlignment));
      packed += bundle;
    }
    return packed;
  }

private:
  const PackOptions &options;
  std::deque<Inventory> inputs;
  /// Images that came from several bundles of one file go into as many.
  std::map<unsigned, std::vector<DeviceImage>> bundles;
  std::map<std::tuple<unsigned, OffloadKind, std::string>, StringRef> origins;
};

Error pack(const Arguments &arguments) {
  Expected<PackOptions> options = parseOptions(arguments);
  if (!options)
    return options.takeError();
  Packer packer(*options);
  for (StringRef path : arguments.files)
    if (Error error = isLabelPath(path) ? Error::success() : packer.add(path))
      return error;
  Expected<std::string> packed = packer.pack();
  return packed ? writeFile(options->output, *packed) : packed.takeError();
}

} // namespace

Error packCommand(ArrayRef<const char *> arguments) {
  return Arguments::parse(syntax, arguments, pack);
}

} // namespace offlink::wrapper
