#include "host/output/FatBinary.h"

#include "common/Files.h"
#include "common/format/OffloadBinary.h"

#include "llvm/Support/TimeProfiler.h"

#include <map>

using namespace llvm;

namespace offlink::host {
namespace {

Expected<std::string> packHip(ArrayRef<DeviceImage> images,
                              const std::optional<BundleCompression> &compression,
                              Workspace &workspace) {
  Expected<std::string> bundle = writeBundle(images);
  if (bundle && compression)
    bundle = compressBundle(*bundle, *compression);
  if (bundle)
    if (Error error = workspace.save("hipfb", *bundle))
      return error;
  return bundle;
}

/// NVIDIA's format is not public, so its own tool writes it.
Expected<std::string> packCuda(ArrayRef<DeviceImage> images, bool compress, Workspace &workspace) {
  Expected<std::string> output = workspace.write("fatbin", {});
  if (!output)
    return output.takeError();
  std::vector<std::string> arguments = {"-64", "--create", *output};
  if (compress)
    arguments.emplace_back("--compress-all");
  for (const DeviceImage &image : images) {
    Expected<std::string> cubin = workspace.write(image.arch + ".cubin", image.contents);
    if (!cubin)
      return cubin.takeError();
    arguments.push_back(
        ("--image3=kind=elf,sm=" + image.arch.split('_').second + ",file=" + *cubin).str());
  }
  if (Error error = workspace.run("fatbinary", arguments))
    return error;
  auto binary = readFile(*output);
  if (!binary)
    return binary.takeError();
  return (*binary)->getBuffer().str();
}

} // namespace

Expected<std::vector<FatBinary>> packImages(ArrayRef<DeviceImage> images,
                                            const std::optional<BundleCompression> &compression,
                                            Workspace &workspace) {
  TimeTraceScope scope("Pack images");
  std::map<OffloadKind, std::vector<DeviceImage>> byKind;
  for (const DeviceImage &image : images)
    byKind[image.kind].push_back(image);

  std::vector<FatBinary> binaries;
  for (const auto &[kind, ofKind] : byKind) {
    FatBinary &binary = binaries.emplace_back(FatBinary{kind});
    if (kind == OffloadKind::OpenMP) {
      transform(ofKind, std::back_inserter(binary.parts), writeOffloadBinary);
      continue;
    }
    Expected<std::string> bundle = kind == OffloadKind::Hip
                                       ? packHip(ofKind, compression, workspace)
                                       : packCuda(ofKind, compression.has_value(), workspace);
    if (!bundle)
      return bundle.takeError();
    binary.parts.push_back(std::move(*bundle));
  }
  return binaries;
}

} // namespace offlink::host
